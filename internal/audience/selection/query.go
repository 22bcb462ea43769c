package selection

import (
	"slices"
	"strconv"
	"strings"
)

// Table is one of the narrow copies of contacts that triggers keep. Each has
// the columns id and reachable, and goes by "c" in a condition.
type Table string

// The tables.
const (
	AnyTable    Table = ""
	FactsTable  Table = "contact_facts"  // answers anything, if need be by asking SearchTable
	KeysTable   Table = "contact_keys"   // comparisons of the first custom fields
	SearchTable Table = "contact_search" // parts of text
)

// And returns the narrowest table that answers what both do.
func (t Table) And(other Table) Table {
	switch {
	case t == AnyTable:
		return other
	case other == AnyTable || other == t:
		return t
	}
	return FactsTable
}

// Query gathers the bound parameters of a statement that is put together from
// parts. People's text only ever reaches SQL through it.
type Query struct {
	Args []any
	From Table
	// The statement is about contacts with ids in this range.
	First, Last int64

	isProbe bool       // It looks at only a few of them.
	texts   *textScans // nil unless it scans a large table
}

// Add returns the placeholder for the value, cast to the SQL type.
func (p *Query) Add(value any, sqlType string) string {
	p.Args = append(p.Args, value)
	return "$" + strconv.Itoa(len(p.Args)) + "::" + sqlType
}

// IDs is Add for an array of ids, which is empty for nil.
func (p *Query) IDs(ids []int64) string { return p.Add(append([]int64{}, ids...), "bigint[]") }

// Over starts a query about these contacts, of whom there is at least one.
func Over(ids ...int64) *Query {
	return &Query{From: FactsTable, First: slices.Min(ids), Last: slices.Max(ids), isProbe: true}
}

// Not negates a condition, which may be null where it does not hold.
func Not(condition string) string {
	if strings.HasPrefix(condition, "EXISTS") { // Only this form can become a join.
		return "NOT " + condition
	}
	return "(" + condition + ") IS NOT TRUE"
}

// SubscribedToAnyOf holds for a subscriber of any of the lists, suppressed or not.
func SubscribedToAnyOf(p *Query, listIDs []int64) string { return hasAny(p, "c.subscribed", listIDs) }

// OnAnyOf holds for a member of any of the lists, in any status.
func OnAnyOf(p *Query, listIDs []int64) string {
	if len(listIDs) == 0 {
		return "false"
	}
	return "(" + hasAny(p, "c.subscribed", listIDs) + " OR " + hasAny(p, "c.unconfirmed", listIDs) + " OR " + hasAny(p, "c.unsubscribed", listIDs) + ")"
}

// hasAny holds for an array with one of the ids. For a single id, ANY is the quicker test.
func hasAny(p *Query, array string, ids []int64) string {
	if len(ids) == 1 {
		return p.Add(ids[0], "bigint") + " = ANY (" + array + ")"
	}
	return array + " && " + p.IDs(ids)
}

// HasTag finds the tag's spellings once, and not for each contact.
func HasTag(p *Query, tag string) string {
	return "c.tags && ARRAY(SELECT name FROM contact_tags WHERE fold(name) = fold(" + p.Add(tag, "text") + "))"
}
