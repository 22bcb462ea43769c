package transactional

import (
	"context"
	"fmt"
	"time"

	"postlane/internal/platform/db"
	"postlane/internal/platform/email"
	"postlane/internal/sending/delivery"
)

// Cleanup deletes the content that no mail needs any more: as soon as it is sent
// or skipped, or has failed and can no longer be retried.
type Cleanup struct {
	DB db.Querier
	// ForLater picks the messages with a time of sending instead of the others. Very many
	// of them may wait for months, so they are checked less often.
	ForLater bool

	after int64 // The last message that this round has looked at.
}

// Step looks at one batch of messages, and reports whether the round has more.
func (c *Cleanup) Step(ctx context.Context, now time.Time) (more bool, err error) {
	err = c.DB.QueryRow(ctx, `
		WITH batch AS (
			SELECT id, mail_ids FROM messages WHERE for_later = $3 AND id > $1 ORDER BY id LIMIT 1000
		), dropped AS (
			DELETE FROM messages WHERE id = ANY (ARRAY(
				SELECT id FROM batch WHERE (
					SELECT count(*) FROM deliveries
					WHERE id = ANY (batch.mail_ids)
						AND CASE state WHEN 'sent' THEN false WHEN 'skipped' THEN false
							WHEN 'failed' THEN finished_at > $2 AND address <> '' ELSE true END) = 0))
		)
		SELECT coalesce(max(id), 0) FROM batch`, c.after, now.Add(-delivery.FailedKept), c.ForLater).Scan(&c.after)
	if err != nil {
		return false, fmt.Errorf("drop the content of finished messages: %w", err)
	}
	return c.after != 0, nil
}

// Forget deletes the content of the messages to an address, except those that
// are due or that another recipient waits for. Call it before the ledger forgets the address.
func Forget(ctx context.Context, tx db.Querier, address email.Address) error {
	var ids, theirs []int64
	err := delivery.Each(ctx, tx, delivery.Filter{Address: address, Kind: delivery.Message}, func(row delivery.Row) error {
		ids, theirs = append(ids, row.SourceID), append(theirs, row.ID)
		return nil
	})
	if err != nil {
		return err
	}
	_, err = tx.Exec(ctx, `
		DELETE FROM messages WHERE id = ANY ($1) AND NOT EXISTS (
			SELECT FROM deliveries WHERE id = ANY (messages.mail_ids) AND state IN ('waiting', 'retrying')
				AND NOT (scheduled AND id = ANY ($2)))`, ids, theirs)
	if err != nil {
		return fmt.Errorf("forget the messages to an address: %w", err)
	}
	return nil
}
