package campaigns_test

import (
	"bytes"
	"context"
	"fmt"
	"image"
	"image/png"
	"regexp"
	"testing"

	"github.com/chromedp/cdproto/input"
	"github.com/chromedp/chromedp"

	"postlane/internal/access/staff"
	"postlane/internal/testenv"
	"postlane/internal/testenv/browser"
	"postlane/internal/testenv/campaigntest"
)

func TestBrowserPastesAndDrops(t *testing.T) {
	s, f := setUp(t)
	b := signedIn(t, s)
	b.Open(s.URL + path(f.Create(campaigntest.Draft("Spring", f.List("News", 1))), "/edit"))
	var picture bytes.Buffer
	testenv.Must(t, png.Encode(&picture, image.NewGray(image.Rect(0, 0, 60, 40))))
	awaitImages := func(count int) {
		t.Helper()
		want := regexp.MustCompile(fmt.Sprintf(`^Text(\n\n!\[\]\(http\S+\.png\)){%d}\n\n$`, count))
		testenv.Eventually(t, "the body matches "+want.String(), func() bool { return want.MatchString(b.Value("#body")) })
	}

	b.Fill("#body", "Text")
	paste(b, fmt.Sprintf(`new File([Uint8Array.fromHex("%x")], "image.png", {type: "image/png"})`, picture.Bytes()))
	awaitImages(1)
	drop(b, "#body", writeFile(t, "one.png", picture.Bytes()), writeFile(t, "two.png", picture.Bytes()))
	awaitImages(3)
	drop(b, "h1", writeFile(t, "beside.png", picture.Bytes()))
	awaitImages(4)
	drop(b, "#body", writeFile(t, "menu.pdf", []byte("%PDF-1.7")))
	b.WaitText("#library[open]", "not a JPEG, PNG, GIF or WebP")
	b.Click("#library .row button")

	const document = `"<!DOCTYPE html><html><body>Hi</body></html>", "text/plain"`
	paste(b, document)
	if format := b.Value("[name=format]:checked"); format != "markdown" {
		t.Errorf("a design pasted into a text turns it into %s", format)
	}
	b.Press("Add")
	b.Click(`label:has([name=variant][value="0"])`)
	for _, design := range []string{"<!DOCTYPE html><html><body>Hi</body></html>", "<!-- Spring -->\n<div>Hi</div>", "<table><tr><td>Hi</td></tr></table>"} {
		b.Click("label:has([name=format][value=markdown])")
		b.Fill("#body", " ")
		paste(b, fmt.Sprintf(`%q, "text/plain"`, design))
		if own, other := b.Value("[name=format]:checked"), b.Value(`[name="format.1"]:checked`); own != "html" || other != "markdown" {
			t.Errorf("%q, pasted into an empty body, is taken as %s, and the other language as %s", design, own, other)
		}
	}
}

// paste offers the body a clipboard with one item, given as the arguments of items.add.
func paste(b *browser.Browser, item string) {
	browser.Eval[bool](b, `{
		const clipboardData = new DataTransfer();
		clipboardData.items.add(`+item+`);
		document.getElementById("body").dispatchEvent(new ClipboardEvent("paste", {clipboardData, bubbles: true, cancelable: true}));
	}`)
}

// drop drags files onto an element, as from a file manager.
func drop(b *browser.Browser, selector string, files ...string) {
	at := b.Box(selector)
	data := &input.DragData{Items: []*input.DragDataItem{}, Files: files, DragOperationsMask: 1}
	for _, step := range []input.DispatchDragEventType{input.DispatchDragEventTypeDragEnter, input.DispatchDragEventTypeDragOver, input.DispatchDragEventTypeDrop} {
		browser.Run(b, "drag over "+selector, chromedp.Func(func(ctx context.Context, _ *chromedp.Target) error {
			_, err := chromedp.Call(ctx, input.DispatchDragEvent, input.DispatchDragEventParams{Type: step, X: at.X + 10, Y: at.Y + 10, Data: data})
			return err
		}))
	}
}

func TestReviewNamesTheTagsOfAPastedMailchimpDesign(t *testing.T) {
	s, f := setUp(t)
	draft := campaigntest.Draft("Spring", f.List("News", 1))
	draft.Variants[0].Subject = "For *|FNAME|*"
	draft.Variants[0].Body = `*|IF:REWARDS|* <a href="*|UNSUB|*">Leave</a> |*|x|*|`
	s.As(staff.Editor).Get(path(f.Create(draft), "/review")).
		Want(200, "*|FNAME|* is a Mailchimp tag", "Write {{ first_name }}", "Write {{ unsubscribe_url }}", "*|IF:REWARDS|* is a Mailchimp tag").
		Want(200, "“*|UNSUB|*” leads nowhere").Without("*|x|* is")
}
