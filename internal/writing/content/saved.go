package content

import (
	"context"
	"errors"
	"fmt"

	"github.com/jackc/pgx/v5"

	"postlane/internal/access/staff"
	"postlane/internal/platform/db"
	"postlane/internal/platform/problem"
	"postlane/internal/writing/document"
	"postlane/internal/writing/render"
)

// SavedKind says what the team keeps a design for.
type SavedKind string

// The kinds.
const (
	WholeDesign SavedKind = "design"  // New mail starts from it.
	OneSection  SavedKind = "section" // A block document with one section, to insert in others.
)

// SavedDesign is a body that the team keeps for reuse. Mail gets a copy of it.
type SavedDesign struct {
	ID       int64         `json:"id"`
	Kind     SavedKind     `json:"-"`
	Name     string        `json:"name"`
	Format   render.Format `json:"-"`
	Body     string        `json:"body"`
	Revision int           `json:"-"`
}

const designNoun = "editor.audit_design"

// SaveDesign stores a design under a name that no other of its kind has. One
// with an id is changed, unless someone has saved it since its revision.
func SaveDesign(ctx context.Context, q db.Querier, by staff.Actor, design SavedDesign) (_ SavedDesign, err error) {
	if design.Name, err = cleanName(design.Name); err != nil {
		return design, err
	}
	d, err := document.Of(document.Variant{Format: design.Format, Body: design.Body}).Tidy()
	if err != nil {
		return design, err
	}
	design.Format, design.Body = d.Variants[0].Format, d.Variants[0].Body
	if design.Kind != OneSection || design.Format != render.Blocks {
		design.Kind = WholeDesign
	}
	statement, args := `INSERT INTO saved_designs (kind, name, format, body) VALUES ($1, $2, $3, $4)`, []any{design.Kind, design.Name, design.Format, design.Body}
	if design.ID != 0 {
		statement = `UPDATE saved_designs SET (kind, name, format, body) = ($1, $2, $3, $4), revision = revision + 1 WHERE id = $5 AND revision = $6`
		args = append(args, design.ID, design.Revision)
	}
	action := staff.Saved(design.ID)
	err = pgx.BeginFunc(ctx, q, func(tx pgx.Tx) error {
		if err := tx.QueryRow(ctx, statement+` RETURNING id, revision`, args...).Scan(&design.ID, &design.Revision); err != nil {
			return err
		}
		return staff.Audit(ctx, tx, by, action, designNoun, design.Name)
	})
	if errors.Is(err, pgx.ErrNoRows) {
		return design, document.ChangedMeanwhile()
	}
	if db.IsDuplicate(err) {
		return design, problem.Invalid("name", "editor.name_taken", "Name", design.Name)
	}
	if err != nil {
		return design, fmt.Errorf("save design %q: %w", design.Name, err)
	}
	return design, nil
}

const savedColumns = `id, kind, name, format, body, revision`

// SavedDesigns lists those of one kind by name. Whole designs come without
// their bodies, which can be large.
func SavedDesigns(ctx context.Context, q db.Querier, kind SavedKind) ([]SavedDesign, error) {
	return listSavedDesigns(ctx, q, `kind = $1`, string(kind))
}

// SavedDesignsContaining lists those of any kind whose body has a text, such as an image's name.
func SavedDesignsContaining(ctx context.Context, q db.Querier, text string) ([]SavedDesign, error) {
	return listSavedDesigns(ctx, q, `strpos(body, $1) > 0`, text)
}

func listSavedDesigns(ctx context.Context, q db.Querier, condition, arg string) ([]SavedDesign, error) {
	rows, _ := q.Query(ctx, `
		SELECT id, kind, name, format, CASE kind WHEN 'section' THEN body ELSE '' END, revision
		FROM saved_designs WHERE `+condition+` ORDER BY lower(name)`, arg)
	designs, err := pgx.CollectRows(rows, pgx.RowToStructByPos[SavedDesign])
	if err != nil {
		return nil, fmt.Errorf("list the saved designs: %w", err)
	}
	return designs, nil
}

// GetSavedDesign returns one design.
func GetSavedDesign(ctx context.Context, q db.Querier, id int64) (SavedDesign, error) {
	return oneSavedDesign(ctx, q, `SELECT `+savedColumns+` FROM saved_designs WHERE id = $1`, id)
}

// DeleteSavedDesign removes a design and returns it.
func DeleteSavedDesign(ctx context.Context, q db.Querier, by staff.Actor, id int64) (deleted SavedDesign, err error) {
	err = pgx.BeginFunc(ctx, q, func(tx pgx.Tx) error {
		if deleted, err = oneSavedDesign(ctx, tx, `DELETE FROM saved_designs WHERE id = $1 RETURNING `+savedColumns, id); err != nil {
			return err
		}
		return staff.Audit(ctx, tx, by, staff.Deleted, designNoun, deleted.Name)
	})
	return deleted, err
}

func oneSavedDesign(ctx context.Context, q db.Querier, statement string, id int64) (SavedDesign, error) {
	rows, _ := q.Query(ctx, statement, id)
	design, err := pgx.CollectOneRow(rows, pgx.RowToStructByPos[SavedDesign])
	if errors.Is(err, pgx.ErrNoRows) {
		return design, problem.NotFound("editor.no_design")
	}
	if err != nil {
		return design, fmt.Errorf("query saved design %d: %w", id, err)
	}
	return design, nil
}
