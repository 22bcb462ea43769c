package audience

import (
	"cmp"
	"net/url"

	"postlane/internal/audience/contact"
	"postlane/internal/audience/field"
	"postlane/internal/audience/segment"
	"postlane/internal/page"
	"postlane/internal/ui"
	"postlane/internal/usage"
)

func fieldPath(name string) string { return fieldsPath + "/" + url.PathEscape(name) }

type fieldsView struct {
	Fields []contact.FieldCount
	Tags   []string
	Types  []page.Choice
}

func (h handlers) fields(r *page.Request) error {
	fields, err := contact.Fields(r.Context(), h.db)
	if err != nil {
		return err
	}
	view := fieldsView{Types: typeChoices(r)}
	if view.Fields, err = contact.CountValues(r.Context(), h.db, fields...); err != nil {
		return err
	}
	if view.Tags, err = contact.TagNames(r.Context(), h.db); err != nil {
		return err
	}
	return r.Render("audience/fields", view)
}

func typeChoices(r *page.Request) (choices []page.Choice) {
	for _, t := range field.Types() {
		choices = append(choices, page.Choice{Value: string(t), Label: r.T("fields.type_" + string(t))})
	}
	return choices
}

func (h handlers) createField(r *page.Request) error {
	name := contact.FieldName(r.Field("name"))
	if err := contact.CreateField(r.Context(), h.db, r.Member.Actor(), name, field.Type(r.Field("type"))); err != nil {
		return err
	}
	return r.Done(fieldsPath, "audience.saved")
}

type fieldView struct {
	contact.FieldCount
	Types, Spellings []page.Choice
	// Preview is for the format that the query asks for, or else the field's own.
	// It is nil while the page has yet to fetch it.
	Preview  *contact.TypePreview
	Asked    field.Format
	Examples []fieldExample
	Users    []usage.User
}

type fieldExample struct {
	contact.Example
	Reading string
}

// Changes reports whether saving the preview would change anything.
func (v fieldView) Changes() bool {
	return v.Preview.Type != v.Type || v.Asked.Spelling != "" || v.Preview.Misfits+v.Preview.Doubtful != v.Misfits
}

// ShownSpelling is the one to tick: that of the values which are read anew, or else the field's.
func (v fieldView) ShownSpelling() field.Spelling {
	if v.Preview.Choices != nil {
		return ""
	}
	return cmp.Or(v.Preview.Spelling, v.Spelling)
}

func askedFormat(r *page.Request, f contact.Field) field.Format {
	format := field.Format{Type: cmp.Or(field.Type(r.Field("type")), f.Type), Spelling: field.Spelling(r.Field("spelling"))}
	if !format.IsValid() { // The spelling was chosen for another type.
		format.Spelling = ""
	}
	return format
}

func (h handlers) field(r *page.Request) error {
	f, err := contact.GetField(r.Context(), h.db, r.PathValue("name"))
	if err != nil {
		return err
	}
	counts, err := contact.CountValues(r.Context(), h.db, f)
	if err != nil {
		return err
	}
	view := fieldView{FieldCount: counts[0], Types: typeChoices(r), Asked: askedFormat(r, f)}
	if view.Users, err = usage.Users(r.Context(), h.db, usage.Thing{Kind: usage.Field, Name: f.Name}); err != nil {
		return err
	}
	later, err := ui.ScansLater(r, h.db)
	if err == nil && !later {
		err = h.addPreview(r, &view)
	}
	if err != nil {
		return err
	}
	return r.Render("audience/field", view)
}

func (h handlers) addPreview(r *page.Request, view *fieldView) error {
	preview, err := contact.PreviewFieldFormat(r.Context(), h.db, view.Name, view.Asked)
	if err != nil {
		return err
	}
	view.Preview = &preview
	for _, example := range preview.Examples {
		view.Examples = append(view.Examples, fieldExample{example, describe(r, example.Meaning)})
	}
	if doubt := preview.TwoWays; doubt != "" {
		for _, spelling := range view.Asked.Type.Spellings()[:2] {
			reading := describe(r, field.Format{Type: view.Asked.Type, Spelling: spelling}.For(view.Name).Read(doubt))
			view.Spellings = append(view.Spellings, page.Choice{Value: string(spelling), Label: r.T("fields.spelling_" + string(spelling)),
				Hint: r.T("fields.then_means", "Value", doubt, "Meaning", reading)})
		}
	}
	return nil
}

func (h handlers) changeFieldType(r *page.Request) error {
	f, err := contact.GetField(r.Context(), h.db, r.PathValue("name"))
	if err != nil {
		return err
	}
	if err := segment.SetFieldFormat(r.Context(), h.db, r.Member.Actor(), f.Name, askedFormat(r, f)); err != nil {
		return err
	}
	return r.Done(fieldPath(f.Name), "audience.saved")
}

func (h handlers) deleteFieldOrTag(r *page.Request) error {
	if name := r.Field("field"); name != "" {
		return ui.Delete(r, h.db, usage.Thing{Kind: usage.Field, Name: name}, fieldsPath)
	}
	return ui.Delete(r, h.db, usage.Thing{Kind: usage.Tag, Name: r.Field("tag")}, fieldsPath)
}
