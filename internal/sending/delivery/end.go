package delivery

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"github.com/jackc/pgx/v5"

	"postlane/internal/platform/db"
	"postlane/internal/platform/problem"
	"postlane/internal/webhook"
)

// Cancel skips those of the mails that are open, and reports whether there were any.
// Cancelling twice is no error. It is a conflict if each has ended otherwise, or is being sent.
// Run it in a transaction.
func Cancel(ctx context.Context, q db.Querier, ids ...int64) (changed bool, err error) {
	rows, _ := q.Query(ctx, `
		UPDATE deliveries SET state = 'skipped', reason = $2, finished_at = now(), queued_at = NULL, scheduled = false
		WHERE id = ANY($1) AND state IN ('waiting', 'retrying') AND `+unleased+` RETURNING id, kind`, ids, Cancelled)
	var id int64
	var kind Kind
	var events []webhook.Event
	tag, err := pgx.ForEachRow(rows, []any{&id, &kind}, func() error {
		if kind == Message {
			events = append(events, webhook.Event{Type: webhook.Skipped, MailID: id, Reason: string(Cancelled)})
		}
		return nil
	})
	if err != nil {
		return false, fmt.Errorf("cancel %d mails: %w", len(ids), err)
	}
	if tag.RowsAffected() > 0 {
		return true, Announce(ctx, q, events...)
	}
	mails, err := GetAll(ctx, q, ids)
	refusal := errNotFound()
	for _, id := range slices.Backward(ids) {
		switch mail, found := mails[id]; {
		case mail.Reason == Cancelled:
			return false, nil
		case !mail.FinishedAt.IsZero():
			refusal = problem.Conflict("delivery.has_ended")
		case found:
			refusal = problem.Conflict("delivery.being_sent")
		}
	}
	return false, cmp.Or(err, refusal)
}

// openMailsOf is SQL for up to $2 open mails of the stream $1 that no mailer is sending.
const openMailsOf = `id = ANY(ARRAY(
	SELECT id FROM deliveries WHERE stream_id = $1 AND ` + inSendPath + ` AND ` + unleased + `
	ORDER BY stream_id, id LIMIT $2 FOR UPDATE SKIP LOCKED))`

// SkipStream ends up to limit open mails of a cancelled stream, and returns how many.
func SkipStream(ctx context.Context, q db.Querier, streamID int64, limit int) (int64, error) {
	tag, err := q.Exec(ctx, `UPDATE deliveries SET state = 'skipped', reason = $3, finished_at = now(), queued_at = NULL WHERE `+openMailsOf,
		streamID, limit, Cancelled)
	if err != nil {
		return 0, fmt.Errorf("skip the mails of stream %d: %w", streamID, err)
	}
	return tag.RowsAffected(), nil
}

// GiveUp fails up to limit open mails of a stream, and returns how many. They
// keep the relay's last words, and can be retried. Run it in a transaction.
func GiveUp(ctx context.Context, tx db.Querier, streamID int64, limit int) (int, error) {
	return fail(ctx, tx, `reason = $3 WHERE `+openMailsOf, streamID, limit, GivenUp)
}

// Reject fails a mail that its provider accepted and then did not send. The
// report may come before the mailer's own record. Run it in a transaction.
func Reject(ctx context.Context, tx db.Querier, id int64, words string) error {
	_, err := tx.Exec(ctx, `
		INSERT INTO delivery_attempts (delivery_id, at, reply, relay)
		SELECT id, finished_at, reply, relay FROM deliveries WHERE id = $1 AND state = 'sent' AND address <> ''`, id)
	if err == nil {
		_, err = fail(ctx, tx, `reason = CASE address WHEN '' THEN $4 ELSE $3 END, reply = CASE address WHEN '' THEN '' ELSE $2 END
			WHERE id = $1 AND state IN ('waiting', 'retrying', 'sent')`, id, words, Rejected, Erased)
	}
	return err
}

// fail ends the mails that the rest of an UPDATE picks, and tells the webhooks.
func fail(ctx context.Context, tx db.Querier, rest string, args ...any) (int, error) {
	rows, _ := tx.Query(ctx, `UPDATE deliveries SET state = 'failed', finished_at = now(), queued_at = NULL, `+rest+` RETURNING id, reply`, args...)
	events, err := pgx.CollectRows(rows, func(row pgx.CollectableRow) (webhook.Event, error) {
		event := webhook.Event{Type: webhook.Failed}
		err := row.Scan(&event.MailID, &event.Reason)
		return event, err
	})
	if err != nil {
		return 0, fmt.Errorf("fail mails: %w", err)
	}
	return len(events), Announce(ctx, tx, events...)
}
