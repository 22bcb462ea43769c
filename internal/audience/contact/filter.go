package contact

import (
	"context"
	"slices"
	"strings"

	"postlane/internal/platform/db"
	"postlane/internal/platform/email"
	"postlane/internal/platform/problem"
)

// MaxSearch is the length of a search, in characters.
const MaxSearch = 300

// Filter selects contacts. Its zero value takes them all.
type Filter struct {
	Text      string // words that are each in the address, the name or a custom field
	ListID    int64
	Status    Status // on the list if there is one, else over all lists
	Tag       string
	SegmentID int64
	IDs       []int64 // unless nil, only these
}

// isCounted reports whether list_counts knows how many contacts the filter takes.
func (f Filter) isCounted() bool {
	return f.Text == "" && f.Tag == "" && f.SegmentID == 0 && f.IDs == nil
}

func (f Filter) selection(ctx context.Context, q db.Querier) (s selection, err error) {
	if f.Status != "" && f.Status != Unlisted && !slices.Contains(Statuses(), f.Status) {
		return s, problem.Invalid("status", "contact.unknown_status")
	}
	if f.Text, err = cleanLine("q", f.Text, MaxSearch); err != nil {
		return s, err
	}
	if f.Tag, err = cleanLine("tag", f.Tag, MaxTag); err != nil {
		return s, err
	}
	if f.ListID != 0 && f.IDs == nil {
		s.lists, s.statuses = []int64{f.ListID}, Statuses()
		if f.Status != "" {
			s.statuses = []Status{f.Status}
		}
	}
	var conditions []func(*query) string
	require := func(from table, condition func(*query) string) {
		s.from, conditions = s.from.and(from), append(conditions, condition)
	}
	switch {
	case f.ListID == 0 && f.Status == Subscribed:
		require(anyTable, func(*query) string { return "c.reachable" })
	case f.ListID != 0 || f.Status != "":
		require(factsTable, f.standingSQL)
	}
	if f.Text != "" {
		require(searchTable, f.searchSQL)
	}
	if f.Tag != "" {
		require(factsTable, func(p *query) string { return hasTagSQL(p, f.Tag) })
	}
	if f.IDs != nil {
		require(anyTable, func(p *query) string { return "c.id = ANY (" + p.ids(f.IDs) + ")" })
	}
	if f.SegmentID != 0 {
		segment, err := GetSegment(ctx, q, f.SegmentID)
		if err != nil {
			return s, err
		}
		matching, err := segment.Rule.selection(ctx, q)
		if err != nil {
			return s, err
		}
		if require(matching.from, matching.where); s.lists == nil {
			s.lists, s.statuses = matching.lists, matching.statuses
		}
	}
	s.where = func(p *query) string {
		parts := []string{"true"}
		for _, condition := range conditions {
			parts = append(parts, "("+condition(p)+")")
		}
		return strings.Join(parts, " AND ")
	}
	return s, nil
}

// standingSQL is the condition for the filter's list and status.
func (f Filter) standingSQL(p *query) string {
	if f.ListID == 0 {
		return "c.status = " + p.add(f.Status, "text")
	}
	lists := []int64{f.ListID}
	switch f.Status {
	case "":
		return onAnyOf(p, lists)
	case Subscribed:
		return "c.suppression = '' AND " + subscribedToAnyOf(p, lists)
	case Unconfirmed:
		return "c.suppression = '' AND c.unconfirmed && " + p.ids(lists)
	case Bounced:
		return "c.status = 'bounced' AND " + onAnyOf(p, lists)
	case Unsubscribed:
		return "c.status <> 'bounced' AND (c.unsubscribed && " + p.ids(lists) + " OR c.suppression <> '' AND " + onAnyOf(p, lists) + ")"
	default:
		return "false"
	}
}

func (f Filter) searchSQL(p *query) string {
	var words []string
	for word := range strings.FieldsSeq(f.Text) {
		words = append(words, "search LIKE "+pattern(p, "%", word, "%"))
	}
	found := strings.Join(words, " AND ")
	if address, err := email.Parse(f.Text); err == nil { // It may be stored in another spelling.
		found += " OR id = (SELECT id FROM contacts WHERE email_key = " + p.add(address.Key(), "text") + ")"
	}
	return inSearch(p, found)
}
