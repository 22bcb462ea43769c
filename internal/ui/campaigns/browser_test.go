package campaigns_test

import (
	"bytes"
	"fmt"
	"image"
	"image/png"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"postlane/internal/access/staff"
	"postlane/internal/campaign"
	"postlane/internal/testenv"
	"postlane/internal/testenv/brandtest"
	"postlane/internal/testenv/browser"
	"postlane/internal/testenv/campaigntest"
	"postlane/internal/testenv/site"
	"postlane/internal/writing/content"
)

const letter = `# The spring issue

Hello {{ first_name | default: "there" }},

The first teas of the year have arrived, and we have tasted **all fourteen** of them. Three stood out:

- a Darjeeling, light and floral
- a Sencha from Kagoshima
- a white tea to drink cold

[See the new teas](https://example.com/spring "button")

Until next month!`

func signedIn(t *testing.T, s *site.Site) *browser.Browser {
	t.Helper()
	b := browser.New(t)
	b.SetCookie(s.URL, s.As(staff.Admin).Cookie)
	return b
}

func awaitPreview(t *testing.T, b *browser.Browser, html string) {
	t.Helper()
	testenv.Eventually(t, "the preview holds "+html, func() bool {
		return strings.Contains(browser.Eval[string](b, `document.querySelector("#preview iframe").contentDocument.documentElement?.innerHTML ?? ""`), html)
	})
}

// selectText selects the first occurrence of text in the body, or its end if text is empty.
func selectText(b *browser.Browser, text string) {
	browser.Eval[bool](b, fmt.Sprintf(`((field, text) => {
		const start = text ? field.value.indexOf(text) : field.value.length;
		field.focus();
		field.setSelectionRange(start, start + text.length);
		return true;
	})(document.getElementById("body"), %q)`, text))
}

func writeFile(t *testing.T, name string, data []byte) string {
	t.Helper()
	file := filepath.Join(t.TempDir(), name)
	testenv.Must(t, os.WriteFile(file, data, 0o600))
	return file
}

func TestBrowserWritesReviewsAndSends(t *testing.T) {
	s, f := setUp(t)
	b := signedIn(t, s)
	b.Open(s.URL + "/admin")
	b.Screenshot("dashboard-first-run")
	f.List("Tea letter", 10_000)
	brandtest.Change(t, s.DB, content.FirstBrand, func(b *content.Brand) { b.Address = "1 Example Street, Exampletown" })
	f.Exec(`UPDATE contacts SET first_name = 'Chloé', last_name = 'Durand' WHERE id = 1`)
	f.Exec(`UPDATE contacts SET subscribed = '{}', unsubscribed = subscribed WHERE id % 250 = 0`)

	b.Press("New campaign")
	b.Follow("[name=design][value=markdown]")
	b.Screenshot("editor-empty")
	b.Fill("#subject", "{{ first_name }}, the new teas are in")
	b.WaitText("h1", "the new teas are in")
	b.Fill("#name", "Spring issue")
	b.Fill("#preheader", "Fourteen tasted, three to remember")
	b.Fill("#body", letter)
	awaitPreview(t, b, "Hello Chloé,")
	b.WaitText("#save-state", "Saved")
	if stored := f.Get(1).Variants[0].Body; stored != letter {
		t.Fatalf("the draft saved itself as %q", stored)
	}
	b.Click("h1")
	b.Screenshot("editor")

	b.Fill("#reader", "reader2@list1.example.org")
	b.WaitText("[data-part=subject]", "Reader, the new teas are in")
	b.Click(`label:has([value=plain])`)
	b.WaitText("[data-part=text]", "https://example.com/spring")
	b.Click(`label:has([value=phone])`)
	b.Click("#send-test")
	b.WaitText("#test-state", "on its way to admin@example.com")
	b.Click("[popovertarget=merge-fields]")
	b.Screenshot("editor-phone")

	b.Fill("#preheader", "Typed just before leaving")
	b.Click("h1")
	b.Press("Review and send")
	b.WaitText("#audience", "9,960")
	b.WaitText("#audience", "About 51 min")
	b.WaitText("[data-part=preheader]", "Typed just before leaving")
	b.Screenshot("review")
	b.Click("#send button")
	b.WaitText("#confirm", "to 9,960 readers")
	b.Follow("#confirm [value=yes]")
	f.Drain(f.Worker.FanOut)
	b.WaitText("#outlook", "About 51 min")
}

func TestBrowserToolbar(t *testing.T) {
	s, f := setUp(t)
	b := signedIn(t, s)
	b.Open(s.URL + path(f.Create(campaigntest.Draft("Spring", f.List("News", 1))), "/edit"))
	for _, c := range []struct{ format, before, selected, control, after string }{
		{"markdown", "Big news today", "news ", "bold", "Big **news** today"},
		{"markdown", "Big **news** today", "news", "bold", "Big news today"},
		{"markdown", "One\nTwo", "ne\nT", "bullets", "- One\n- Two"},
		{"markdown", "## Title", "", "heading", "Title"},
		{"markdown", "Our shop", "shop", "link", "Our [shop](https://)"},
		{"markdown", "Text", "", "button", "Text\n\n[Read more](https:// \"button\")\n\n"},
		{"html", "Big news", "news", "italic", "Big <em>news</em>"},
	} {
		b.Click("label:has([name=format][value=" + c.format + "])")
		b.Fill("#body", c.before)
		selectText(b, c.selected)
		b.Click("[data-tool=" + c.control + "]")
		if got := b.Value("#body"); got != c.after {
			t.Errorf("%s on %q in %q gives %q, want %q", c.control, c.selected, c.before, got, c.after)
		}
	}

	b.Fill("#subject", "For ")
	b.Click("[popovertarget=merge-fields]")
	b.Click(`[data-insert="{{ last_name }}"]`)
	b.WaitText("[data-part=subject]", "For No1")

	var picture bytes.Buffer
	testenv.Must(t, png.Encode(&picture, image.NewGray(image.Rect(0, 0, 60, 40))))
	b.Click("[data-tool=image]")
	b.Upload("#file", writeFile(t, "leaves.png", picture.Bytes()))
	awaitPreview(t, b, "/uploads/")
	b.Click("[data-tool=image]")
	b.Attribute(".pictures img", "src")
	b.Screenshot("editor-images")
	b.Click(".pictures button")
	if body := b.Value("#body"); strings.Count(body, `.png" style="max-width:100%"`) != 2 {
		t.Errorf("after two images the body is %q", body)
	}

	b.Upload("#attachments", writeFile(t, "menu.txt", []byte("Tea")))
	b.WaitText("#files", "menu.txt")
}

func TestBrowserLanguagesAndConflict(t *testing.T) {
	s, f := setUp(t)
	f.List("Offers", 2)
	id, b := f.Create(campaigntest.Draft("Spring", f.List("News", 1))), signedIn(t, s)
	b.Open(s.URL + path(id, "/edit"))
	b.Press("Add")
	b.Fill(`[id="body.1"]`, "Salut {{ first_name }}")
	awaitPreview(t, b, "Salut Reader")
	b.Click(`label:has([name=variant][value="0"])`)
	awaitPreview(t, b, "Bonjour, No1 Reader")
	f.Exec(`UPDATE contacts SET language = 'fr', first_name = 'Chloé' WHERE id = 2`)
	b.Fill("#reader", "reader2@list1.example.org")
	awaitPreview(t, b, "Salut Chloé")
	b.WaitText("label:has([name=variant]:checked)", "French")
	b.Click(`label:has([name=variant][value="0"])`)
	b.WaitText("#save-state", "Saved")

	theirs := f.Get(id)
	theirs.Name = "Theirs"
	_, err := campaign.Update(t.Context(), f.DB, id, theirs.Revision, theirs.Draft)
	testenv.Must(t, err)
	b.Fill("#body", "Mine, with a {{ typo }}")
	b.WaitText("#conflict:not([hidden])", "Someone else has saved")
	b.WaitText("[data-part=fault]", "typo")
	if stored := f.Get(id); stored.Name != "Theirs" {
		t.Fatalf("their version was overwritten by %+v", stored.Draft)
	}
	b.Screenshot("editor-conflict")
	b.Press("Replace theirs with mine")
	if stored := f.Get(id); stored.Variants[0].Body != "Mine, with a {{ typo }}" || stored.Variants[1].Language != "fr" {
		t.Errorf("mine was stored as %+v", stored.Draft)
	}

	b.Click(`[name=remove_language][value="1"]`)
	b.Follow("#confirm [value=yes]")
	b.Fill("#body", "{{ typo }}\n\n[Shop](shop.html) ![](https://)")
	b.Press("Campaigns")
	if stored := f.Get(id).Variants; len(stored) != 1 || !strings.Contains(stored[0].Body, "Shop") {
		t.Errorf("after removing French and following a link, the variants are %+v", stored)
	}
}

func TestBrowserSchedules(t *testing.T) {
	s, f := setUp(t)
	// So many contacts that the review fetches its counts apart.
	id, b := f.Create(campaigntest.Draft("Spring", f.List("News", 20_001))), signedIn(t, s)
	b.Open(s.URL + path(id, "/review"))
	b.WaitText("#audience", "20,001")
	b.Click("#later summary")
	if at, zone := b.Value("#at"), b.Value("#zone"); !strings.HasSuffix(at, "T09:00") || zone == "" {
		t.Errorf("the schedule starts from %q in %q", at, zone)
	}
	b.Choose("#at", "2088-03-28T02:30")
	b.Fill("#zone", "Europe/Berlin")
	b.Press("Schedule")
	b.WaitText("#at-error", "does not exist")
	b.WaitText("#audience", "20,001")
	b.Screenshot("review-schedule")
	b.Choose("#at", "2088-03-29T09:00")
	b.Press("Schedule")
	b.WaitText("#progress", "09:00 (Europe/Berlin)")
	b.Screenshot("scheduled")
	if at := f.Get(id).ScheduledAt.UTC().Format(campaign.WallClock); at != "2088-03-29T07:00" {
		t.Errorf("it starts at %s UTC", at)
	}
}

// spreadOverTime makes it look as if a campaign had been sending for an hour,
// and the audience growing for a month.
func spreadOverTime(f campaigntest.Fixture, id int64) {
	f.Exec(`UPDATE campaigns SET started_at = now() - interval '61 minutes' WHERE id = $1`, id)
	f.Exec(`
		WITH moved AS (UPDATE delivery_tallies SET sent = 0 WHERE stream_id = $1)
		INSERT INTO delivery_tallies (stream_id, at, priority, writer, sent)
		SELECT $1, now() - n * interval '1 minute' + '-55 seconds', 0, 0, $2::int / 60 FROM generate_series(0, 59) n`, id, f.Counts(id).Sent)
	f.Exec(`
		WITH today AS (DELETE FROM audience_days RETURNING gained - lost AS subscribers),
		month AS (SELECT n, 12 + n * 37 % 23 AS gained, n % 4 AS lost FROM generate_series(0, 29) n)
		INSERT INTO audience_days
		SELECT current_date - n, gained, lost FROM month
		UNION ALL SELECT current_date - 60, subscribers - (SELECT sum(gained - lost) FROM month), 0 FROM today ORDER BY 1`)
}

func TestBrowserFollowsTheReport(t *testing.T) {
	s, f := setUp(t)
	list, b := f.List("Tea letter", 3000), signedIn(t, s)
	draft := campaigntest.Draft("Spring issue", list)
	draft.Track = true
	id := f.Send(draft)
	b.Open(s.URL + path(id, ""))
	b.WaitText("#counts", "Waiting 3,000")
	readBack(t, f, id, 1800)
	b.WaitText("#counts", "Sent 1,800")
	b.WaitText("#links", "https://example.com/spring")
	b.WaitText("#reasons", "No such mailbox")
	spreadOverTime(f, id)
	b.Open(s.URL + path(id, ""))
	b.Screenshot("report")

	f.Send(campaigntest.Draft("Opening hours", list))
	f.Create(campaigntest.Draft("Summer issue", list))
	b.Open(s.URL + "/admin/campaigns")
	b.WaitText("#queue", "1,197 mails of other campaigns go first")
	b.Screenshot("campaigns")
	b.Open(s.URL + "/admin")
	b.Screenshot("dashboard")

	b.Open(s.URL + path(id, ""))
	testenv.Must(t, campaign.PauseItself(t.Context(), f.DB, id, campaign.RelayRefused, "554 5.7.1 Sender address not verified"))
	b.WaitText("#progress", "Sender address not verified")
	b.WaitText("#controls", "Resume")
	b.Screenshot("report-paused")
	b.Press("Resume")
	f.Deliver(id, 3000)
	f.Drain(f.Worker.Finish)
	b.WaitText("#status", "Finished")
}
