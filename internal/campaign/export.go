package campaign

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"math"
	"slices"
	"strconv"
	"time"

	"github.com/jackc/pgx/v5"

	"postlane/internal/access/staff"
	"postlane/internal/campaign/tracking"
	"postlane/internal/platform/db"
	"postlane/internal/platform/spreadsheet"
	"postlane/internal/sending/delivery"
)

// File is a CSV file that is ready to be written.
type File struct {
	Name  string
	Write func(io.Writer) error
}

// ExportLinks has one row for each link of a campaign's report. It holds no personal data.
func ExportLinks(ctx context.Context, q db.Querier, id int64) (File, error) {
	if _, err := getListed(ctx, q, id); err != nil {
		return File{}, err
	}
	links, err := tracking.LinkCounts(ctx, q, id)
	return File{Name: fmt.Sprintf("campaign-%d-links.csv", id), Write: func(w io.Writer) error {
		out := spreadsheet.NewWriter(w)
		err := out.Write("url", "readers", "clicks")
		for _, link := range links {
			err = cmp.Or(err, out.Write(link.URL, strconv.FormatInt(link.Readers, 10), strconv.FormatInt(link.Clicks, 10)))
		}
		return cmp.Or(err, out.Flush())
	}}, err
}

// ExportMails audits an export with one row for each of a campaign's mails that
// the ledger still holds. It reads a page at a time, and so needs flat memory.
func ExportMails(ctx context.Context, q db.Querier, by staff.Actor, id int64) (File, error) {
	c, err := getListed(ctx, q, id)
	if err != nil {
		return File{}, err
	}
	write := func(w io.Writer) error { return c.writeMails(ctx, q, spreadsheet.NewWriter(w)) }
	return File{Name: fmt.Sprintf("campaign-%d.csv", id), Write: write}, c.audit(ctx, q, by, staff.Exported)
}

func (c Campaign) writeMails(ctx context.Context, q db.Querier, out *spreadsheet.Writer) error {
	header := []string{"email", "status", "reason", "attempts", "relay_reply", "finished_at", "bounce", "unsubscribed"}
	if c.Track {
		header = append(header, "opens", "clicks", "links")
	}
	if c.AB != nil {
		header = append(header, "version")
	}
	if err := out.Write(header...); err != nil {
		return err
	}
	for filter := (delivery.Filter{StreamID: c.ID, Limit: 5000}); ; {
		page, err := delivery.Search(ctx, q, filter)
		if err != nil {
			return err
		}
		responses, err := responsesTo(ctx, q, c.ID, page.Rows)
		if err != nil {
			return err
		}
		for i, row := range page.Rows {
			if err := out.Write(c.exportRow(row, responses[i])...); err != nil {
				return err
			}
		}
		if filter.Before = page.Next; page.Next == 0 {
			return out.Flush()
		}
	}
}

func (c Campaign) exportRow(row delivery.Row, r response) []string {
	var finished string
	if !row.FinishedAt.IsZero() {
		finished = row.FinishedAt.UTC().Format(time.RFC3339)
	}
	cells := []string{
		row.To, string(row.State), string(row.Reason), strconv.Itoa(row.Attempts), row.Reply, finished, r.Bounce, strconv.FormatBool(r.Unsubscribed),
	}
	if c.Track {
		cells = append(cells, strconv.Itoa(r.Opens), strconv.Itoa(r.Clicks), r.Links)
	}
	if c.AB != nil {
		cells = append(cells, Letter(int(row.SourceID)))
	}
	return cells
}

// response is what followed one mail.
type response struct {
	Bounce        string
	Unsubscribed  bool
	Opens, Clicks int
	Links         string // One on each line.
}

// responsesTo returns a response for each of the rows, in their order. Fan-out
// goes in order of contact, so the rows cover one range of each index.
func responsesTo(ctx context.Context, q db.Querier, campaignID int64, mails []delivery.Row) ([]response, error) {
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
		SELECT coalesce(b.kinds, ''), u.contact_id IS NOT NULL, coalesce(a.opens, 0), coalesce(a.clicks, 0), coalesce(a.links, '')
		FROM unnest($2::bigint[], $3::bigint[]) WITH ORDINALITY AS mail (id, contact_id, place)
		LEFT JOIN (
			SELECT mail_id, string_agg(kind, ' ' ORDER BY kind) AS kinds FROM bounces WHERE mail_id BETWEEN $4 AND $5 GROUP BY 1
		) b ON b.mail_id = mail.id
		LEFT JOIN (
			SELECT DISTINCT contact_id FROM contact_events
			WHERE campaign_id = $1 AND campaign_id <> 0 AND contact_id BETWEEN $6 AND $7 AND status = 'unsubscribed'
		) u ON u.contact_id = mail.contact_id
		LEFT JOIN (
			SELECT contact_id, sum(times) FILTER (WHERE url = '') AS opens, sum(times) FILTER (WHERE url <> '') AS clicks,
				string_agg(url, E'\n' ORDER BY first_at) FILTER (WHERE url <> '') AS links
			FROM activity WHERE campaign_id = $1 AND contact_id BETWEEN $6 AND $7 GROUP BY 1
		) a ON a.contact_id = mail.contact_id
		ORDER BY mail.place`, campaignID, mailIDs, contactIDs, slices.Min(mailIDs), slices.Max(mailIDs), firstContact, slices.Max(contactIDs))
	responses, err := pgx.CollectRows(rows, pgx.RowToStructByPos[response])
	if err != nil {
		return nil, fmt.Errorf("read the responses to campaign %d: %w", campaignID, err)
	}
	return responses, nil
}
