package campaign

import (
	"context"
	"errors"
	"fmt"

	"github.com/jackc/pgx/v5"

	"postlane/internal/platform/db"
)

// TakeNotice returns, without its bodies, a campaign that has finished or
// paused itself and of which the admins have not been told. Store their mail in
// the same transaction, so that they are told exactly once.
func TakeNotice(ctx context.Context, tx db.Querier) (c Campaign, found bool, err error) {
	rows, _ := tx.Query(ctx, `
		UPDATE campaigns SET notice_due = false
		WHERE id = (SELECT id FROM campaigns WHERE notice_due LIMIT 1 FOR NO KEY UPDATE SKIP LOCKED)
		RETURNING `+listedColumns)
	c, err = pgx.CollectOneRow(rows, scan)
	if errors.Is(err, pgx.ErrNoRows) {
		return Campaign{}, false, nil
	}
	if err != nil {
		return Campaign{}, false, fmt.Errorf("take a campaign's notice: %w", err)
	}
	return c, true, nil
}
