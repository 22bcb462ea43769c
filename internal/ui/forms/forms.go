// Package forms has the pages on which staff build sign-up forms, see how they
// do, and choose the fields of the preference page.
package forms

import (
	"strconv"
	"time"

	"postlane/internal/access/staff"
	"postlane/internal/audience/confirmation"
	"postlane/internal/audience/contact"
	"postlane/internal/audience/form"
	"postlane/internal/page"
	"postlane/internal/platform/db"
	"postlane/internal/platform/link"
	"postlane/internal/ui"
	"postlane/internal/writing/content"
)

const (
	formsPath        = "/admin/forms"
	readerFieldsPath = formsPath + "/preferences/{brand}"
)

type handlers struct {
	db    db.Querier
	links link.Builder
}

// Mount adds the pages to the admin.
func Mount(admin *ui.Admin, q db.Querier, links link.Builder) {
	h := handlers{db: q, links: links}
	admin.Get(staff.Viewer, formsPath, h.list)
	admin.Get(staff.Viewer, formsPath+"/{id}", h.share)
	for _, path := range []string{formsPath + "/new", formsPath + "/{id}/edit"} {
		admin.Get(staff.Editor, path, h.edit)
		admin.Post(staff.Editor, path, page.Form(h.save, h.edit))
	}
	admin.Post(staff.Editor, formsPath+"/preview", h.preview)
	admin.Post(staff.Editor, formsPath+"/{id}/delete", h.delete)
	admin.Get(staff.Editor, readerFieldsPath, h.editReaderFields)
	admin.Post(staff.Editor, readerFieldsPath, page.Form(h.saveReaderFields, h.editReaderFields))
}

func pathOf(f form.Form) string { return formsPath + "/" + strconv.FormatInt(f.ID, 10) }

type listView struct {
	Forms   []formRow
	Brands  []brandRow
	Waiting int64
}

type formRow struct {
	form.Open
	form.Counts
}

type brandRow struct {
	ID        int64
	SignupURL string // Empty while it has no public list.
	Fields    form.Inputs
}

func (h handlers) list(r *page.Request) (err error) {
	var view listView
	ctx := r.Context()
	if view.Waiting, err = confirmation.Waiting(ctx, h.db, time.Now()); err != nil {
		return err
	}
	public, err := contact.PublicLists(ctx, h.db)
	if err != nil {
		return err
	}
	forms, err := form.All(ctx, h.db)
	if err != nil {
		return err
	}
	counts, err := form.CountsSince(ctx, h.db, time.Time{})
	if err != nil {
		return err
	}
	for _, f := range forms {
		view.Forms = append(view.Forms, formRow{form.Open{Form: f, Lists: f.Among(public)}, counts[f.ID]})
	}
	if view.Brands, err = h.brandRows(r, public); err != nil {
		return err
	}
	return r.Render("forms/index", view)
}

func (h handlers) brandRows(r *page.Request, public []contact.List) (rows []brandRow, err error) {
	brands, err := content.Brands(r.Context(), h.db)
	if err != nil {
		return nil, err
	}
	for _, brand := range brands {
		row := brandRow{ID: brand.ID}
		if len(contact.OfBrand(public, brand.ID)) > 0 {
			row.SignupURL = brand.Links(h.links).URL("/subscribe")
		}
		if row.Fields, err = form.ReaderInputs(r.Context(), h.db, brand.ID); err != nil {
			return nil, err
		}
		rows = append(rows, row)
	}
	return rows, nil
}

func (h handlers) delete(r *page.Request) error {
	f, err := form.Delete(r.Context(), h.db, r.Member.Actor(), r.ID("id"))
	if err != nil {
		return err
	}
	return r.Done(formsPath, "form.deleted", "Name", f.Name)
}
