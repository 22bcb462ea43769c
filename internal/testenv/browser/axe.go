package browser

import (
	"context"
	"os"
	"path/filepath"
	"sync"

	"github.com/chromedp/chromedp"

	"postlane/internal/testenv"
	"postlane/internal/testenv/install"
	"postlane/internal/testenv/programs"
)

var axeSource = sync.OnceValues(func() ([]byte, error) {
	ctx := context.Background()
	root, err := programs.Root(ctx)
	if err != nil {
		return nil, err
	}
	path := filepath.Join(root, install.CheckersFolder, "node_modules/axe-core/axe.min.js")
	if _, err := os.Stat(path); err != nil {
		if err := install.Checkers(ctx, root); err != nil {
			return nil, err
		}
	}
	return os.ReadFile(path)
})

// CheckAccessibility runs axe-core on the page as it stands, in its light and
// its dark colours, and fails the test for each finding. Frames are left out:
// open their pages by themselves.
func (b *Browser) CheckAccessibility() {
	b.t.Helper()
	source, err := axeSource()
	testenv.Must(b.t, err)
	b.do("load axe-core", chromedp.Evaluate[chromedp.Void](string(source)))
	b.runAxe(dark, `runOnly: ["color-contrast", "link-in-text-block"]`) // No other rule looks at colours.
	b.runAxe(wide, "")                                                  // It comes last: the test goes on in it.
}

func (b *Browser) runAxe(l look, options string) {
	b.t.Helper()
	b.do("switch to "+l.name, l.apply())
	for _, finding := range Eval[[]string](b, `axe.run({ iframes: false, preload: false, resultTypes: ["violations"], `+options+` })
		.then(({ violations }) => violations.flatMap(({ id, help, nodes }) => nodes.map(({ html }) => help + " (" + id + "): " + html)))`) {
		b.t.Errorf("%s, %s: %s", b.Location(), l.scheme, finding)
	}
}
