package delivery

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"strings"

	"github.com/jackc/pgx/v5"

	"postlane/internal/platform/db"
	"postlane/internal/platform/email"
)

// No index serves a search by text or kind, so one page looks this far back.
const scannedPerPage = 200_000

// Filter narrows the log. Zero fields match everything.
type Filter struct {
	StreamID int64
	// A person's mail is found by ContactID (newsletters) and by Address (all
	// other mail). With both, a row that matches either is taken.
	ContactID int64
	Address   email.Address
	Text      string // Part of the address, the subject or the relay's words.
	Kind      Kind
	State     State
	Reason    Reason
	Before    int64 // The Next of the page before.
	Limit     int   // 50 if zero.
}

// Page is a part of the log, newest first.
type Page struct {
	Rows []Row
	// Next continues the search, and is zero at the end of the log. A page can
	// be short, even empty, and still have a Next.
	Next int64
}

// Search returns one page of the log.
func Search(ctx context.Context, q db.Querier, f Filter) (Page, error) {
	first, last, err := f.span(ctx, q)
	if err != nil {
		return Page{}, fmt.Errorf("search the log: %w", err)
	}
	var page Page
	if f.scans() && last-first > scannedPerPage {
		first = last - scannedPerPage
		page.Next = first
	}
	limit := cmp.Or(f.Limit, 50)
	matches := `FROM deliveries WHERE id BETWEEN @first AND @last` + f.conditions() + ` ORDER BY id DESC LIMIT @limit`
	if f.isTroubled() { // Their index alone can tell which ones match.
		matches = `FROM deliveries WHERE id = ANY(ARRAY(SELECT id ` + matches + `)) ORDER BY id DESC`
	}
	rows, _ := q.Query(ctx, `SELECT `+rowColumns+` `+matches,
		pgx.NamedArgs{
			"first": first, "last": last, "limit": limit + 1,
			"stream": f.StreamID, "contact": f.ContactID, "addresses": spellings(f.Address),
			"text": f.Text, "kind": f.Kind, "state": f.State, "reason": f.Reason,
		})
	if page.Rows, err = pgx.CollectRows(rows, scanRow); err != nil {
		return Page{}, fmt.Errorf("search the log: %w", err)
	}
	if len(page.Rows) > limit {
		page.Rows, page.Next = page.Rows[:limit], page.Rows[limit-1].ID
	}
	return page, nil
}

// Each visits every mail that matches, newest first, a page at a time.
func Each(ctx context.Context, q db.Querier, f Filter, visit func(Row) error) error {
	for f.Limit = 5000; ; {
		page, err := Search(ctx, q, f)
		if err != nil {
			return err
		}
		for _, row := range page.Rows {
			if err := visit(row); err != nil {
				return err
			}
		}
		if f.Before = page.Next; f.Before == 0 {
			return nil
		}
	}
}

// span returns the ids between which the matches lie.
func (f Filter) span(ctx context.Context, q db.Querier) (first, last int64, err error) {
	if f.StreamID != 0 {
		first, last, err = idSpan(ctx, q, f.StreamID)
	} else {
		err = q.QueryRow(ctx, `SELECT coalesce(min(id), 0), coalesce(max(id), 0) FROM deliveries`).Scan(&first, &last)
	}
	return first, min(last, cmp.Or(f.Before, math.MaxInt64)-1), err
}

func (f Filter) byPerson() bool { return f.ContactID != 0 || !f.Address.IsZero() }

func (f Filter) isTroubled() bool {
	return f.State == Retrying || f.State == Failed || f.State == Skipped
}

func (f Filter) scans() bool {
	return (f.Text != "" || f.Kind != "" || f.Reason != "") && !f.byPerson() && !f.isTroubled()
}

// The planner has no statistics on a partial index. Without the subquery it
// takes an address for common, and walks the whole ledger in order of id.
const ofPerson = `id = ANY(ARRAY(SELECT id FROM deliveries
	WHERE contact_id = nullif(@contact::bigint, 0) AND contact_id <> 0 OR stream_id = 0 AND lower(address) = ANY(@addresses)))`

func (f Filter) conditions() string {
	var sql strings.Builder
	for _, c := range []struct {
		applies bool
		sql     string
	}{
		{f.StreamID != 0, `stream_id = @stream`},
		{f.byPerson(), ofPerson},
		{f.Text != "", `strpos(fold(address) || ' ' || fold(subject) || ' ' || fold(reply), fold(@text)) > 0`},
		{f.Kind != "", `kind = @kind`},
		{f.State != "", `state = @state`},
		{f.State == Waiting, `finished_at IS NULL`},
		{f.Reason != "", `reason = @reason`},
	} {
		if c.applies {
			sql.WriteString(" AND " + c.sql)
		}
	}
	return sql.String()
}

// spellings lists what lower(address) can be for one mailbox. A database in
// the C locale lowers only ASCII letters.
func spellings(address email.Address) []string {
	if address.IsZero() {
		return []string{}
	}
	asciiLower := strings.Map(func(r rune) rune {
		if 'A' <= r && r <= 'Z' {
			return r - 'A' + 'a'
		}
		return r
	}, address.String())
	return []string{address.Key(), strings.ToLower(address.String()), asciiLower}
}
