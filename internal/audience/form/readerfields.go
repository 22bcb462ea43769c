package form

import (
	"context"
	"fmt"
	"slices"

	"github.com/jackc/pgx/v5"

	"postlane/internal/access/staff"
	"postlane/internal/platform/db"
	"postlane/internal/platform/problem"
	"postlane/internal/writing/content"
)

// ReaderFields returns the custom fields that a brand's readers see and edit on
// their preference page.
func ReaderFields(ctx context.Context, q db.Querier, brandID int64) (questions Questions, err error) {
	err = q.QueryRow(ctx, `SELECT coalesce((SELECT questions FROM reader_fields WHERE brand_id = $1), '[]')`, brandID).Scan(&questions)
	if err != nil {
		return nil, fmt.Errorf("read the readers' fields: %w", err)
	}
	return questions, nil
}

// SaveReaderFields replaces them, and returns them as they are stored.
func SaveReaderFields(ctx context.Context, q db.Querier, by staff.Actor, brandID int64, questions Questions) (Questions, error) {
	brand, err := content.GetBrand(ctx, q, brandID)
	if err != nil {
		return nil, err
	}
	if questions, err = questions.clean(ctx, q); err != nil {
		return nil, err
	}
	// No field is required here: an empty one would keep a reader from saving an opt-out.
	if slices.ContainsFunc(questions, func(q Question) bool { return q.IsName() || q.Required }) {
		return nil, problem.Invalid("questions", "form.optional_custom_only")
	}
	return questions, pgx.BeginFunc(ctx, q, func(tx pgx.Tx) error {
		_, err := tx.Exec(ctx, `
			INSERT INTO reader_fields (brand_id, questions) VALUES ($1, $2) ON CONFLICT (brand_id) DO UPDATE SET questions = $2`, brandID, questions)
		if err != nil {
			return fmt.Errorf("save the readers' fields: %w", err)
		}
		return staff.Audit(ctx, tx, by, staff.Changed, "form.audit_reader_fields", brand.Name)
	})
}

// ReaderInputs returns the ReaderFields as a page asks them.
func ReaderInputs(ctx context.Context, q db.Querier, brandID int64) (Inputs, error) {
	questions, err := ReaderFields(ctx, q, brandID)
	if err != nil {
		return nil, err
	}
	return questions.Inputs(ctx, q)
}
