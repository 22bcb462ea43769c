package browser

import (
	"context"

	"github.com/chromedp/chromedp"
)

// aim scrolls to an element and gives its box. It keeps the mouse's events from
// all others, and notes in window.mouseGuard whether this one got its click.
const aim = `(() => {
	const guard = (window.mouseGuard = new AbortController());
	guard.missed = true;
	for (const type of ["pointerdown", "mousedown", "pointerup", "mouseup", "click"]) addEventListener(type, (event) => {
		if (!element.contains(event.target)) {
			event.preventDefault();
			event.stopImmediatePropagation();
		} else if (type === "click") {
			guard.missed = false;
			guard.abort();
		}
	}, { capture: true, signal: guard.signal });
	element.scrollIntoViewIfNeeded();
	return element.getClientRects()[0].toJSON();
})()`

// click clicks the element that a JavaScript expression gives. A page may move
// between the aim and the click, as when a preview arrives. The click then does
// nothing, and is made again.
func click(element string) chromedp.Action[chromedp.Void] {
	return chromedp.Func(func(ctx context.Context, tab *chromedp.Target) error {
		for {
			box, err := await[Box](shown(element), aim)(ctx, tab)
			if err != nil {
				return err
			}
			if _, err := chromedp.MouseClickXY(box.Middle())(ctx, tab); err != nil {
				return err
			}
			// After a click that leaves the page, this finds no guard, or no page.
			if missed, _ := chromedp.Evaluate[bool](`window.mouseGuard?.abort(), !!window.mouseGuard?.missed`)(ctx, tab); !missed {
				return ctx.Err()
			}
		}
	})
}
