package editor

import (
	"cmp"
	"maps"

	"postlane/internal/access/staff"
	"postlane/internal/page"
	"postlane/internal/transactional"
	"postlane/internal/ui"
	"postlane/internal/writing/content"
)

const designsPath = "/admin/designs"

// Mount adds the pages of designs, their thumbnails, and what the editor's scripts call.
func (g Gallery) Mount(admin *ui.Admin) {
	large := page.MaxBody(MaxFormBytes)
	admin.Get(staff.Editor, designsPath, g.index)
	admin.Get(staff.Editor, designsPath+"/new", g.newDesign, page.Heavy)
	admin.Post(staff.Editor, designsPath+"/new", Form(g.saveDesign, g.editDesign), large)
	admin.Get(staff.Editor, designsPath+"/{id}", g.editDesign, page.Heavy)
	admin.Post(staff.Editor, designsPath+"/{id}", Form(g.saveDesign, g.editDesign), large)
	admin.Post(staff.Editor, designsPath+"/{key}/preview", g.previewDesign, large)
	admin.Post(staff.Editor, designsPath+"/test", g.testDesign, large, page.PerMinute(30))
	admin.Get(staff.Editor, designsPath+"/{key}/preview", g.thumbnail, page.Heavy)
	admin.Get(staff.Editor, designsPath+"/sections.json", g.sections)
	admin.Post(staff.Editor, designsPath, g.keep, large)
	admin.Post(staff.Editor, designsPath+"/{id}/delete", g.delete)
}

// index is the gallery as a page of its own, from which a campaign starts.
func (g Gallery) index(r *page.Request) error {
	return g.Show(r, Target{Title: r.T("editor.designs"), Method: "post", Path: "/admin/campaigns"})
}

// thumbnail shows a design in the brand's colours, as a sample reader gets it.
func (g Gallery) thumbnail(r *page.Request) error {
	start, err := g.Start(r, r.PathValue("key"))
	if err != nil {
		return err
	}
	branding, err := g.Library.Current(r.Context(), g.DB)
	if err != nil {
		return err
	}
	data, err := transactional.ParseData([]byte(start.Sample))
	if err != nil {
		return err
	}
	fields := content.SampleReader()
	maps.Copy(fields, data)
	var mail Mail
	preview, err := Preview(start.Source(branding.Design(0)), fields)
	if err := mail.Show(r, preview, err); err != nil {
		return err
	}
	return mail.Answer(r)
}

func (g Gallery) sections(r *page.Request) error {
	sections, err := content.SavedDesigns(r.Context(), g.DB, content.OneSection)
	if err != nil {
		return err
	}
	return r.JSON(sections)
}

// keep saves a copy of what is in any editor, as a design or a section.
func (g Gallery) keep(r *page.Request) error {
	saved := content.SavedDesign{Kind: content.SavedKind(r.Field("kind"))}
	if err := g.readDesign(r, &saved); err != nil {
		return err
	}
	saved, err := content.SaveDesign(r.Context(), g.DB, r.Member.Actor(), saved)
	if err != nil {
		return err
	}
	return r.JSON(saved)
}

func (g Gallery) delete(r *page.Request) error {
	deleted, err := content.DeleteSavedDesign(r.Context(), g.DB, r.Member.Actor(), r.ID("id"))
	switch {
	case err != nil:
		return err
	case r.IsScripted():
		return r.JSON(deleted)
	}
	return r.Done(cmp.Or(r.Previous(), designsPath), "design.deleted", "Name", deleted.Name)
}
