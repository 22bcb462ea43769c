package dispatch

import (
	"cmp"
	"math"
	"sync/atomic"
	"time"

	"postlane/internal/platform/config"
	"postlane/internal/sending/quota"
)

const (
	leastPrefetch = 3
	// This is more than the outbox publishes. A message that a consumer has room
	// for is never stored in the queue, which halves the broker's work.
	mostPrefetch = 12_000
	// Above this speed, in mails a second, a stage pauses for a moment, so that batches are larger.
	batchSpeed = 400
)

// flow measures the speed of sending, and sizes the prefetch and the batches by it.
type flow struct {
	fixed      int // POSTLANE_PREFETCH, or zero.
	most       int // What the quotas let through in a second.
	paced      bool
	prefetches chan int // For the consumer.

	handled    atomic.Int64 // Mails recorded since measuredAt.
	speed      atomic.Int64 // Mails a second, smoothed.
	current    atomic.Int64 // The prefetch.
	measuredAt time.Time
	smoothed   float64
}

func newFlow(cfg config.Config) *flow {
	var shared, alone float64
	for i, relay := range cfg.Relays {
		if speed := quota.PerSecond(relay.Rate); i > 0 && relay.Share {
			shared += speed
		} else {
			alone = max(alone, speed)
		}
	}
	limit := shared + alone
	f := &flow{
		fixed: cfg.Prefetch, most: int(max(leastPrefetch, min(limit, mostPrefetch))), paced: !math.IsInf(limit, 1),
		prefetches: make(chan int, 1), measuredAt: time.Now(),
	}
	f.current.Store(int64(cmp.Or(f.fixed, leastPrefetch)))
	return f
}

// measure keeps the prefetch a little over one second of sending, and above the
// connections. It moves in large steps, since each change is a new subscription.
func (f *flow) measure(now time.Time, connections int) {
	elapsed := now.Sub(f.measuredAt).Seconds()
	weight := 1 - math.Exp(-elapsed/0.4)
	latest := float64(f.handled.Swap(0)) / elapsed
	if latest > max(batchSpeed, 2*f.smoothed) {
		weight = 1 // A fast start is followed at once, before a backlog forms in the broker.
	}
	f.smoothed += weight * (latest - f.smoothed)
	f.measuredAt = now
	f.speed.Store(int64(f.smoothed))

	least := min(max(leastPrefetch, connections+1), f.most)
	current, wanted := f.prefetch(), cmp.Or(f.fixed, min(max(int(1.25*f.smoothed), least), f.most))
	if wanted >= 2*current || wanted <= current/4 || wanted > current && (current < least || wanted == f.most) {
		select {
		case f.prefetches <- wanted:
			f.current.Store(int64(wanted))
		default: // The consumer has yet to take the last one.
		}
	}
}

func (f *flow) prefetch() int { return int(f.current.Load()) }

// ahead is how many mails are claimed before a connection is free for them: a
// tenth of a second's worth, which is none at 200 a minute.
func (f *flow) ahead() int { return int(f.speed.Load() / 10) }

// gatherTime is the pause between two batches. A slot of the quota counts from
// when it is taken, so under a pace the batches stay short.
func (f *flow) gatherTime() time.Duration {
	switch {
	case f.speed.Load() < batchSpeed || f.prefetch() < batchSpeed/2:
		return 0
	case f.paced:
		return 2 * time.Millisecond
	default:
		return 25 * time.Millisecond
	}
}
