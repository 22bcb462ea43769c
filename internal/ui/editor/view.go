package editor

import (
	"crypto/rand"
	"maps"
	"net/http"
	"slices"

	"postlane/internal/page"
	"postlane/internal/platform/locale"
	"postlane/internal/writing/document"
	"postlane/internal/writing/render"
)

// View is what the parts in web/templates/shared/_editor.html take.
type View struct {
	document.Document
	Revision int
	Path     string // Of the editor's page, to which its form posts.
	Mail     Mail
	Fields   []string      // Those that the mail may use.
	Design   render.Design // For the canvas.

	Autosave   bool // Nobody gets what is saved, so unfinished work can be.
	Newsletter bool // Its footer has the reader's links, and it may have a public title.
	Addressed  bool // Its settings choose who gets it.
	BodyOnly   bool // It has no subject and no preheader.
	CanCopy    bool // After a conflict, the user's version can become a new document.
	// FixedLanguages counts the variants, from the first, that cannot be removed.
	FixedLanguages int

	r *page.Request
}

// For returns the view, ready to be rendered for a request.
func (v View) For(r *page.Request) View {
	v.r, v.Mail.Editing = r, true
	if r.Method == http.MethodPost {
		// A form that comes back unsaved keeps the revision that it started from.
		// With the stored one, saving again would overwrite someone else's work.
		v.Revision = int(r.Int("revision"))
	}
	r.AllowMailContent()
	return v
}

// Page names this opening of the editor, as document.Edit needs.
func (v View) Page() string {
	if name := v.r.Field("editor_page"); name != "" {
		return name
	}
	return rand.Text()
}

// SaveNumber is that of the form's next save.
func (v View) SaveNumber() int64 { return v.r.Int("save_number") + 1 }

// Tab is one language in the editor.
type Tab struct {
	document.Variant
	Index int
	Name  string
}

// Field names one of the tab's controls.
func (t Tab) Field(name string) string { return document.Field(name, t.Index) }

// Tabs returns one Tab for each variant.
func (v View) Tabs() []Tab {
	tabs := make([]Tab, len(v.Variants))
	for i, variant := range v.Variants {
		tabs[i] = Tab{Variant: variant, Index: i, Name: v.r.LanguageName(variant.Language)}
	}
	return tabs
}

// Languages offers own, which may be empty, and the languages that no variant has.
func (v View) Languages(own locale.Lang) []page.Choice {
	return slices.DeleteFunc(v.r.CommonLanguages(own), func(choice page.Choice) bool {
		lang := locale.Lang(choice.Value)
		return lang != own && slices.ContainsFunc(v.Variants, func(v document.Variant) bool { return v.Language == lang })
	})
}

// MergeField is a field that the editor offers.
type MergeField struct {
	Name  string `json:"name"`
	Label string `json:"label"`
}

// Tag is the field in Liquid.
func (f MergeField) Tag() string { return "{{ " + f.Name + " }}" }

// MergeFields labels the view's Fields, and adds the one that every mail has.
func (v View) MergeFields() []MergeField {
	var fields []MergeField
	for _, name := range slices.Concat(v.Fields, []string{"brand_name"}) {
		field := MergeField{Name: name, Label: name}
		if name == "brand_name" || slices.Contains(render.NewsletterFields(), name) {
			field.Label = v.r.T("editor.field_" + name)
		}
		fields = append(fields, field)
	}
	return fields
}

// DataFields lists the values in an application's data, such as "order.number",
// each after a prefix. A repeated section reads a list's entries as "item".
func DataFields(prefix string, data render.Fields) (names []string) {
	for _, key := range slices.Sorted(maps.Keys(data)) {
		value, name := data[key], prefix+key
		if list, isList := value.([]any); isList && len(list) > 0 {
			value, name = list[0], "item"
		}
		found := []string{name}
		if inner, isObject := value.(render.Fields); isObject {
			found = DataFields(name+".", inner)
		}
		names = append(names, slices.DeleteFunc(found, func(name string) bool { return slices.Contains(names, name) })...)
	}
	return names
}
