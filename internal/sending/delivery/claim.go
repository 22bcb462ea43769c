package delivery

import (
	"context"
	"fmt"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgtype"

	"postlane/internal/platform/db"
	"postlane/internal/platform/token"
)

// Lease is how long a mailer has a row to itself without renewing.
const Lease = 15 * time.Second

// Claim leases to a mailer those of the mails that are open, due and free.
func Claim(ctx context.Context, q db.Querier, signer *token.Signer, mailerID int64, ids []int64) ([]Mail, error) {
	rows, _ := q.Query(ctx, `
		UPDATE deliveries SET lease_until = now() + $3, leased_by = $2, queued_at = coalesce(queued_at, now())
		WHERE id = ANY($1) AND state IN ('waiting', 'retrying') AND due_at <= now() AND `+unleased+`
		RETURNING id, kind, priority, stream_id, coalesce(brand_id, 0), contact_id, source_id, address, retries, unanswered, created_at,
			expires_at, clock_timestamp() - tried_at, reply_start, stream_id <> 0 AND stream_id <> ALL(`+streamsIn("sending")+`)`,
		ids, mailerID, Lease)
	var m Mail
	var expiry pgtype.Timestamptz
	var triedAgo *time.Duration
	mails := make([]Mail, 0, len(ids))
	_, err := pgx.ForEachRow(rows, []any{&m.ID, (*string)(&m.Kind), (*int16)(&m.Priority), &m.StreamID, &m.BrandID, &m.ContactID, &m.SourceID,
		&m.To, &m.Retries, &m.Unanswered, &m.CreatedAt, &expiry, &triedAgo, &m.LastReply, &m.Held}, func() error {
		m.ExpiresAt, m.Reference, m.TriedAt = expiry.Time, Reference(signer, m.ID, m.CreatedAt), time.Time{}
		if triedAgo != nil { // An age, since the database's clock is not ours.
			m.TriedAt = time.Now().Add(-*triedAgo)
		}
		mails = append(mails, m)
		return nil
	})
	if err != nil {
		return nil, fmt.Errorf("claim %d mails: %w", len(ids), err)
	}
	return mails, nil
}

// Renew extends a mailer's leases on these mails.
func Renew(ctx context.Context, q db.Querier, mailerID int64, ids []int64) error {
	// A locked row is being recorded.
	_, err := q.Exec(ctx, `
		UPDATE deliveries SET lease_until = now() + $3
		WHERE id = ANY(ARRAY(SELECT id FROM deliveries WHERE id = ANY($1) AND leased_by = $2 FOR UPDATE SKIP LOCKED))`,
		ids, mailerID, Lease)
	if err != nil {
		return fmt.Errorf("renew %d leases: %w", len(ids), err)
	}
	return nil
}

// An early message goes round the retry queue at most this often.
const maxRounds = 10

// dlxMargin allows for the time between recording a retry and rejecting its message, and for the broker's timer.
const dlxMargin = 2 * time.Second

// Postpone deals with mails that Claim did not give. It returns those whose message must go
// through the retry queue, because they are leased or not yet due. The other messages can be
// acknowledged: their mail is final, unknown, or so early that it is now parked.
func Postpone(ctx context.Context, q db.Querier, ids []int64, retryDelay time.Duration) ([]int64, error) {
	// A retry delay that is far longer than a lease would delay recovery from a crash.
	rows, _ := q.Query(ctx, `
		WITH postponed AS (
			UPDATE deliveries SET queued_at = CASE
				WHEN due_at <= now() + $2::interval * $3::int AND (due_at > now() OR $2::interval <= $5::interval * 2)
				THEN now() + $2::interval + $4::interval END
			WHERE id = ANY($1) AND state IN ('waiting', 'retrying')
			RETURNING id, queued_at
		)
		SELECT id FROM postponed WHERE queued_at IS NOT NULL`, ids, retryDelay, maxRounds, dlxMargin, Lease)
	postponed, err := pgx.CollectRows(rows, pgx.RowTo[int64])
	if err != nil {
		return nil, fmt.Errorf("postpone %d mails: %w", len(ids), err)
	}
	return postponed, nil
}
