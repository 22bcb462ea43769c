package campaign

import (
	"context"
	"fmt"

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
