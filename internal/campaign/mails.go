package campaign

import (
	"context"
	"maps"
	"slices"
	"strconv"

	"github.com/jackc/pgx/v5"

	"postlane/internal/access/staff"
	"postlane/internal/platform/db"
	"postlane/internal/platform/problem"
	"postlane/internal/sending/delivery"
)

// RetryFailed makes failed mails wait again, whether or not they belong to a
// campaign, audits that, and returns how many there were.
func RetryFailed(ctx context.Context, q db.Querier, by staff.Actor, selection delivery.Selection) (count int64, err error) {
	err = pgx.BeginFunc(ctx, q, func(tx pgx.Tx) error {
		retried, err := delivery.Retry(ctx, tx, selection)
		if err != nil {
			return err
		}
		for _, id := range slices.Sorted(maps.Keys(retried)) {
			count += retried[id]
			if err := Reopen(ctx, tx, id); err != nil {
				return err
			}
		}
		if count > 0 {
			return staff.Audit(ctx, tx, by, staff.Sent, "operations.audit_retried", strconv.FormatInt(count, 10))
		}
		if selection.ID != 0 {
			return problem.Conflict("delivery.not_retryable")
		}
		return nil
	})
	return count, err
}

// CancelMail skips one waiting mail, whether or not it belongs to a campaign, and audits that.
func CancelMail(ctx context.Context, q db.Querier, by staff.Actor, id int64) (changed bool, err error) {
	err = pgx.BeginFunc(ctx, q, func(tx pgx.Tx) error {
		if changed, err = delivery.Cancel(ctx, tx, id); !changed {
			return err
		}
		return staff.Audit(ctx, tx, by, staff.Cancelled, "operations.audit_mail", strconv.FormatInt(id, 10))
	})
	return changed, err
}

// GiveUp fails the mails that a campaign has left, so that it finishes, and
// returns how many there were. It leaves those that a mailer is sending.
func GiveUp(ctx context.Context, q db.Querier, by staff.Actor, id int64) (count int64, err error) {
	const batch = 5000
	c, err := Get(ctx, q, id)
	switch {
	case err != nil:
		return 0, err
	case c.AutomationID != 0:
		return 0, errAutomated()
	case c.Status != Sending && c.Status != Paused:
		return 0, refusal(c.Status)
	case !c.FannedOut:
		return 0, problem.Conflict("operations.still_adding")
	}
	for failed := batch; failed == batch; count += int64(failed) {
		err := pgx.BeginFunc(ctx, q, func(tx pgx.Tx) (err error) {
			if failed, err = delivery.GiveUp(ctx, tx, id, batch); err != nil || failed == 0 || count > 0 {
				return err
			}
			return staff.Audit(ctx, tx, by, staff.Cancelled, "operations.audit_given_up", c.Name)
		})
		if err != nil {
			return count, err
		}
	}
	// The Worker finishes only a campaign that is sending.
	return count, changeIfNoMailIsOpen(ctx, q, id, `status = 'finished', ended_at = now(), `+noCause+` WHERE id = $1 AND status = 'paused' AND held = 0`)
}
