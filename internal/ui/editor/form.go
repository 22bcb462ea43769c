// Package editor is the one editor of documents: its form, its preview, the
// gallery that new mail starts from, and the team's saved designs. The pages of
// campaigns, templates and system mails put their own fields around it.
package editor

import (
	"slices"

	"postlane/internal/document"
	"postlane/internal/locale"
	"postlane/internal/page"
	"postlane/internal/render"
)

// MaxFormBytes has room for a large body in several languages.
const MaxFormBytes = 16 << 20

// Read returns the document in the editor's form.
func Read(r *page.Request) (d document.Document) {
	// One variant too many is read, so that it is refused and not dropped.
	for i := 0; i == 0 || i <= document.MaxVariants && r.PostForm.Has(document.Field("body", i)); i++ {
		field := func(name string) string { return r.Field(document.Field(name, i)) }
		d.Variants = append(d.Variants, document.Variant{
			Language: locale.Lang(field("language")), Format: render.Format(field("format")),
			Subject: field("subject"), Preheader: field("preheader"), Title: field("title"),
			Body: r.PostForm.Get(document.Field("body", i)), Copied: uint32(r.Int(document.Field("copied", i))),
		})
	}
	return d
}

// Edit says which revision the form started from, and which page sent it. After
// a conflict the user may ask to overwrite, which starts from the stored one.
func Edit(r *page.Request, stored int) document.Edit {
	edit := document.Edit{Revision: int(r.Int("revision")), Page: r.Field("editor_page"), Number: int(r.Int("save_number"))}
	if r.Field("then") == "overwrite" {
		edit.Revision = stored
	}
	return edit
}

// Shown is the index of the variant that the user is looking at.
func Shown(r *page.Request, d document.Document) int {
	return int(min(max(r.Int("variant"), 0), int64(len(d.Variants)-1)))
}

// Rearranges reports whether the form asks for Rearrange. That is no request to
// save: a document that readers get at once comes back to the editor unsaved.
func Rearranges(r *page.Request) bool {
	return r.Field("then") == "add-language" || r.Checked("remove_language") || r.Checked("convert")
}

// Rearrange adds or removes a language, or converts one to another format, if
// the form asks for it. It returns the index of the variant to show next.
func Rearrange(r *page.Request, d document.Document) (document.Document, int) {
	shown, removed := Shown(r, d), int(r.Int("remove_language"))
	switch {
	case r.Field("then") == "add-language":
		if tidy, err := d.Tidy(); err == nil {
			d = tidy // The copy must be of the text as it will be stored.
		}
		return d.WithLanguage(locale.Lang(r.Field("new_language"))), len(d.Variants)
	case r.Checked("remove_language") && len(d.Variants) > 1 && 0 <= removed && removed < len(d.Variants):
		return document.Of(slices.Delete(d.Variants, removed, removed+1)...), 0
	}
	return d, shown
}
