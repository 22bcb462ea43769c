package contact

import (
	"context"
	"fmt"
	"strconv"

	"github.com/jackc/pgx/v5"

	"postlane/internal/platform/db"
)

// RecipientsByID returns those of the contacts that still exist, in order of id.
func RecipientsByID(ctx context.Context, q db.Querier, ids []int64) ([]Recipient, error) {
	rows, _ := q.Query(ctx, `SELECT id, email FROM contacts WHERE id = ANY ($1) ORDER BY id`, ids)
	recipients, err := pgx.CollectRows(rows, pgx.RowToStructByPos[Recipient])
	if err != nil {
		return nil, fmt.Errorf("read recipients: %w", err)
	}
	return recipients, nil
}

// narrow adds Unopened to a condition. Unlike a segment, it counts every open up to now.
func (a Audience) narrow(p *query, condition string) string {
	if a.Unopened == 0 {
		return condition
	}
	opened := Condition{Subject: OnOpened, Operator: Is, Value: strconv.FormatInt(a.Unopened, 10)}
	return condition + " AND " + opened.sql(p, scope{}, true)
}
