package forms_test

import (
	"errors"
	"net/http"
	"slices"
	"testing"

	"postlane/internal/access/staff"
	"postlane/internal/audience/contact"
	"postlane/internal/audience/field"
	"postlane/internal/audience/form"
	"postlane/internal/audience/history"
	"postlane/internal/testenv"
	"postlane/internal/testenv/brandtest"
	"postlane/internal/testenv/site"
	"postlane/internal/ui/forms"
	"postlane/internal/usage"
)

// newSite has the public list 1, the private list 2, and the text field "city".
func newSite(t *testing.T) (s *site.Site, editor *site.Client) {
	t.Parallel()
	s = site.New(t)
	forms.Mount(s.Admin, s.DB, s.Links)
	for _, list := range []contact.ListSettings{{Name: "News", Public: true}, {Name: "Board"}} {
		_, err := contact.CreateList(t.Context(), s.DB, list)
		testenv.Must(t, err)
	}
	testenv.Must(t, contact.CreateField(t.Context(), s.DB, staff.Operator(), "city", field.Text))
	return s, s.As(staff.Editor)
}

func sidebar(more ...string) []string { return append(more, "name", "Sidebar", "list_ids", "1") }

func TestAnEditorBuildsAFormAndGetsItsThreeShapes(t *testing.T) {
	s, editor := newSite(t)
	editor.Get("/admin/forms").Want(http.StatusOK, "No form yet", s.URL+"/subscribe")
	editor.Get("/admin/forms/new").Want(http.StatusOK, "News").Without("Board")

	editor.Post("/admin/forms/new", sidebar("add", "on", "existing_field", "city", "title", "Kept")...).Want(http.StatusOK, "label.city", "Kept", "Not saved yet")
	editor.Post("/admin/forms/new", sidebar("create", "on", "new_field", "Year of birth", "new_type", "number")...).
		Want(http.StatusOK, `name="label.year_of_birth" maxlength="200" dir="auto" value="Year of birth"`)
	editor.Post("/admin/forms/new", sidebar("create", "on", "new_field", "City", "new_type", "text")...).Want(http.StatusConflict, "new_field-error")
	editor.Post("/admin/forms/preview", sidebar("language", "fr", "title", "<Salut>")...).Want(http.StatusOK, "<Salut>", "Adresse e-mail").Without("Dashboard")
	editor.Get("/admin/forms/1").Want(http.StatusNotFound)

	editor.Post("/admin/forms/new", sidebar("question", "city", "question", "year_of_birth", "required.city", "on",
		"choices.city", "Lyon\r\n\r\nNice & <b>", "consent", "Yes, please.", "tags", "blog, spring")...).
		Want(http.StatusOK, s.URL+"/forms/1<", `<iframe src="`+s.URL+`/forms/1/frame"`, `<option>Nice &amp; &lt;b&gt;</option>`, `name="consent" value="1"`)
	editor.Get("/admin/forms/1?language=fr").Want(http.StatusOK, "Adresse e-mail", `name="language" value="fr"`)
	editor.Get("/admin/forms/new?copy=1").Want(http.StatusOK, "Yes, please.", "blog, spring")
	s.As(staff.Viewer).Get("/admin/forms").Want(http.StatusOK, "Sidebar").Without("New form")

	editor.Post("/admin/forms/1/delete").Want(http.StatusOK, "“Sidebar” is deleted", "No form yet")
}

func TestASaveIsRefusedWithItsCauseAndKeepsWhatWasTyped(t *testing.T) {
	s, editor := newSite(t)
	other, err := contact.CreateList(t.Context(), s.DB, contact.ListSettings{Name: "Leaves", Public: true, BrandID: brandtest.Tea(t, s.DB).ID})
	testenv.Must(t, err)
	if other.ID != 3 {
		t.Fatalf("the list is %d", other.ID)
	}
	for message, fields := range map[string][]string{
		"must be public":       {"list_ids", "2"},
		"belong to one brand":  {"list_ids", "3"},
		"starts with https://": {"thanks_url", "javascript:alert(1)"},
		"There is no field":    {"question", "shoe"},
		"asked for twice":      {"question", "city", "question", "city"},
		"can have choices":     {"question", "first_name", "choices.first_name", "Ana"},
	} {
		editor.Post("/admin/forms/new", sidebar(append(fields, "intro", "Kept")...)...).Want(http.StatusUnprocessableEntity, message, "Kept")
	}
	editor.Post("/admin/forms/new", sidebar()...).Want(http.StatusOK)
	editor.Post("/admin/forms/1/edit", sidebar("revision", "1", "title", "First")...).Want(http.StatusOK)
	rearranged := editor.Post("/admin/forms/1/edit", sidebar("revision", "1", "add", "on", "existing_field", "last_name")...).Want(http.StatusOK)
	told := editor.Post("/admin/forms/1/edit", sidebar("revision", rearranged.Hidden("revision"), "title", "Second")...).Want(http.StatusConflict, "Save again", "Second")
	editor.Post("/admin/forms/1/edit", sidebar("revision", told.Hidden("revision"), "title", "Second")...).Want(http.StatusOK, "Saved", "Second")
}

func TestWhatAFormOrThePreferencePageUsesCannotBeDeleted(t *testing.T) {
	s, editor := newSite(t)
	editor.Post("/admin/forms/new", sidebar("question", "city", "tags", "Blog")...).Want(http.StatusOK)
	editor.Post("/admin/forms/preferences/1", "question", "city", "label.city", "Your town").Want(http.StatusOK, "Your town")

	for _, c := range []struct {
		thing usage.Thing
		want  []usage.Kind
	}{
		{usage.Thing{Kind: usage.List, ID: 1}, []usage.Kind{usage.Form}},
		{usage.Thing{Kind: usage.Tag, Name: "blog"}, []usage.Kind{usage.Form}},
		{usage.Thing{Kind: usage.Field, Name: "city"}, []usage.Kind{usage.Form, usage.PreferencePage}},
	} {
		_, err := usage.Delete(t.Context(), s.DB, c.thing, staff.Operator(), history.Cause{})
		inUse, isRefused := errors.AsType[*usage.InUseError](err)
		if !isRefused || !slices.EqualFunc(inUse.Users, c.want, func(user usage.User, kind usage.Kind) bool { return user.Kind == kind }) {
			t.Fatalf("deleting %+v gives %v", c.thing, err)
		}
		editor.Get(inUse.Users[len(inUse.Users)-1].Path).Want(http.StatusOK)
	}

	editor.Post("/admin/forms/preferences/1").Want(http.StatusOK).Without("Your town")
	if questions, err := form.ReaderFields(t.Context(), s.DB, 1); err != nil || len(questions) > 0 {
		t.Errorf("the page still asks %v: %v", questions, err)
	}
}

func TestSaveTakesAFieldThatWasChosenOrTypedButNotAdded(t *testing.T) {
	s, editor := newSite(t)
	editor.Get("/admin/forms/preferences/1").Want(http.StatusOK, "Choose…")

	editor.Post("/admin/forms/preferences/1", "existing_field", "city", "new_field", "Pet", "new_type", "text").Want(http.StatusOK, "Saved")

	if questions, err := form.ReaderFields(t.Context(), s.DB, 1); err != nil || !questions.Asks("city") || !questions.Asks("pet") {
		t.Errorf("the page asks %v: %v", questions, err)
	}
	editor.Post("/admin/forms/new", "new_field", "Shoe", "new_type", "text").
		Want(http.StatusUnprocessableEntity, `name="question" value="shoe"`).Without(`name="new_field" autocomplete="off" value="Shoe"`)
}

func TestAStaleTabUndoesNoChangeToThePreferencePage(t *testing.T) {
	_, editor := newSite(t)
	const path = "/admin/forms/preferences/1"
	opened := editor.Get(path).Hidden("shown")
	editor.Post(path, "question", "city", "label.city", "Theirs", "shown", opened).Want(http.StatusOK, "Saved")

	rearranged := editor.Post(path, "add", "on", "existing_field", "city", "shown", opened).Hidden("shown")
	refusal := editor.Post(path, "question", "city", "label.city", "Mine", "shown", rearranged).Want(http.StatusConflict, "Save again", "Mine")

	editor.Get(path).Want(http.StatusOK, "Theirs")
	editor.Post(path, "question", "city", "label.city", "Mine", "shown", refusal.Hidden("shown")).Want(http.StatusOK, "Saved")
}
