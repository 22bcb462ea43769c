package tracking

import (
	"context"
	"fmt"
	"time"

	"github.com/jackc/pgx/v5"

	"postlane/internal/audience/suppression"
	"postlane/internal/platform/db"
)

// anyLink is the url of a campaign's total of clicks, beside "" for its opens.
const anyLink = "*"

// Store counts visits, except those of a contact who is gone or has refused
// tracking since the mail left. A click shows that the mail was opened, even
// with its images blocked.
func Store(ctx context.Context, q db.Querier, visits []Visit) error {
	if len(visits) == 0 {
		return nil
	}
	var (
		campaigns, contacts []int64
		urls                []string
		times               []time.Time
		ofMessages          []Visit
	)
	for _, v := range visits {
		if v.mailID != 0 {
			ofMessages = append(ofMessages, v)
			continue
		}
		campaigns, contacts = append(campaigns, v.CampaignID), append(contacts, v.ContactID)
		urls, times = append(urls, v.URL), append(times, v.At)
	}
	// Whether a reader is new to a total must be decided by one process at a
	// time, and a trigger writes to the contacts.
	err := suppression.Exclusively(ctx, q, func(tx pgx.Tx) error {
		if err := storeForMessages(ctx, tx, ofMessages); err != nil || len(campaigns) == 0 {
			return err
		}
		if err := announce(ctx, tx, campaigns, contacts, urls); err != nil {
			return err
		}
		_, err := tx.Exec(ctx, storeVisits, campaigns, contacts, urls, times, anyLink)
		return err
	})
	if err != nil {
		return fmt.Errorf("store %d opens and clicks: %w", len(visits), err)
	}
	return nil
}

const storeVisits = `
	WITH visit AS (
		SELECT v.* FROM unnest($1::bigint[], $2::bigint[], $3::text[], $4::timestamptz[]) v (campaign_id, contact_id, url, at)
		JOIN contacts c ON c.id = v.contact_id AND NOT c.tracking_refused
		JOIN campaigns ON campaigns.id = v.campaign_id
	), gathered AS (
		SELECT campaign_id, contact_id, named.url, min(at) AS first_at, max(at) AS last_at,
		       count(*) FILTER (WHERE visit.url = named.url OR named.url = $5) AS times
		FROM visit, LATERAL (SELECT visit.url UNION SELECT '' UNION SELECT $5 WHERE visit.url <> '') named
		GROUP BY 1, 2, 3
	), judged AS (
		SELECT g.*, NOT EXISTS (
			SELECT FROM activity a WHERE a.campaign_id = g.campaign_id AND a.contact_id = g.contact_id
			AND (a.url = g.url OR g.url = $5 AND a.url <> '')) AS is_new
		FROM gathered g
	), counted AS (
		SELECT campaign_id, contact_id, url, first_at, last_at, is_new, greatest(times, is_new::int) AS times FROM judged
	), stored AS (
		INSERT INTO activity AS a (campaign_id, contact_id, url, first_at, last_at, times)
		SELECT campaign_id, contact_id, url, first_at, last_at, times FROM counted WHERE url <> $5
		ON CONFLICT (campaign_id, contact_id, url) DO UPDATE
		SET first_at = least(a.first_at, excluded.first_at), last_at = greatest(a.last_at, excluded.last_at),
		    times = a.times + excluded.times
	), timed AS (
		INSERT INTO activity_minutes AS m (campaign_id, minute, opened, clicked)
		SELECT campaign_id, date_trunc('minute', first_at), count(*) FILTER (WHERE url = ''), count(*) FILTER (WHERE url = $5)
		FROM counted WHERE is_new AND url IN ('', $5) GROUP BY 1, 2
		ON CONFLICT (campaign_id, minute) DO UPDATE SET opened = m.opened + excluded.opened, clicked = m.clicked + excluded.clicked
	)
	INSERT INTO activity_totals AS t (campaign_id, url, readers, times)
	SELECT campaign_id, url, count(*) FILTER (WHERE is_new), sum(times) FROM counted GROUP BY 1, 2
	ON CONFLICT (campaign_id, url) DO UPDATE SET readers = t.readers + excluded.readers, times = t.times + excluded.times`

// Activity is what one reader did with one campaign's pixel or one of its links.
type Activity struct {
	CampaignID      int64
	URL             string // Empty for opens.
	FirstAt, LastAt time.Time
	Times           int64
}

// History returns all that is known of a contact, the latest first.
func History(ctx context.Context, q db.Querier, contactID int64) ([]Activity, error) {
	rows, _ := q.Query(ctx, `
		SELECT campaign_id, url, first_at, last_at, times FROM activity
		WHERE contact_id = $1 ORDER BY last_at DESC, url`, contactID)
	history, err := pgx.CollectRows(rows, pgx.RowToStructByPos[Activity])
	if err != nil {
		return nil, fmt.Errorf("read the activity of contact %d: %w", contactID, err)
	}
	return history, nil
}
