package delivery

import (
	"context"
	"fmt"
	"time"

	"github.com/jackc/pgx/v5"

	"postlane/internal/platform/db"
)

const (
	// inSendPath is the condition of the indexes of open mail.
	inSendPath  = `finished_at IS NULL AND NOT scheduled`
	unleased    = `(lease_until IS NULL OR lease_until <= now())`
	publishable = `queued_at IS NULL AND due_at <= now() AND ` + unleased
)

// Ticket is what a queue message says: which mail, and when it was published.
type Ticket struct {
	ID       int64
	Priority Priority
	QueuedAt time.Time
}

// QueueDirect marks up to limit due mails that belong to no stream as
// queued, the most urgent first, for the caller to publish. Marking comes
// first so that it cannot undo what a quick mailer has already recorded.
func QueueDirect(ctx context.Context, q db.Querier, limit int) ([]Ticket, error) {
	rows, _ := q.Query(ctx, markQueued(`in_direct_outbox AND NOT scheduled`, `priority DESC, id`), limit)
	return collectTickets(rows)
}

// ReleaseScheduled lets up to limit mails whose time has come wait like any other, and returns how many.
func ReleaseScheduled(ctx context.Context, q db.Querier, limit int) (int64, error) {
	tag, err := q.Exec(ctx, `
		UPDATE deliveries SET scheduled = false WHERE ctid = ANY(ARRAY(
			SELECT ctid FROM deliveries WHERE scheduled AND due_at <= now() ORDER BY due_at, id LIMIT $1 FOR UPDATE SKIP LOCKED))`, limit)
	if err != nil {
		return 0, fmt.Errorf("release scheduled mail: %w", err)
	}
	return tag.RowsAffected(), nil
}

// QueueStream is QueueDirect for a stream's mails of its priority, after an id.
func QueueStream(ctx context.Context, q db.Querier, stream Stream, afterID int64, limit int) ([]Ticket, error) {
	// The priority is written out, since mail that goes ahead has an index of its own.
	condition := fmt.Sprintf(`stream_id = $2 AND id > $3 AND %s AND priority = %d`, inSendPath, stream.Priority)
	rows, _ := q.Query(ctx, markQueued(condition, `stream_id, id`), limit, stream.ID, afterID)
	return collectTickets(rows)
}

// markQueued finds the locked rows again by their place, which spares a lookup
// in the primary key.
func markQueued(condition, order string) string {
	return `
		WITH queued AS (
			UPDATE deliveries SET queued_at = now()
			WHERE ctid = ANY(ARRAY(
				SELECT ctid FROM deliveries WHERE ` + condition + ` AND ` + publishable + `
				ORDER BY ` + order + ` LIMIT $1 FOR UPDATE SKIP LOCKED))
			RETURNING id, priority, queued_at
		)
		SELECT * FROM queued ORDER BY priority DESC, id`
}

func collectTickets(rows pgx.Rows) ([]Ticket, error) {
	var t Ticket
	var tickets []Ticket
	_, err := pgx.ForEachRow(rows, []any{&t.ID, &t.Priority, &t.QueuedAt}, func() error {
		tickets = append(tickets, t)
		return nil
	})
	if err != nil {
		return nil, fmt.Errorf("take mails from the outbox: %w", err)
	}
	return tickets, nil
}

// Park hands open mails whose message is gone, or about to be acknowledged,
// back to the outbox. It publishes them again after the delay.
func Park(ctx context.Context, q db.Querier, ids []int64, delay time.Duration) error {
	_, err := q.Exec(ctx, `
		UPDATE deliveries SET queued_at = NULL, due_at = CASE WHEN $2::interval > '0' THEN greatest(due_at, now() + $2) ELSE due_at END
		WHERE id = ANY($1) AND state IN ('waiting', 'retrying')`, ids, delay)
	if err != nil {
		return fmt.Errorf("park %d mails: %w", len(ids), err)
	}
	return nil
}

// Horizon is, for each priority, a time before which no message that entered
// the queue is still in it or in a mailer's hands.
type Horizon [Priorities]time.Time

// Sweep hands a stream's mails that were queued before the horizon, and that
// no mailer is sending, back to the outbox. It returns how many there were.
func Sweep(ctx context.Context, q db.Querier, streamID int64, horizon Horizon) (int64, error) {
	// The limit ends the scan before it reaches the rows yet to be published.
	tag, err := q.Exec(ctx, `
		UPDATE deliveries SET queued_at = NULL
		WHERE id = ANY(ARRAY(
			SELECT id FROM deliveries WHERE id = ANY(ARRAY(
				SELECT id FROM (
					SELECT id, priority, queued_at FROM deliveries
					WHERE stream_id = $1 AND `+inSendPath+` AND queued_at IS NOT NULL
					ORDER BY stream_id, id
					LIMIT (SELECT coalesce(sum(queued), 0) FROM delivery_tallies WHERE stream_id = $1)
				) queued WHERE queued_at < ($2::timestamptz[])[priority + 1]))
			AND queued_at < ($2::timestamptz[])[priority + 1] AND `+unleased+` FOR UPDATE SKIP LOCKED))`,
		streamID, horizon[:])
	if err != nil {
		return 0, fmt.Errorf("sweep stream %d: %w", streamID, err)
	}
	return tag.RowsAffected(), nil
}
