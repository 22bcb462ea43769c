package transactional

import (
	"context"
	"errors"
	"fmt"
	"regexp"
	"strings"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgtype/zeronull"

	"postlane/internal/platform/db"
	"postlane/internal/platform/problem"
	"postlane/internal/writing/content"
	"postlane/internal/writing/document"
)

// A name goes into URLs and into applications' code.
var templateName = regexp.MustCompile(`^[a-z0-9][a-z0-9_.-]{0,63}$`)

// Template is a mail in Liquid that applications send by its name.
type Template struct {
	ID      int64
	Name    string
	BrandID int64 // Zero saves the first brand, or keeps the stored one.
	document.Document
	Sample    string // A JSON object, or empty: the data of previews and tests.
	Revision  int
	UpdatedAt time.Time
}

// settle checks a template and tidies its text.
func (t *Template) settle() (err error) {
	if t.Name = strings.ToLower(strings.TrimSpace(t.Name)); !templateName.MatchString(t.Name) {
		return problem.Invalid("name", "transactional.bad_name")
	}
	if t.Document, err = t.Tidy(); err != nil {
		return err
	}
	if err := t.CheckLive(nil); err != nil {
		return err
	}
	_, err = ParseData([]byte(t.Sample))
	return problem.InField("sample", err)
}

const templateColumns = `id, name, brand_id, variants, sample, revision, updated_at`

// CreateTemplate stores a template under a name that no other has.
func CreateTemplate(ctx context.Context, q db.Querier, t Template) (Template, error) {
	return save(ctx, q, t, `INSERT INTO message_templates (name, variants, sample, brand_id) VALUES ($1, $2, $3, coalesce($4::bigint, 1))`)
}

// PutTemplate stores a template, in place of the one with its name if there is one.
func PutTemplate(ctx context.Context, q db.Querier, t Template) (Template, error) {
	return save(ctx, q, t, `
		INSERT INTO message_templates AS old (name, variants, sample, brand_id) VALUES ($1, $2, $3, coalesce($4::bigint, 1))
		ON CONFLICT (name) DO UPDATE
		SET variants = $2, sample = $3, brand_id = coalesce($4, old.brand_id), revision = old.revision + 1, updated_at = now()`)
}

// UpdateTemplate changes the template with t's id, unless someone has saved it
// since t's revision.
func UpdateTemplate(ctx context.Context, q db.Querier, t Template) (Template, error) {
	saved, err := save(ctx, q, t, `
		UPDATE message_templates
		SET name = $1, variants = $2, sample = $3, brand_id = coalesce($4, brand_id), revision = revision + 1, updated_at = now()
		WHERE id = $5 AND revision = $6`, t.ID, t.Revision)
	if problem.Is(err, problem.KindNotFound) {
		return Template{}, document.ChangedMeanwhile()
	}
	return saved, err
}

func save(ctx context.Context, q db.Querier, t Template, statement string, args ...any) (Template, error) {
	if err := t.settle(); err != nil {
		return Template{}, err
	}
	args = append([]any{t.Name, t.Variants, t.Sample, zeronull.Int8(t.BrandID)}, args...)
	saved, err := oneTemplate(ctx, q, statement+` RETURNING `+templateColumns, args...)
	if db.IsDuplicate(err) {
		return Template{}, problem.InField("name", problem.Conflict("transactional.name_taken", "Name", t.Name))
	}
	if db.IsMissingParent(err) {
		return Template{}, content.UnknownBrand()
	}
	return saved, err
}

// GetTemplate returns the template with this id.
func GetTemplate(ctx context.Context, q db.Querier, id int64) (Template, error) {
	return oneTemplate(ctx, q, `SELECT `+templateColumns+` FROM message_templates WHERE id = $1`, id)
}

// TemplateNamed returns the template with this name, in any case.
func TemplateNamed(ctx context.Context, q db.Querier, name string) (Template, error) {
	return oneTemplate(ctx, q, `SELECT `+templateColumns+` FROM message_templates WHERE name = $1`, strings.ToLower(name))
}

// DeleteTemplate removes a template and returns it. Mail that was made from it still goes.
func DeleteTemplate(ctx context.Context, q db.Querier, id int64) (Template, error) {
	return oneTemplate(ctx, q, `DELETE FROM message_templates WHERE id = $1 RETURNING `+templateColumns, id)
}

func oneTemplate(ctx context.Context, q db.Querier, statement string, args ...any) (Template, error) {
	rows, _ := q.Query(ctx, statement, args...)
	t, err := pgx.CollectOneRow(rows, pgx.RowToStructByPos[Template])
	if errors.Is(err, pgx.ErrNoRows) {
		return Template{}, problem.NotFound("transactional.template_not_found")
	}
	if err != nil {
		return Template{}, fmt.Errorf("query a template: %w", err)
	}
	return t, nil
}

// ListTemplates returns every template by name, without bodies and sample.
func ListTemplates(ctx context.Context, q db.Querier) ([]Template, error) {
	rows, _ := q.Query(ctx, `
		SELECT id, name, brand_id, (SELECT jsonb_agg(v - 'body') FROM jsonb_array_elements(variants) v), '', revision, updated_at
		FROM message_templates ORDER BY name`)
	templates, err := pgx.CollectRows(rows, pgx.RowToStructByPos[Template])
	if err != nil {
		return nil, fmt.Errorf("list templates: %w", err)
	}
	return templates, nil
}
