package delivery

import (
	"context"
	"fmt"
	"time"

	"github.com/jackc/pgx/v5"

	"postlane/internal/platform/db"
)

// The relay's words name the recipient, so failures are grouped by its codes.
const replyCode = `coalesce(substring(reply_start FROM '^\d{3}(?: \d\.\d+\.\d+)?'), '')`

// Group is the mails that ended in one state for one reason.
type Group struct {
	State  State
	Reason Reason
	Code   string // Such as "550 5.1.1". It is empty when the relay gave none.
	Count  int64
	// Retryable is how many of them Retry would take.
	Retryable int64
	Reply     string // One example of the relay's words.
	Latest    time.Time
}

// Reasons groups a stream's failed and skipped mails, largest group first.
func Reasons(ctx context.Context, q db.Querier, streamID int64) ([]Group, error) {
	first, last, err := idSpan(ctx, q, streamID)
	if err != nil {
		return nil, fmt.Errorf("group the failures of stream %d: %w", streamID, err)
	}
	rows, _ := q.Query(ctx, groupQuery(`state IN ('failed', 'skipped') AND id BETWEEN $1 AND $2 AND stream_id = $3`),
		first, last, streamID)
	return collectGroups(rows)
}

// Failures groups all failed mails, largest group first.
func Failures(ctx context.Context, q db.Querier) ([]Group, error) {
	rows, _ := q.Query(ctx, groupQuery(`state = 'failed'`))
	return collectGroups(rows)
}

// The inner grouping keeps the regular expression from running for every row.
func groupQuery(condition string) string {
	return `SELECT state, reason, ` + replyCode + `, sum(mails)::bigint, sum(retryable)::bigint,
			(SELECT reply FROM deliveries WHERE id = max(alike.example)), max(latest)
		FROM (
			SELECT state, reason, reply_start, count(*) AS mails, count(*) FILTER (WHERE ` + retryable(`false`) + `) AS retryable,
				max(id) AS example, max(finished_at) AS latest
			FROM deliveries d WHERE ` + condition + ` GROUP BY 1, 2, 3
		) alike GROUP BY 1, 2, 3 ORDER BY 4 DESC, 2, 3 LIMIT 100`
}

func collectGroups(rows pgx.Rows) ([]Group, error) {
	groups, err := pgx.CollectRows(rows, pgx.RowToStructByPos[Group])
	if err != nil {
		return nil, fmt.Errorf("group failures: %w", err)
	}
	return groups, nil
}
