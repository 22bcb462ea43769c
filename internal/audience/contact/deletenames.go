package contact

import (
	"context"
	"fmt"

	"github.com/jackc/pgx/v5"

	"postlane/internal/audience/history"
	"postlane/internal/audience/selection"
	"postlane/internal/audience/suppression"
	"postlane/internal/platform/db"
	"postlane/internal/platform/problem"
)

// DeleteField takes a custom field off every contact, and its values out of
// their history. Package usage checks that nothing needs it.
func DeleteField(ctx context.Context, q db.Querier, name string, cause history.Cause) error {
	f, err := GetField(ctx, q, name)
	if problem.Is(err, problem.KindNotFound) { // A deletion that was cut off has only the last step left.
		return history.ForgetField(ctx, q, name)
	} else if err != nil {
		return err
	}
	holders := selection.Set{From: f.Table(), Where: func(p *selection.Query) string { return f.KeySQL(p) + " IS NOT NULL" }}
	err = strip(ctx, q, holders, cause, func(e *edit) { delete(e.Fields, name) }, `DELETE FROM contact_fields WHERE name = $1`, name)
	if err != nil {
		return err
	}
	return history.ForgetField(ctx, q, name)
}

// DeleteTag takes a tag off every contact. Package usage checks that nothing needs it.
func DeleteTag(ctx context.Context, q db.Querier, name string, cause history.Cause) error {
	holders := selection.Set{Where: func(p *selection.Query) string { return p.Add(name, "text") + " = ANY (c.tags)" }}
	return strip(ctx, q, holders, cause, func(e *edit) { e.untag(name) }, `DELETE FROM contact_tags WHERE name = $1`, name)
}

// strip takes something off the contacts that have it, and then deletes its name.
func strip(ctx context.Context, q db.Querier, s selection.Set, cause history.Cause, remove func(*edit), deleteName, name string) error {
	stripAll := func(q db.Querier) error {
		return changeEach(ctx, q, s, 0, func(tx pgx.Tx, contacts []Contact) error {
			_, err := editAll(ctx, tx, cause, contacts, remove)
			return err
		})
	}
	if err := stripAll(q); err != nil {
		return err
	}
	return suppression.Exclusively(ctx, q, func(tx pgx.Tx) error {
		if err := stripAll(tx); err != nil { // Those who got it meanwhile.
			return err
		}
		if _, err := tx.Exec(ctx, deleteName, name); err != nil {
			return fmt.Errorf("delete a field or a tag: %w", err)
		}
		return nil
	})
}
