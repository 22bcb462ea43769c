package blocks_test

import (
	"context"
	"fmt"
	"net/http"
	"net/http/httptest"
	"path"
	"regexp"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/chromedp/cdproto/emulation"
	"github.com/chromedp/chromedp"

	"postlane/internal/platform/link"
	"postlane/internal/platform/locale"
	"postlane/internal/testenv/browser"
	"postlane/internal/writing/blocks"
	"postlane/internal/writing/content"
	"postlane/internal/writing/render"
)

// inbox shows mails in Chromium, with the pictures of the designs.
type inbox struct {
	*browser.Browser
	url  string
	mail atomic.Pointer[string]
}

func newInbox(t *testing.T) *inbox {
	t.Helper()
	in := &inbox{Browser: browser.New(t)}
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if data, ok := blocks.SamplePicture(path.Base(r.URL.Path)); ok {
			w.Write(data)
			return
		}
		w.Write([]byte(*in.mail.Load()))
	}))
	t.Cleanup(server.Close)
	in.url = server.URL
	return in
}

func (in *inbox) show(html string) {
	html = strings.ReplaceAll(html, "https://example.com", in.url)
	in.mail.Store(&html)
	in.Open(in.url)
}

func (in *inbox) become(width int64, scheme string) {
	browser.Run(in.Browser, "change the screen", chromedp.Steps(chromedp.EmulateViewport(width, 800),
		chromedp.Func(func(ctx context.Context, _ *chromedp.Target) error {
			_, err := chromedp.Call(ctx, emulation.SetEmulatedMedia, emulation.SetEmulatedMediaParams{
				Features: []*emulation.MediaFeature{{Name: "prefers-color-scheme", Value: scheme}},
			})
			return err
		})))
}

type box struct{ Left, Right, Top, Bottom, Width float64 }

// box returns where the first text that starts so stands, or the picture whose address ends so.
func (in *inbox) box(text string) box {
	return browser.Eval[box](in.Browser, fmt.Sprintf(`((text) => {
		const texts = document.createTreeWalker(document.body, NodeFilter.SHOW_TEXT), range = document.createRange();
		while (texts.nextNode() && !texts.currentNode.data.startsWith(text));
		range.selectNode([...document.images].find((image) => image.src.endsWith(text)) ?? texts.currentNode);
		return range.getBoundingClientRect().toJSON();
	})(%q)`, text))
}

var twoSamples = strings.NewReplacer("Mug.jpg", "sample-mug-520x520.jpg", "Vase.jpg", "sample-vase-520x520.jpg").Replace(twoProducts)

func TestColumnsStandSideBySideAndStackOnAPhone(t *testing.T) {
	in, html := newInbox(t), mail(t, "en", twoSamples, nil).HTML
	withoutSheets := regexp.MustCompile(`(?s)<style>@media.*?</style>`).ReplaceAllString(html, "")
	for _, c := range []struct {
		name, html    string
		screen        int64
		width         float64
		areSideBySide bool
	}{
		{"wide", html, 900, 256, true}, {"phone", html, 375, 335, false},
		{"wide, without style sheets", withoutSheets, 900, 256, true}, {"phone, without style sheets", withoutSheets, 375, 256, false},
	} {
		in.become(c.screen, "light")
		in.show(c.html)

		mug, vase := in.box("mug-520x520.jpg"), in.box("vase-520x520.jpg")
		if mug.Width != c.width || vase.Width != c.width || (vase.Left > mug.Right) != c.areSideBySide || (vase.Top > mug.Bottom) == c.areSideBySide {
			t.Errorf("%s: the pictures are at %+v and %+v", c.name, mug, vase)
		}
	}
}

// flaws lists what a reader would find wrong: a mail wider than the screen, a
// picture that is missing, or a text with less contrast than WCAG 2 asks.
const flaws = `(() => {
	const luminance = (color) => color.match(/[\d.]+/g).slice(0, 3).map((v) => (v <= 10 ? v / 3294 : ((v / 255 + 0.055) / 1.055) ** 2.4))
		.reduce((sum, v, i) => sum + v * [0.2126, 0.7152, 0.0722][i], 0.05);
	const behind = (e) => (getComputedStyle(e).backgroundColor === "rgba(0, 0, 0, 0)" ? behind(e.parentElement) : getComputedStyle(e).backgroundColor);
	const found = [...document.images].filter((image) => !image.naturalWidth).map((image) => image.src);
	if (document.documentElement.scrollWidth > innerWidth) found.push("too wide");
	for (const texts = document.createTreeWalker(document.body, NodeFilter.SHOW_TEXT); texts.nextNode(); ) {
		const { data, parentElement } = texts.currentNode;
		const ratio = luminance(getComputedStyle(parentElement).color) / luminance(behind(parentElement));
		if (data.trim() && Math.max(ratio, 1 / ratio) < 4.49) found.push(data + " " + ratio);
	}
	return found;
})()`

var everyOtherBlock = withSections(`{"background":"gray","columns":[{"blocks":[
	{"type":"video","image":{"url":"https://example.com/uploads/sample-hills-1200x600.jpg"},"url":"https://example.org"},
	{"type":"quote","text":"<a href='https://example.org'>`+strings.Repeat("long", 50)+`</a>","author":"A reader"},
	{"type":"html","html":"<b>Plain</b>"}]}]}`,
	`{"columns":[{"blocks":[{"type":"html","html":"<p style='color:#222222'>Its own colour</p>"}]}]}`,
	`{"background":"#777777","columns":[{"blocks":[{"type":"text","size":"small","text":"On a <a href='https://example.org'>middle</a> grey"}]}]}`)

func TestEveryDesignFitsAPhoneAndIsLegibleLightAndDark(t *testing.T) {
	in := newInbox(t)
	for lang, brand := range map[locale.Lang]string{"en": "#facc15", "fr": "#111827"} {
		for _, design := range append(blocks.Designs(lang, "https://example.com"), blocks.Design{Name: "other", Body: everyOtherBlock}) {
			s := source(lang, design.Body)
			s.Design.Brand.Color = brand
			in.show(preview(t, s, render.Reader{Fields: render.Fields{"unsubscribe_url": unsubscribeURL}}).HTML)
			for _, scheme := range []string{"light", "dark"} {
				in.become(320, scheme)
				if found := browser.Eval[[]string](in.Browser, flaws); len(found) > 0 {
					t.Errorf("%s in %s, %s: %q", design.Name, brand, scheme, found)
				}
			}
			in.Screenshot("design-" + design.Name + "-" + string(lang))
		}
	}
}

func TestWholeMailMirrorsForARightToLeftLanguage(t *testing.T) {
	in := newInbox(t)
	in.become(900, "light")
	brand := content.Brand{Name: "The Shop", Color: "#0f766e", Background: "#f4f4f7"}
	const markdown = "Start\n\n- Item\n\n> Quote\n\n| One | Two |\n|-|-|\n| a | b |"
	designs := map[string]render.Source{"blocks": {Format: render.Blocks, Body: withSections(
		`{"columns":[{"blocks":[`+textBlock("<p>Start</p><ul><li>Item</li></ul>")+`,{"type":"quote","text":"Quote"}]}]}`,
		`{"layout":"1-1","columns":[{"blocks":[`+textBlock("One")+`]},{"blocks":[`+textBlock("Two")+`]}]}`,
	), Design: render.Design{Brand: brand.ForMail(link.Builder{})}}}
	for _, layout := range []string{"card", "letter", "magazine"} {
		designs[layout] = render.Source{Format: render.Markdown, Body: markdown, Design: (&content.Snapshot{Brand: brand, BuiltInLayout: layout}).Design(link.Builder{})}
	}
	for name, s := range designs {
		boxes := map[locale.Lang][]box{}
		for _, s.Language = range []locale.Lang{"en", "he", "fa-IR"} {
			in.show(preview(t, s, render.Reader{Fields: render.Fields{"unsubscribe_url": unsubscribeURL}}).HTML)
			for _, text := range []string{"Start", "Item", "Quote", "One", "Two", "Unsubscribe", "View in browser"} {
				boxes[s.Language] = append(boxes[s.Language], in.box(text))
			}
		}
		for i, plain := range boxes["en"] {
			for _, lang := range []locale.Lang{"he", "fa-IR"} {
				if gap := plain.Left + boxes[lang][i].Right - 900; gap < -2 || gap > 2 {
					t.Errorf("%s in %s: text %d is at %+v, which does not mirror %+v", name, lang, i, boxes[lang][i], plain)
				}
			}
		}
	}
}
