package campaign

import (
	"context"

	"github.com/jackc/pgx/v5"

	"postlane/internal/access/staff"
	"postlane/internal/platform/db"
	"postlane/internal/platform/locale"
)

func (c Campaign) audit(ctx context.Context, q db.Querier, by staff.Actor, action staff.Action) error {
	return staff.Audit(ctx, q, by, action, "campaign.audit_noun", c.Title(locale.English))
}

// audited makes a change to a campaign, and audits it in the same transaction
// unless it was a repeat.
func audited(ctx context.Context, q db.Querier, by staff.Actor, action staff.Action, id int64, change func(tx db.Querier) (bool, error)) (changed bool, err error) {
	err = pgx.BeginFunc(ctx, q, func(tx pgx.Tx) error {
		c, err := getListed(ctx, tx, id)
		if err != nil {
			return err
		}
		if c.AutomationID != 0 {
			return errAutomated()
		}
		if changed, err = change(tx); err != nil || !changed {
			return err
		}
		return c.audit(ctx, tx, by, action)
	})
	return changed, err
}
