package browser

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/chromedp/chromedp"
)

// await waits until the page has loaded and the first script gives an element,
// and returns what the second makes of that "element".
//
// Both run in one go, since a script may replace the element at any moment. They
// stand in for chromedp's queries, whose node ids a loading page makes void.
func await[T any](element, use string) chromedp.Action[T] {
	script := fmt.Sprintf(`(element => (element ? [(%s)] : []))(document.readyState === "complete" && (%s))`, use, element)
	return func(ctx context.Context, tab *chromedp.Target) (none T, _ error) {
		for {
			found, err := chromedp.Evaluate[[]T](script)(ctx, tab)
			if len(found) > 0 {
				return found[0], nil
			}
			if ctx.Err() != nil {
				return none, errors.Join(ctx.Err(), err)
			}
			time.Sleep(20 * time.Millisecond)
		}
	}
}

// until waits for a condition. The page may reload meanwhile.
func (b *Browser) until(what, condition string) {
	b.t.Helper()
	Run(b, what, await[bool](condition, "true"))
}

func query(selector string) string { return fmt.Sprintf(`document.querySelector(%q)`, selector) }

// shown gives the element only if it takes up room.
func shown(element string) string {
	return fmt.Sprintf(`[%s].find(e => e?.getClientRects().length)`, element)
}
