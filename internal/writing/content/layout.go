package content

import (
	"context"
	"embed"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/jackc/pgx/v5"

	"postlane/internal/access/staff"
	"postlane/internal/platform/db"
	"postlane/internal/platform/locale"
	"postlane/internal/platform/problem"
	"postlane/internal/writing/render"
)

//go:embed layouts mails
var builtInFiles embed.FS

// Layout is the HTML document around a mail's body.
type Layout struct {
	ID       int64
	Name     string
	BuiltIn  bool // It can be copied, but not changed.
	HTML     string
	Revision int64 // Grows with each save, so that a stale form overwrites nothing.
}

// Title is the layout's name as people read it.
func (l Layout) Title(lang locale.Lang) string {
	if l.BuiltIn {
		return locale.T(lang, "content.layout_"+l.Name)
	}
	return l.Name
}

// Layouts lists the built-in layouts, and then the others by name.
func (l *Branding) Layouts() []Layout { return slices.Clone(l.layouts) }

// Layout returns the layout with this id.
func (l *Branding) Layout(id int64) (Layout, error) {
	for _, layout := range l.layouts {
		if layout.ID == id {
			return layout, nil
		}
	}
	return Layout{}, errNoLayout()
}

func errNoLayout() error { return problem.NotFound("content.no_layout") }

func loadLayouts(ctx context.Context, q db.Querier) ([]Layout, error) {
	rows, _ := q.Query(ctx, `SELECT id, name, built_in, html, revision FROM layouts ORDER BY built_in DESC, lower(name)`)
	layouts, err := pgx.CollectRows(rows, pgx.RowToStructByPos[Layout])
	if err != nil {
		return nil, fmt.Errorf("load the layouts: %w", err)
	}
	for i, layout := range layouts {
		if layout.BuiltIn {
			layouts[i].HTML = builtInLayout(layout.Name + ".html")
		}
	}
	return layouts, nil
}

// sharedPart is a line such as "@@content.css", which stands for that file.
var sharedPart = regexp.MustCompile(`(?m)^@@.+\n`)

func builtInLayout(file string) string {
	return sharedPart.ReplaceAllStringFunc(builtInFile("layouts/"+file), func(line string) string {
		return builtInLayout(line[len("@@") : len(line)-1])
	})
}

func builtInFile(path string) string {
	text, err := builtInFiles.ReadFile(path)
	if err != nil {
		panic("embedded file: " + err.Error())
	}
	return string(text)
}

// CheckLayout reports what keeps HTML from being a layout, in the field "layout".
func CheckLayout(html string) error {
	if html == "" {
		html = " " // Package render would take the empty text for "no layout", and accept it.
	}
	const body = "The body of the mail"
	source := render.Source{Format: render.HTML, Body: body, Design: render.Design{Layout: html}}
	outline, err := render.Inspect(source)
	if err != nil {
		return err
	}
	if err := outline.CheckFields(render.NewsletterFields()); err != nil {
		return err
	}
	template, err := render.Compile(source)
	if err != nil {
		return err
	}
	// The text part has only what a reader can see, so it tells whether the layout hides the body.
	shown, err := template.Preview(render.Reader{})
	if err == nil && !strings.Contains(shown.Text, body) {
		return render.NoPlaceForContent()
	}
	return err
}

// SaveLayout adds a layout, or changes the one with its ID unless that has
// changed since its Revision, and returns the id. Its pasted images become uploads.
func (l *Library) SaveLayout(ctx context.Context, q db.Querier, by staff.Actor, layout Layout) (int64, error) {
	name, err := cleanName(layout.Name)
	if err != nil {
		return 0, err
	}
	html, err := StorePastedImages(ctx, q, l.links, storable(layout.HTML))
	if err != nil {
		return 0, problem.InField("layout", err)
	}
	if err := CheckLayout(html); err != nil {
		return 0, err
	}
	id := layout.ID
	err = change(ctx, q, func(tx pgx.Tx) error {
		if err := staff.Audit(ctx, tx, by, staff.Saved(id), "design.audit_layout", name); err != nil {
			return err
		}
		if id == 0 {
			return tx.QueryRow(ctx, `INSERT INTO layouts (name, html) VALUES ($1, $2) RETURNING id`, name, html).Scan(&id)
		}
		return tx.QueryRow(ctx, `
			UPDATE layouts SET name = $2, html = $3, revision = revision + 1
			WHERE id = $1 AND revision = $4 AND NOT built_in RETURNING id`, id, name, html, layout.Revision).Scan(&id)
	})
	switch {
	case errors.Is(err, pgx.ErrNoRows):
		return 0, problem.Stale()
	case db.IsDuplicate(err):
		return 0, problem.Invalid("name", "content.layout_name_taken")
	case err != nil:
		return 0, fmt.Errorf("save layout %q: %w", name, err)
	}
	return id, nil
}

// BrandsIn returns the names of the brands whose layout this is. Password resets
// go out in it, so whoever can change it can have their links sent elsewhere.
func (l *Branding) BrandsIn(layoutID int64) (names []string) {
	for _, brand := range l.Brands() {
		if brand.LayoutID == layoutID {
			names = append(names, brand.Name)
		}
	}
	return names
}

// DeleteLayout deletes a layout that is not built in. Package usage checks that
// nothing needs it.
func DeleteLayout(ctx context.Context, q db.Querier, id int64) error {
	return change(ctx, q, func(tx pgx.Tx) error {
		deleted, err := tx.Exec(ctx, `DELETE FROM layouts WHERE id = $1 AND NOT built_in`, id)
		if err != nil {
			return fmt.Errorf("delete layout %d: %w", id, err)
		}
		if deleted.RowsAffected() == 0 {
			return errNoLayout()
		}
		return nil
	})
}
