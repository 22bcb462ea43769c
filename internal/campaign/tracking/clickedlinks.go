package tracking

import (
	"context"
	"fmt"

	"postlane/internal/platform/db"
)

// ClickedLinks returns links that readers have followed, those of the latest campaign first.
func ClickedLinks(ctx context.Context, q db.Querier, limit int) (urls []string, err error) {
	err = q.QueryRow(ctx, `
		SELECT ARRAY(SELECT url FROM activity_totals WHERE url NOT IN ('', $1)
		             GROUP BY url ORDER BY max(campaign_id) DESC, sum(readers) DESC, url LIMIT $2)`, anyLink, limit).Scan(&urls)
	if err != nil {
		return nil, fmt.Errorf("read the clicked links: %w", err)
	}
	return urls, nil
}
