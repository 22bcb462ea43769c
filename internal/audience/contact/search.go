package contact

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/jackc/pgx/v5"

	"postlane/internal/audience/selection"
	"postlane/internal/platform/db"
)

// Sort is an order of contacts. A minus reverses it.
type Sort string

// The orders. Any other value is taken as Newest.
const (
	Oldest  Sort = "added"
	Newest  Sort = "-added"
	ByEmail Sort = "email"
	ByName  Sort = "name" // last name first
)

// key returns the indexed expression that comes before the id, if any, and
// the table "o" that has it.
func (s Sort) key() (expression, from string, descending bool) {
	name, descending := strings.CutPrefix(string(s), "-")
	switch Sort(name) {
	case ByEmail:
		return "o.email_key", "contacts o", descending
	case ByName:
		return `left(ltrim(o.search, E'\t'), 40)`, "contact_search o", descending
	default:
		return "", "contact_keys o", s != Oldest
	}
}

// Page is some of the contacts that a filter takes.
type Page struct {
	Contacts []Contact
	Total    int64 // on all pages
	More     bool
}

// Search returns up to limit contacts that follow the one with the id afterID,
// or the first ones for 0.
func Search(ctx context.Context, q db.Querier, filter Filter, sort Sort, afterID int64, limit int) (page Page, err error) {
	s, err := filter.selection(ctx, q)
	if err != nil {
		return Page{}, err
	}
	var ids []int64
	if page.Total, ids, err = filter.count(ctx, q, s); err != nil || page.Total == 0 {
		return page, err
	}
	last, err := selection.LastID(ctx, q)
	if err != nil {
		return Page{}, err
	}
	key, from, descending := sort.key()
	direction, beyond := " ASC", " > "
	if descending {
		direction, beyond = " DESC", " < "
	}
	// Walking an index in the asked order is quick only if many contacts match.
	p := &selection.Query{}
	var where string
	switch {
	case ids != nil:
		where = "o.id = ANY ((SELECT " + p.IDs(ids) + ")::bigint[])"
	case s.Lists != nil && filter.isCounted() && key == "":
		members := "list_id = " + p.Add(filter.ListID, "bigint") + " AND s.status = wanted"
		if afterID != 0 {
			members += " AND contact_id" + beyond + p.Add(afterID, "bigint")
		}
		where = "o.id = ANY (ARRAY(SELECT contact_id FROM unnest(" + p.Add(s.Statuses, "text[]") + ") wanted, LATERAL (" +
			"SELECT contact_id FROM subscriptions s WHERE " + members + " ORDER BY 1" + direction + " LIMIT " + p.Add(limit+1, "int") + ") next))"
	default: // OFFSET 0 keeps the planner to that walk, however few it expects.
		p, where = s.Probe(last)
		where = "EXISTS (SELECT " + where + " AND c.id = o.id OFFSET 0)"
	}
	order := "o.id" + direction
	if key != "" {
		order = key + direction + ", " + order
	}
	cursor, err := cursorSQL(ctx, q, p, sort, beyond, afterID)
	if err != nil {
		return Page{}, err
	}
	next := "SELECT o.id FROM " + from + " WHERE " + where + " AND " + cursor + " ORDER BY " + order + " LIMIT " + p.Add(limit+1, "int")
	page.Contacts, err = load(ctx, q, "JOIN unnest(ARRAY("+next+")) WITH ORDINALITY next (id, place) USING (id) ORDER BY place", p.Args...)
	if err != nil {
		return Page{}, err
	}
	page.More = len(page.Contacts) > limit
	page.Contacts = page.Contacts[:min(limit, len(page.Contacts))]
	return page, nil
}

// Suggest returns the oldest contacts that a search finds. Unlike Search it
// does not count them all, so it ends as soon as it has enough.
func Suggest(ctx context.Context, q db.Querier, text string, limit int) ([]Contact, error) {
	s, err := Filter{Text: text}.selection(ctx, q)
	if err != nil {
		return nil, err
	}
	return readPage(ctx, q, s, 0, limit)
}

// count returns how many contacts the filter takes, and their ids if they are few.
func (f Filter) count(ctx context.Context, q db.Querier, s selection.Set) (total int64, ids []int64, err error) {
	if f.isCounted() {
		err := q.QueryRow(ctx, `SELECT coalesce(sum(contacts), 0) FROM list_counts WHERE list_id = $1 AND $2 IN ('', status)`,
			f.ListID, f.Status).Scan(&total)
		if err != nil {
			return 0, nil, fmt.Errorf("count contacts: %w", err)
		}
		if total > selection.Few {
			return total, nil, nil
		}
	}
	return s.Count(ctx, q)
}

func cursorSQL(ctx context.Context, q db.Querier, p *selection.Query, sort Sort, beyond string, afterID int64) (string, error) {
	key, from, _ := sort.key()
	if afterID == 0 {
		return "true", nil
	}
	if key == "" {
		return "o.id" + beyond + p.Add(afterID, "bigint"), nil
	}
	var value string
	err := q.QueryRow(ctx, "SELECT "+key+" FROM "+from+" WHERE o.id = $1", afterID).Scan(&value)
	if errors.Is(err, pgx.ErrNoRows) {
		return "true", nil // Deleted since the page before: start again.
	}
	if err != nil {
		return "", fmt.Errorf("find the page's start: %w", err)
	}
	return "(" + key + ", o.id)" + beyond + "(" + p.Add(value, "text") + ", " + p.Add(afterID, "bigint") + ")", nil
}
