package contact

import (
	"context"
	"fmt"
	"slices"

	"github.com/jackc/pgx/v5"

	"postlane/internal/audience/history"
	"postlane/internal/audience/suppression"
	"postlane/internal/platform/db"
	"postlane/internal/platform/problem"
)

// DeleteList removes a list; package usage checks that nothing needs it. Its
// members stay as contacts. Those whose only opt-out was from this list, and who
// are subscribed to no other, are suppressed, so that the opt-out lasts.
func DeleteList(ctx context.Context, q db.Querier, id int64, consent history.Cause) error {
	brandLists, err := listsBeside(ctx, q, id)
	if err != nil {
		return err
	}
	remaining := slices.DeleteFunc(slices.Clone(brandLists), func(listID int64) bool { return listID == id })
	if len(brandLists) == 1 {
		if err := checkNoBrandOptOuts(ctx, q, id); err != nil {
			return err
		}
	}
	members, err := Filter{ListID: id}.selection(ctx, q)
	if err != nil {
		return err
	}
	removeMembers := func(q db.Querier) error {
		return changeEach(ctx, q, members, 0, func(tx pgx.Tx, contacts []Contact) error {
			_, err := editAll(ctx, tx, consent, contacts, func(e *edit) {
				leftOnlyBrand := e.leftAllOf(brandLists) && !e.leftEverything()
				if e.set(id, Unlisted); leftOnlyBrand {
					e.keepOptOut(remaining)
				}
			})
			if err != nil {
				return err
			}
			return keepOptOuts(ctx, tx, slices.DeleteFunc(contacts, func(c Contact) bool {
				return !c.leftEverything() || !slices.Equal(c.unsubscribed, []int64{id})
			}))
		})
	}
	if err := removeMembers(q); err != nil {
		return err
	}
	return suppression.Exclusively(ctx, q, func(tx pgx.Tx) error {
		if err := removeMembers(tx); err != nil { // Those who joined meanwhile.
			return err
		}
		_, err := tx.Exec(ctx, `WITH counts AS (DELETE FROM list_counts WHERE list_id = $1) DELETE FROM lists WHERE id = $1`, id)
		if err != nil {
			return fmt.Errorf("delete list %d: %w", id, err)
		}
		return nil
	})
}

// checkNoBrandOptOuts keeps a brand's last list while it is all that says that
// some readers of other brands have left this one.
func checkNoBrandOptOuts(ctx context.Context, q db.Querier, listID int64) error {
	var some bool
	err := q.QueryRow(ctx, `SELECT EXISTS (SELECT FROM contacts WHERE unsubscribed @> ARRAY[$1::bigint] AND subscribed <> '{}')`, listID).Scan(&some)
	switch {
	case err != nil:
		return fmt.Errorf("look for those who left list %d: %w", listID, err)
	case some:
		return problem.Conflict("brand.last_list")
	}
	return nil
}
