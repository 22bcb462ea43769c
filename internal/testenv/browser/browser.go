// Package browser drives headless Chromium for tests. Elements are named by
// CSS selectors, and every step waits for its element. A script error, a breach
// of the Content-Security-Policy, a missing asset or a server error fails the
// test by itself.
package browser

import (
	"context"
	"fmt"
	"net/http"
	"os"
	"slices"
	"sync"
	"testing"
	"time"

	"github.com/chromedp/cdproto/network"
	"github.com/chromedp/cdproto/page"
	"github.com/chromedp/chromedp"

	"postlane/internal/testenv"
)

// patience bounds each step. It is long because the machine may be busy.
const patience = 90 * time.Second

// Browser is one Chromium with one tab and cookies of its own.
type Browser struct {
	t   testing.TB
	tab context.Context

	mu     sync.Mutex
	faults []string
}

// New starts Chromium, in English, and closes it when the test ends. It takes
// the program named by POSTLANE_TEST_CHROMIUM, or else looks in the usual places.
func New(t testing.TB, extra ...chromedp.ExecAllocatorOption) *Browser {
	t.Helper()
	options := []chromedp.ExecAllocatorOption{
		chromedp.DisableGPU,
		chromedp.WindowSize(wide.width, wide.height),
		chromedp.Flag("accept-lang", "en"),
		chromedp.Flag("disable-component-update", true),
		chromedp.Flag("disable-quic", true),
		// As in a desktop browser, a frame from another site is a target of its own.
		chromedp.Flag("site-per-process", true),
		// No page under test may reach past this machine.
		chromedp.Flag("host-resolver-rules", "MAP * ~NOTFOUND, EXCLUDE localhost, EXCLUDE 127.0.0.1"),
	}
	if program := os.Getenv("POSTLANE_TEST_CHROMIUM"); program != "" {
		options = append(options, chromedp.ExecPath(program))
	}
	tab, closeTab := chromedp.NewContext(context.Background(), chromedp.WithAllocatorOptions(append(options, extra...)...))
	b := &Browser{t: t, tab: tab}
	var watchers sync.WaitGroup
	t.Cleanup(func() {
		closeTab()
		watchers.Wait()
		for _, fault := range b.faults {
			t.Errorf("browser: %s", fault)
		}
	})
	if err := chromedp.Do(tab); err != nil {
		t.Fatalf("start Chromium (make test installs it): %v", err)
	}
	b.watch(&watchers)
	b.do("size the window", wide.apply())
	return b
}

// watch notes faults and accepts dialogs until the tab closes.
func (b *Browser) watch(watchers *sync.WaitGroup) {
	console := chromedp.Console(b.tab)
	watchers.Go(func() {
		for message, err := range console {
			// The console also complains of a form answered with 422, so
			// requests are judged by their responses, below.
			failed := message.IsException() || message.Type == chromedp.ConsoleError
			if err == nil && failed && message.Source != "network" {
				b.note(fmt.Sprintf("%s (%s)", message, message.URL))
			}
		}
	})

	assets := []network.ResourceType{
		network.ResourceTypeStylesheet, network.ResourceTypeScript, network.ResourceTypeImage, network.ResourceTypeFont,
	}
	responses := chromedp.Events(b.tab, network.ResponseReceived)
	watchers.Go(func() {
		for event, err := range responses {
			if err != nil {
				return
			}
			status := event.Response.Status
			if status == http.StatusInternalServerError || status >= http.StatusBadRequest && slices.Contains(assets, event.Type) {
				b.note(fmt.Sprintf("%s answered %d", event.Response.URL, status))
			}
		}
	})

	dialogs := chromedp.Events(b.tab, page.JavascriptDialogOpening)
	watchers.Go(func() {
		for _, err := range dialogs {
			if err == nil {
				// If this fails, so does the step that waits behind the dialog.
				_, _ = chromedp.Call(b.tab, page.HandleJavaScriptDialog, page.HandleJavaScriptDialogParams{Accept: true})
			}
		}
	})
}

func (b *Browser) note(fault string) {
	b.mu.Lock()
	defer b.mu.Unlock()
	b.faults = append(b.faults, fault)
}

// Run performs any chromedp action, for what the methods do not cover.
func Run[T any](b *Browser, what string, action chromedp.Action[T]) T {
	b.t.Helper()
	ctx, cancel := context.WithTimeout(b.tab, patience)
	defer cancel()
	result, err := chromedp.Run(ctx, action)
	if err != nil {
		b.fail(what, err)
	}
	return result
}

// Eval returns the value of a JavaScript expression, awaiting a promise.
func Eval[T any](b *Browser, expression string) T {
	b.t.Helper()
	return Run(b, "evaluate "+expression, chromedp.Evaluate[T](expression, chromedp.EvalAwaitPromise))
}

func (b *Browser) do(what string, steps ...chromedp.Action[chromedp.Void]) {
	b.t.Helper()
	Run(b, what, chromedp.Steps(steps...))
}

// fail ends the test, and shows what the page said at that moment.
func (b *Browser) fail(what string, err error) {
	b.t.Helper()
	ctx, cancel := context.WithTimeout(b.tab, 5*time.Second)
	defer cancel()
	shown, _ := chromedp.Run(ctx, chromedp.Evaluate[string](`location.href + "\n" + document.body.innerText.slice(0, 3000)`))
	b.t.Fatalf("%s: %v\nthe page: %s", what, err, shown)
}

// AsPerson is an option of New. Without it, Postlane takes the browser for a robot and counts nothing.
func AsPerson() chromedp.ExecAllocatorOption { return chromedp.UserAgent(testenv.Firefox) }
