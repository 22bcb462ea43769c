package campaigns_test

import (
	"testing"

	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"

	"postlane/internal/access/staff"
	"postlane/internal/campaign"
	"postlane/internal/testenv"
	"postlane/internal/testenv/browser"
	"postlane/internal/testenv/campaigntest"
	"postlane/internal/testenv/expect"
)

func TestBrowserKeepsATextThatCannotBeSaved(t *testing.T) {
	s, f := setUp(t)
	id, b := f.Create(campaigntest.Draft("Spring", f.List("News", 1))), signedIn(t, s)
	b.Open(s.URL + path(id, "/edit"))
	tryToLeave := func(text, obstacle string) {
		t.Helper()
		b.Fill("#body", text)
		b.WaitText("#save-state", obstacle)
		b.Click("[value=review]")
		b.WaitText("#confirm[open]", obstacle)
		b.Screenshot("editor-unsent")
		b.Click("#confirm [value=no]")
		if got := b.Value("#body"); got != text {
			t.Errorf("the body is %q, want %q", got, text)
		}
	}

	f.Exec(`DELETE FROM sessions`)
	tryToLeave("Written while signed out", "You are signed out.")
	b.SetCookie(s.URL, s.As(staff.Admin).Cookie)
	browser.Eval[bool](b, `dispatchEvent(new Event("focus"))`)
	testenv.Eventually(t, "coming back saves the text", func() bool { return f.Get(id).Variants[0].Body == "Written while signed out" })

	testenv.Must(t, campaign.Delete(t.Context(), f.DB, staff.Operator(), id))
	tryToLeave("Written after a colleague deleted it", "There is no such campaign.")
}

func TestBrowserToolbarIsOneStopForTab(t *testing.T) {
	s, f := setUp(t)
	b := signedIn(t, s)
	b.Open(s.URL + path(f.Create(campaigntest.Draft("Spring", f.List("News", 1))), "/edit"))
	b.Fill("#body", "Title")
	b.Fill("#preheader", "From here")
	// Past the formats to the toolbar, and from its last button round to its first.
	browser.Run(b, "make a heading", chromedp.KeyEvent(kb.Tab+kb.Tab+kb.Tab+kb.ArrowRight+kb.Enter))
	if got := b.Value("#body"); got != "## Title" {
		t.Errorf("the body is %q", got)
	}
}

func TestBrowserGoesOnAfterAFileThatIsTooLarge(t *testing.T) {
	s, f := setUp(t)
	b := signedIn(t, s)
	b.Open(s.URL + path(f.Create(campaigntest.Draft("Spring", f.List("News", 1))), "/edit"))
	b.Upload("#attachments", writeFile(t, "film.mp4", make([]byte, campaign.MaxAttachmentBytes+1)))
	testenv.Eventually(t, "the file is refused", func() bool {
		return browser.Eval[string](b, `document.getElementById("attachments").validationMessage`) == "That is too large. The limit is 10 MB."
	})
	b.Press("Review and send")
	b.WaitText("#checks", "Checks")
}

func TestBrowserTestButtonSpinsAndWorksAgain(t *testing.T) {
	s, f := setUp(t)
	id, b := f.Create(campaigntest.Draft("Spring", f.List("News", 1))), signedIn(t, s)
	const idle = "#send-test:enabled:not(.working)"

	b.Open(s.URL + path(id, "/edit"))
	b.Fill("[name=test_to]", "nobody")
	b.Click(idle)
	b.WaitText("#test-state", "nobody")
	slowAnswer := expect.OK(s.DB.Begin(t.Context()))
	defer func() { _ = slowAnswer.Rollback(t.Context()) }()
	expect.OK(slowAnswer.Exec(t.Context(), `LOCK deliveries IN SHARE MODE`))
	b.Fill("[name=test_to]", "ana@example.org")
	b.Click(idle)
	b.WaitText("#send-test.working", "Send a test")
	b.Screenshot("editor-testing")
	testenv.Must(t, slowAnswer.Rollback(t.Context()))
	b.WaitText("#test-state", "on its way to ana@example.org")
	b.WaitText(idle, "Send a test")

	b.Open(s.URL + path(id, "/review"))
	b.Fill("[name=test_to]", "nobody")
	b.Follow(idle)
	b.WaitText("#test_to-error", "nobody")
	b.Fill("[name=test_to]", "bo@example.org")
	b.Follow(idle)
	b.WaitText("main", "on its way to bo@example.org")

	// Back may bring the page as it was left, or load it anew. This is the first way.
	browser.Eval[bool](b, `!addEventListener("submit", (event) => event.preventDefault(), { once: true })`)
	b.Click(idle)
	b.WaitText("#send-test.working", "Send a test")
	b.Screenshot("review-testing")
	browser.Eval[bool](b, `dispatchEvent(new PageTransitionEvent("pageshow", { persisted: true }))`)
	b.Follow(idle)
	b.WaitText("main", "on its way to admin@example.com")
}
