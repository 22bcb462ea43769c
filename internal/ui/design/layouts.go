package design

import (
	"cmp"
	"strconv"

	"postlane/internal/access/staff"
	"postlane/internal/page"
	"postlane/internal/platform/problem"
	"postlane/internal/ui"
	"postlane/internal/usage"
	"postlane/internal/writing/content"
)

type layoutCard struct {
	content.Layout
	Title    string
	Brands   []string // Those whose layout it is.
	Editable bool
}

type layoutView struct {
	content.Layout
	SampleID int64 // The stored layout that the preview starts from.
}

func mayEdit(r *page.Request, branding *content.Branding, layout content.Layout) bool {
	return !layout.BuiltIn && (branding.BrandsIn(layout.ID) == nil || r.Member.Role == staff.Admin)
}

func (h handlers) layouts(r *page.Request) error {
	branding, err := h.branding(r)
	if err != nil {
		return err
	}
	var cards []layoutCard
	for _, layout := range branding.Layouts() {
		cards = append(cards, layoutCard{layout, layout.Title(r.Lang), branding.BrandsIn(layout.ID), mayEdit(r, branding, layout)})
	}
	return r.Render("design/layouts", cards)
}

// newLayout starts from a copy, since a layout that works in mail clients is
// hard to write from nothing.
func (h handlers) newLayout(r *page.Request) error {
	branding, err := h.branding(r)
	if err != nil {
		return err
	}
	model, err := branding.Layout(cmp.Or(r.Int("from"), branding.Brand.LayoutID))
	if err != nil {
		return err
	}
	name := r.T("design.layout_copy", "Name", model.Title(r.Lang))
	return r.Render("design/layout", layoutView{content.Layout{Name: name, HTML: model.HTML}, model.ID})
}

func (h handlers) editableLayout(r *page.Request) (content.Layout, error) {
	branding, err := h.branding(r)
	if err != nil {
		return content.Layout{}, err
	}
	layout, err := branding.Layout(r.ID("id"))
	if err == nil && !mayEdit(r, branding, layout) {
		err = problem.Forbidden("design.layout_locked")
	}
	return layout, err
}

func (h handlers) editLayout(r *page.Request) error {
	layout, err := h.editableLayout(r)
	if err != nil {
		return err
	}
	return r.Render("design/layout", layoutView{layout, layout.ID})
}

func (h handlers) saveLayout(r *page.Request) (err error) {
	var layout content.Layout
	if r.PathValue("id") != "" {
		if layout, err = h.editableLayout(r); err != nil {
			return err
		}
	}
	layout.Name, layout.HTML, layout.Revision = r.Field("name"), r.FormValue("layout"), r.Int("revision")
	layout.ID, err = h.library.SaveLayout(r.Context(), h.db, r.Member.Actor(), layout)
	if err != nil {
		return err
	}
	return r.Done(layoutsPath+"/"+strconv.FormatInt(layout.ID, 10), "design.layout_saved")
}

func (h handlers) previewLayout(r *page.Request) error {
	branding, err := h.branding(r)
	if err != nil {
		return err
	}
	design := branding.Design(0)
	design.Layout = r.FormValue("layout")
	if err := content.CheckLayout(design.Layout); err != nil {
		return err
	}
	preview, err := sampleNewsletter(r, design)
	return answerPreview(r, preview, err)
}

func (h handlers) layoutSample(r *page.Request) error {
	branding, err := h.branding(r)
	if err != nil {
		return err
	}
	preview, err := sampleNewsletter(r, branding.Design(r.ID("id")))
	if err != nil {
		return err
	}
	return r.Sandboxed([]byte(preview.HTML))
}

// setDefaultLayout is offered while there is one brand. Several choose theirs on their own pages.
func (h handlers) setDefaultLayout(r *page.Request) error {
	brand, err := content.GetBrand(r.Context(), h.db, content.FirstBrand)
	changed := brand.LayoutID != r.ID("id")
	if err == nil && changed {
		brand.LayoutID = r.ID("id")
		_, err = content.SaveBrand(r.Context(), h.db, r.Member.Actor(), brand)
	}
	return ui.Confirm(r, layoutsPath, r.T("design.layout_default_set"), changed, err)
}

func (h handlers) deleteLayout(r *page.Request) error {
	return ui.Delete(r, h.db, usage.Thing{Kind: usage.Layout, ID: r.ID("id")}, layoutsPath)
}
