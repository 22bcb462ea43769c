package tracking

import (
	"context"
	"log/slog"
	"sync"
	"time"

	"postlane/internal/platform/db"
	"postlane/internal/platform/ops"
)

// Past these a visit is not counted, so that neither a flood nor an outage of
// the database fills the memory.
const (
	maxWaitingVisits = 200_000
	maxReaderVisits  = 50
)

// Visit is an open or a click.
type Visit struct {
	Reader
	URL string // Empty for an open.
	At  time.Time
}

// Recorder gathers visits in memory and stores them in batches, so that no
// redirect waits for the database. A crash loses the last two seconds.
type Recorder struct {
	db db.Querier

	mu      sync.Mutex
	waiting map[Reader][]Visit
	count   int
}

// NewRecorder returns a Recorder, which needs Run.
func NewRecorder(q db.Querier) *Recorder {
	return &Recorder{db: q, waiting: map[Reader][]Visit{}}
}

// Add notes a visit, and returns at once.
func (r *Recorder) Add(visit Visit) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if visits := r.waiting[visit.Reader]; r.count < maxWaitingVisits && len(visits) < maxReaderVisits {
		r.waiting[visit.Reader] = append(visits, visit)
		r.count++
	}
}

// Run stores visits until ctx ends, and then those that are left.
func (r *Recorder) Run(ctx context.Context, log *slog.Logger) {
	ops.Job{Name: "store opens and clicks", Every: time.Second, Step: func(ctx context.Context, now time.Time) (bool, error) {
		// A commit that the stop cut off could be counted twice.
		return false, r.flushAnyway(ctx, now)
	}}.Run(ctx, log)
	if err := r.flushAnyway(ctx, time.Now().Add(sweepSpan)); err != nil {
		log.WarnContext(ctx, "lost the last opens and clicks", "error", err)
	}
}

func (r *Recorder) flushAnyway(ctx context.Context, now time.Time) error {
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), 10*time.Second)
	defer cancel()
	return r.Flush(ctx, now)
}

// Flush stores the visits of each reader who has been quiet for long enough to
// be told from a scanner. If it fails, they wait for the next call.
func (r *Recorder) Flush(ctx context.Context, now time.Time) error {
	for visits := r.takeSettled(now); len(visits) > 0; visits = r.takeSettled(now) {
		if err := Store(ctx, r.db, visits); err != nil {
			for _, visit := range visits {
				r.Add(visit)
			}
			return err
		}
	}
	return nil
}

func (r *Recorder) takeSettled(now time.Time) []Visit {
	const maxBatch = 2000
	r.mu.Lock()
	defer r.mu.Unlock()
	var settled []Visit
	for reader, visits := range r.waiting {
		if len(settled) >= maxBatch {
			break
		}
		if now.Sub(visits[len(visits)-1].At) < sweepSpan {
			continue
		}
		if !isSweep(visits) {
			settled = append(settled, visits...)
		}
		r.count -= len(visits)
		delete(r.waiting, reader)
	}
	return settled
}
