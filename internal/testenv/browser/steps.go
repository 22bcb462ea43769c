package browser

import (
	"context"
	"fmt"
	"net/http"
	"strconv"

	"github.com/chromedp/cdproto/dom"
	"github.com/chromedp/cdproto/input"
	"github.com/chromedp/cdproto/network"
	"github.com/chromedp/cdproto/runtime"
	"github.com/chromedp/chromedp"
)

// Open loads a page and returns its HTTP status.
func (b *Browser) Open(url string) int {
	b.t.Helper()
	return b.load("open "+url, chromedp.Navigate(url))
}

// Follow clicks a link or a form's button, waits for the next page and returns
// its HTTP status.
func (b *Browser) Follow(selector string) int {
	b.t.Helper()
	return b.load("follow "+selector, click(query(selector)))
}

// Press is Follow for the visible link or button that reads label.
func (b *Browser) Press(label string) int {
	b.t.Helper()
	return b.load("press "+label, click(fmt.Sprintf(
		`[...document.querySelectorAll("a, button")].find(e => e.checkVisibility() && e.innerText.trim() === %s)`,
		strconv.Quote(label))))
}

// Click clicks something that leaves the page where it is, such as a checkbox.
func (b *Browser) Click(selector string) {
	b.t.Helper()
	b.do("click "+selector, click(query(selector)))
}

func (b *Browser) load(what string, step chromedp.Action[chromedp.Void]) int {
	b.t.Helper()
	ctx, cancel := context.WithTimeout(b.tab, patience)
	defer cancel()
	response, err := chromedp.RunResponse(ctx, step)
	if err != nil {
		b.fail(what, err)
	}
	if response == nil {
		return http.StatusOK // A file or a data URL has no response.
	}
	return int(response.Status)
}

// Fill replaces the text of a field, as pasting over it would.
func (b *Browser) Fill(selector, text string) {
	b.t.Helper()
	b.Focus(selector)
	b.do("fill "+selector, chromedp.Evaluate[chromedp.Void](`document.activeElement.select()`),
		chromedp.Func(func(ctx context.Context, _ *chromedp.Target) error {
			_, err := chromedp.Call(ctx, input.InsertText, input.InsertTextParams{Text: text})
			return err
		}))
}

// Choose sets the value of a select, date or colour field.
func (b *Browser) Choose(selector, value string) {
	b.t.Helper()
	b.until("choose "+value+" in "+selector, fmt.Sprintf(`((field, value) => {
		if (!field) return false;
		field.value = value;
		if (field.value !== value) return false;
		for (const type of ["input", "change"]) field.dispatchEvent(new Event(type, { bubbles: true }));
		return true;
	})(%s, %q)`, query(selector), value))
}

// Upload picks the file at an absolute path in a file field.
func (b *Browser) Upload(selector, path string) {
	b.t.Helper()
	b.until("wait for "+selector, query(selector))
	field := Run(b, "find "+selector, chromedp.Evaluate[*runtime.RemoteObject](query(selector)))
	b.do("upload to "+selector, chromedp.Func(func(ctx context.Context, _ *chromedp.Target) error {
		_, err := chromedp.Call(ctx, dom.SetFileInputFiles, dom.SetFileInputFilesParams{Files: []string{path}, ObjectID: field.ObjectID})
		return err
	}))
}

// SetCookie gives the browser a cookie for the site at url.
func (b *Browser) SetCookie(url string, cookie *http.Cookie) {
	b.t.Helper()
	b.do("set cookie "+cookie.Name, chromedp.Func(func(ctx context.Context, _ *chromedp.Target) error {
		_, err := chromedp.Call(ctx, network.SetCookie,
			network.SetCookieParams{Name: cookie.Name, Value: cookie.Value, URL: url, Path: cookie.Path})
		return err
	}))
}

// Location returns the address of the page.
func (b *Browser) Location() string {
	b.t.Helper()
	return Run(b, "read the address", await[string]("true", "location.href"))
}

// Text returns the text that an element shows.
func (b *Browser) Text(selector string) string {
	b.t.Helper()
	return Run(b, "read "+selector, await[string](query(selector), `element.getClientRects().length ? element.innerText : ""`))
}

// Value returns what a field holds.
func (b *Browser) Value(selector string) string {
	b.t.Helper()
	return Run(b, "read "+selector, await[string](query(selector), "element.value"))
}

// Attribute returns an attribute of an element, or "" if it has none.
func (b *Browser) Attribute(selector, name string) string {
	b.t.Helper()
	return Run(b, "read "+selector, await[string](query(selector), fmt.Sprintf(`element.getAttribute(%q) ?? ""`, name)))
}

// WaitText waits until an element shows text. The page may reload meanwhile.
func (b *Browser) WaitText(selector, text string) {
	b.t.Helper()
	b.until(fmt.Sprintf("wait for %q in %s", text, selector), fmt.Sprintf(`(%s?.innerText ?? "").includes(%q)`, query(selector), text))
}
