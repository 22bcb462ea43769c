package delivery

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/jackc/pgx/v5"

	"postlane/internal/platform/db"
	"postlane/internal/sending/quota"
)

// Stalled reports whether mail of these streams has been due for longer than
// patience, while no mail at all has come to a result.
func Stalled(ctx context.Context, q db.Querier, streamIDs []int64, patience time.Duration) (stalled bool, err error) {
	err = q.QueryRow(ctx, `
		SELECT NOT EXISTS (
			SELECT FROM delivery_tallies
			WHERE at > now() - $2::interval AND greatest(sent, failed, skipped, retrying) > 0
		) AND EXISTS (
			SELECT FROM unnest($1::bigint[]) stream(id), LATERAL (
				SELECT due_at FROM deliveries WHERE stream_id = stream.id AND `+inSendPath+`
				ORDER BY stream_id, id LIMIT 1000
			) oldest WHERE due_at < now() - $2::interval
		)`, streamIDs, patience).Scan(&stalled)
	if err != nil {
		return false, fmt.Errorf("look for stalled mail: %w", err)
	}
	return stalled, nil
}

// Latency is how long mails took from being stored to being recorded as sent.
type Latency struct {
	Count           int64
	Median, Slowest time.Duration
}

// ResetLatency measures the last hundred mails of the highest priority that
// went at their first attempt.
func ResetLatency(ctx context.Context, q db.Querier) (l Latency, err error) {
	err = q.QueryRow(ctx, `
		SELECT count(*), coalesce(percentile_disc(0.5) WITHIN GROUP (ORDER BY took), '0'), coalesce(max(took), '0')
		FROM (
			SELECT finished_at - created_at AS took FROM deliveries
			WHERE priority = 3 AND state = 'sent' AND attempts = 1 AND send_at IS NULL ORDER BY id DESC LIMIT 100
		) recent`).Scan(&l.Count, &l.Median, &l.Slowest)
	if err != nil {
		return Latency{}, fmt.Errorf("measure the resets: %w", err)
	}
	return l, nil
}

// Deferral is the mail that waits for another attempt and was tried last.
type Deferral struct {
	Reply string
	DueAt time.Time
}

// LastDeferral looks at the newest mails of these streams that wait for another
// attempt. It is zero if there are none.
func LastDeferral(ctx context.Context, q db.Querier, streamIDs []int64) (d Deferral, err error) {
	err = q.QueryRow(ctx, `
		SELECT reply, min(due_at) OVER () FROM (
			SELECT reply, due_at, tried_at FROM deliveries WHERE state = 'retrying' AND stream_id = ANY($1) ORDER BY state DESC, id DESC LIMIT 200
		) newest ORDER BY tried_at DESC NULLS LAST LIMIT 1`, streamIDs).Scan(&d.Reply, &d.DueAt)
	if err != nil && !errors.Is(err, pgx.ErrNoRows) {
		return Deferral{}, fmt.Errorf("read the last deferral: %w", err)
	}
	return d, nil
}

// SentBy is the quota.History of the relays with these names. The empty name
// stands for mail whose relay is not recorded. It reads the whole ledger.
func SentBy(q db.Querier, relays ...string) quota.History {
	return func(ctx context.Context, from, to time.Time) ([]quota.Sent, error) {
		rows, _ := q.Query(ctx, `
			SELECT max(finished_at), count(*) FROM deliveries
			WHERE (state = 'sent' OR reason = 'rejected') AND finished_at >= $1 AND finished_at < $2 AND coalesce(relay, '') = ANY($3)
			GROUP BY date_bin(($2 - $1) / 500, finished_at, $1)`, from, to, relays)
		sent, err := pgx.CollectRows(rows, pgx.RowToStructByPos[quota.Sent])
		if err != nil {
			return nil, fmt.Errorf("count the mail that a relay has accepted: %w", err)
		}
		return sent, nil
	}
}
