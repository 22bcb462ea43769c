package transactional

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"regexp"
	"strings"
	"time"

	"github.com/jackc/pgx/v5"

	"postlane/internal/access/staff"
	"postlane/internal/platform/db"
	"postlane/internal/platform/problem"
	"postlane/internal/writing/content"
	"postlane/internal/writing/document"
	"postlane/internal/writing/render"
)

// A name goes into URLs and into applications' code.
var templateName = regexp.MustCompile(`^[a-z0-9][a-z0-9_.-]{0,63}$`)

// Template is a mail in Liquid that applications send by its name.
type Template struct {
	ID      int64
	Name    string
	BrandID int64 // Zero saves the first brand, or keeps the stored one.
	document.Document
	Sample string // A JSON object, or empty: the data of previews and tests.
	// RequireFields refuses a message whose data lacks a field that the mail would show.
	RequireFields bool
	Revision      int // The number of its latest version.
	UpdatedAt     time.Time
}

func tidyName(name string) string { return strings.ToLower(strings.TrimSpace(name)) }

// settle checks a template and tidies its text.
func (t *Template) settle() (err error) {
	if t.Name = tidyName(t.Name); !templateName.MatchString(t.Name) {
		return problem.Invalid("name", "transactional.bad_name")
	}
	if t.Document, err = t.Tidy(); err != nil {
		return err
	}
	if err := t.CheckLive(nil); err != nil {
		return err
	}
	t.Sample = strings.TrimSpace(strings.ReplaceAll(t.Sample, "\r\n", "\n"))
	_, err = ParseData([]byte(t.Sample))
	return problem.InField("sample", err)
}

func (t Template) compile(v document.Variant, design render.Design) (*render.Template, error) {
	source := v.Source(design)
	source.RequireFields = t.RequireFields
	return render.Compile(source)
}

const (
	templateColumns = `id, name, brand_id, variants, sample, require_fields, revision, updated_at`
	templateNoun    = "transactional.audit_template"
)

// CreateTemplate stores a template under a name that no other has.
func CreateTemplate(ctx context.Context, q db.Querier, by staff.Actor, t Template) (Template, error) {
	return saveTemplate(ctx, q, Template{}, t, Version{By: by})
}

// PutTemplate applies a change to the template with this name, or to a new one.
func PutTemplate(ctx context.Context, q db.Querier, by staff.Actor, name string, change func(*Template)) (saved Template, err error) {
	name = tidyName(name)
	err = pgx.BeginFunc(ctx, q, func(tx pgx.Tx) error {
		// A new template has no row to lock, and two deployments may put it at once.
		if _, err := tx.Exec(ctx, `SELECT pg_advisory_xact_lock(hashtextextended('template ' || $1, 0))`, name); err != nil {
			return fmt.Errorf("lock the name of a template: %w", err)
		}
		old, err := oneTemplate(ctx, tx, `SELECT `+templateColumns+` FROM message_templates WHERE name = $1 FOR UPDATE`, name)
		if err != nil && !problem.Is(err, problem.KindNotFound) {
			return err
		}
		t := old
		t.Name = name
		change(&t)
		saved, err = saveTemplate(ctx, tx, old, t, Version{By: by})
		return err
	})
	return saved, err
}

// UpdateTemplate changes the template with t's id, unless someone has saved it
// since t's revision.
func UpdateTemplate(ctx context.Context, q db.Querier, by staff.Actor, t Template) (Template, error) {
	old, err := GetTemplate(ctx, q, t.ID)
	if err != nil {
		return Template{}, err
	}
	if old.Revision != t.Revision {
		return Template{}, document.ChangedMeanwhile()
	}
	return saveTemplate(ctx, q, old, t, Version{By: by})
}

// saveTemplate stores t in place of old, which is zero for a new one, with its
// version and its entry in the audit log. If nothing differs, it stores nothing.
func saveTemplate(ctx context.Context, q db.Querier, old, t Template, version Version) (saved Template, err error) {
	if err := t.settle(); err != nil {
		return Template{}, err
	}
	t.BrandID = cmp.Or(t.BrandID, old.BrandID, content.FirstBrand)
	action, args := staff.Created, []any{t.Name, t.BrandID, t.Variants, t.Sample, t.RequireFields}
	statement := `INSERT INTO message_templates (name, brand_id, variants, sample, require_fields) VALUES ($1, $2, $3, $4, $5)`
	if old.ID != 0 {
		if version.Changes = changes(old, t); len(version.Changes) == 0 {
			return old, nil
		}
		action, args = staff.Changed, append(args, old.ID, old.Revision)
		statement = `
			UPDATE message_templates SET (name, brand_id, variants, sample, require_fields) = ($1, $2, $3, $4, $5), revision = revision + 1, updated_at = now()
			WHERE id = $6 AND revision = $7`
	}
	err = pgx.BeginFunc(ctx, q, func(tx pgx.Tx) (err error) {
		if saved, err = oneTemplate(ctx, tx, statement+` RETURNING `+templateColumns, args...); err != nil {
			return err
		}
		if err := keepVersion(ctx, tx, saved, version); err != nil {
			return err
		}
		return staff.Audit(ctx, tx, version.By, action, templateNoun, saved.Name)
	})
	switch {
	case problem.Is(err, problem.KindNotFound):
		return Template{}, document.ChangedMeanwhile()
	case db.IsDuplicate(err):
		return Template{}, problem.InField("name", problem.Conflict("transactional.name_taken", "Name", t.Name))
	case db.IsMissingParent(err):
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

// DeleteTemplate removes a template with its versions. Mail that was made from it still goes.
func DeleteTemplate(ctx context.Context, q db.Querier, by staff.Actor, id int64) error {
	return pgx.BeginFunc(ctx, q, func(tx pgx.Tx) error {
		deleted, err := oneTemplate(ctx, tx, `DELETE FROM message_templates WHERE id = $1 RETURNING `+templateColumns, id)
		if err != nil {
			return err
		}
		return staff.Audit(ctx, tx, by, staff.Deleted, templateNoun, deleted.Name)
	})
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

// TemplatesContaining returns the ids of those that have a text anywhere in their mail, by name.
func TemplatesContaining(ctx context.Context, q db.Querier, text string) (ids []int64, err error) {
	err = q.QueryRow(ctx, `SELECT ARRAY(SELECT id FROM message_templates WHERE strpos(variants::text, $1) > 0 ORDER BY name)`, text).Scan(&ids)
	if err != nil {
		return nil, fmt.Errorf("search the templates: %w", err)
	}
	return ids, nil
}

// ListTemplates returns every template by name, without bodies and sample.
func ListTemplates(ctx context.Context, q db.Querier) ([]Template, error) {
	rows, _ := q.Query(ctx, `
		SELECT id, name, brand_id, (SELECT jsonb_agg(v - 'body') FROM jsonb_array_elements(variants) v), '', require_fields, revision, updated_at
		FROM message_templates ORDER BY name`)
	templates, err := pgx.CollectRows(rows, pgx.RowToStructByPos[Template])
	if err != nil {
		return nil, fmt.Errorf("list templates: %w", err)
	}
	return templates, nil
}
