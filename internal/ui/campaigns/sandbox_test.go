package campaigns_test

import (
	"fmt"
	"strings"
	"testing"

	"postlane/internal/access/staff"
	"postlane/internal/testenv"
	"postlane/internal/testenv/browser"
	"postlane/internal/testenv/campaigntest"
	"postlane/internal/writing/render"
)

// expectsBlocking passes on every fault of the browser but its reports of
// having blocked a script, which are what this test is after.
type expectsBlocking struct{ *testing.T }

func (t expectsBlocking) Errorf(format string, args ...any) {
	if message := fmt.Sprintf(format, args...); !strings.Contains(message, "Blocked script execution") {
		t.Error(message)
	}
}

func TestBrowserRunsNoScriptOfATemplate(t *testing.T) {
	// Rendering drops the scripts of a template, but "raw" passes a field as it is.
	const pasted = `<html><body><p>%s</p>{{ last_name | raw }}</body></html>`
	s, f := setUp(t)
	draft := campaigntest.Draft("Spring", f.List("News", 1))
	f.Exec(`UPDATE contacts SET last_name = $1`, `<script>top.ran = true</script><img src="data:," onerror="top.ran = true">`)
	draft.Variants[0].Format, draft.Variants[0].Body = render.HTML, fmt.Sprintf(pasted, "Stored")
	id, b := f.Create(draft), browser.New(expectsBlocking{t})
	b.SetCookie(s.URL, s.As(staff.Admin).Cookie)
	wantNothingRun := func(where, mail string) {
		testenv.Eventually(t, "the image has failed", func() bool { return browser.Eval[bool](b, mail+`.images[0].complete`) })
		if browser.Eval[bool](b, `"ran" in window`) {
			t.Errorf("a script ran in %s", where)
		}
	}
	const framed = `document.querySelector("#preview iframe").contentDocument`

	b.Open(s.URL + path(id, "/preview"))
	wantNothingRun("the mail's own tab", "document")
	b.Open(s.URL + path(id, "/edit"))
	awaitPreview(t, b, "Stored</p><script>")
	wantNothingRun("the editor", framed)
	b.Fill("#body", fmt.Sprintf(pasted, "Typed"))
	awaitPreview(t, b, "Typed</p><script>")
	wantNothingRun("the live preview", framed)
}
