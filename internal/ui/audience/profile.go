package audience

import (
	"net/url"
	"strings"

	"github.com/jackc/pgx/v5"

	"postlane/internal/audience/contact"
	"postlane/internal/page"
	"postlane/internal/platform/email"
	"postlane/internal/platform/locale"
	"postlane/internal/platform/problem"
)

// With more custom fields than this, the form leaves out the empty ones.
const shownFields = 12

// profileForm is the form of a contact's details, new or stored.
type profileForm struct {
	contact.Contact
	TagText    string
	Custom     []fieldInput
	FieldNames []string
	Languages  []page.Choice
}

func (h handlers) profileForm(r *page.Request, c contact.Contact) (form profileForm, err error) {
	form = profileForm{Contact: c, TagText: strings.Join(c.Tags, ", "), Languages: r.CommonLanguages(c.Language)}
	fields, err := contact.Fields(r.Context(), h.db)
	if err != nil {
		return form, err
	}
	for _, f := range fields {
		if form.FieldNames = append(form.FieldNames, f.Name); c.Fields[f.Name] != "" || len(fields) <= shownFields {
			form.Custom = append(form.Custom, newFieldInput(r, f, c))
		}
	}
	return form, nil
}

// Shown encodes what the controls hold at first. It comes back with the form,
// so that a page left open undoes nothing that others have changed meanwhile.
func (f profileForm) Shown() string {
	shown := url.Values{
		"email": {f.Email}, "first_name": {f.FirstName}, "last_name": {f.LastName},
		"language": {string(f.Language)}, "tags": {f.TagText},
	}
	for _, field := range f.Custom {
		shown.Set(fieldPrefix+field.Name, field.Value)
	}
	return shown.Encode()
}

// edits returns the controls that no longer hold what the form showed.
func edits(r *page.Request) map[string]string {
	shown, _ := url.ParseQuery(r.Field("shown")) // What it cannot read counts as edited.
	edited := map[string]string{}
	for control := range r.PostForm {
		if value := r.Field(control); !shown.Has(control) || shown.Get(control) != value {
			edited[control] = value
		}
	}
	return edited
}

// readProfile puts the form's edits over a profile. Whether the reader
// refuses tracking is theirs to say, and is not in the form.
func readProfile(r *page.Request, profile *contact.Profile) {
	for control, value := range edits(r) {
		switch name, isField := strings.CutPrefix(control, fieldPrefix); {
		case isField:
			profile.Fields[name] = value
		case control == "first_name":
			profile.FirstName = value
		case control == "last_name":
			profile.LastName = value
		case control == "language":
			profile.Language = locale.Lang(value)
		case control == "tags":
			profile.Tags = []string{value}
		}
	}
	if value := r.Field("field_value"); value != "" {
		profile.Fields[contact.FieldName(r.Field("field_name"))] = value
	}
}

// checkForm returns the address, and refuses a new field that would be dropped for want of a value.
func (h handlers) checkForm(r *page.Request) (email.Address, error) {
	if r.Field("field_name") != "" && r.Field("field_value") == "" {
		return email.Address{}, problem.Invalid("field_value", "audience.value_missing")
	}
	if err := h.checkFieldEdits(r); err != nil {
		return email.Address{}, err
	}
	return email.Parse(r.Field("email"))
}

// besideNewField moves a problem with a field's name to where the name was typed.
func besideNewField(err error) error {
	if p, ok := problem.As(err); ok && p.Field == "fields" {
		return problem.InField("field_name", err)
	}
	return err
}

type newContactView struct {
	Form   profileForm
	Lists  []page.Choice
	Chosen []int64
}

func (h handlers) newContact(r *page.Request) error {
	form, err := h.profileForm(r, contact.Contact{})
	if err != nil {
		return err
	}
	lists, err := contact.Lists(r.Context(), h.db)
	if err != nil {
		return err
	}
	view := newContactView{Form: form, Lists: listChoices(lists), Chosen: r.IDs("list")}
	if len(lists) == 1 {
		view.Chosen = []int64{lists[0].ID}
	}
	return r.Render("audience/new-contact", view)
}

func (h handlers) createContact(r *page.Request) error {
	address, err := h.checkForm(r)
	if err != nil {
		return err
	}
	profile := contact.Profile{Fields: map[string]string{}}
	readProfile(r, &profile)
	c, err := contact.Create(r.Context(), h.db, address, profile, r.IDs("list_ids"), byMember(r))
	if err != nil {
		return besideNewField(err)
	}
	return r.Done(pathOf(contactsPath, c.ID), "audience.contact_created")
}

func (h handlers) updateContact(r *page.Request) error {
	address, err := h.checkForm(r)
	if err != nil {
		return err
	}
	ctx, id := r.Context(), r.ID("id")
	err = pgx.BeginFunc(ctx, h.db, func(tx pgx.Tx) error {
		if _, moved := edits(r)["email"]; moved {
			if _, err := contact.ChangeAddress(ctx, tx, id, byMember(r), address); err != nil {
				return err
			}
		}
		_, err := contact.Update(ctx, tx, id, byMember(r), func(profile *contact.Profile) { readProfile(r, profile) })
		return err
	})
	if err != nil {
		return besideNewField(err)
	}
	return r.Done(pathOf(contactsPath, id), "audience.saved")
}
