package delivery

import (
	"context"
	"fmt"
	"time"

	"github.com/jackc/pgx/v5"

	"postlane/internal/audience/suppression"
	"postlane/internal/platform/db"
	"postlane/internal/platform/email"
)

// FailedKept is how long a failed mail of no stream can be retried. Its content goes after that.
const FailedKept = 7 * 24 * time.Hour

// retryable is SQL that tells whether the mail d has failed and could still be
// sent. For a stream's mail it reads only the index of failures.
func retryable(mailboxIsBack string) string {
	return fmt.Sprintf(`(d.state = 'failed' AND d.reason <> 'erased' AND (d.reason <> 'no_mailbox' OR %s) AND CASE
		WHEN d.stream_id <> 0 THEN d.stream_id <> ALL(%s)
		ELSE d.reason <> 'rejected' AND d.finished_at > now() - interval '%.0f seconds'
			AND (SELECT expires_at IS NULL OR expires_at > now() FROM deliveries WHERE id = d.id) END)`,
		mailboxIsBack, streamsIn("cancelled"), FailedKept.Seconds())
}

// CanRetry reports whether Retry would take this mail. One whose mailbox was
// missing can be retried by itself, once its address is not suppressed.
func CanRetry(ctx context.Context, q db.Querier, row Row) (can bool, err error) {
	if row.State != Failed {
		return false, nil
	}
	address, _ := email.Parse(row.To) // An erased one stays zero.
	blocked, err := suppression.Blocked(ctx, q, suppression.Transactional, address)
	if err == nil {
		err = q.QueryRow(ctx, `SELECT EXISTS (SELECT FROM deliveries d WHERE id = $1 AND `+retryable(`$2`)+`)`, row.ID, blocked[0] == "").Scan(&can)
	}
	if err != nil {
		return false, fmt.Errorf("see whether mail %d can be retried: %w", row.ID, err)
	}
	return can, nil
}

// Selection picks failed mails: the one with ID, those of a stream, or the Group
// with Reason and Code; all of them when it is zero.
type Selection struct {
	ID       int64
	StreamID int64
	Reason   Reason
	Code     string
}

// Retry makes the failed mails that could still be sent wait again, with all
// their retry delays ahead. It returns how many there were by stream, for the
// caller to reopen those.
func Retry(ctx context.Context, q db.Querier, s Selection) (map[int64]int64, error) {
	if s.ID != 0 {
		row, err := Get(ctx, q, s.ID)
		if err != nil {
			return nil, err
		}
		if can, err := CanRetry(ctx, q, row); !can {
			return nil, err
		}
	}
	rows, _ := q.Query(ctx, `
		WITH retried AS (
			UPDATE deliveries d SET state = 'waiting', reason = '', retries = 0, unanswered = 0, due_at = now(), finished_at = NULL
			WHERE `+retryable(`id = $1`)+` AND ($1::bigint = 0 OR id = $1)
				AND ($2 = '' OR reason = $2 AND `+replyCode+` = $3) AND ($4::bigint = 0 OR stream_id = $4)
			RETURNING stream_id
		)
		SELECT stream_id, count(*) FROM retried GROUP BY stream_id`, s.ID, s.Reason, s.Code, s.StreamID)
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
