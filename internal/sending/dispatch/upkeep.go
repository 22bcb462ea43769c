package dispatch

import (
	"context"
	"errors"
	"time"

	"postlane/internal/queue"
	"postlane/internal/sending/quota"
)

// tend does what needs no database, so that it goes on while that is away.
func (m *Mailer) tend(ctx context.Context) {
	ticker := time.NewTicker(tick)
	defer ticker.Stop()
	for {
		select {
		case <-ctx.Done():
			return
		case <-m.parts.Doorbell:
			m.messages.answerDoorbell(time.Now())
		case <-ticker.C:
			now, connections := time.Now(), 0
			for _, r := range m.relays {
				connections += m.tendRelay(r, now)
			}
			m.flow.measure(now, connections)
			m.messages.settleAll(queue.Requeue, m.messages.takeStale(now)...)
			m.wakeFeeders()
		}
	}
}

// tendRelay returns how many connections the relay may have, or zero if it is not in use.
func (m *Mailer) tendRelay(r *relay, now time.Time) int {
	r.health.forget(now)
	m.recorder.requeue(r.pool.recall(staleTime, announcedStaleTime, now))
	for _, c := range r.pool.takeIdle(maxIdle, now) {
		go c.Close()
	}
	// A stalled mail gives up its message, or three would fill the prefetch for ten minutes.
	var stalled []queue.Delivery
	r.pool.markStalled(now, func(j *job, since time.Time) {
		stalled = append(stalled, j.message)
		r.health.stalled(r.name, since, now)
	})
	m.messages.settleAll(queue.Ack, stalled...)
	if r.pool.server.Connected() == 0 {
		return 0
	}
	connections, _ := r.pool.capacity(quota.Reset)
	return connections
}

func (m *Mailer) reportQuotas(ctx context.Context, _ time.Time) (_ bool, err error) {
	for _, r := range m.relays {
		err = errors.Join(err, r.meter.Flush(ctx))
	}
	return false, err
}
