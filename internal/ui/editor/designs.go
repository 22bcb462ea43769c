package editor

import (
	"cmp"
	"maps"

	"github.com/jackc/pgx/v5"

	"postlane/internal/access/staff"
	"postlane/internal/page"
	"postlane/internal/transactional"
	"postlane/internal/ui"
	"postlane/internal/writing/content"
)

const designsPath = "/admin/designs"

// Mount adds the gallery's thumbnails, and the routes of saved designs and sections.
func (g Gallery) Mount(admin *ui.Admin) {
	admin.Get(staff.Editor, designsPath+"/{key}/preview", g.thumbnail, page.Heavy)
	admin.Get(staff.Editor, designsPath+"/sections.json", g.sections)
	admin.Post(staff.Editor, designsPath, g.save, page.MaxBody(MaxFormBytes))
	admin.Post(staff.Editor, designsPath+"/{id}/delete", g.delete)
}

// thumbnail shows a design in the brand's colours, as a sample reader gets it.
func (g Gallery) thumbnail(r *page.Request) error {
	start, err := g.Start(r, r.PathValue("key"))
	if err != nil {
		return err
	}
	look, err := g.Library.Current(r.Context(), g.DB)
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
	preview, err := Preview(start.Source(look.Design(0)), fields)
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

func (g Gallery) save(r *page.Request) error {
	d := Read(r)
	if err := g.Library.StoreImages(r.Context(), g.DB, d); err != nil {
		return err
	}
	saved, err := content.SaveDesign(r.Context(), g.DB, content.SavedDesign{
		Kind: content.SavedKind(r.Field("kind")), Name: r.Field("name"), Format: d.Variants[0].Format, Body: d.Variants[0].Body,
	})
	if err != nil {
		return err
	}
	return r.JSON(saved)
}

func (g Gallery) delete(r *page.Request) error {
	var deleted content.SavedDesign
	err := ui.Audited(r, g.DB, staff.Deleted, "editor.audit_design", func(tx pgx.Tx) (_ string, err error) {
		deleted, err = content.DeleteSavedDesign(r.Context(), tx, r.ID("id"))
		return deleted.Name, err
	})
	switch {
	case err != nil:
		return err
	case r.IsScripted():
		return r.JSON(deleted)
	}
	return r.Done(cmp.Or(r.Previous(), "/admin"), "design.deleted", "Name", deleted.Name)
}
