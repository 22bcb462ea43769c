package delivery

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"math"
	"regexp"
	"strings"
	"time"

	"github.com/jackc/pgx/v5"

	"postlane/internal/platform/db"
	"postlane/internal/platform/email"
)

// No index serves a search by text, kind or key, so one page looks this far back.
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
	Scheduled bool
	KeyID     int64
	Template  string
	Tag       string
	Metadata  string // A name, "=" and its value.
	// Since and Until bound the time of storing. Until is left out.
	Since, Until time.Time
	Before       int64 // The Next of the page before.
	Limit        int   // 50 if zero.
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
			"key": f.KeyID, "template": f.Template, "tag": f.Tag, "metadata": metadataForms(f.Metadata), "since": f.Since, "until": f.Until,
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

// Templates returns the names of those that mail in the log was made from, deleted ones too.
func Templates(ctx context.Context, q db.Querier) (names []string, err error) {
	// It steps through the index from one name to the next.
	err = q.QueryRow(ctx, `
		WITH RECURSIVE used (name) AS (
			SELECT min(template) FROM deliveries
			UNION ALL
			SELECT (SELECT min(template) FROM deliveries WHERE template > name) FROM used WHERE name IS NOT NULL
		)
		SELECT ARRAY(SELECT name FROM used WHERE name IS NOT NULL)`).Scan(&names)
	if err != nil {
		return nil, fmt.Errorf("list the templates in the log: %w", err)
	}
	return names, nil
}

// span returns the ids between which the matches lie.
func (f Filter) span(ctx context.Context, q db.Querier) (first, last int64, err error) {
	if f.StreamID != 0 {
		first, last, err = idSpan(ctx, q, f.StreamID)
	} else {
		err = q.QueryRow(ctx, `SELECT coalesce(min(id), 0), coalesce(max(id), 0) FROM deliveries`).Scan(&first, &last)
	}
	if err == nil && !f.Since.IsZero() {
		first, err = firstStoredAfter(ctx, q, f.Since.Add(-storingTime), first, last)
	}
	if err == nil && !f.Until.IsZero() {
		last, err = firstStoredAfter(ctx, q, f.Until.Add(storingTime), first, last)
	}
	return first, min(last, cmp.Or(f.Before, math.MaxInt64)-1), err
}

// storingTime is how much older a row can be than one with a lower id, since
// it has the time at which its transaction began.
const storingTime = time.Minute

// firstStoredAfter halves a span of ids until it has found a time, which spares the ledger an index.
func firstStoredAfter(ctx context.Context, q db.Querier, at time.Time, first, last int64) (id int64, err error) {
	err = q.QueryRow(ctx, `
		WITH RECURSIVE span (low, high) AS (
			SELECT $2::bigint, $3::bigint
			UNION ALL
			SELECT CASE WHEN early THEN (low + high) / 2 + 1 ELSE low END, CASE WHEN early THEN high ELSE (low + high) / 2 END
			FROM span, LATERAL (SELECT created_at < $1 AS early FROM deliveries WHERE id >= (low + high) / 2 ORDER BY id LIMIT 1) middle
			WHERE low < high
		)
		SELECT max(low) FROM span`, at, first, last).Scan(&id)
	return id, err
}

// metadataForms returns the JSON that "name=value" can mean: a text, and a number or truth written alike.
func metadataForms(pair string) []string {
	name, value, _ := strings.Cut(pair, "=")
	key, _ := json.Marshal(name) // A string always encodes.
	text, _ := json.Marshal(value)
	forms := []string{fmt.Sprintf("{%s:%s}", key, text)}
	if bareValue.MatchString(value) {
		forms = append(forms, fmt.Sprintf("{%s:%s}", key, value))
	}
	return forms
}

var bareValue = regexp.MustCompile(`^(true|false|-?(0|[1-9]\d*)(\.\d+)?)$`)

func (f Filter) byPerson() bool { return f.ContactID != 0 || !f.Address.IsZero() }

func (f Filter) isTroubled() bool {
	return f.State == Retrying || f.State == Failed || f.State == Skipped
}

func (f Filter) scans() bool {
	hasIndex := f.byPerson() || f.isTroubled() || f.Template != "" || f.Tag != "" || f.Metadata != ""
	return (f.Text != "" || f.Kind != "" || f.Reason != "" || f.KeyID != 0) && !hasIndex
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
		{f.State == Waiting, `(` + inSendPath + ` OR scheduled)`},
		{f.Scheduled, `scheduled`},
		{f.KeyID != 0, `api_key_id = @key`},
		{f.Template != "", `template = lower(@template)`},
		{f.Tag != "", `tags @> ARRAY[@tag::text]`},
		{f.Metadata != "", `metadata IS NOT NULL AND metadata @> ANY(@metadata::jsonb[])`},
		{!f.Since.IsZero(), `created_at >= @since`},
		{!f.Until.IsZero(), `created_at < @until`},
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
