package templates

import (
	"net/http"
	"strings"
	"testing"

	"postlane/internal/access/staff"
	"postlane/internal/sending/delivery"
	"postlane/internal/testenv"
	"postlane/internal/testenv/browser"
	"postlane/internal/testenv/site"
	"postlane/internal/transactional"
	"postlane/internal/writing/content"
)

func serve(t *testing.T) *site.Site {
	t.Helper()
	s := site.New(t)
	library := content.NewLibrary(s.Links)
	Mount(s.Admin, s.DB, transactional.NewRenderer(s.DB, library), library, s.Links, s.Config.From)
	return s
}

// form is a template in English and French, with some fields changed.
func form(changes ...string) []string {
	return append(changes, "name", "code", "format", "markdown", "sample", `{"code": "<7>"}`, "revision", "1",
		"language", "en", "subject", "Code {{ code }}", "body", "Yours: {{ code }}",
		"language.1", "fr", "subject.1", "Votre code", "body.1", "Le voici : {{ code }}")
}

func TestSavingNamesTheFaultAndLosesNothing(t *testing.T) {
	editor := serve(t).As(staff.Editor)
	editor.Post(root+"/new", form("body.1", "Oups {% if a %}")...).
		Want(http.StatusUnprocessableEntity, `id="body.1-error"`, "Oups {% if a %}", "Yours: {{ code }}")
	editor.Post(root+"/new", form()...).Want(http.StatusOK, "is saved", `"template":"code"`)
	editor.Post(root+"/new", form()...).Want(http.StatusConflict, "already")

	editor.Post(root+"/1", form("remove_language", "0")...).Want(http.StatusOK, "Le voici", "Not saved yet").Without("Yours")
	editor.Get(root+"/1").Want(http.StatusOK, "Yours")
	editor.Post(root+"/1", form("body", "Theirs")...).Want(http.StatusOK, "is saved")
	editor.Post(root+"/1", form("body", "Mine")...).Want(http.StatusConflict, `id="conflict" role="alert">`, "Mine")
	editor.Post(root+"/1/delete").Want(http.StatusOK, "No templates yet")
}

func TestPreviewAndTestUseWhatIsTyped(t *testing.T) {
	s := serve(t)
	editor := s.As(staff.Editor)
	editor.Post(root+"/new/preview", form("variant", "0")...).Want(http.StatusOK, `"subject":"Code \u003c7\u003e"`, `Yours: \u0026lt;7\u0026gt;`)
	editor.Post(root+"/new/test", form("sample", "{", "test_to", "bo@example.org")...).Want(http.StatusUnprocessableEntity, "JSON object")
	editor.Post(root+"/new/test", form("variant", "1", "test_to", "bo@example.org")...).Want(http.StatusOK, "on its way to bo@example.org")
	log, err := delivery.Search(t.Context(), s.DB, delivery.Filter{})
	if err != nil || len(log.Rows) != 1 || log.Rows[0].Subject != "[Test] Votre code" {
		t.Errorf("the ledger has %+v, %v", log.Rows, err)
	}

	editor.Post(root+"/new", form()...)
	s.As(staff.Viewer).Get(root+"/1?variant=1").Want(http.StatusOK, "Le voici").Without("Send a test", "<textarea")
	s.As(staff.Viewer).Get(root+"/1/preview?variant=1").Want(http.StatusOK, "Le voici : &lt;7&gt;")
}

func TestEditorWritesATemplateInTwoLanguages(t *testing.T) {
	s, b := serve(t), browser.New(t)
	b.SetCookie(s.URL, s.As(staff.Editor).Cookie)
	previewShows := func(text string) {
		testenv.Eventually(t, "the preview shows "+text, func() bool {
			return strings.Contains(browser.Eval[string](b, `document.querySelector("#preview iframe").contentDocument.body?.innerText ?? ""`), text)
		})
	}
	b.Open(s.URL + root + "/new?design=markdown")
	previewShows("your order 1042")
	b.Fill("[name=name]", "receipt")
	b.Press("Add")
	b.Fill(`[name="subject.1"]`, "Commande {{ order.number }}")
	b.Fill(`[name="body.1"]`, "Merci, {{ first_name }} !")
	previewShows("Merci, Ana !")
	b.Press("Save")
	b.Click(`label:has([name=variant][value="0"])`)
	previewShows("Hello Ana")
	b.Screenshot("template")
	b.Open(s.URL + root)
	b.WaitText("tbody", "fr")
	b.Screenshot("templates")

	b.Open(s.URL + root + "/1")
	b.Fill("[name=body]", "Thank you for order {{ order.number }}.\n\nYou paid {{ order.total }}.")
	b.WaitText("#preview", "in the data: order.total.")
	b.Screenshot("template-lacking")
	if typed, err := transactional.GetTemplate(t.Context(), s.DB, 1); err != nil || typed.Revision != 1 {
		t.Errorf("typing has saved revision %d, %v", typed.Revision, err)
	}
	b.Press("Save")
	b.Press("Versions")
	b.WaitText("tbody", "Body (English)")
	b.Screenshot("template-versions")
	b.Open(s.URL + root + "/1/versions/2")
	b.Screenshot("template-version")
}

func TestNewTemplateRequiresItsFields(t *testing.T) {
	const required = `"require_fields-hint" value="on" checked`
	editor := serve(t).As(staff.Editor)
	editor.Get(root+"/new?design=markdown").Want(http.StatusOK, required).Without("missing or empty in the data")
	editor.Get(root+"/new?design=order").Want(http.StatusOK, required).Without("missing or empty in the data")
	lacking := form("require_fields", "on", "sample", "{}", "test_to", "bo@example.org")
	editor.Post(root+"/new/preview", lacking...).Want(http.StatusOK, "in the data: code.", "Yours:")
	editor.Post(root+"/new/test", lacking...).Want(http.StatusUnprocessableEntity, "in the data: code.")
	editor.Post(root+"/new", form()...).Want(http.StatusOK, "is saved").Without(required)
}

func TestChangesAreVersionsAndAudited(t *testing.T) {
	s := serve(t)
	editor, viewer := s.As(staff.Editor), s.As(staff.Viewer)
	editor.Post(root+"/new", form()...)
	editor.Post(root+"/1", form()...).Want(http.StatusOK, "Nothing has changed")
	editor.Post(root+"/1", form("body.1", "<b>Voilà</b>")...).Want(http.StatusOK, "version 2")
	viewer.Get(root+"/1/versions").Want(http.StatusOK, "Body (French)", "editor@")
	viewer.Get(root+"/1/versions/2").Want(http.StatusOK, "<del>Le voici : {{ code }}", "<ins>&lt;b&gt;Voilà")
	viewer.Get(root+"/1/versions/1").Want(http.StatusOK, "Yours").Without("Restore")
	viewer.Post(root + "/1/versions/1/restore").Want(http.StatusForbidden)

	editor.Post(root+"/1/versions/1/restore").Want(http.StatusOK, "Version 1 is restored", "Back to version 1")
	editor.Post(root+"/1/versions/1/restore").Want(http.StatusOK, "already")
	editor.Post(root+"/1", form("revision", "2")...).Want(http.StatusConflict)
	editor.Get(root+"/1").Want(http.StatusOK, "Le voici")
	log, err := staff.AuditLog(t.Context(), s.DB, staff.Changed, 0, 10)
	if err != nil || len(log) != 2 || log[0].Name != "code" || log[0].Actor.Kind != "member" {
		t.Errorf("the audit log has %+v, %v", log, err)
	}
}
