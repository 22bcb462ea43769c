// Package readers follows contacts from an import and a sign-up to their
// erasure, in a browser against the real programs.
package readers

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"postlane/internal/audience/contact"
	"postlane/internal/testenv"
	"postlane/internal/testenv/browser"
	"postlane/internal/testenv/files"
	"postlane/internal/testenv/programs"
)

const (
	listID = 1
	zoe    = "zoe.d'arc+news@example.com"
)

type story struct {
	*testing.T
	stack *programs.Stack
	b     *browser.Browser
}

func TestFromImportAndSignUpToErasure(t *testing.T) {
	s := story{T: t, stack: programs.Start(t, "POSTLANE_RATE=off"), b: browser.New(t)}
	s.b.Open(s.stack.URL + "/sign-in")
	s.b.Fill("#email", programs.AdminEmail)
	s.b.Fill("#password", programs.AdminPassword)
	s.b.Follow("main button.primary")

	s.importExport()
	s.wantInList("lea@example.org,Léa,Roy,subscribed,Nice", "omar@example.com,Omar,King,unsubscribed,")
	s.signUpOnAnotherSite()
	s.wantInList(zoe + ",Zoë,,subscribed")
	s.stack.Send(listID, "May", "Hello {{ first_name }}")
	s.unsubscribeAndComeBack()
	s.wantInList(zoe + ",Zoé,,subscribed")
	s.erase()
	s.importErasedAddress()
	if list := s.list(); strings.Contains(list, zoe) {
		t.Errorf("she is back:\n%s", list)
	}
}

func (s story) list() string {
	list, err := s.stack.API.Export(s.Context(), listID)
	testenv.Must(s, err)
	return list
}

func (s story) wantInList(rows ...string) {
	s.Helper()
	for _, row := range rows {
		if list := s.list(); !strings.Contains(list, row) {
			s.Fatalf("%q is missing from\n%s", row, list)
		}
	}
}

// openLink follows a link in Zoë's mail of that number, counted from 1.
func (s story) openLink(number int, path string) {
	s.Helper()
	text := s.stack.Relay.WaitFor(s, zoe, number)[number-1].Parse(s).Text
	link := regexp.MustCompile(regexp.QuoteMeta(s.stack.URL+path) + `[\w.-]+`).FindString(text)
	if link == "" || s.b.Open(link) != http.StatusOK {
		s.Fatalf("no working link to %s in\n%s", path, text)
	}
}

func (s story) importExport() {
	const columns = "Email Address,First Name,Last Name,Ville,MEMBER_RATING,CONFIRM_TIME,"
	path := filepath.Join(s.TempDir(), "audience_export.zip")
	testenv.Must(s, os.WriteFile(path, []byte(files.ZIP(s,
		"subscribed_members.csv", columns+"LAST_CHANGED\nlea@example.org,Léa,Roy,Nice,2,2024-05-06 07:08:09,\npia(at)example.org,Pia,Lund,Oslo,2,,",
		"unsubscribed_members.csv", columns+"UNSUB_TIME\nomar@example.com,Omar,King,,2,,2025-01-02 03:04:05",
	)), 0o600))

	s.b.Open(s.stack.URL + "/admin/imports/new")
	s.b.Upload("#file", path)
	s.b.Fill("#list_name", "Weekly")
	s.b.Screenshot("import-upload")
	s.b.Press("Continue")
	s.b.WaitText("main", "This is an export of Mailchimp")
	s.b.Fill(`[name="0.3.field"]`, "Town")
	s.b.Choose(`[name="1.3"]`, "ignore")
	s.b.Screenshot("import-preview")
	s.b.Press("Start the import")
	s.b.WaitText("#import", "The import is done: 3 rows.")
	s.b.WaitText("#import", "“pia(at)example.org” is not an email address")
	s.b.Screenshot("import-summary")
}

func (s story) signUpOnAnotherSite() {
	_, err := contact.UpdateList(s.Context(), s.stack.DB, listID, contact.ListSettings{Name: "Weekly", Description: "Every Friday morning.", Public: true})
	testenv.Must(s, err)
	_, err = contact.CreateList(s.Context(), s.stack.DB, contact.ListSettings{Name: "Events", Description: "A few times a year.", Public: true})
	testenv.Must(s, err)
	s.b.Open(s.stack.URL + "/")
	s.b.Screenshot("home")
	s.b.Open(s.stack.URL + "/admin/forms/new")
	s.b.Fill("#name", "Shop")
	s.b.Click(`[name=list_ids][value="1"]`)
	s.b.Follow("footer button.primary")
	form := s.b.Text("#html code")
	shop := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		_, _ = fmt.Fprint(w, "<!doctype html><title>Shop</title>", form)
	}))
	defer shop.Close()

	s.b.Open(shop.URL)
	s.b.Fill("[name=email]", zoe)
	s.b.Fill("[name=first_name]", "Zoë")
	s.b.Press("Subscribe")
	s.b.WaitText("h1", "Check your mail")
	s.b.Screenshot("submitted")
	s.openLink(1, "/confirm/")
	s.b.Screenshot("confirm")
	s.b.Press("Yes, subscribe me")
	s.b.WaitText("h1", "Subscription confirmed")
	s.b.Screenshot("confirmed")
}

func (s story) unsubscribeAndComeBack() {
	s.openLink(2, "/unsubscribe/")
	s.b.Screenshot("unsubscribe")
	s.b.Press("Unsubscribe")
	s.wantInList(zoe + ",Zoë,,unsubscribed")
	s.b.Screenshot("unsubscribed")
	s.b.Press("A mistake? Open your preferences")
	s.b.Click(`[name=list_ids][value="1"]`)
	s.b.Fill("#first_name", "Zoé")
	s.b.Choose("#language", "fr")
	s.b.Press("Save")
	s.b.WaitText("main", "Vos préférences sont enregistrées.")
	s.b.Screenshot("preferences")
}

func (s story) erase() {
	s.b.Press("M’envoyer un lien")
	s.b.Screenshot("link-sent")
	s.openLink(3, "/my-data/")
	s.b.Screenshot("my-data")
	s.b.Press("Effacer mes données")
	s.b.Screenshot("erase")
	s.b.Press("Tout effacer")
	s.b.WaitText("h1", "Vos données sont effacées")
	s.b.Screenshot("erased")
	s.b.Open(s.stack.URL + "/preferences")
	s.b.Screenshot("find")
}

func (s story) importErasedAddress() {
	s.b.Open(s.stack.URL + "/admin/imports/new?list=1&lang=en")
	s.b.Fill("#pasted", "Zoë <"+zoe+">; sam@example.org")
	s.b.Press("Continue")
	s.b.Press("Start the import")
	s.b.WaitText("#import", "The import is done: 2 rows.")
	s.b.WaitText("#import", "This person’s data was erased.")
	s.b.Open(s.stack.URL + "/admin/imports")
	s.b.Screenshot("imports")
}
