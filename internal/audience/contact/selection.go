package contact

import (
	"cmp"
	"context"
	"fmt"

	"github.com/jackc/pgx/v5"

	"postlane/internal/audience/suppression"
	"postlane/internal/platform/db"
)

// fewContacts is how many contacts are quicker to fetch one by one than to find
// by scanning a large table.
const fewContacts = 10_000

// selection is a set of contacts, given as a condition on a table.
type selection struct {
	from  table
	where func(*query) string
	// Unless lists is nil, all who meet the condition are on one of these lists,
	// in one of these statuses. That spares looking at anybody else.
	lists    []int64
	statuses []Status
}

func (s selection) table() table { return cmp.Or(s.from, factsTable) }

// query starts a statement about the contacts from first to last, and returns
// its FROM and WHERE clauses.
func (s selection) query(first, last int64) (p *query, clauses string) {
	p = &query{from: s.table(), first: first, last: last}
	return p, "FROM " + string(p.from) + " c WHERE " + s.where(p)
}

// members narrows to the lists' members, with a further condition on their rows.
func (s selection) members(p *query, and string) string {
	return "c.id = ANY (ARRAY(SELECT contact_id FROM subscriptions WHERE list_id = ANY (" + p.ids(s.lists) +
		") AND status = ANY (" + p.add(s.statuses, "text[]") + ")" + and + "))"
}

func lastID(ctx context.Context, q db.Querier) (last int64, err error) {
	if err := q.QueryRow(ctx, `SELECT coalesce(max(id), 0) FROM contacts`).Scan(&last); err != nil {
		return 0, fmt.Errorf("find the last contact: %w", err)
	}
	return last, nil
}

// page calls read with clauses that give the next of "contacts c" in order of
// id, until read has got limit of them or there are no more.
//
// Each query covers a range of ids, twice as wide as the one before. So a page
// costs as much as the ids that it spans, whatever plan the statistics suggest,
// and a walk over all pages is linear.
func (s selection) page(ctx context.Context, q db.Querier, after int64, limit int, read func(clauses string, args []any) (int, error)) error {
	last, err := lastID(ctx, q)
	if err != nil {
		return err
	}
	for width := int64(limit); limit > 0 && after < last; after, width = after+width, width*2 {
		p, from := s.query(after+1, min(after+width, last))
		between := " BETWEEN " + p.add(p.first, "bigint") + " AND " + p.add(p.last, "bigint")
		window := "c.id" + between
		if s.lists != nil {
			window = s.members(p, " AND contact_id"+between)
		}
		ids := "SELECT c.id " + from + " AND " + window + " ORDER BY c.id LIMIT " + p.add(limit, "int")
		got, err := read("WHERE c.id = ANY (ARRAY("+ids+")) ORDER BY c.id", p.args)
		if err != nil {
			return err
		}
		limit -= got
	}
	return nil
}

// contacts returns one page of whole contacts.
func (s selection) contacts(ctx context.Context, q db.Querier, after int64, limit int) (contacts []Contact, err error) {
	err = s.page(ctx, q, after, limit, func(clauses string, args []any) (int, error) {
		found, err := load(ctx, q, clauses, args...)
		contacts = append(contacts, found...)
		return len(found), err
	})
	return contacts, err
}

// batches hands all the contacts to use, a batch at a time. No query is open
// meanwhile, so a slow use holds no connection.
func (s selection) batches(ctx context.Context, q db.Querier, use func([]Contact) error) error {
	for after := int64(0); ; {
		batch, err := s.contacts(ctx, q, after, BatchSize)
		if err != nil || len(batch) == 0 {
			return err
		}
		after = batch[len(batch)-1].ID
		if err := use(batch); err != nil || len(batch) < BatchSize {
			return err
		}
	}
}

// eachRange calls change for all contacts, a batch of ids at a time, under the lock.
func eachRange(ctx context.Context, q db.Querier, change func(tx pgx.Tx, first, last int64) error) error {
	last, err := lastID(ctx, q)
	for first := int64(1); err == nil && first <= last; first += BatchSize {
		err = suppression.Exclusively(ctx, q, func(tx pgx.Tx) error { return change(tx, first, first+BatchSize-1) })
	}
	return err
}
