package segment

import (
	"context"
	"fmt"
	"time"

	"github.com/jackc/pgx/v5"

	"postlane/internal/audience/contact"
	"postlane/internal/audience/selection"
	"postlane/internal/platform/db"
)

// Subscribers is those whom a list can mail, and who match a rule if there is one.
type Subscribers struct {
	ListID int64
	Rule   *Rule

	today time.Time // In place of the present, if it is set.
}

// Dated returns the subscribers whose date field is a day, or has its anniversary on it.
func Dated(listID int64, field string, day time.Time, yearly bool) Subscribers {
	c := Condition{Subject: OnField, Field: field, Operator: Is, Value: day.Format(time.DateOnly)}
	if yearly {
		c.Operator, c.Value = Anniversary, string(Today)
	}
	return Subscribers{ListID: listID, Rule: &Rule{Match: All, Conditions: []Condition{c}}, today: day}
}

// Selection returns them as a set, to count or to narrow.
func (s Subscribers) Selection(ctx context.Context, q db.Querier) (_ selection.Set, err error) {
	list := targets{lists: []int64{s.ListID}}
	chosen := list.selection(contact.Subscribed)
	if chosen.Where = list.reaches; s.Rule == nil {
		return chosen, nil
	}
	now, err := scopeAt(ctx, q, time.Time{})
	if err == nil && !s.today.IsZero() {
		now.now = time.Date(s.today.Year(), s.today.Month(), s.today.Day(), 12, 0, 0, 0, now.now.Location())
	}
	chosen.Where = func(p *selection.Query) string { return list.reaches(p) + " AND " + s.Rule.sql(p, now) }
	return chosen, err
}

// Among returns the addresses of those of these contacts who are among the subscribers, by id.
func (s Subscribers) Among(ctx context.Context, q db.Querier, ids []int64) (map[int64]string, error) {
	addresses := make(map[int64]string, len(ids))
	chosen, err := s.Selection(ctx, q)
	if err != nil || len(ids) == 0 {
		return addresses, err
	}
	p := selection.Over(ids...)
	sql := `SELECT id, email FROM contacts WHERE id = ANY (ARRAY(
		SELECT c.id FROM contact_facts c WHERE c.id = ANY (` + p.IDs(ids) + `) AND ` + chosen.Where(p) + `))`
	var r contact.Recipient
	rows, _ := q.Query(ctx, sql, p.Args...)
	_, err = pgx.ForEachRow(rows, []any{&r.ID, &r.Email}, func() error {
		addresses[r.ID] = r.Email
		return nil
	})
	if err != nil {
		return nil, fmt.Errorf("test %d subscribers: %w", len(ids), err)
	}
	return addresses, nil
}

// Each hands the ids of all the subscribers to use, in rising order and a batch at a time.
func (s Subscribers) Each(ctx context.Context, q db.Querier, use func(ids []int64) error) error {
	const batch = 5 * contact.BatchSize
	chosen, err := s.Selection(ctx, q)
	if err != nil {
		return err
	}
	last, err := selection.LastID(ctx, q)
	for first := int64(1); err == nil && first <= last; first += batch {
		p, from := chosen.Query(first, min(first+batch-1, last))
		sql := `SELECT ARRAY(SELECT c.id ` + from + ` AND c.id BETWEEN ` + p.Add(p.First, "bigint") + ` AND ` + p.Add(p.Last, "bigint") + ` ORDER BY c.id)`
		var ids []int64
		if err := q.QueryRow(ctx, sql, p.Args...).Scan(&ids); err != nil {
			return fmt.Errorf("list subscribers: %w", err)
		}
		if len(ids) > 0 {
			err = use(ids)
		}
	}
	return err
}
