package transactional

import (
	"context"
	"fmt"

	"github.com/jackc/pgx/v5"

	"postlane/internal/access/staff"
	"postlane/internal/platform/db"
	"postlane/internal/platform/problem"
	"postlane/internal/sending/delivery"
)

// Get returns one recipient's mail of a message. It finds no other kind of mail,
// since a key that may only send must not learn who reads the newsletters.
func Get(ctx context.Context, q db.Querier, mailID int64) (delivery.Row, error) {
	row, err := delivery.Get(ctx, q, mailID)
	if err == nil && row.Kind != delivery.Message {
		return delivery.Row{}, problem.NotFound("delivery.not_found")
	}
	return row, err
}

// Cancel skips a message for all the recipients to whom it has not left, and
// returns the mail that named it. It is a conflict if it has left for all.
// A key that may only send can cancel only its own messages.
func Cancel(ctx context.Context, q db.Querier, key staff.Key, mailID int64) (delivery.Row, error) {
	row, err := Get(ctx, q, mailID)
	if err != nil {
		return row, err
	}
	if row.KeyID != key.ID && !key.Allows(staff.ScopeCampaigns) {
		return row, problem.Forbidden("transactional.of_another_key")
	}
	err = pgx.BeginFunc(ctx, q, func(tx pgx.Tx) error {
		var ids []int64 // Its content is gone only once all its mails have ended.
		err := tx.QueryRow(ctx, `SELECT coalesce((SELECT mail_ids FROM messages WHERE id = $1), ARRAY[$2::bigint])`, row.SourceID, mailID).Scan(&ids)
		if err != nil {
			return fmt.Errorf("find the mails of a message: %w", err)
		}
		_, err = delivery.Cancel(ctx, tx, ids...)
		return err
	})
	if err != nil {
		return row, err
	}
	return delivery.Get(ctx, q, mailID)
}
