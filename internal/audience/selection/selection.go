// Package selection finds and counts sets of contacts quickly. It builds and runs
// queries on the narrow copies of contacts that triggers keep, for searches and
// segments alike.
package selection

import (
	"cmp"
	"context"
	"fmt"

	"postlane/internal/platform/db"
)

// Few is how many contacts are quicker to fetch one by one than to find
// by scanning a large table.
const Few = 10_000

// Set is a set of contacts, given as a condition on a table.
type Set struct {
	From  Table
	Where func(*Query) string
	// Unless Lists is nil, all who meet the condition are on one of these lists,
	// in one of these statuses. That spares looking at anybody else.
	Lists    []int64
	Statuses []string
}

func (s Set) table() Table { return cmp.Or(s.From, FactsTable) }

// Query starts a statement about the contacts from first to last, and returns
// its FROM and WHERE clauses.
func (s Set) Query(first, last int64) (p *Query, clauses string) {
	p = &Query{From: s.table(), First: first, Last: last}
	return p, s.clauses(p)
}

// Probe is Query for a statement that looks at a few contacts, anywhere up to last.
func (s Set) Probe(last int64) (p *Query, clauses string) {
	p = &Query{From: s.table(), Last: last, isProbe: true}
	return p, s.clauses(p)
}

func (s Set) clauses(p *Query) string { return "FROM " + string(p.From) + " c WHERE " + s.Where(p) }

// members narrows to the lists' members, with a further condition on their rows.
func (s Set) members(p *Query, and string) string {
	return "c.id = ANY (ARRAY(SELECT contact_id FROM subscriptions WHERE list_id = ANY (" + p.IDs(s.Lists) +
		") AND status = ANY (" + p.Add(s.Statuses, "text[]") + ")" + and + "))"
}

// LastID returns the highest id of a contact, or 0.
func LastID(ctx context.Context, q db.Querier) (last int64, err error) {
	if err := q.QueryRow(ctx, `SELECT coalesce(max(id), 0) FROM contacts`).Scan(&last); err != nil {
		return 0, fmt.Errorf("find the last contact: %w", err)
	}
	return last, nil
}

// Page calls read with clauses that give the next of "contacts c" in order of
// id, until read has got limit of them or there are no more.
//
// Each query covers a range of ids, twice as wide as the one before. So a page
// costs as much as the ids that it spans, whatever plan the statistics suggest,
// and a walk over all pages is linear.
func (s Set) Page(ctx context.Context, q db.Querier, after int64, limit int, read func(clauses string, args []any) (int, error)) error {
	last, err := LastID(ctx, q)
	if err != nil {
		return err
	}
	for width := int64(limit); limit > 0 && after < last; after, width = after+width, width*2 {
		p, from := s.Query(after+1, min(after+width, last))
		between := " BETWEEN " + p.Add(p.First, "bigint") + " AND " + p.Add(p.Last, "bigint")
		window := "c.id" + between
		if s.Lists != nil {
			window = s.members(p, " AND contact_id"+between)
		}
		ids := "SELECT c.id " + from + " AND " + window + " ORDER BY c.id LIMIT " + p.Add(limit, "int")
		got, err := read("WHERE c.id = ANY (ARRAY("+ids+")) ORDER BY c.id", p.Args)
		if err != nil {
			return err
		}
		limit -= got
	}
	return nil
}
