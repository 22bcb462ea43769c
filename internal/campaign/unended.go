package campaign

import (
	"context"
	"fmt"

	"github.com/jackc/pgx/v5"

	"postlane/internal/platform/db"
)

// Unended returns the ids of the campaigns that may still send mail, drafts included.
func Unended(ctx context.Context, q db.Querier) (ids []int64, err error) {
	err = q.QueryRow(ctx, `SELECT ARRAY(SELECT id FROM campaigns WHERE status NOT IN ('finished', 'cancelled') AND `+standsAlone+` ORDER BY id)`).Scan(&ids)
	if err != nil {
		return nil, fmt.Errorf("list the campaigns that have not ended: %w", err)
	}
	return ids, nil
}

// SentContaining returns the campaigns that were sent and have ended, and have a text, such as
// an image's name, anywhere in their mail. They come newest first, without their bodies.
func SentContaining(ctx context.Context, q db.Querier, text string) ([]Campaign, error) {
	rows, _ := q.Query(ctx, `
		SELECT `+listedColumns+` FROM campaigns
		WHERE status IN ('finished', 'cancelled') AND started_at IS NOT NULL AND `+standsAlone+`
		  AND strpos(concat(bodies, snapshot, ab_test, posts), $1) > 0 ORDER BY id DESC`, text)
	sent, err := pgx.CollectRows(rows, scan)
	if err != nil {
		return nil, fmt.Errorf("search the sent campaigns: %w", err)
	}
	return sent, nil
}
