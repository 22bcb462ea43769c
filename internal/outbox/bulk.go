package outbox

import (
	"context"
	"slices"
	"time"

	"postlane/internal/campaign"
	"postlane/internal/db"
	"postlane/internal/delivery"
	"postlane/internal/queue"
)

const (
	// brokerShare bounds the messages of each bulk priority in the broker, and
	// so its memory, whatever a campaign's size.
	brokerShare = 10_000
	// A mailer passes over this many useless messages in a moment.
	fewMessages = 100
)

// bulk tops the broker up with the campaigns' mail, in the order of sending.
type bulk struct {
	sender
	// What the last step saw. Counts is nil before the first.
	turns  []campaign.Turn
	counts map[int64]delivery.Counts
	// cursors spare each batch the scan over the rows already published. They
	// are dropped every few seconds, to find the rows that were handed back.
	cursors   map[int64]int64
	cursorsAt time.Time
}

func (b *bulk) step(ctx context.Context, now time.Time) (more bool, err error) {
	if err := b.broker.Connect(ctx); err != nil {
		return false, err
	}
	turns, err := campaign.Turns(ctx, b.pool)
	if err != nil {
		return false, err
	}
	involved := slices.Compact(slices.Sorted(slices.Values(idsOf(slices.Concat(turns, b.turns)))))
	counts, err := delivery.Tallies(ctx, b.pool, involved...)
	if err != nil {
		return false, err
	}
	if b.isOutOfOrder(turns, counts) {
		if err := b.emptyQueue(ctx, involved); err != nil {
			return false, err
		}
		b.turns, b.counts, b.cursorsAt = turns, nil, time.Time{}
		return true, nil
	}
	b.turns, b.counts = turns, counts
	if now.Sub(b.cursorsAt) > 5*time.Second {
		b.cursors, b.cursorsAt = map[int64]int64{}, now
	}
	return b.topUp(ctx)
}

// isOutOfOrder reports whether the queue has many messages of a campaign that
// was just paused or cancelled, or of one that a resumed campaign goes before.
func (b *bulk) isOutOfOrder(turns []campaign.Turn, counts map[int64]delivery.Counts) bool {
	if b.counts == nil {
		return false
	}
	for _, gone := range b.turns {
		before, after := b.counts[gone.ID], counts[gone.ID]
		// Cancelling may already have skipped the rows behind the messages.
		useless := max(after.Queued, min(before.Queued, after.Skipped-before.Skipped))
		if !slices.Contains(turns, gone) && useless > fewMessages {
			return true
		}
	}
	for i, turn := range turns {
		overtakes := func(later campaign.Turn) bool {
			return later.Priority == turn.Priority && counts[later.ID].Queued > 0
		}
		if !slices.Contains(b.turns, turn) && slices.ContainsFunc(turns[i+1:], overtakes) {
			return true
		}
	}
	return false
}

// emptyQueue starts the queue afresh from the ledger. That takes a moment,
// where a mailer with prefetch 3 needs seconds to pass over 10,000 messages.
func (b *bulk) emptyQueue(ctx context.Context, campaignIDs []int64) error {
	if err := b.broker.Purge(ctx); err != nil {
		return err
	}
	now, err := db.Now(ctx, b.pool)
	if err != nil {
		return err
	}
	_, err = b.handBack(ctx, delivery.Horizon{now, now, now, now}, campaignIDs)
	return err
}

func (b *bulk) topUp(ctx context.Context) (more bool, err error) {
	var queued [delivery.Priorities]int64
	for _, turn := range b.turns {
		queued[turn.Priority] += b.counts[turn.ID].Queued
	}
	for _, turn := range b.turns {
		counts := b.counts[turn.ID]
		batch := min(counts.Open()-counts.Queued, queue.MaxBatch)
		if batch <= 0 {
			continue
		}
		if queued[turn.Priority]+batch > brokerShare {
			queued[turn.Priority] = brokerShare // Later campaigns must not slip in.
			continue
		}
		cursor := b.cursors[turn.ID]
		tickets, err := delivery.QueueStream(ctx, b.pool, turn.ID, cursor, int(batch))
		if err != nil {
			return false, err
		}
		if len(tickets) > 0 {
			b.cursors[turn.ID] = tickets[len(tickets)-1].ID
			return true, b.publish(ctx, tickets, nil)
		}
		if cursor > 0 {
			delete(b.cursors, turn.ID)
			return true, nil
		}
	}
	return false, nil
}
