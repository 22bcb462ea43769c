// Package editor is the one editor of documents: its form, its preview, the
// gallery that new mail starts from, and the team's saved designs. The pages of
// campaigns, templates and system mails put their own fields around it.
package editor

import (
	"net/http"
	"slices"

	"postlane/internal/page"
	"postlane/internal/platform/locale"
	"postlane/internal/writing/document"
	"postlane/internal/writing/render"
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

// Rearranges reports whether the form asks for another language or format, or for Mailchimp's tags to be replaced.
func Rearranges(r *page.Request) bool {
	return slices.Contains([]string{"add-language", "convert", "replace-tags"}, r.Field("then")) || r.Checked("remove_language")
}

// Form is page.Form for a document that readers get at once. If the form only
// Rearranges it, edit shows it again unsaved.
func Form(save, edit page.Handler) page.Handler {
	return page.Form(func(r *page.Request) error {
		if !Rearranges(r) {
			return save(r)
		}
		if err := CheckRearrangement(r); err != nil {
			return err
		}
		return edit(r)
	}, edit)
}

// rearrange adds or removes a language, or rewrites the one shown, if the form
// asks for it. It returns the index of the variant to show next.
func rearrange(r *page.Request, d document.Document) (_ document.Document, shown int, err error) {
	shown, removed := Shown(r, d), int(r.Int("remove_language"))
	switch {
	case r.Field("then") == "add-language":
		return d.WithLanguage(locale.Lang(r.Field("new_language"))), len(d.Variants), nil
	case r.Checked("remove_language") && len(d.Variants) > 1 && 0 <= removed && removed < len(d.Variants):
		return document.Of(slices.Delete(d.Variants, removed, removed+1)...), 0, nil
	case r.Field("then") == "replace-tags":
		d.Variants[shown] = d.Variants[shown].WithMailchimpTagsReplaced()
	case r.Field("then") == "convert":
		converted, err := d.Variants[shown].AsBlocks()
		if err != nil {
			return d, shown, document.InVariant(shown, err)
		}
		d.Variants[shown] = converted
	}
	return d, shown, nil
}

// Open returns the document that a request is about, and the index of the
// variant to show. That is the stored one, unless the editor's form has been
// posted: then it is what was typed, tidied and rearranged as far as it can be.
func Open(r *page.Request, stored document.Document) (document.Document, int) {
	if r.Method != http.MethodPost {
		return stored, Shown(r, stored)
	}
	d := Read(r)
	if tidy, err := d.Tidy(); err == nil {
		d = tidy
	}
	d, shown, _ := rearrange(r, d) // CheckRearrangement reports it.
	return d, shown
}

// CheckRearrangement returns the reason, if there is one, for which Open leaves
// the document as it was typed.
func CheckRearrangement(r *page.Request) error {
	_, _, err := rearrange(r, Read(r))
	return err
}
