package campaign

import (
	"context"
	"fmt"

	"postlane/internal/platform/db"
	"postlane/internal/platform/locale"
)

// RecentLanguages returns those that a brand's latest mail was written in.
func RecentLanguages(ctx context.Context, q db.Querier, brandID int64) (langs []locale.Lang, err error) {
	err = q.QueryRow(ctx, `
		SELECT ARRAY(
			SELECT DISTINCT variant->>'language'
			FROM (SELECT variants FROM campaigns WHERE brand_id = $1 AND status <> 'draft' ORDER BY id DESC LIMIT 50) latest,
				jsonb_array_elements(variants) variant
			ORDER BY 1)`, brandID).Scan(&langs)
	if err != nil {
		return nil, fmt.Errorf("read the languages of campaigns: %w", err)
	}
	return langs, nil
}
