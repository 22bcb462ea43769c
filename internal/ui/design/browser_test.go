package design_test

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"postlane/internal/access/staff"
	"postlane/internal/testenv"
	"postlane/internal/testenv/browser"
	"postlane/internal/writing/content"
)

func TestPreviewFollowsTheTypingAndRunsNoScript(t *testing.T) {
	s, b := start(t), browser.New(t)
	b.SetCookie(s.URL, s.As(staff.Admin).Cookie)
	waitForPreview := func(text string) {
		t.Helper()
		testenv.Eventually(t, "the preview shows "+text, func() bool {
			return strings.Contains(browser.Eval[string](b, `document.querySelector("iframe").contentDocument.body?.innerText ?? ""`), text)
		})
	}

	b.Open(s.URL + brandPath)
	b.Fill("#name", "Maison du Thé")
	b.Fill("#address", "12 rue des Lilas, 69003 Lyon")
	waitForPreview("Maison du Thé\n12 rue des Lilas")
	b.Screenshot("brand")
	b.Press("Save")

	for id, name := range []string{"card", "letter", "magazine"} {
		b.Open(fmt.Sprintf("%s%s/%d/sample", s.URL, layoutsPath, id+1))
		b.Screenshot("mail-" + name)
	}
	for _, mail := range content.SystemMails() {
		b.Open(s.URL + "/admin/settings/system-mails/" + string(mail) + "/preview?variant=1")
		b.WaitText(".footer", "Maison du Thé")
		b.Screenshot("mail-" + string(mail))
	}

	b.Open(s.URL + "/admin/settings/system-mails")
	b.Screenshot("system-mails")
	b.Follow(`a[href$="reset?variant=0"]`)
	b.Screenshot("system-mail")
	b.Fill("#body", "Hello {{ first_name }")
	b.WaitText("[data-part=fault]", "lacks its closing")
	b.Fill("#body", `Hello {{ first_name }}, {{ reset_url }} <script>parent.document.title = "ran"</script><svg onload="parent.document.title = 'ran'"></svg>`)
	waitForPreview("Hello Ana")
	if title := browser.Eval[string](b, `document.title`); title == "ran" {
		t.Error("a template ran script in the admin's page")
	}
	if browser.Eval[bool](b, `dispatchEvent(new Event("beforeunload", {cancelable: true}))`) {
		t.Error("the page lets an unsaved text go without asking")
	}
	b.Press("Save")

	logo := filepath.Join(t.TempDir(), "logo.png")
	testenv.Must(t, os.WriteFile(logo, picture(t, 400, 96), 0o600))
	b.Open(s.URL + brandPath)
	b.Upload("#logo", logo)
	b.Press("Save")
	b.Screenshot("brand-with-logo")
	b.Open(s.URL + imagesPath)
	b.Screenshot("images")

	b.Open(s.URL + layoutsPath + "/new?from=3")
	b.Screenshot("layout")
	b.Press("Save")
	b.Open(s.URL + layoutsPath)
	b.WaitText(".gallery", "Magazine (copy)")
	b.Screenshot("layouts")
}

func TestLayoutStaysOnThePageWhilePostlaneIsAway(t *testing.T) {
	s, b := start(t), browser.New(t)
	b.SetCookie(s.URL, s.As(staff.Editor).Cookie)
	b.Open(s.URL + layoutsPath + "/new")
	browser.Eval[bool](b, `window.fetch = () => Promise.reject(new TypeError("Failed to fetch")), true`)
	b.Fill("#name", "An hour of work")
	b.WaitText("#preview-problem", "Postlane does not answer")
	b.Click("[data-guard] button.primary")
	b.WaitText("#confirm[open]", "your text is still on this page")
}
