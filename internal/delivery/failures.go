package delivery

import (
	"context"
	"fmt"
	"time"

	"github.com/jackc/pgx/v5"

	"postlane/internal/db"
)

// The relay's words name the recipient, so failures are grouped by its codes.
const replyCode = `coalesce(substring(reply_start FROM '^\d{3}(?: \d\.\d+\.\d+)?'), '')`

// Group is the mails that ended in one state for one reason.
type Group struct {
	State  State
	Reason Reason
	Code   string // Such as "550 5.1.1". It is empty when the relay gave none.
	Count  int64
	Reply  string // One example of the relay's words.
	Latest time.Time
}

// Reasons groups a campaign's failed and skipped mails, largest group first.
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
	return `SELECT state, reason, ` + replyCode + `, sum(mails)::bigint,
			(SELECT reply FROM deliveries WHERE id = max(alike.example)), max(latest)
		FROM (
			SELECT state, reason, reply_start, count(*) AS mails, max(id) AS example, max(finished_at) AS latest
			FROM deliveries WHERE ` + condition + ` GROUP BY 1, 2, 3
		) alike GROUP BY 1, 2, 3 ORDER BY 4 DESC, 2, 3 LIMIT 100`
}

func collectGroups(rows pgx.Rows) ([]Group, error) {
	groups, err := pgx.CollectRows(rows, pgx.RowToStructByPos[Group])
	if err != nil {
		return nil, fmt.Errorf("group failures: %w", err)
	}
	return groups, nil
}

// Selection picks failed mails: the one with ID, those of a campaign, or the Group
// with Reason and Code; all of them when it is zero.
type Selection struct {
	ID       int64
	StreamID int64
	Reason   Reason
	Code     string
}

// Retry makes failed mails wait again, with all their retry delays ahead. It
// returns how many there were by campaign, for the caller to reopen those.
func Retry(ctx context.Context, q db.Querier, s Selection) (map[int64]int64, error) {
	rows, _ := q.Query(ctx, `
		WITH retried AS (
			UPDATE deliveries SET state = 'waiting', reason = '', retries = 0, due_at = now(), finished_at = NULL
			WHERE state = 'failed' AND address <> '' AND ($1::bigint = 0 OR id = $1)
				AND ($2 = '' OR reason = $2 AND `+replyCode+` = $3) AND ($4::bigint = 0 OR stream_id = $4)
			RETURNING stream_id
		)
		SELECT stream_id, count(*) FROM retried GROUP BY stream_id`, s.ID, s.Reason, s.Code, s.StreamID)
	return collectByCampaign(rows)
}

// RefusedLikewise returns the mails of a campaign that failed with this kind of
// reply since the last of its mails was sent, whichever mailer had them.
func RefusedLikewise(ctx context.Context, q db.Querier, streamID int64, reply string) ([]int64, error) {
	first, last, err := idSpan(ctx, q, streamID)
	if err != nil {
		return nil, fmt.Errorf("find the refused mails of stream %d: %w", streamID, err)
	}
	rows, _ := q.Query(ctx, `
		SELECT id FROM deliveries
		WHERE state = 'failed' AND id BETWEEN $1 AND $2 AND stream_id = $3 AND reply_start = left($4, 12)
			AND finished_at > (
				SELECT coalesce(max(finished_at), '-infinity') FROM deliveries
				WHERE state = 'sent' AND id BETWEEN $1 AND $2 AND stream_id = $3)`,
		first, last, streamID, reply)
	ids, err := pgx.CollectRows(rows, pgx.RowTo[int64])
	if err != nil {
		return nil, fmt.Errorf("find the refused mails of stream %d: %w", streamID, err)
	}
	return ids, nil
}

// Excuse takes back the last attempt of mails that turned out to have met a
// fault of the relay, and answers as Retry does.
func Excuse(ctx context.Context, q db.Querier, ids []int64) (map[int64]int64, error) {
	rows, _ := q.Query(ctx, `
		WITH excused AS (
			UPDATE deliveries SET state = CASE WHEN retries > 1 THEN 'retrying' ELSE 'waiting' END,
				attempts = attempts - 1, retries = retries - 1, reason = '',
				due_at = now(), queued_at = NULL, finished_at = NULL
			WHERE id = ANY($1) AND state <> 'sent' AND state <> 'skipped' AND retries > 0 AND address <> ''
			RETURNING stream_id
		)
		SELECT stream_id, count(*) FROM excused GROUP BY stream_id`, ids)
	return collectByCampaign(rows)
}

func collectByCampaign(rows pgx.Rows) (map[int64]int64, error) {
	var streamID, count int64
	counts := map[int64]int64{}
	_, err := pgx.ForEachRow(rows, []any{&streamID, &count}, func() error {
		counts[streamID] = count
		return nil
	})
	if err != nil {
		return nil, fmt.Errorf("make failed mails wait again: %w", err)
	}
	return counts, nil
}
