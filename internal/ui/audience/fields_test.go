package audience_test

import (
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/chromedp/chromedp"

	"postlane/internal/access/staff"
	"postlane/internal/audience/contact"
	"postlane/internal/audience/history"
	"postlane/internal/audience/segment"
	"postlane/internal/platform/email"
	"postlane/internal/testenv"
	"postlane/internal/testenv/browser"
	"postlane/internal/testenv/site"
	"postlane/internal/ui"
)

// fillTyped makes three customers. Their dates could be read in two ways.
func fillTyped(t *testing.T, s *site.Site) {
	t.Helper()
	fill(t, s, 0)
	var rows []contact.Row
	for _, line := range []string{"zoe|25 000,00 €|03/04/2026|non|14 July 1985", "leo|50,00 €|05/06/2026|oui|29 February", "noe|n/a|soon||"} {
		cells := strings.Split(line, "|")
		address, err := email.Parse(cells[0] + "@example.org")
		testenv.Must(t, err)
		profile, err := contact.Profile{Fields: map[string]string{"total": cells[1], "joined": cells[2], "trial": cells[3], "birthday": cells[4]}}.Clean()
		testenv.Must(t, err)
		rows = append(rows, contact.Row{Email: address, Profile: profile})
	}
	_, err := contact.Import(t.Context(), s.DB, 1, history.Cause{Source: history.ByImport}, rows)
	testenv.Must(t, err)
}

func TestAContactsFormChecksTypedValues(t *testing.T) {
	s, editor := start(t)
	fillTyped(t, s)
	editor.Get("/admin/contacts/1").Want(http.StatusOK, `type="date"`, `value="1985-07-14"`, "Mail prints “14 July 1985”.", "Read as 25000", `value="No" selected`)
	editor.Get("/admin/contacts/3").Want(http.StatusOK, "This is not read as a number")
	const address = "noe@example.org"

	editor.Post("/admin/contacts/3", "email", address, "fields.total", "lots").Want(http.StatusUnprocessableEntity, "Write a number")
	editor.Post("/admin/contacts/3", "email", address, "field_name", "Trial", "field_value", "maybe").Want(http.StatusUnprocessableEntity, "Write yes or no")
	editor.Post("/admin/contacts/3", "email", address, "shown", "fields.total=n%2Fa", "fields.total", "n/a", "fields.trial", "Yes").Want(http.StatusOK, "Saved.")
	editor.Post("/admin/contacts/3", "email", address, "fields.total", "1,5").Want(http.StatusOK, "Read as 1.5")
}

func TestTheSegmentFormKeepsATestThatItNoLongerOffers(t *testing.T) {
	s, editor := start(t)
	fillTyped(t, s)
	_, err := segment.Create(t.Context(), s.DB, "Odd", segment.Rule{Match: segment.Any, Conditions: []segment.Condition{
		{Subject: segment.OnField, Field: "total", Operator: segment.StartsWith, Value: "25"},
		{Subject: segment.OnField, Field: "total", Operator: segment.Is, Value: "n/a"},
	}})
	testenv.Must(t, err)
	editor.Get("/admin/segments/1").Want(http.StatusOK, `value="starts_with@field:total" selected`, `value="is@field:total" selected`, `value="n/a"`)
	form := func(subject, operator, kind, value string) []string {
		return []string{"name", "Odd", "match", "all", "group", "0", "subject", subject, "operator", operator, "kind", kind, "value", value}
	}

	editor.Post("/admin/segments/1", form("field:total", "starts_with@field:total", "text", "25")...).Want(http.StatusOK, "Saved.")
	editor.Get("/admin/segments/1/count").Want(http.StatusOK, "1")
	// As from a tab that was opened while "trial" held numbers.
	editor.Post("/admin/segments/1", form("field:trial", "greater", "number", "3")...).Want(http.StatusUnprocessableEntity, "holds yes or no")
}

func TestOnlyAnAdminSetsTheTimeZone(t *testing.T) {
	s, editor := start(t)
	admin := s.As(staff.Admin)
	editor.Post("/admin/segments/time-zone", "time_zone", "Asia/Tokyo").Want(http.StatusForbidden)
	admin.Post("/admin/segments/time-zone", "time_zone", "Paris").Want(http.StatusUnprocessableEntity, "such as Europe/Paris")

	admin.Post("/admin/segments/time-zone", "time_zone", "America/Los_Angeles").Want(http.StatusOK, "Saved.")

	editor.Get("/admin/segments/new").Want(http.StatusOK, "Days are counted in the time zone America/Los_Angeles.", "Your own is UTC.")
}

func TestAmongManyContactsAFieldsPreviewFollowsItsPage(t *testing.T) {
	s, editor := start(t)
	fillTyped(t, s)
	_, err := s.DB.Exec(t.Context(), `
		INSERT INTO contacts (email, email_key) SELECT n || '@example.net', n || '@example.net' FROM generate_series(1, $1::int) n`, ui.ScannedAtOnce)
	testenv.Must(t, err)
	editor.Get("/admin/contacts/fields/joined?type=date").Want(http.StatusOK, "Reading its values").Without("can be read in two ways")
	b := browser.New(t)
	b.SetCookie(s.URL, editor.Cookie)

	b.Open(s.URL + "/admin/contacts/fields/joined")
	b.Choose("#type", "date")
	b.WaitText("main", "2 values can be read in two ways.")
	b.Follow(`[name=spelling][value=day_first]`)

	b.WaitText("main", "1 value is not a date.")
}

func TestAnEditorChoosesAFieldsTypeAndUsesIt(t *testing.T) {
	s, editor := start(t)
	fillTyped(t, s)
	b := browser.New(t)
	b.SetCookie(s.URL, editor.Cookie)

	b.Open(s.URL + "/admin/contacts/fields")
	b.Screenshot("fields")
	b.Follow(`[href$="/fields/joined"]`)
	b.Choose("#type", "date")
	b.WaitText("main", "2 values can be read in two ways.")
	b.Screenshot("field-choice")
	b.Follow(`[name=spelling][value=day_first]`)
	b.WaitText("main", "1 value is not a date.")
	b.Screenshot("field-preview")
	b.Press("Change to date")
	b.WaitText("main", "Saved.")

	b.Open(s.URL + "/admin/segments/new")
	b.Fill("#name", "Joined since June")
	b.Choose("#subject-0-0", "field:joined")
	b.WaitText("#operator-0-0", "has its anniversary")
	b.Choose("#operator-0-0", "after")
	b.Choose("#value-0-0[type=date]", "2026-06-01")
	b.WaitText("#count", "1 contact matches.")
	b.WaitText("#count", "1 value of “joined” does not fit its type")
	b.Click("#add-0")
	b.Choose("#subject-0-1", "field:trial")
	b.WaitText("#value-0-1", "Yes")
	b.Choose("#value-0-1", "true")
	b.WaitText("#count", "1 contact matches.")
	b.Screenshot("typed-segment")
	b.Press("Save segment")

	b.Open(s.URL + "/admin/contacts/fields/joined")
	b.Screenshot("field")
	b.Click("[name=field]")
	b.Follow("#confirm [value=yes]")
	b.WaitText("main", "“joined” cannot be deleted")
	b.Screenshot("in-use")
	b.Follow("main td a")
	b.WaitText("h1", "Joined since June")
	b.Open(s.URL + "/admin/contacts/2")
	b.Screenshot("typed-contact")

	// On a slow link, the redrawn form arrives in the middle of a word.
	b.Open(s.URL + "/admin/segments/new?match=all&group=0&subject=email&operator=is&kind=text&value=")
	browser.Eval[bool](b, `const quick = fetch;
		fetch = (...request) => quick(...request).then((answer) => new Promise((done) => setTimeout(() => done(answer), 150))); true`)
	browser.Eval[bool](b, `document.getElementById("rule").classList.add("old"); true`)
	b.Choose("#operator-0-0", "ends_with")
	b.Click("#value-0-0")
	for _, letter := range "example.org" {
		browser.Run(b, "type", chromedp.KeyEvent(string(letter)))
		time.Sleep(40 * time.Millisecond)
	}
	b.WaitText("#rule:not(.old)", "ends with")
	b.WaitText("#count", "3 contacts match.")
	if typed := b.Value("#value-0-0"); typed != "example.org" {
		t.Errorf("typing example.org left %q", typed)
	}

	_, err := s.DB.Exec(t.Context(), `DELETE FROM sessions`)
	testenv.Must(t, err)
	b.Click("#add-0")
	b.WaitText("#count", "You are signed out")
	b.Screenshot("segment-signed-out")
}

func TestListsOfOneNameAreToldApart(t *testing.T) {
	_, editor := start(t)
	for _, name := range []string{"News", "news", "Offers"} {
		editor.Post("/admin/lists", "name", name).Want(http.StatusOK)
	}

	for _, path := range []string{"/admin/lists", "/admin/contacts/new", "/admin/segments/new"} {
		editor.Get(path).Want(http.StatusOK, "News #1", "news #2").Without("Offers #")
	}
}
