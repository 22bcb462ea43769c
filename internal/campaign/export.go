package campaign

import (
	"context"
	"fmt"
	"io"
	"math"
	"slices"
	"strconv"
	"time"

	"github.com/jackc/pgx/v5"

	"postlane/internal/db"
	"postlane/internal/delivery"
	"postlane/internal/sheet"
)

// Export writes a CSV file with one row for each of a campaign's mails that the
// ledger still holds. It reads a page at a time, and so needs flat memory.
func Export(ctx context.Context, q db.Querier, c Campaign, w io.Writer) error {
	header := []string{"email", "status", "reason", "attempts", "relay_reply", "finished_at", "bounce", "unsubscribed", "opens", "clicks"}
	width := len(header)
	if !c.Track {
		width -= 2
	}
	out := sheet.NewWriter(w)
	if err := out.Write(header[:width]...); err != nil {
		return err
	}
	for filter := (delivery.Filter{StreamID: c.ID, Limit: 5000}); ; {
		page, err := delivery.Search(ctx, q, filter)
		if err != nil {
			return err
		}
		reactions, err := reactionsTo(ctx, q, c.ID, page.Rows)
		if err != nil {
			return err
		}
		for i, row := range page.Rows {
			if err := out.Write(exportRow(row, reactions[i])[:width]...); err != nil {
				return err
			}
		}
		if filter.Before = page.Next; page.Next == 0 {
			return out.Flush()
		}
	}
}

func exportRow(row delivery.Row, r reaction) []string {
	var finished string
	if !row.FinishedAt.IsZero() {
		finished = row.FinishedAt.UTC().Format(time.RFC3339)
	}
	return []string{
		row.To, string(row.State), string(row.Reason), strconv.Itoa(row.Attempts), row.Reply, finished,
		r.Bounce, strconv.FormatBool(r.Unsubscribed), strconv.Itoa(r.Opens), strconv.Itoa(r.Clicks),
	}
}

// reaction is what followed one mail.
type reaction struct {
	Bounce        string
	Unsubscribed  bool
	Opens, Clicks int
}

// reactionsTo returns a reaction for each of the rows, in their order. Fan-out
// goes in order of contact, so the rows cover one range of each index.
func reactionsTo(ctx context.Context, q db.Querier, campaignID int64, mails []delivery.Row) ([]reaction, error) {
	if len(mails) == 0 {
		return nil, nil
	}
	firstContact := int64(math.MaxInt64)
	mailIDs, contactIDs := make([]int64, len(mails)), make([]int64, len(mails))
	for i, mail := range mails {
		mailIDs[i], contactIDs[i] = mail.ID, mail.ContactID
		if mail.ContactID != 0 { // Not erased.
			firstContact = min(firstContact, mail.ContactID)
		}
	}
	rows, _ := q.Query(ctx, `
		SELECT coalesce(b.kinds, ''), u.contact_id IS NOT NULL, coalesce(a.opens, 0), coalesce(a.clicks, 0)
		FROM unnest($2::bigint[], $3::bigint[]) WITH ORDINALITY AS mail (id, contact_id, place)
		LEFT JOIN (
			SELECT mail_id, string_agg(kind, ' ' ORDER BY kind) AS kinds FROM bounces WHERE mail_id BETWEEN $4 AND $5 GROUP BY 1
		) b ON b.mail_id = mail.id
		LEFT JOIN (
			SELECT DISTINCT contact_id FROM contact_events
			WHERE campaign_id = $1 AND campaign_id <> 0 AND contact_id BETWEEN $6 AND $7 AND status = 'unsubscribed'
		) u ON u.contact_id = mail.contact_id
		LEFT JOIN (
			SELECT contact_id, sum(times) FILTER (WHERE url = '') AS opens, sum(times) FILTER (WHERE url <> '') AS clicks
			FROM activity WHERE campaign_id = $1 AND contact_id BETWEEN $6 AND $7 GROUP BY 1
		) a ON a.contact_id = mail.contact_id
		ORDER BY mail.place`, campaignID, mailIDs, contactIDs, slices.Min(mailIDs), slices.Max(mailIDs), firstContact, slices.Max(contactIDs))
	reactions, err := pgx.CollectRows(rows, pgx.RowToStructByPos[reaction])
	if err != nil {
		return nil, fmt.Errorf("read the reactions to campaign %d: %w", campaignID, err)
	}
	return reactions, nil
}
