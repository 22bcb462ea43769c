package outbox

import (
	"context"
	"time"

	"postlane/internal/db"
	"postlane/internal/delivery"
	"postlane/internal/queue"
)

// After a batch of streamSize, transactional mail is let gather for a moment:
// a batch costs about as much as twenty mails.
const (
	streamSize = 8
	gatherTime = 40 * time.Millisecond
)

// urgent publishes the mail that belongs to no campaign, as soon as it is stored.
type urgent struct {
	sender
	resets <-chan struct{} // A reset ends the gathering.
}

func (u *urgent) step(ctx context.Context, _ time.Time) (more bool, err error) {
	if err := u.broker.Connect(ctx); err != nil {
		return false, err
	}
	select {
	case <-u.resets: // This batch takes it.
	default:
	}
	tickets, err := delivery.QueueDirect(ctx, u.pool, queue.MaxBatch)
	if err != nil || len(tickets) == 0 {
		return false, err
	}
	if err := u.publishAndRing(ctx, tickets); err != nil {
		return false, err
	}
	if len(tickets) >= streamSize && len(tickets) < queue.MaxBatch {
		select {
		case <-u.resets:
		case <-time.After(gatherTime):
		}
	}
	return len(tickets) >= streamSize, nil
}

func (u *urgent) publishAndRing(ctx context.Context, tickets []delivery.Ticket) error {
	ring := func() error { return db.Notify(ctx, u.pool, delivery.DoorbellTopic) }
	// The confirmation waits for the disk, and a reset need not. The early ring
	// may come too soon, so the one after it stays.
	err := u.publish(ctx, tickets, func() {
		if tickets[0].Priority == delivery.PriorityReset {
			_ = ring()
		}
	})
	if err != nil {
		return err
	}
	return ring()
}
