package audience_test

import (
	"fmt"
	"net/http"
	"testing"
	"time"

	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"

	"postlane/internal/audience/contact"
	"postlane/internal/audience/history"
	"postlane/internal/audience/suppression"
	"postlane/internal/campaign"
	"postlane/internal/campaign/tracking"
	"postlane/internal/platform/email"
	"postlane/internal/platform/locale"
	"postlane/internal/sending/delivery"
	"postlane/internal/testenv"
	"postlane/internal/testenv/browser"
	"postlane/internal/testenv/site"
	"postlane/internal/writing/document"
)

// populate makes list 1 with 60 readers, of whom every third lives in Lyon and
// every tenth has left or bounced. Reader 1 has read a campaign.
func populate(t *testing.T, s *site.Site) {
	t.Helper()
	ctx := t.Context()
	for _, list := range []contact.ListSettings{{Name: "Weekly letter", Description: "News from the shop, each Friday.", Public: true}, {Name: "Wholesale"}} {
		_, err := contact.CreateList(ctx, s.DB, list)
		testenv.Must(t, err)
	}
	rows := make([]contact.Row, 60)
	for i := range rows {
		address, err := email.Parse(fmt.Sprintf("reader%d@example.org", i+1))
		testenv.Must(t, err)
		rows[i] = contact.Row{Email: address, Profile: contact.Profile{
			FirstName: []string{"Zoë", "Ana", "Bo", "Chloé"}[i%4], LastName: []string{"D’Arc", "Lee", "Martin", "Okafor", "Berg"}[i%5],
			Language: locale.French, Fields: map[string]string{"city": []string{"Lyon", "Oslo", "Besançon"}[i%3]},
			Tags: [][]string{{"customer", "fair 2026"}, nil, {"customer"}, nil, nil, nil, nil}[i%7],
		}, Status: map[int]contact.Status{9: contact.Unsubscribed, 19: contact.Bounced}[i%20]}
	}
	_, err := contact.Import(ctx, s.DB, 1, history.Cause{Source: history.ByImport, Detail: "customers.xlsx"}, rows)
	testenv.Must(t, err)
	_, err = suppression.Add(ctx, s.DB, suppression.Complained, "", rows[57].Email)
	testenv.Must(t, err)
	sent, err := campaign.Create(ctx, s.DB, campaign.Draft{Name: "Spring teas", Document: document.Of(document.Variant{Language: locale.English})})
	testenv.Must(t, err)
	testenv.Must(t, delivery.AddNewsletters(ctx, s.DB, sent.ID, 0, []int64{1}, []string{"reader1@example.org"}))
	testenv.Must(t, tracking.Store(ctx, s.DB, []tracking.Visit{{Reader: tracking.Reader{CampaignID: sent.ID, ContactID: 1}, At: time.Now()}}))
}

func TestAnEditorTagsContactsAndBuildsASegment(t *testing.T) {
	s, editor := start(t)
	populate(t, s)
	b := browser.New(t)
	b.SetCookie(s.URL, editor.Cookie)
	visit := func(path, name string) {
		t.Helper()
		if status := b.Open(s.URL + path); status != http.StatusOK {
			t.Fatalf("%s: status %d", path, status)
		}
		b.Screenshot("audience-" + name)
	}

	visit("/admin/lists/1", "list")
	b.Fill("[name=q]", "zoe d’arc")
	b.Press("Search")
	b.WaitText("#total", "3 contacts found")
	b.Click("[data-check-all]")
	b.Fill(".bulk [name=tags]", "regular")
	b.Screenshot("audience-bulk")
	b.Press("Apply")
	b.WaitText("main", "3 contacts changed.")

	visit("/admin/segments", "no-segments")
	b.Open(s.URL + "/admin/segments/new")
	b.Fill("#name", "Lyon, not yet regulars")
	b.Choose("#subject-0-0", "field:city")
	b.WaitText("#operator-0-0", "starts with")
	b.Fill("#value-0-0", "LYON")
	b.WaitText("#count", "20 contacts match. 17 would get a campaign.")
	b.Click("#add-group")
	b.Choose("#match-1", "none")
	b.Choose("#subject-1-0", "tag")
	b.WaitText("#operator-1-0", "has the tag")
	b.Fill("#value-1-0", "regular")
	b.WaitText("#count", "19 contacts match.")
	b.Screenshot("audience-segment")
	b.Press("Save segment")
	b.WaitText("#count", "19 contacts match.")
	b.Open(s.URL + "/admin/segments")
	b.WaitText("[data-count-url]", "16")
	b.Screenshot("audience-segments")

	visit("/admin/contacts/1", "contact")
	b.WaitText("#mails", "Spring teas")
	b.WaitText("#mails", "Opened")
	b.WaitText("#history", "customers.xlsx")
	for name, path := range map[string]string{
		"lists": "/admin/lists", "list-settings": "/admin/lists/1/edit", "new-contact": "/admin/contacts/new",
		"bounced-contact": "/admin/contacts/20", "fields": "/admin/contacts/fields",
		"suppressions": "/admin/suppressions", "new-suppression": "/admin/suppressions/new",
	} {
		visit(path, name)
	}

	visit("/admin/contacts?status=subscribed", "contacts")
	b.Click("[name=ids]")
	b.Click("[name=everyone]")
	b.Press("Apply") // It is refused for want of a tag, and the boxes stay ticked.
	b.Click("[name=delete]")
	b.WaitText("#confirm", "Delete all 53 contacts")
	b.Follow("#confirm [value=yes]")
	b.WaitText("main", "53 contacts deleted.")
}

func TestABulkChangeByKeyboardShowsThatItWorks(t *testing.T) {
	s, editor := start(t)
	populate(t, s)
	b := browser.New(t)
	b.SetCookie(s.URL, editor.Cookie)
	focused := func() string { return browser.Eval[string](b, `document.activeElement.name ?? ""`) }

	b.Open(s.URL + "/admin/contacts")
	b.Focus("#tag")
	b.Keys("Down")
	b.WaitText("#total", "contacts found")
	testenv.Eventually(t, "the filter has the focus again", func() bool { return focused() == "tag" })

	b.Click("[name=ids]")
	browser.Run(b, "press Enter", chromedp.KeyEvent(kb.Enter))
	if got := focused(); got != "change" {
		t.Errorf("Enter on a tick leads to %q", got)
	}

	// The page's last listener stands in for a server that has not answered yet.
	browser.Eval[bool](b, `addEventListener("submit", (event) => event.preventDefault()), true`)
	b.Click(".bulk .primary")
	if !browser.Eval[bool](b, `Boolean(document.querySelector("form[aria-busy] .working"))`) {
		t.Error("the form shows no sign of work")
	}
	b.Screenshot("audience-working")
}
