package languages_test

import (
	"net/http"
	"strings"
	"testing"

	"postlane/internal/access/staff"
	"postlane/internal/audience/confirmation"
	"postlane/internal/audience/contact"
	"postlane/internal/platform/locale"
	"postlane/internal/public/subscribe"
	"postlane/internal/testenv"
	"postlane/internal/testenv/site"
	"postlane/internal/ui/languages"
	"postlane/internal/writing/content"
	"postlane/internal/writing/render"
)

const path = "/admin/settings/languages"

func newSite(t *testing.T) (s *site.Site, admin *site.Client) {
	t.Parallel()
	s = site.New(t)
	languages.Mount(s.Admin, s.DB)
	subscribe.Mount(s.Public, s.DB, confirmation.NewSender(s.DB, s.Config.Rate))
	_, err := contact.CreateList(t.Context(), s.DB, contact.ListSettings{Name: "News", Public: true})
	testenv.Must(t, err)
	return s, s.As(staff.Admin)
}

func speaking(s *site.Site, header string) *site.Client {
	visitor := s.Visitor()
	visitor.Header.Set("Accept-Language", header)
	return visitor
}

func TestAnAdminCorrectsPagesAndErrorsOfOneLanguage(t *testing.T) {
	s, admin := newSite(t)
	admin.Get(path+"/fr").Want(http.StatusOK, "Subscribe to {Name}", locale.Original("fr", "reader.subscribe_title"))

	admin.Post(path+"/fr", "reader.subscribe_title", "<b>Lisez</b> {Name} {{.X", "email.no_at", "Pas d’arobase dans {Address}",
		"reader.email", locale.Original("fr", "reader.email")).Want(http.StatusOK, "2 corrected")

	speaking(s, "fr-CA").Get("/").Want(http.StatusOK, "&lt;b&gt;Lisez&lt;/b&gt; Postlane {{.X")
	speaking(s, "fr").Post("/subscribe", "email", "ana").Want(http.StatusUnprocessableEntity, "Pas d’arobase dans ana")
	speaking(s, "en").Get("/").Want(http.StatusOK, "Subscribe to Postlane")

	admin.Post(path+"/fr", "revision", "1").Want(http.StatusOK).Without("corrected")
	speaking(s, "fr").Get("/").Want(http.StatusOK).Without("Lisez")
}

func TestARefusedCorrectionKeepsWhatWasTyped(t *testing.T) {
	_, admin := newSite(t)
	admin.Post(path+"/de", "reader.subscribe_title", "Lies {Nom}", "reader.save", "Sichern").Want(http.StatusUnprocessableEntity, "{Nom}", "Sichern")
	admin.Post(path+"/de", "nav.dashboard", "Start").Want(http.StatusUnprocessableEntity)
	admin.Post(path+"/de", "reader.save", "Sichern").Want(http.StatusOK)
	told := admin.Post(path+"/de", "reader.save", "Ablegen", "revision", "0").Want(http.StatusConflict, "Save again", "Ablegen")
	admin.Post(path+"/de", "reader.save", "Ablegen", "revision", told.Hidden("revision")).Want(http.StatusOK)
	admin.Get(path+"/new?language=no+such+thing").Want(http.StatusUnprocessableEntity, "is not a language")
}

func TestAnAddedLanguageIsOfferedAndFallsBack(t *testing.T) {
	s, admin := newSite(t)
	admin.Get(path+"/new?language=he").Want(http.StatusOK, "Hebrew")
	admin.Post(path+"/he", "reader.subscribe", " ").Want(http.StatusOK, "Hebrew has no text")
	speaking(s, "he").Get("/").Want(http.StatusOK, `<html lang="en">`)

	admin.Post(path+"/he", "revision", "1", "reader.subscribe", "הרשמה").Want(http.StatusOK)
	admin.Post(path+"/fr-CA", "reader.email", "Courriel").Want(http.StatusOK)

	speaking(s, "he-IL,en;q=0.5").Get("/").Want(http.StatusOK, `<html lang="he" dir="rtl">`, "הרשמה", "Email address")
	speaking(s, "en").Get("/").Want(http.StatusOK, "עברית")
	speaking(s, "fr-CA").Get("/").Want(http.StatusOK, "Courriel", "Prénom")
	speaking(s, "fr-BE").Get("/").Want(http.StatusOK, "Prénom").Without("Courriel")
}

func TestTheAdminStaysInTheTeamsLanguages(t *testing.T) {
	_, admin := newSite(t)
	admin.Header.Set("Accept-Language", "ar,fr;q=0.8")
	admin.Get(path).Want(http.StatusOK, `<html lang="fr">`, "Langues")
}

func TestMailTakesCorrectionsUntilItsLookIsFrozen(t *testing.T) {
	s, admin := newSite(t)
	library := content.NewLibrary(s.Links)
	admin.Post(path+"/sv", "render.unsubscribe", "Avsluta <nu>", "blocks.watch", "Se {% filmen <nu>").Want(http.StatusOK)
	frozen, err := content.TakeSnapshot(t.Context(), s.DB, content.FirstBrand, 0)
	testenv.Must(t, err)
	admin.Post(path+"/sv", "revision", "1", "render.unsubscribe", "Avregistrera").Want(http.StatusOK)
	branding, err := library.Current(t.Context(), s.DB)
	testenv.Must(t, err)

	const video = `{"version":1,"sections":[{"columns":[{"blocks":[{"type":"video","url":"https://example.org","image":{"url":"https://example.org/a.png"}}]}]}]}`
	for _, c := range []struct {
		source render.Source
		want   string
	}{
		{render.Source{Format: render.Markdown, Body: "Hej", Design: branding.Design(0)}, "Avregistrera"},
		{render.Source{Format: render.HTML, Body: "<html><body>Hej</body></html>", Design: branding.Design(0)}, "Avregistrera"},
		{render.Source{Format: render.Markdown, Body: "Hej", Design: branding.DesignOf(frozen)}, "Avsluta &lt;nu&gt;"},
		{render.Source{Format: render.Blocks, Body: video, Design: branding.DesignOf(frozen)}, "% filmen &lt;nu&gt;"},
	} {
		c.source.Language, c.source.Newsletter = "sv-FI", true
		template, err := render.Compile(c.source)
		testenv.Must(t, err)
		preview, err := template.Preview(render.Reader{Fields: render.Fields{render.FieldUnsubscribeURL: "https://example.org/u"}})
		testenv.Must(t, err)
		if !strings.Contains(preview.HTML, c.want) {
			t.Errorf("the %s mail lacks %q:\n%s", c.source.Format, c.want, preview.Text)
		}
	}
}
