package contact

import (
	"context"
	"fmt"
	"slices"

	"github.com/jackc/pgx/v5"

	"postlane/internal/db"
	"postlane/internal/problem"
)

// DeleteField takes a custom field off every contact, unless a segment needs it.
func DeleteField(ctx context.Context, q db.Querier, name string) error {
	err := refuseIfSegmentUses(ctx, q, func(c Condition) bool { return c.Subject == OnField && c.Field == name })
	if err != nil {
		return err
	}
	f, err := GetField(ctx, q, name)
	if err != nil {
		return err
	}
	s := selection{from: keysTable, where: func(*query) string { return f.key() + " IS NOT NULL" }}
	_, err = s.change(ctx, q, func(tx pgx.Tx, contacts []Contact) (int, error) {
		return editAll(ctx, tx, Consent{}, contacts, func(e *edit) { delete(e.Fields, name) })
	})
	if err != nil {
		return err
	}
	if _, err := q.Exec(ctx, `DELETE FROM contact_fields WHERE name = $1`, name); err != nil {
		return fmt.Errorf("delete a field: %w", err)
	}
	return nil
}

// DeleteTag takes a tag off every contact, unless a segment needs it.
func DeleteTag(ctx context.Context, q db.Querier, name string) error {
	err := refuseIfSegmentUses(ctx, q, func(c Condition) bool { return c.Subject == OnTag && hasTag([]string{name}, c.Value) })
	if err != nil {
		return err
	}
	s := selection{where: func(p *query) string { return p.add(name, "text") + " = ANY (c.tags)" }}
	_, err = s.change(ctx, q, func(tx pgx.Tx, contacts []Contact) (int, error) {
		return editAll(ctx, tx, Consent{}, contacts, func(e *edit) { e.untag(name) })
	})
	if err != nil {
		return err
	}
	if _, err := q.Exec(ctx, `DELETE FROM contact_tags WHERE name = $1`, name); err != nil {
		return fmt.Errorf("delete a tag: %w", err)
	}
	return nil
}

func refuseIfSegmentUses(ctx context.Context, q db.Querier, uses func(Condition) bool) error {
	segments, err := Segments(ctx, q)
	if err != nil {
		return err
	}
	for _, segment := range segments {
		if slices.ContainsFunc(segment.Rule.AllConditions(), uses) {
			return problem.Conflict("contact.used_by_segment", "Name", segment.Name)
		}
	}
	return nil
}
