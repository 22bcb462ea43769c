package campaign

import (
	"context"
	"errors"
	"fmt"

	"github.com/jackc/pgx/v5"

	"postlane/internal/platform/db"
	"postlane/internal/sending/delivery"
	"postlane/internal/webhook"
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

// announceFinished tells the webhooks of a campaign, if it is finished. An
// automation's step finishes each time that it has no waiting mail, so it is left out.
func announceFinished(ctx context.Context, tx db.Querier, id int64, counts delivery.Counts) error {
	finished, err := collect(ctx, tx, `WHERE id = $1 AND status = 'finished' AND `+standsAlone, id)
	if err != nil || len(finished) == 0 {
		return err
	}
	totals := webhook.Totals{Name: finished[0].Name, Sent: counts.Sent, Failed: counts.Failed, Skipped: counts.Skipped}
	return webhook.Record(ctx, tx, webhook.Event{Type: webhook.Finished, CampaignID: id, Totals: &totals})
}
