package tracking

import (
	"context"
	"fmt"
	"time"

	"github.com/jackc/pgx/v5"

	"postlane/internal/platform/db"
)

// Summary is what the readers of one campaign did.
type Summary struct {
	Opened, Clicked int64 // Readers.
	Opens, Clicks   int64
}

// LinkCount is the use of one link.
type LinkCount struct {
	URL             string // As Click.URL.
	Readers, Clicks int64
}

// LinkCounts returns the use of each of a campaign's links, the most followed first.
func LinkCounts(ctx context.Context, q db.Querier, campaignID int64) ([]LinkCount, error) {
	rows, _ := q.Query(ctx, `
		SELECT url, readers, times FROM activity_totals WHERE campaign_id = $1 AND url NOT IN ('', $2)
		ORDER BY readers DESC, times DESC, url`, campaignID, anyLink)
	links, err := pgx.CollectRows(rows, pgx.RowToStructByPos[LinkCount])
	if err != nil {
		return nil, fmt.Errorf("count the clicks of campaign %d: %w", campaignID, err)
	}
	return links, nil
}

// Totals returns the summaries of these campaigns. A campaign with no activity is
// left out.
func Totals(ctx context.Context, q db.Querier, campaignIDs []int64) (map[int64]Summary, error) {
	var (
		id      int64
		summary Summary
	)
	totals := map[int64]Summary{}
	rows, _ := q.Query(ctx, `
		SELECT opens.campaign_id, opens.readers, opens.times, coalesce(clicks.readers, 0), coalesce(clicks.times, 0)
		FROM activity_totals opens
		LEFT JOIN activity_totals clicks ON clicks.campaign_id = opens.campaign_id AND clicks.url = $2
		WHERE opens.campaign_id = ANY ($1) AND opens.url = ''`, campaignIDs, anyLink)
	_, err := pgx.ForEachRow(rows, []any{&id, &summary.Opened, &summary.Opens, &summary.Clicked, &summary.Clicks}, func() error {
		totals[id] = summary
		return nil
	})
	if err != nil {
		return nil, fmt.Errorf("count opens and clicks: %w", err)
	}
	return totals, nil
}

// ListLinks gives each of a mail's links its row in the report, before anybody clicks it.
func ListLinks(ctx context.Context, q db.Querier, campaignID int64, urls []string) error {
	_, err := q.Exec(ctx, `
		INSERT INTO activity_totals (campaign_id, url, readers, times)
		SELECT $1, url, 0, 0 FROM unnest($2::text[]) url WHERE octet_length(url) <= $3
		ON CONFLICT DO NOTHING`, campaignID, urls, maxDestination)
	if err != nil {
		return fmt.Errorf("list the links of campaign %d: %w", campaignID, err)
	}
	return nil
}

// Moment is how many readers had opened and clicked by a time.
type Moment struct {
	At              time.Time
	Opened, Clicked int64
}

// Timeline returns a campaign's running totals at the end of each minute in which they grew.
func Timeline(ctx context.Context, q db.Querier, campaignID int64) ([]Moment, error) {
	rows, _ := q.Query(ctx, `
		SELECT minute + '1 minute', sum(opened) OVER so_far::bigint, sum(clicked) OVER so_far::bigint
		FROM activity_minutes WHERE campaign_id = $1 WINDOW so_far AS (ORDER BY minute) ORDER BY minute`, campaignID)
	moments, err := pgx.CollectRows(rows, pgx.RowToStructByPos[Moment])
	if err != nil {
		return nil, fmt.Errorf("read the timeline of campaign %d: %w", campaignID, err)
	}
	return moments, nil
}
