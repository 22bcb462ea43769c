package browser

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"strconv"
	"time"

	"github.com/chromedp/cdproto/input"
	"github.com/chromedp/cdproto/network"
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
	b.do("fill "+selector, chromedp.WaitVisible(chromedp.CSS(selector)), chromedp.Focus(chromedp.CSS(selector)),
		chromedp.Evaluate[chromedp.Void](`document.activeElement.select()`),
		chromedp.Func(func(ctx context.Context, _ *chromedp.Target) error {
			_, err := chromedp.Call(ctx, input.InsertText, input.InsertTextParams{Text: text})
			return err
		}))
}

// Choose sets the value of a select, date or colour field.
func (b *Browser) Choose(selector, value string) {
	b.t.Helper()
	// Finding and setting are one step, since a script may replace the field at any moment.
	b.until("choose "+value+" in "+selector, fmt.Sprintf(`((field, value) => {
		if (!field) return false;
		field.value = value;
		if (field.value !== value) return false;
		for (const type of ["input", "change"]) field.dispatchEvent(new Event(type, { bubbles: true }));
		return true;
	})(document.querySelector(%q), %q)`, selector, value))
}

// Upload picks the file at an absolute path in a file field.
func (b *Browser) Upload(selector, path string) {
	b.t.Helper()
	b.do("upload to "+selector, chromedp.SetUploadFiles(chromedp.CSS(selector), []string{path}))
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
	return Run(b, "read the address", chromedp.Location())
}

// Text returns the text that an element shows.
func (b *Browser) Text(selector string) string {
	b.t.Helper()
	return Run(b, "read "+selector, chromedp.Text(chromedp.CSS(selector)))
}

// Value returns what a field holds.
func (b *Browser) Value(selector string) string {
	b.t.Helper()
	return Run(b, "read "+selector, chromedp.Value(chromedp.CSS(selector)))
}

// Attribute returns an attribute of an element, or "" if it has none.
func (b *Browser) Attribute(selector, name string) string {
	b.t.Helper()
	return Run(b, "read "+selector, chromedp.AttributeValue(chromedp.CSS(selector), name)).Value
}

// WaitText waits until an element shows text. The page may reload meanwhile.
func (b *Browser) WaitText(selector, text string) {
	b.t.Helper()
	b.until(fmt.Sprintf("wait for %q in %s", text, selector), fmt.Sprintf(`(document.querySelector(%q)?.innerText ?? "").includes(%q)`, selector, text))
}

// until runs a script again and again until it gives true.
func (b *Browser) until(what, script string) {
	b.t.Helper()
	ctx, cancel := context.WithTimeout(b.tab, patience)
	defer cancel()
	for {
		done, err := chromedp.Run(ctx, chromedp.Evaluate[bool](script))
		if err == nil && done {
			return
		}
		if ctx.Err() != nil {
			b.fail(what, errors.Join(ctx.Err(), err))
		}
		time.Sleep(100 * time.Millisecond)
	}
}
