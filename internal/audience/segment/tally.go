package segment

import (
	"context"
	"strings"

	"github.com/jackc/pgx/v5"

	"postlane/internal/audience/contact"
	"postlane/internal/audience/selection"
	"postlane/internal/platform/db"
	"postlane/internal/platform/locale"
)

// Tally says who gets a campaign, and who is left out and why. Each person
// counts once.
type Tally struct {
	Recipients int64
	// Left out. Suppressed is for any reason but a bounce or an unsubscribe.
	Excluded, Unsubscribed, Unconfirmed, Bounced, Suppressed int64

	Languages map[locale.Lang]int64 // of the recipients; "" for unknown
	Empty     map[string]int64      // recipients without a value, by field
}

// LeftOut is the number of people in the audience who do not get the campaign.
func (t Tally) LeftOut() int64 {
	return t.Excluded + t.Unsubscribed + t.Unconfirmed + t.Bounced + t.Suppressed
}

// Details are what a Tally should also tell of the recipients. Each takes time.
type Details struct {
	Languages bool
	Empty     []string // first_name, last_name or custom fields
}

// Count tallies an audience in one pass.
func Count(ctx context.Context, q db.Querier, audience Audience, details Details) (Tally, error) {
	included, err := audience.included(ctx, q)
	if err != nil {
		return Tally{}, err
	}
	excluded, err := audience.excluded(ctx, q)
	if err != nil {
		return Tally{}, err
	}
	s := included.selection(contact.Statuses()...)
	s.Where = func(p *selection.Query) string { return audience.narrow(p, included.holds(p)) }
	known, err := contact.Fields(ctx, q)
	if err != nil {
		return Tally{}, err
	}
	build := func(from string, p *selection.Query) string {
		gets := "c.reachable" // Without lists, only those who match a segment are here.
		if len(included.lists) > 0 {
			// Most people are subscribed to all their lists, which spares a second look at those.
			gets += " AND (c.unconfirmed IS NULL AND c.unsubscribed IS NULL OR " + included.reaches(p) + ")"
		}
		language, groups := "''", "1"
		if details.Languages {
			language, groups = "c.language", "1, 2"
		}
		empty := make([]string, len(details.Empty))
		for i, field := range details.Empty {
			empty[i] = countEmptySQL(p, known, field)
		}
		return `
			SELECT CASE WHEN ` + gets + ` THEN CASE WHEN ` + excluded.holds(p) + ` THEN 1 ELSE 0 END
			            WHEN c.suppression = 'bounced' THEN 4
			            WHEN c.suppression NOT IN ('', 'unsubscribed') THEN 5
			            WHEN c.status = 'unlisted' THEN 6
			            WHEN c.status = 'unconfirmed' OR c.suppression = '' AND c.unconfirmed && ` + p.IDs(included.lists) + ` THEN 3
			            ELSE 2 END,
			       ` + language + `, count(*), ARRAY[` + strings.Join(empty, ", ") + `]::bigint[]
			` + from + ` GROUP BY ` + groups
	}
	tally := Tally{Languages: map[locale.Lang]int64{}, Empty: map[string]int64{}}
	err = s.Scan(ctx, q, build, func(rows pgx.Rows) error { return tally.add(rows, details.Empty) })
	return tally, err
}

func (t *Tally) add(rows pgx.Rows, fields []string) error {
	// In the order of the numbers in Count's query. Someone on no list is in no audience.
	fates := []*int64{&t.Recipients, &t.Excluded, &t.Unsubscribed, &t.Unconfirmed, &t.Bounced, &t.Suppressed, new(int64)}
	var fate int
	var lang locale.Lang
	var people int64
	var empty []int64
	_, err := pgx.ForEachRow(rows, []any{&fate, &lang, &people, &empty}, func() error {
		*fates[fate] += people
		if fates[fate] != &t.Recipients {
			return nil
		}
		t.Languages[lang] += people
		counts := make(map[string]int64, len(fields)) // A field may be given twice.
		for i, field := range fields {
			counts[field] = empty[i]
		}
		for field, count := range counts {
			t.Empty[field] += count
		}
		return nil
	})
	return err
}

func countEmptySQL(p *selection.Query, known contact.FieldSet, name string) string {
	switch {
	case name == "first_name" || name == "last_name":
		return "count(*) FILTER (WHERE NOT c.has_" + name + ")"
	case name == "language":
		return "count(*) FILTER (WHERE c.language = '')"
	case contact.CheckFieldName(name) != nil: // The address and the links are never empty.
		return "0"
	}
	f, _ := known.Named(name)
	return "count(*) - count(" + f.KeySQL(p) + ")"
}
