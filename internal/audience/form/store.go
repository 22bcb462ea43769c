package form

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/jackc/pgx/v5"

	"postlane/internal/access/staff"
	"postlane/internal/platform/db"
	"postlane/internal/platform/problem"
)

const auditNoun = "form.audit_form"

func load(ctx context.Context, q db.Querier, clauses string, args ...any) ([]Form, error) {
	rows, _ := q.Query(ctx, `SELECT id, revision, settings, consents FROM forms `+clauses, args...)
	forms, err := pgx.CollectRows(rows, func(row pgx.CollectableRow) (f Form, err error) {
		err = row.Scan(&f.ID, &f.Revision, &f.Settings, &f.consents)
		return f, err
	})
	if err != nil {
		return nil, fmt.Errorf("read forms: %w", err)
	}
	return forms, nil
}

// All returns the forms by name.
func All(ctx context.Context, q db.Querier) ([]Form, error) {
	return load(ctx, q, `ORDER BY fold(settings->>'name'), id`)
}

// Get returns one form.
func Get(ctx context.Context, q db.Querier, id int64) (Form, error) {
	found, err := load(ctx, q, `WHERE id = $1`, id)
	if err != nil {
		return Form{}, err
	}
	if len(found) == 0 {
		return Form{}, problem.NotFound("reader.form_gone")
	}
	return found[0], nil
}

// Save adds a form without an ID. It replaces the settings of any other, unless
// someone has saved it since f's revision.
func Save(ctx context.Context, q db.Querier, by staff.Actor, f Form) (_ Form, err error) {
	if f.Settings, err = f.clean(ctx, q); err != nil {
		return f, err
	}
	if f.Consent != "" && !slices.Contains(f.consents, f.Consent) {
		f.consents = append(slices.Clip(f.consents), f.Consent)
	}
	err = pgx.BeginFunc(ctx, q, func(tx pgx.Tx) error {
		action, sql := staff.Changed, `
			UPDATE forms SET settings = @settings, consents = coalesce(@consents::text[], '{}'), revision = revision + 1
			WHERE id = @id AND revision = @revision`
		if f.ID == 0 {
			action, sql = staff.Created, `INSERT INTO forms (settings, consents) VALUES (@settings, coalesce(@consents::text[], '{}'))`
		}
		err := tx.QueryRow(ctx, sql+` RETURNING id, revision`,
			pgx.NamedArgs{"id": f.ID, "revision": f.Revision, "settings": f.Settings, "consents": f.consents}).Scan(&f.ID, &f.Revision)
		if errors.Is(err, pgx.ErrNoRows) {
			return problem.Stale()
		} else if err != nil {
			return fmt.Errorf("save a form: %w", err)
		}
		return staff.Audit(ctx, tx, by, action, auditNoun, f.Name)
	})
	return f, err
}

// Delete removes a form and its counts. Sign-ups that wait can still be confirmed.
func Delete(ctx context.Context, q db.Querier, by staff.Actor, id int64) (Form, error) {
	f, err := Get(ctx, q, id)
	if err != nil {
		return f, err
	}
	return f, pgx.BeginFunc(ctx, q, func(tx pgx.Tx) error {
		if _, err := tx.Exec(ctx, `DELETE FROM forms WHERE id = $1`, id); err != nil {
			return fmt.Errorf("delete form %d: %w", id, err)
		}
		return staff.Audit(ctx, tx, by, staff.Deleted, auditNoun, f.Name)
	})
}
