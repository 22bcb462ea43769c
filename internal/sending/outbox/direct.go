package outbox

import (
	"context"
	"time"

	"postlane/internal/platform/db"
	"postlane/internal/sending/delivery"
)

// After a batch of busySize, the outbox pauses for a moment so that the next is large
// too: a batch costs about as much as twenty mails.
const (
	busySize   = 8
	gatherTime = 40 * time.Millisecond
)

// direct publishes the mail that belongs to no stream, as soon as it is stored.
type direct struct {
	sender
	resets <-chan struct{} // A reset ends the gathering.
}

func (d *direct) step(ctx context.Context, _ time.Time) (more bool, err error) {
	if err := d.broker.Connect(ctx); err != nil {
		return false, err
	}
	select {
	case <-d.resets: // This batch takes it.
	default:
	}
	tickets, err := delivery.QueueDirect(ctx, d.pool, maxBatch)
	if err != nil || len(tickets) == 0 {
		return false, err
	}
	if err := d.publish(ctx, tickets); err != nil {
		return false, err
	}
	if err := db.Notify(ctx, d.pool, delivery.DoorbellTopic); err != nil {
		return false, err
	}
	if len(tickets) >= busySize && len(tickets) < maxBatch {
		select {
		case <-d.resets:
		case <-time.After(gatherTime):
		}
	}
	return len(tickets) >= busySize, nil
}

// release hands the scheduled mail whose time has come to step.
func (d *direct) release(ctx context.Context, _ time.Time) (more bool, err error) {
	count, err := delivery.ReleaseScheduled(ctx, d.pool, maxBatch)
	if err != nil || count == 0 {
		return false, err
	}
	return count == maxBatch, db.Notify(ctx, d.pool, delivery.UrgentTopic)
}
