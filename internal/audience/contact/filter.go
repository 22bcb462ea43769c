package contact

import (
	"context"
	"slices"
	"strings"

	"postlane/internal/audience/selection"
	"postlane/internal/platform/db"
	"postlane/internal/platform/email"
	"postlane/internal/platform/problem"
)

// MaxSearch is the length of a search, in characters.
const MaxSearch = 300

// Filter selects contacts. Its zero value takes them all.
type Filter struct {
	Text   string // words that are each in the address, the name or a custom field
	ListID int64
	Status Status // on the list if there is one, else over all lists
	Tag    string
	IDs    []int64 // unless nil, only these
	// Within, unless nil, keeps only those whom it selects, such as a segment's members.
	Within *Selector
}

// Selector selects a segment's members, as they are at the time of the call.
type Selector struct {
	SegmentID int64
	Select    func(context.Context, db.Querier) (selection.Set, error) `json:"-"`
}

// isCounted reports whether list_counts knows how many contacts the filter takes.
func (f Filter) isCounted() bool {
	return f.Text == "" && f.Tag == "" && f.Within == nil && f.IDs == nil
}

func (f Filter) selection(ctx context.Context, q db.Querier) (s selection.Set, err error) {
	if f.Status != "" && f.Status != Unlisted && !slices.Contains(Statuses(), f.Status) {
		return s, problem.Invalid("status", "contact.unknown_status")
	}
	if f.Text, err = CleanLine("q", f.Text, MaxSearch); err != nil {
		return s, err
	}
	if f.Tag, err = CleanLine("tag", f.Tag, MaxTag); err != nil {
		return s, err
	}
	if f.ListID != 0 && f.IDs == nil {
		s = MembersOf([]int64{f.ListID}, Statuses()...)
		if f.Status != "" {
			s = MembersOf(s.Lists, f.Status)
		}
	}
	var conditions []func(*selection.Query) string
	require := func(from selection.Table, condition func(*selection.Query) string) {
		s.From, conditions = s.From.And(from), append(conditions, condition)
	}
	switch {
	case f.ListID == 0 && f.Status == Subscribed:
		require(selection.AnyTable, func(*selection.Query) string { return "c.reachable" })
	case f.ListID != 0 || f.Status != "":
		require(selection.FactsTable, f.standingSQL)
	}
	if f.Text != "" {
		require(selection.SearchTable, func(p *selection.Query) string { return selection.InSearch(p, f.searchSQL) })
	}
	if f.Tag != "" {
		require(selection.FactsTable, func(p *selection.Query) string { return selection.HasTag(p, f.Tag) })
	}
	if f.IDs != nil {
		require(selection.AnyTable, func(p *selection.Query) string { return "c.id = ANY (" + p.IDs(f.IDs) + ")" })
	}
	if f.Within != nil {
		matching, err := f.Within.Select(ctx, q)
		if err != nil {
			return s, err
		}
		if require(matching.From, matching.Where); s.Lists == nil {
			s.Lists, s.Statuses = matching.Lists, matching.Statuses
		}
	}
	s.Where = func(p *selection.Query) string {
		parts := []string{"true"}
		for _, condition := range conditions {
			parts = append(parts, "("+condition(p)+")")
		}
		return strings.Join(parts, " AND ")
	}
	return s, nil
}

// standingSQL is the condition for the filter's list and status.
func (f Filter) standingSQL(p *selection.Query) string {
	if f.ListID == 0 {
		return "c.status = " + p.Add(f.Status, "text")
	}
	lists := []int64{f.ListID}
	switch f.Status {
	case "":
		return selection.OnAnyOf(p, lists)
	case Subscribed:
		return "c.suppression = '' AND " + selection.SubscribedToAnyOf(p, lists)
	case Unconfirmed:
		return "c.suppression = '' AND c.unconfirmed && " + p.IDs(lists)
	case Bounced:
		return "c.status = 'bounced' AND " + selection.OnAnyOf(p, lists)
	case Unsubscribed:
		return "c.status <> 'bounced' AND (c.unsubscribed && " + p.IDs(lists) + " OR c.suppression <> '' AND " + selection.OnAnyOf(p, lists) + ")"
	default:
		return "false"
	}
}

func (f Filter) searchSQL(p *selection.Query) string {
	var words []string
	for word := range strings.FieldsSeq(f.Text) {
		words = append(words, "search LIKE "+selection.Pattern(p, "%", word, "%"))
	}
	found := strings.Join(words, " AND ")
	if address, err := email.Parse(f.Text); err == nil { // It may be stored in another spelling.
		found += " OR id = (SELECT id FROM contacts WHERE email_key = " + p.Add(address.Key(), "text") + ")"
	}
	return found
}
