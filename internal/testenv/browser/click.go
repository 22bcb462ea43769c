package browser

import (
	"context"
	"fmt"

	"github.com/chromedp/chromedp"
)

// guard keeps the mouse's events from all but one element, and notes in
// window.mouseGuard whether that one got its click.
const guard = `{
	const guard = (window.mouseGuard = new AbortController());
	let element;
	guard.missed = true;
	for (const type of ["pointerdown", "mousedown", "pointerup", "mouseup", "click"]) addEventListener(type, (event) => {
		element ??= %s;
		if (!element?.contains(event.target)) {
			event.preventDefault();
			event.stopImmediatePropagation();
		} else if (type === "click") {
			guard.missed = false;
			guard.abort();
		}
	}, { capture: true, signal: guard.signal });
}`

// click clicks the element that a JavaScript expression gives. A page may move
// between the aim and the click, as when a preview arrives. The click then does
// nothing, and is made again.
func click(element string) chromedp.Action[chromedp.Void] {
	attempt := chromedp.Steps(
		chromedp.WaitVisible(chromedp.JSPath(element)),
		chromedp.Evaluate[chromedp.Void](fmt.Sprintf(guard, element)),
		chromedp.Click(chromedp.JSPath(element)))
	return chromedp.Func(func(ctx context.Context, tab *chromedp.Target) error {
		for {
			if _, err := attempt(ctx, tab); err != nil {
				return err
			}
			// After a click that leaves the page, this finds no guard, or no page.
			if missed, _ := chromedp.Evaluate[bool](`window.mouseGuard?.abort(), !!window.mouseGuard?.missed`)(ctx, tab); !missed {
				return ctx.Err()
			}
		}
	})
}

func query(selector string) string { return fmt.Sprintf(`document.querySelector(%q)`, selector) }
