package delivery

import (
	"context"
	"fmt"
	"time"

	"github.com/jackc/pgx/v5"

	"postlane/internal/platform/db"
	"postlane/internal/platform/email"
)

// Forget removes a person from the ledger. Mail that was still waiting for
// them is skipped, and the counts stay. An application's message that is already
// due is left to go, since it may be the one that confirms the erasure.
func Forget(ctx context.Context, q db.Querier, contactID int64, address email.Address) error {
	_, err := q.Exec(ctx, `
		WITH forgotten AS (
			UPDATE deliveries SET contact_id = 0, address = '', subject = '', reply = '', relay_id = NULL,
				tags = NULL, metadata = NULL, opened_at = NULL, clicked_at = NULL, clicked_links = NULL,
				state = CASE WHEN finished_at IS NULL THEN 'skipped' ELSE state END,
				reason = CASE WHEN finished_at IS NULL OR state = 'failed' THEN @reason ELSE reason END,
				finished_at = coalesce(finished_at, now()), queued_at = NULL, scheduled = false
			WHERE `+ofPerson+` AND (kind <> @message OR state NOT IN ('waiting', 'retrying') OR scheduled)
			RETURNING id
		), refusals AS (
			UPDATE streams SET refusal = regexp_replace(refusal, @pattern, '…', 'gi') WHERE refusal ~* @pattern
		)
		DELETE FROM delivery_attempts WHERE delivery_id IN (SELECT id FROM forgotten)`,
		pgx.NamedArgs{"contact": contactID, "addresses": spellings(address), "pattern": address.Pattern(), "reason": Erased, "message": Message})
	if err != nil {
		return fmt.Errorf("forget contact %d in the ledger: %w", contactID, err)
	}
	return nil
}

// Prune deletes one batch of the mails that ended before a time, and returns
// how many. Ids grow with time, so only the oldest rows are looked at.
func Prune(ctx context.Context, q db.Querier, before time.Time) (int64, error) {
	var count int64
	err := q.QueryRow(ctx, `
		WITH pruned AS (
			DELETE FROM deliveries
			WHERE id = ANY(ARRAY(SELECT id FROM deliveries WHERE finished_at IS NOT NULL ORDER BY id LIMIT 5000))
				AND finished_at < $1
			RETURNING id
		), attempts AS (
			DELETE FROM delivery_attempts WHERE delivery_id = ANY(ARRAY(SELECT id FROM pruned))
		)
		SELECT count(*) FROM pruned`, before).Scan(&count)
	if err != nil {
		return 0, fmt.Errorf("prune the ledger: %w", err)
	}
	return count, nil
}
