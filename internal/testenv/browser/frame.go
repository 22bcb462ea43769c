package browser

import (
	"context"
	"fmt"

	"github.com/chromedp/chromedp"

	"postlane/internal/testenv"
)

// BePhone makes the browser a narrow one with a touch screen.
func (b *Browser) BePhone() {
	b.t.Helper()
	b.do("become a phone", chromedp.EmulateViewport(int64(narrow.width), int64(narrow.height), chromedp.EmulateMobile, chromedp.EmulateTouch))
}

// Frame is a page from another site, inside the browser's. Chromium runs it as
// a tab of its own, which reads the page, while input goes through the outer one.
type Frame struct {
	*Browser
	outer *Browser
}

// Frame waits for the page's one frame from another site.
func (b *Browser) Frame() Frame {
	b.t.Helper()
	inner := &Browser{t: b.t}
	testenv.Eventually(b.t, "a frame from another site", func() bool {
		targets, err := chromedp.Targets(b.tab)
		testenv.Must(b.t, err)
		for _, target := range targets {
			if target.Type == "iframe" {
				var detach context.CancelFunc
				inner.tab, detach = chromedp.NewContext(b.tab, chromedp.WithTargetID(target.TargetID))
				b.t.Cleanup(detach)
				return true
			}
		}
		return false
	})
	testenv.Must(b.t, chromedp.Do(inner.tab))
	return Frame{inner, b}
}

// Tap scrolls to an element of the frame, and presses on it.
func (f Frame) Tap(selector string) {
	f.t.Helper()
	x, y := f.Box(selector).Middle()
	Eval[bool](f.outer, fmt.Sprintf(`new Promise(done => {
		scrollBy(0, document.querySelector("iframe").getBoundingClientRect().y + %f - innerHeight / 2);
		requestAnimationFrame(() => requestAnimationFrame(() => setTimeout(done, 50, true)));
	})`, y))
	frame := f.outer.Box("iframe")
	f.outer.do("tap "+selector, chromedp.MouseClickXY(frame.X+x, frame.Y+y))
}

// Write taps a field of the frame, and types into it.
func (f Frame) Write(selector, text string) {
	f.t.Helper()
	f.Tap(selector)
	f.outer.Type(text)
}
