package segment

import (
	"context"
	"fmt"
	"strconv"

	"github.com/jackc/pgx/v5"

	"postlane/internal/audience/contact"
	"postlane/internal/audience/selection"
	"postlane/internal/platform/db"
)

// Recipients returns the next people who get a campaign, in order of id, from
// the one after afterID. Fewer than limit means that there are no more.
func Recipients(ctx context.Context, q db.Querier, audience Audience, afterID int64, limit int) (recipients []contact.Recipient, err error) {
	included, err := audience.included(ctx, q)
	if err != nil {
		return nil, err
	}
	excluded, err := audience.excluded(ctx, q)
	if err != nil {
		return nil, err
	}
	s := included.selection(contact.Subscribed)
	s.Where = func(p *selection.Query) string {
		return audience.narrow(p, included.reaches(p)+" AND "+selection.Not(excluded.holds(p)))
	}
	err = s.Page(ctx, q, afterID, limit, func(clauses string, args []any) (int, error) {
		var r contact.Recipient
		rows, _ := q.Query(ctx, `SELECT c.id, c.email FROM contacts c `+clauses, args...)
		tag, err := pgx.ForEachRow(rows, []any{&r.ID, &r.Email}, func() error {
			recipients = append(recipients, r)
			return nil
		})
		return int(tag.RowsAffected()), err
	})
	if err != nil {
		return nil, fmt.Errorf("read recipients: %w", err)
	}
	return recipients, nil
}

// narrow adds Unopened to a condition. Unlike a segment, it counts every open up to now.
func (a Audience) narrow(p *selection.Query, condition string) string {
	if a.Unopened == 0 {
		return condition
	}
	opened := Condition{Subject: OnOpened, Operator: Is, Value: strconv.FormatInt(a.Unopened, 10)}
	return condition + " AND " + opened.sql(p, scope{}, true)
}
