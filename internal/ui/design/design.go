// Package design has the settings pages for the brands, the layouts, the images
// and the system mails.
//
// Password resets go out as a system mail in a brand's layout. Whoever can
// change either can have the link sent elsewhere, so only admins can.
package design

import (
	"fmt"
	"io"

	"postlane/internal/access/staff"
	"postlane/internal/page"
	"postlane/internal/platform/config"
	"postlane/internal/platform/db"
	"postlane/internal/platform/link"
	"postlane/internal/platform/problem"
	"postlane/internal/ui"
	"postlane/internal/ui/editor"
	"postlane/internal/writing/content"
)

const (
	brandPath       = "/admin/settings/brand"
	layoutsPath     = "/admin/settings/layouts"
	imagesPath      = "/admin/settings/images"
	systemMailsPath = "/admin/settings/system-mails"
)

type handlers struct {
	db      db.Querier
	library *content.Library
	links   link.Builder
	from    config.Sender
}

// Mount adds the pages to the admin.
func Mount(admin *ui.Admin, q db.Querier, library *content.Library, links link.Builder, from config.Sender) {
	h := handlers{db: q, library: library, links: links, from: from}
	// A large photo should reach SaveImage, whose refusal says how to scale it down.
	upload := page.MaxBody(2 * content.MaxImageSize)

	// The path without an id is the first brand's.
	for _, path := range []string{brandPath, brandPath + "/{id}"} {
		admin.Get(staff.Admin, path, h.editBrand)
		admin.Post(staff.Admin, path, page.Form(h.saveBrand, h.editBrand), upload)
		admin.Post(staff.Admin, path+"/preview", h.previewBrand, page.Heavy)
	}
	admin.Get(staff.Admin, brandPath+"/{id}/sample", h.brandSample, page.Heavy)
	admin.Post(staff.Admin, brandPath+"/{id}/delete", page.Form(h.deleteBrand, h.editBrand))

	admin.Get(staff.Editor, layoutsPath, h.layouts)
	admin.Get(staff.Editor, layoutsPath+"/new", h.newLayout)
	admin.Post(staff.Editor, layoutsPath+"/new", page.Form(h.saveLayout, h.newLayout), page.Heavy)
	admin.Post(staff.Editor, layoutsPath+"/preview", h.previewLayout, page.Heavy)
	admin.Get(staff.Editor, layoutsPath+"/{id}", h.editLayout)
	admin.Post(staff.Editor, layoutsPath+"/{id}", page.Form(h.saveLayout, h.editLayout), page.Heavy)
	admin.Get(staff.Editor, layoutsPath+"/{id}/sample", h.layoutSample, page.Heavy)
	admin.Post(staff.Admin, layoutsPath+"/{id}/default", h.setDefaultLayout)
	admin.Post(staff.Editor, layoutsPath+"/{id}/delete", page.Form(h.deleteLayout, h.layouts))

	admin.Get(staff.Editor, imagesPath, h.images)
	admin.Get(staff.Editor, imagesPath+".json", h.imagesForEditor)
	admin.Post(staff.Editor, imagesPath, page.Form(h.uploadImage, h.images), upload)
	admin.Post(staff.Editor, imagesPath+"/{id}/delete", page.Form(h.deleteImage, h.images))

	editor.Gallery{DB: q, Library: library}.Mount(admin)

	const systemMail = systemMailsPath + "/{mail}"
	large := page.MaxBody(editor.MaxFormBytes)
	admin.Get(staff.Admin, systemMailsPath, h.systemMails)
	admin.Get(staff.Admin, systemMail, h.editSystemMail, page.Heavy)
	admin.Post(staff.Admin, systemMail, editor.Form(h.saveSystemMail, h.editSystemMail), large)
	admin.Get(staff.Admin, systemMail+"/preview", h.previewSystemMail, page.Heavy)
	admin.Post(staff.Admin, systemMail+"/preview", h.previewSystemMail, large)
	admin.Post(staff.Admin, systemMail+"/test", h.testSystemMail, large, page.PerMinute(30))
}

func (h handlers) branding(r *page.Request) (*content.Branding, error) {
	return h.library.Current(r.Context(), h.db)
}

// saveUpload stores the image in a field of the form. Without one it returns
// the zero Image.
func (h handlers) saveUpload(r *page.Request, field string) (content.Image, error) {
	if r.MultipartForm == nil || len(r.MultipartForm.File[field]) == 0 {
		return content.Image{}, nil
	}
	file, header, err := r.FormFile(field)
	if err != nil {
		return content.Image{}, fmt.Errorf("open an upload: %w", err)
	}
	defer file.Close()
	data, err := io.ReadAll(file)
	if err != nil {
		return content.Image{}, fmt.Errorf("read an upload: %w", err)
	}
	image, err := content.SaveImage(r.Context(), h.db, header.Filename, data)
	return image, problem.InField(field, err)
}
