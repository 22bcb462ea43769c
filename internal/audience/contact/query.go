package contact

import (
	"context"
	"slices"
	"strconv"
	"strings"
	"time"

	"postlane/internal/platform/db"
)

// table is one of the narrow copies of contacts that triggers keep. Each has
// the columns id and reachable, and goes by "c" in a condition.
type table string

const (
	anyTable    table = ""
	factsTable  table = "contact_facts"  // answers anything, if need be by asking searchTable
	keysTable   table = "contact_keys"   // comparisons of custom fields
	searchTable table = "contact_search" // parts of text
)

// and returns the narrowest table that answers what both do.
func (t table) and(other table) table {
	switch {
	case t == anyTable:
		return other
	case other == anyTable || other == t:
		return t
	}
	return factsTable
}

// query gathers the bound parameters of a statement that is put together from
// parts. People's text only ever reaches SQL through it.
type query struct {
	args []any
	from table
	// The statement is about contacts with ids in this range.
	first, last int64
}

// add returns the placeholder for the value, cast to the SQL type.
func (p *query) add(value any, sqlType string) string {
	p.args = append(p.args, value)
	return "$" + strconv.Itoa(len(p.args)) + "::" + sqlType
}

func (p *query) ids(ids []int64) string { return p.add(orEmpty(ids), "bigint[]") }

// over starts a query about these contacts, of whom there is at least one.
func over(ids ...int64) *query {
	return &query{from: factsTable, first: slices.Min(ids), last: slices.Max(ids)}
}

// not negates a condition, which may be null where it does not hold.
func not(condition string) string {
	if strings.HasPrefix(condition, "EXISTS") { // Only this form can become a join.
		return "NOT " + condition
	}
	return "(" + condition + ") IS NOT TRUE"
}

func subscribedToAnyOf(p *query, listIDs []int64) string { return "c.subscribed && " + p.ids(listIDs) }

// onAnyOf holds for a member of any of the lists, in any status.
func onAnyOf(p *query, listIDs []int64) string {
	if len(listIDs) == 0 {
		return "false"
	}
	lists := p.ids(listIDs)
	return "(c.subscribed && " + lists + " OR c.unconfirmed && " + lists + " OR c.unsubscribed && " + lists + ")"
}

// scope is what a rule's meaning depends on, besides the contacts.
type scope struct {
	fields FieldSet
	// now is in the installation's zone. For a campaign that has started, it is that start.
	now     time.Time
	started bool
}

// scopeAt takes the zero time for the present.
func scopeAt(ctx context.Context, q db.Querier, at time.Time) (s scope, err error) {
	if s.fields, err = Fields(ctx, q); err != nil {
		return s, err
	}
	zone, err := TimeZone(ctx, q)
	if err != nil {
		return s, err
	}
	if s.started = !at.IsZero(); !s.started {
		at = time.Now()
	}
	s.now = at.In(zone)
	return s, nil
}
