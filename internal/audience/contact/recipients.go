package contact

import (
	"context"
	"fmt"

	"github.com/jackc/pgx/v5"

	"postlane/internal/platform/db"
)

// Recipient is someone who gets a campaign.
type Recipient struct {
	ID    int64
	Email string
}

// RecipientsByID returns those of the contacts that still exist, in order of id.
func RecipientsByID(ctx context.Context, q db.Querier, ids []int64) ([]Recipient, error) {
	rows, _ := q.Query(ctx, `SELECT id, email FROM contacts WHERE id = ANY ($1) ORDER BY id`, ids)
	recipients, err := pgx.CollectRows(rows, pgx.RowToStructByPos[Recipient])
	if err != nil {
		return nil, fmt.Errorf("read recipients: %w", err)
	}
	return recipients, nil
}
