// Package outbox keeps the broker in step with the ledger. It runs in the web
// app, so that no request waits on the broker and no mailer ever publishes.
//
// Single mails, streams and the sweep each have a job and a connection of
// their own. Whatever goes wrong between marking a row and its message
// reaching a mailer, the sweep mends.
package outbox

import (
	"cmp"
	"context"
	"errors"
	"log/slog"
	"time"

	"github.com/jackc/pgx/v5/pgxpool"

	"postlane/internal/platform/db"
	"postlane/internal/platform/ops"
	"postlane/internal/queue"
	"postlane/internal/sending/delivery"
)

// maxBatch is the most mails that are marked and published at once.
const maxBatch = 1000

// Outbox publishes the ledger's mail.
type Outbox struct {
	direct direct
	bulk   bulk
	sweep  sweep
}

// New returns an Outbox on a pool from db.OpenForSending.
func New(pool *pgxpool.Pool, broker queue.Broker, log *slog.Logger) *Outbox {
	return &Outbox{
		direct: direct{sender: sender{pool, broker.Publisher("direct outbox")}},
		bulk:   bulk{sender: sender{pool, broker.Publisher("bulk outbox")}, restUntil: map[delivery.Stream]time.Time{}},
		sweep:  sweep{sender: sender{pool, broker.Publisher("sweep")}, log: log},
	}
}

// Jobs returns the work. They poll for what falls due, and for room in the broker.
func (o *Outbox) Jobs(listener *db.Listener) []ops.Job {
	const timeout = 20 * time.Second
	o.direct.resets = listener.On(delivery.ResetTopic)
	return []ops.Job{
		{Name: "direct outbox", Step: o.direct.step, Every: 250 * time.Millisecond, Timeout: timeout, Wake: listener.On(delivery.UrgentTopic, delivery.ResetTopic)},
		{Name: "scheduled mail", Step: o.direct.release, Every: 500 * time.Millisecond, Timeout: timeout},
		{Name: "bulk outbox", Step: o.bulk.step, Every: 200 * time.Millisecond, Timeout: timeout, Wake: listener.On(delivery.BulkTopic)},
		{Name: "sweep", Step: o.sweep.step, Every: 2 * time.Second, Timeout: timeout},
	}
}

// Fault says why mail cannot be published at present, or "" if it can.
func (o *Outbox) Fault() string { return cmp.Or(o.direct.broker.Fault(), o.bulk.broker.Fault()) }

type sender struct {
	pool   *pgxpool.Pool
	broker *queue.Publisher
}

// publish hands the rows back to the outbox if the broker may not have them.
func (s sender) publish(ctx context.Context, tickets []delivery.Ticket) error {
	messages, ids := make([]queue.Message, len(tickets)), make([]int64, len(tickets))
	for i, t := range tickets {
		messages[i], ids[i] = queue.Message{ID: t.ID, Priority: uint8(t.Priority), QueuedAt: t.QueuedAt}, t.ID
	}
	err := s.broker.Publish(ctx, messages)
	if err == nil {
		return nil
	}
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), 3*time.Second)
	defer cancel()
	return errors.Join(err, delivery.Park(ctx, s.pool, ids, 0))
}

// handBack returns the mails that were queued before the horizon to the outbox.
func (s sender) handBack(ctx context.Context, horizon delivery.Horizon, streamIDs []int64) (total int64, err error) {
	for _, id := range append([]int64{delivery.NoStream}, streamIDs...) {
		count, err := delivery.Sweep(ctx, s.pool, id, horizon)
		if err == nil && count > 0 && id == delivery.NoStream {
			err = db.Notify(ctx, s.pool, delivery.UrgentTopic)
		}
		if err != nil {
			return total, err
		}
		total += count
	}
	return total, nil
}
