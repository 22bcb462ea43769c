package ui

import (
	"github.com/jackc/pgx/v5"

	"postlane/internal/access/staff"
	"postlane/internal/page"
	"postlane/internal/platform/db"
)

// Audited commits a member's change together with its entry in the audit log.
// Noun is the id of a text for the kind of thing, and change returns its name.
func Audited(r *page.Request, q db.Querier, action staff.Action, noun string, change func(tx pgx.Tx) (name string, err error)) error {
	return pgx.BeginFunc(r.Context(), q, func(tx pgx.Tx) error {
		name, err := change(tx)
		if err != nil {
			return err
		}
		return staff.Audit(r.Context(), tx, r.Member.Actor(), action, noun, name)
	})
}
