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

// UsualLanguage returns the main language of a brand's last three campaigns. It
// is empty if they differ, or if none has been sent.
func UsualLanguage(ctx context.Context, q db.Querier, brandID int64) (lang locale.Lang, err error) {
	err = q.QueryRow(ctx, `
		SELECT CASE count(DISTINCT language) WHEN 1 THEN min(language) ELSE '' END FROM (
			SELECT variants->0->>'language' AS language FROM campaigns
			WHERE brand_id = $1 AND started_at IS NOT NULL AND `+standsAlone+` ORDER BY id DESC LIMIT 3) latest`, brandID).Scan(&lang)
	if err != nil {
		return "", fmt.Errorf("read the usual language of campaigns: %w", err)
	}
	return lang, nil
}
