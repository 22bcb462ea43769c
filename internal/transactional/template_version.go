package transactional

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/jackc/pgx/v5"

	"postlane/internal/access/staff"
	"postlane/internal/platform/db"
	"postlane/internal/platform/locale"
	"postlane/internal/platform/problem"
	"postlane/internal/writing/content"
	"postlane/internal/writing/document"
)

// MaxVersions is how many of a template's latest versions are kept.
const MaxVersions = 100

// Version says who saved a template, and what they changed.
type Version struct {
	Number       int
	SavedAt      time.Time
	By           staff.Actor // Zero for what was saved before versions were kept.
	Changes      []Change    // None in the first version.
	RestoredFrom int         // The version that this one rolled back to, or 0.
}

// Change is one part of a template that differs from the version before. It is stored as this JSON.
type Change struct {
	Part     Part        `json:"part"`
	Language locale.Lang `json:"language,omitempty"`
}

// Part is what a Change is about.
type Part string

// The parts. Those from PartSubject on have a language.
const (
	PartName          Part = "name"
	PartBrand         Part = "brand"
	PartRequireFields Part = "require_fields"
	PartSample        Part = "sample"
	PartSubject       Part = "subject"
	PartPreheader     Part = "preheader"
	PartBody          Part = "body"
	PartAdded         Part = "language_added"
	PartRemoved       Part = "language_removed"
	PartOrder         Part = "language_order" // Its language is the one that is now first.
)

func changes(old, t Template) (found []Change) {
	note := func(differs bool, part Part, lang locale.Lang) {
		if differs {
			found = append(found, Change{part, lang})
		}
	}
	note(old.Name != t.Name, PartName, "")
	note(old.BrandID != t.BrandID, PartBrand, "")
	note(old.RequireFields != t.RequireFields, PartRequireFields, "")
	note(old.Sample != t.Sample, PartSample, "")
	for _, v := range t.Variants {
		was := old.Variant(v.Language)
		kept := was.Language == v.Language
		note(!kept, PartAdded, v.Language)
		note(kept && was.Subject != v.Subject, PartSubject, v.Language)
		note(kept && was.Preheader != v.Preheader, PartPreheader, v.Language)
		note(kept && (was.Body != v.Body || was.Format != v.Format), PartBody, v.Language)
	}
	for _, was := range old.Variants {
		note(t.Variant(was.Language).Language != was.Language, PartRemoved, was.Language)
	}
	note(!slices.Equal(sharedLanguages(old.Document, t.Document), sharedLanguages(t.Document, old.Document)), PartOrder, t.Variants[0].Language)
	return found
}

// sharedLanguages lists, in a's order, the languages that both have.
func sharedLanguages(a, b document.Document) (shared []locale.Lang) {
	for _, v := range a.Variants {
		if b.Variant(v.Language).Language == v.Language {
			shared = append(shared, v.Language)
		}
	}
	return shared
}

func keepVersion(ctx context.Context, tx pgx.Tx, t Template, v Version) error {
	_, err := tx.Exec(ctx, `
		WITH pruned AS (DELETE FROM template_versions WHERE template_id = $1 AND number <= $2)
		INSERT INTO template_versions (template_id, number, saved_at, actor_kind, actor, changes, restored_from, name, brand_id, variants, sample, require_fields)
		SELECT id, revision, updated_at, $3, $4, $5, $6, name, brand_id, variants, sample, require_fields FROM message_templates WHERE id = $1`,
		t.ID, t.Revision-MaxVersions, v.By.Kind, v.By.Name, v.Changes, v.RestoredFrom)
	if err != nil {
		return fmt.Errorf("keep a version of template %d: %w", t.ID, err)
	}
	return nil
}

const versionColumns = `number, saved_at, actor_kind, actor, changes, restored_from`

func (v *Version) targets() []any {
	return []any{&v.Number, &v.SavedAt, &v.By.Kind, &v.By.Name, &v.Changes, &v.RestoredFrom}
}

// TemplateVersions lists the versions of a template, newest first.
func TemplateVersions(ctx context.Context, q db.Querier, id int64) ([]Version, error) {
	rows, _ := q.Query(ctx, `SELECT `+versionColumns+` FROM template_versions WHERE template_id = $1 ORDER BY number DESC`, id)
	versions, err := pgx.CollectRows(rows, func(row pgx.CollectableRow) (v Version, err error) {
		err = row.Scan(v.targets()...)
		return v, err
	})
	if err != nil {
		return nil, fmt.Errorf("list the versions of template %d: %w", id, err)
	}
	return versions, nil
}

// TemplateAt returns a template as it was in a version. A brand that has been
// deleted since gives way to the template's present one.
func TemplateAt(ctx context.Context, q db.Querier, id, number int64) (t Template, v Version, err error) {
	err = q.QueryRow(ctx, `
		SELECT `+versionColumns+`, name, coalesce(brand_id, (SELECT brand_id FROM message_templates WHERE id = $1)), variants, sample, require_fields
		FROM template_versions WHERE template_id = $1 AND number = $2`, id, number).
		Scan(append(v.targets(), &t.Name, &t.BrandID, &t.Variants, &t.Sample, &t.RequireFields)...)
	if errors.Is(err, pgx.ErrNoRows) {
		return t, v, problem.NotFound("transactional.version_not_found")
	}
	if err != nil {
		return t, v, fmt.Errorf("read version %d of template %d: %w", number, id, err)
	}
	t.ID, t.Revision, t.UpdatedAt = id, v.Number, v.SavedAt
	return t, v, nil
}

// RestoreTemplate saves an earlier version as the newest, so a rollback can be
// undone too. The name stays, since applications ask for it. Site is the
// address under which images are served.
func RestoreTemplate(ctx context.Context, q db.Querier, by staff.Actor, site string, id, number int64) (t Template, changed bool, err error) {
	current, err := GetTemplate(ctx, q, id)
	if err != nil {
		return t, false, err
	}
	earlier, version, err := TemplateAt(ctx, q, id, number)
	if err != nil {
		return t, false, err
	}
	for _, v := range earlier.Variants { // Only the newest version keeps an image from being deleted.
		address, err := content.MissingImage(ctx, q, site, v.Body)
		if address != "" {
			err = problem.Conflict("transactional.version_lacks_image", "URL", address)
		}
		if err != nil {
			return t, false, err
		}
	}
	earlier.Name = current.Name
	t, err = saveTemplate(ctx, q, current, earlier, Version{By: by, RestoredFrom: version.Number})
	return t, t.Revision > current.Revision, err
}
