package outbox

import (
	"context"
	"maps"
	"slices"
	"time"

	"postlane/internal/platform/db"
	"postlane/internal/sending/delivery"
)

const (
	// brokerShare bounds the messages of each bulk priority in the broker, and
	// so its memory, whatever a stream's size.
	brokerShare = 10_000
	// A mailer passes over this many useless messages in a moment.
	fewMessages = 100
	slowSearch  = 50 * time.Millisecond
)

// bulk tops the broker up with the streams' mail, in the order of sending.
type bulk struct {
	sender
	// What the last step saw. Counts is nil before the first.
	streams []delivery.Stream
	counts  map[delivery.Stream]delivery.Counts
	// cursors spare each batch the scan over the rows already published. They
	// are dropped every few seconds, to find the rows that were handed back.
	cursors   map[delivery.Stream]int64
	cursorsAt time.Time
	// restUntil spares the database an endless search through mail that is not due.
	restUntil map[delivery.Stream]time.Time
}

func (b *bulk) step(ctx context.Context, now time.Time) (more bool, err error) {
	if err := b.broker.Connect(ctx); err != nil {
		return false, err
	}
	streams, err := delivery.SendingStreams(ctx, b.pool)
	if err != nil {
		return false, err
	}
	streams = delivery.ByPriority(streams)
	involved := slices.Compact(slices.Sorted(slices.Values(delivery.StreamIDs(slices.Concat(streams, b.streams)))))
	counts, err := delivery.TalliesApart(ctx, b.pool, involved...)
	if err != nil {
		return false, err
	}
	if b.isOutOfOrder(streams, counts) {
		if err := b.emptyQueue(ctx, involved); err != nil {
			return false, err
		}
		b.streams, b.counts, b.cursorsAt = streams, nil, time.Time{}
		return true, nil
	}
	b.streams, b.counts = streams, counts
	if now.Sub(b.cursorsAt) > 5*time.Second {
		b.cursors, b.cursorsAt = map[delivery.Stream]int64{}, now
		maps.DeleteFunc(b.restUntil, func(_ delivery.Stream, until time.Time) bool { return until.Before(now) })
	}
	return b.topUp(ctx)
}

// isOutOfOrder reports whether the queue has many messages of a stream that
// was just paused or cancelled, or of one that a resumed stream goes before.
func (b *bulk) isOutOfOrder(streams []delivery.Stream, counts map[delivery.Stream]delivery.Counts) bool {
	if b.counts == nil {
		return false
	}
	for _, gone := range b.streams {
		before, after := b.counts[gone], counts[gone]
		// Cancelling may already have skipped the rows behind the messages.
		useless := max(after.Queued, min(before.Queued, after.Skipped-before.Skipped))
		if !slices.Contains(streams, gone) && useless > fewMessages {
			return true
		}
	}
	for i, stream := range streams {
		overtakes := func(later delivery.Stream) bool {
			return later.Priority == stream.Priority && counts[later].Queued > 0
		}
		if !slices.Contains(b.streams, stream) && slices.ContainsFunc(streams[i+1:], overtakes) {
			return true
		}
	}
	return false
}

// emptyQueue starts the queue afresh from the ledger. That takes a moment,
// where a mailer with prefetch 3 needs seconds to pass over 10,000 messages.
func (b *bulk) emptyQueue(ctx context.Context, streamIDs []int64) error {
	if err := b.broker.Purge(ctx); err != nil {
		return err
	}
	now, err := db.Now(ctx, b.pool)
	if err != nil {
		return err
	}
	_, err = b.handBack(ctx, delivery.Horizon{now, now, now, now}, streamIDs)
	return err
}

func (b *bulk) topUp(ctx context.Context) (more bool, err error) {
	var queued [delivery.Priorities]int64
	for _, stream := range b.streams {
		queued[stream.Priority] += b.counts[stream].Queued
	}
	for _, stream := range b.streams {
		counts := b.counts[stream]
		batch := min(counts.Open()-counts.Queued, maxBatch)
		if batch <= 0 || time.Now().Before(b.restUntil[stream]) {
			continue
		}
		if queued[stream.Priority]+batch > brokerShare {
			queued[stream.Priority] = brokerShare // Later streams must not slip in.
			continue
		}
		cursor, start := b.cursors[stream], time.Now()
		tickets, err := delivery.QueueStream(ctx, b.pool, stream, cursor, int(batch))
		if err != nil {
			return false, err
		}
		if len(tickets) > 0 {
			b.cursors[stream] = tickets[len(tickets)-1].ID
			return true, b.publish(ctx, tickets)
		}
		if cursor > 0 {
			delete(b.cursors, stream)
			return true, nil
		}
		if took := time.Since(start); took > slowSearch {
			b.restUntil[stream] = time.Now().Add(10 * took)
		}
	}
	return false, nil
}
