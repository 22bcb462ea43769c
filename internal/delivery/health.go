package delivery

import (
	"context"
	"fmt"
	"time"

	"postlane/internal/db"
)

// Stalled reports whether mail of these campaigns has been due for longer than
// patience, while no mail at all has come to a result.
func Stalled(ctx context.Context, q db.Querier, streamIDs []int64, patience time.Duration) (stalled bool, err error) {
	err = q.QueryRow(ctx, `
		SELECT NOT EXISTS (
			SELECT FROM delivery_tallies
			WHERE at > now() - $2::interval AND greatest(sent, failed, skipped, retrying) > 0
		) AND EXISTS (
			SELECT FROM unnest($1::bigint[]) campaign(id), LATERAL (
				SELECT due_at FROM deliveries WHERE stream_id = campaign.id AND finished_at IS NULL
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
			WHERE priority = 3 AND state = 'sent' AND attempts = 1 ORDER BY id DESC LIMIT 100
		) recent`).Scan(&l.Count, &l.Median, &l.Slowest)
	if err != nil {
		return Latency{}, fmt.Errorf("measure the resets: %w", err)
	}
	return l, nil
}
