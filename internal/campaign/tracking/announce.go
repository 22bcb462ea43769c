package tracking

import (
	"context"
	"fmt"
	"slices"

	"github.com/jackc/pgx/v5"

	"postlane/internal/sending/delivery"
	"postlane/internal/webhook"
)

// announce tells the webhooks of the first open of a mail, and the first click
// on each of its links. Call it before the visits are stored.
//
// An automation can send one person the same step again, with the same links.
// A visit then belongs to the latest of those mails.
func announce(ctx context.Context, tx pgx.Tx, campaigns, contacts []int64, urls []string) error {
	wanted, err := webhook.Wanted(ctx, tx)
	if err != nil || !slices.Contains(wanted, webhook.Opened) && !slices.Contains(wanted, webhook.Clicked) {
		return err
	}
	rows, _ := tx.Query(ctx, `
		SELECT DISTINCT mail.id, named.url
		FROM unnest($1::bigint[], $2::bigint[], $3::text[]) v (campaign_id, contact_id, url)
		JOIN contacts c ON c.id = v.contact_id AND NOT c.tracking_refused,
		LATERAL (
			SELECT max(id) AS id, max(created_at) AS created_at FROM deliveries
			WHERE contact_id = v.contact_id AND contact_id <> 0 AND stream_id = v.campaign_id AND state = 'sent') mail,
		LATERAL (SELECT v.url UNION SELECT '') named
		WHERE mail.id IS NOT NULL AND NOT EXISTS (
			SELECT FROM activity a
			WHERE (a.campaign_id, a.contact_id, a.url) = (v.campaign_id, v.contact_id, named.url) AND a.last_at >= mail.created_at)
		ORDER BY 1, 2`, campaigns, contacts, urls)
	events, err := pgx.CollectRows(rows, func(row pgx.CollectableRow) (webhook.Event, error) {
		event := webhook.Event{Type: webhook.Opened}
		err := row.Scan(&event.MailID, &event.URL)
		if event.URL != "" {
			event.Type = webhook.Clicked
		}
		return event, err
	})
	if err != nil {
		return fmt.Errorf("find the first opens and clicks: %w", err)
	}
	return delivery.Announce(ctx, tx, events...)
}
