package browser

import (
	"context"
	"os"
	"path/filepath"

	"github.com/chromedp/cdproto/emulation"
	"github.com/chromedp/chromedp"
)

// look is one way in which people see a page.
type look struct {
	name          string
	width, height int
	scheme        string
}

var (
	wide   = look{"wide", 1280, 800, "light"}
	narrow = look{"narrow", 390, 800, "light"}
	dark   = look{"dark", 1280, 800, "dark"}
)

func (l look) apply() chromedp.Action[chromedp.Void] {
	return chromedp.Steps(
		chromedp.EmulateViewport(int64(l.width), int64(l.height)),
		chromedp.Func(func(ctx context.Context, _ *chromedp.Target) error {
			_, err := chromedp.Call(ctx, emulation.SetEmulatedMedia, emulation.SetEmulatedMediaParams{
				Features: []*emulation.MediaFeature{
					{Name: "prefers-color-scheme", Value: l.scheme},
					{Name: "prefers-reduced-motion", Value: "reduce"},
				},
			})
			return err
		}))
}

// Screenshot saves the whole page as NAME-wide.png, NAME-narrow.png and
// NAME-dark.png in the folder that POSTLANE_TEST_SCREENSHOTS names. Without
// that variable it does nothing.
func (b *Browser) Screenshot(name string) {
	b.t.Helper()
	folder := os.Getenv("POSTLANE_TEST_SCREENSHOTS")
	if folder == "" {
		return
	}
	if err := os.MkdirAll(folder, 0o750); err != nil {
		b.t.Fatal(err)
	}
	const lossless = 100
	for _, l := range []look{narrow, dark, wide} { // Wide comes last: the test goes on in it.
		b.do("switch to "+l.name, l.apply())
		capture := chromedp.FullScreenshot(lossless)
		if Eval[bool](b, `document.documentElement.scrollHeight <= innerHeight`) {
			capture = chromedp.CaptureScreenshot() // The other shifts a short right-to-left page sideways.
		}
		picture := Run(b, "take a screenshot", capture)
		if err := os.WriteFile(filepath.Join(folder, name+"-"+l.name+".png"), picture, 0o600); err != nil {
			b.t.Fatal(err)
		}
	}
}
