// Package templates has the admin's pages for transactional templates.
package templates

import (
	"postlane/internal/access/staff"
	"postlane/internal/page"
	"postlane/internal/platform/config"
	"postlane/internal/platform/db"
	"postlane/internal/platform/link"
	"postlane/internal/transactional"
	"postlane/internal/ui"
	"postlane/internal/ui/editor"
	"postlane/internal/writing/content"
)

const root = "/admin/templates"

type handlers struct {
	db       db.Querier
	renderer *transactional.Renderer
	library  *content.Library
	links    link.Builder
	from     config.Sender
}

// Mount adds the pages.
func Mount(admin *ui.Admin, q db.Querier, renderer *transactional.Renderer, library *content.Library, links link.Builder, from config.Sender) {
	h, large := handlers{q, renderer, library, links, from}, page.MaxBody(editor.MaxFormBytes)
	admin.Get(staff.Viewer, root, h.index)
	admin.Get(staff.Editor, root+"/new", h.start)
	admin.Post(staff.Editor, root+"/new", editor.Form(h.save, h.edit), large)
	admin.Get(staff.Viewer, root+"/{id}", h.edit, page.Heavy)
	admin.Post(staff.Editor, root+"/{id}", editor.Form(h.save, h.edit), large)
	admin.Post(staff.Editor, root+"/{id}/delete", h.delete)
	admin.Get(staff.Viewer, root+"/{id}/preview", h.preview, page.Heavy)
	admin.Post(staff.Editor, root+"/{id}/preview", h.preview, large)
	admin.Post(staff.Editor, root+"/{id}/test", h.test, large, page.PerMinute(30))
	admin.Get(staff.Viewer, root+"/{id}/versions", h.versions)
	admin.Get(staff.Viewer, root+"/{id}/versions/{number}", h.version, page.Heavy)
	admin.Get(staff.Viewer, root+"/{id}/versions/{number}/preview", h.previewVersion, page.Heavy)
	admin.Post(staff.Editor, root+"/{id}/versions/{number}/restore", page.Form(h.restore, h.version), page.Heavy)
}

func (h handlers) index(r *page.Request) error {
	templates, err := transactional.ListTemplates(r.Context(), h.db)
	if err != nil {
		return err
	}
	return r.Render("templates/index", templates)
}

func (h handlers) delete(r *page.Request) error {
	if err := transactional.DeleteTemplate(r.Context(), h.db, r.Member.Actor(), r.ID("id")); err != nil {
		return err
	}
	return r.Done(root, "transactional.deleted")
}
