package readers

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
	"time"

	"postlane/internal/access/account"
	"postlane/internal/access/staff"
	"postlane/internal/audience/confirmation"
	"postlane/internal/audience/contact"
	"postlane/internal/audience/field"
	"postlane/internal/audience/form"
	"postlane/internal/audience/history"
	"postlane/internal/campaign/newsletter"
	"postlane/internal/platform/email"
	"postlane/internal/public/archive"
	"postlane/internal/public/preferences"
	"postlane/internal/public/signin"
	"postlane/internal/public/subscribe"
	"postlane/internal/testenv"
	"postlane/internal/testenv/brandtest"
	"postlane/internal/testenv/browser"
	"postlane/internal/testenv/confirmtest"
	"postlane/internal/testenv/site"
	"postlane/internal/ui/forms"
	"postlane/internal/ui/languages"
	"postlane/internal/writing/content"
)

// publication serves all that readers see. List 1 is public, and has the fields city, size and member.
type publication struct {
	*testing.T
	*site.Site
	b     *browser.Browser
	views *form.Views
}

func newPublication(t *testing.T) publication {
	t.Parallel()
	s := site.New(t)
	confirmations := confirmation.NewSender(s.DB, nil)
	p := publication{T: t, Site: s, b: browser.New(t, browser.AsPerson()), views: subscribe.Mount(s.Public, s.DB, confirmations)}
	preferences.Mount(s.Public, s.DB, s.Links, confirmations)
	archive.Mount(s.Public, s.DB, s.Links, newsletter.NewComposer(s.DB, s.Config, s.Links, testenv.Signer()))
	signin.Mount(s.Public, s.DB, account.New(s.DB, s.Config), account.NewResets(s.DB, s.Config, s.Log), "")
	forms.Mount(s.Admin, s.DB, s.Links)
	languages.Mount(s.Admin, s.DB)
	brandtest.Change(t, s.DB, content.FirstBrand, func(b *content.Brand) { b.Name, b.Address, b.Color = "Tea Club", "1 Leaf Lane, Bath", "#0f766e" })
	_, err := contact.CreateList(t.Context(), s.DB, contact.ListSettings{Name: "Weekly", Description: "Every Friday morning.", Public: true})
	testenv.Must(t, err)
	for name, kind := range map[string]field.Type{"city": field.Text, "size": field.Text, "member": field.Boolean} {
		testenv.Must(t, contact.CreateField(t.Context(), s.DB, staff.Operator(), name, kind))
	}
	return p
}

func (p publication) find(text string) contact.Contact {
	p.Helper()
	address, err := email.Parse(text)
	testenv.Must(p.T, err)
	found, err := contact.ByAddress(p.Context(), p.DB, address)
	testenv.Must(p.T, err)
	return found
}

const consent = "Ich möchte den Newsletter erhalten."

// buildGermanForm does so as an editor would, and returns the HTML of its frame.
func (p publication) buildGermanForm() string {
	b := p.b
	b.SetCookie(p.URL, p.As(staff.Admin).Cookie)
	b.Open(p.URL + "/admin/forms/new")
	b.Fill("#name", "Blog")
	b.Choose("#existing_field", "city")
	b.Press("Add")
	b.Fill("#new_field", "Tassen am Tag")
	b.Choose("#new_type", "number")
	b.Press("Create")
	b.Fill(`[name="label.city"]`, "Stadt")
	b.Click(`[name="required.city"]`)
	b.Follow(`[aria-label="city"] [aria-label="Move up"]`)
	b.Choose("#language", "de")
	b.Fill("#tags", "blog")
	b.Fill("#thanks", "Bis Freitag!")
	b.Fill("#consent", consent)
	testenv.Eventually(p.T, "the preview", func() bool {
		shown := browser.Eval[string](b, `document.getElementById("preview").contentDocument.body?.innerText.replace(/\s+/g, " ") ?? ""`)
		return strings.Contains(shown, "E-Mail-Adresse Stadt Vorname (optional) Tassen am Tag (optional) "+consent)
	})
	b.Screenshot("form-builder")
	b.Follow("footer button.primary")
	b.Screenshot("form-share")
	return b.Text("#frame code")
}

func TestSignUpInAnotherSitesFrameInGermanOnAPhone(t *testing.T) {
	p := newPublication(t)
	embed := p.buildGermanForm()
	blog := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		_, _ = fmt.Fprint(w, `<!doctype html><meta charset="utf-8"><meta name="viewport" content="width=device-width"><title>Blog</title><h1>Mein Blog</h1>`, embed)
	}))
	defer blog.Close()
	// By another name than Postlane's, it is another site, whose frames get no cookies.
	blogURL := strings.Replace(blog.URL, "127.0.0.1", "localhost", 1) + "/"

	p.b.BePhone()
	p.b.Open(blogURL)
	frame := p.b.Frame()
	wantFit := func() {
		testenv.Eventually(t, "a frame that fits its page", func() bool {
			return browser.Eval[bool](frame.Browser, `document.documentElement.scrollWidth <= innerWidth && Math.abs(document.body.offsetHeight - innerHeight) <= 1`)
		})
	}
	frame.WaitText("h1", "Tea Club abonnieren")
	wantFit()
	frame.Write("#email", "jana.example.org")
	frame.Write(`[name="fields.city"]`, "Bonn")
	frame.Write(`[name="fields.tassen_am_tag"]`, "3")
	frame.Tap("#consent")
	frame.Tap("button")
	frame.WaitText("#email-error", "ist keine E-Mail-Adresse")
	wantFit()
	frame.Tap("#email")
	p.b.Keys("Control+a")
	p.b.Type("jana@example.org")
	frame.Tap("button")
	frame.WaitText("main", "Bis Freitag!")
	frame.WaitText("main", "Wir haben an jana@example.org geschrieben")
	wantFit()
	if at := p.b.Location(); at != blogURL {
		t.Errorf("she has left the blog for %s", at)
	}

	mail := confirmtest.TakeOne(t, p.Site)
	p.b.Open(mail.Link)
	p.b.Press("Ja, ich möchte abonnieren")
	p.b.WaitText("h1", "Abonnement bestätigt")
	jana := p.find("jana@example.org")
	events, err := history.Of(t.Context(), p.DB, jana.ID, history.Filter{Kind: history.OnList})
	testenv.Must(t, err)
	if mail.Subject != "Bestätigen Sie Ihr Abonnement bei Tea Club" || jana.Status != contact.Subscribed || jana.Language != "de" ||
		jana.Fields["city"] != "Bonn" || jana.Meanings["tassen_am_tag"] != "3" || len(jana.Tags) != 1 || events[0].Wording != consent {
		t.Errorf("after %q she is %+v, with the history %+v", mail.Subject, jana, events)
	}

	testenv.Must(t, p.views.Store(t.Context(), p.DB, time.Now()))
	p.b.Open(p.URL + "/admin/forms")
	if counts := browser.Eval[string](p.b, `[...document.querySelectorAll("td.num")].map(cell => cell.textContent).join()`); counts != "1,1,1" {
		t.Errorf("the views, sign-ups and confirmations are %s", counts)
	}
	p.b.Screenshot("forms")
	p.b.Open(p.URL + "/admin/settings/languages")
	p.b.Screenshot("languages")
}
