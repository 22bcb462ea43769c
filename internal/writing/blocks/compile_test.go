package blocks_test

import (
	"html"
	"regexp"
	"strconv"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"postlane/internal/audience/field"
	"postlane/internal/platform/locale"
	"postlane/internal/testenv/expect"
	"postlane/internal/writing/render"
)

const unsubscribeURL = "https://example.com/unsubscribe/abc"

func source(lang locale.Lang, body string) render.Source {
	brand := render.Brand{Name: "The Shop", Color: "#0f766e", Background: "#f4f4f7", Address: "1 Quay Street"}
	return render.Source{Format: render.Blocks, Subject: "Hi", Body: body, Language: lang, Design: render.Design{Brand: brand}, Newsletter: true}
}

func preview(t rapid.TB, s render.Source, reader render.Reader) render.Preview {
	t.Helper()
	template, err := render.Compile(s)
	if err != nil {
		t.Fatalf("compile %s: %v", s.Body, err)
	}
	shown, err := template.Preview(reader)
	if err != nil {
		t.Fatalf("preview %s: %v", s.Body, err)
	}
	return shown
}

func mail(t rapid.TB, lang locale.Lang, body string, fields render.Fields) render.Preview {
	t.Helper()
	return preview(t, source(lang, body), render.Reader{Fields: fields})
}

// bodyText is the text part without the footer.
func bodyText(p render.Preview) string {
	text, _, _ := strings.Cut(p.Text, "The Shop\n1 Quay Street")
	return strings.TrimSpace(text)
}

func card(title string) string {
	return `{"blocks":[{"type":"card","image":{"url":"https://example.com/` + title + `.jpg","alt":"Photo","width":3000},"title":"` + title +
		`","price":"€24","label":"Buy","url":"https://example.com/` + title + `"}]}`
}

var twoProducts = withSections(`{"layout":"1-1","columns":[` + card("Mug") + "," + card("Vase") + `]}`)

func TestOutlookGetsColumnsAndPicturesAtTheirWidths(t *testing.T) {
	cells := regexp.MustCompile(`<!--\[if mso\]><td width="(\d+)"|<img [^>]*width="(\d+)"`)
	for layout, want := range map[string]string{
		"1": "536", "1-1": "280 256 280 256", "1-2": "187 163 373 349", "2-1": "373 349 187 163", "1-1-1": "186 162 186 162 186 162",
	} {
		columns := card("Mug") + strings.Repeat(","+card("Mug"), strings.Count(layout, "-"))

		shown := mail(t, "en", withSections(`{"layout":"`+layout+`","columns":[`+columns+`]}`), nil)

		var widths []string
		for _, match := range cells.FindAllStringSubmatch(shown.HTML, -1) {
			widths = append(widths, match[1]+match[2])
		}
		if got := strings.Join(widths, " "); got != want {
			t.Errorf("%s gives the widths %s, want %s", layout, got, want)
		}
	}
}

func TestTextPartReadsInOrderWithEachLinkOnce(t *testing.T) {
	const want = "Mug\n€24\n\nBuy ( https://example.com/Mug )\n\nVase\n€24\n\nBuy ( https://example.com/Vase )"
	if got := bodyText(mail(t, "en", twoProducts, nil)); got != want {
		t.Errorf("got\n%s\nwant\n%s", got, want)
	}
}

func TestDesignIsTrackedAndHasOneUnsubscribeLink(t *testing.T) {
	tracked := source("en", twoProducts)
	tracked.SignLink = func(destination, _ string) string { return destination[strings.LastIndex(destination, "/")+1:] }

	shown := preview(t, tracked, render.Reader{
		Fields:   render.Fields{"unsubscribe_url": unsubscribeURL},
		Tracking: render.Tracking{ClickURL: "https://example.com/c/", PixelURL: "https://example.com/o"},
	})

	expect.Contains(t, shown.HTML, `href="https://example.com/c/Mug"`, `href="https://example.com/c/Vase"`, `<img src="https://example.com/o"`)
	for _, part := range []string{shown.HTML, shown.Text} {
		if count := strings.Count(part, unsubscribeURL); count != 1 {
			t.Errorf("the unsubscribe link stands %d times in\n%s", count, part)
		}
	}
}

func TestChipShowsTheFieldOrItsFallback(t *testing.T) {
	pieces := rapid.SampledFrom([]string{`"`, "'", `\`, "}}", "%}", "{{", "<b>", "&", "n", "é", "-"})
	rapid.Check(t, func(t *rapid.T) {
		fallback := strings.Join(rapid.SliceOfN(pieces, 1, 6).Draw(t, "fallback"), "")
		body := documentOf(textBlock(`{<span data-field="first_name" data-fallback="` + html.EscapeString(fallback) + `">First name</span>!`))
		for name, want := range map[string]string{"": "{" + fallback + "!", "<Ana>": "{<Ana>!"} {
			if got := bodyText(mail(t, "en", body, render.Fields{"first_name": name})); got != want {
				t.Fatalf("got %q, want %q", got, want)
			}
		}
	})
}

func TestTypedLiquidWorksAndItsFaultNamesTheBlock(t *testing.T) {
	typed := documentOf(textBlock(`<p>{% if n &gt; 1 %}{{&nbsp;city | default: "R&amp;D" }}{% endif %} &lt;3</p>`))
	if got := bodyText(mail(t, "en", typed, render.Fields{"n": 2})); got != "R&D <3" {
		t.Errorf("got %q", got)
	}

	_, err := render.Compile(source("en", documentOf(`{"type":"html","html":"a\r\nb\rc"}`, textBlock("Hi {{ city | upcse }}"))))
	if err == nil || !strings.HasPrefix(err.Error(), "Section 2, column 1, block 2 (text): there is no filter “upcse”") {
		t.Errorf("got %v", err)
	}
	outline, _ := render.Inspect(source("en", documentOf(`{"type":"divider"}`, `{"type":"heading","text":"{{ ctiy }}"}`)))
	if err := outline.CheckFields(render.NewsletterFields()); err == nil || !strings.HasPrefix(err.Error(), "Section 2, column 1, block 2 (heading): there is no field") {
		t.Errorf("got %v", err)
	}
}

func TestConditionShowsABlockOnlyToThoseWhoMatch(t *testing.T) {
	fields := render.Fields{"city": "Lyon", "points": "120", "motto": `100%} "yes"`,
		"trial": field.Value{Text: "non", Meaning: field.No}, "joined": field.Value{Text: "03/04/2026", Meaning: "2026-04-03"}}
	for _, c := range []struct {
		field, op, value string
		shown            bool
	}{
		{"city", "is", "lyon", true}, {"city", "is", "Paris", false}, {"city", "is_not", "Lyon", false}, {"missing", "is_not", "Lyon", true},
		{"city", "contains", "YO", true}, {"city", "lacks", "yo", false}, {"missing", "lacks", "a", true},
		{"points", "greater", "99", true}, {"points", "less", "99", false}, {"missing", "less", "99", false},
		{"trial", "set", "", false}, {"trial", "is", "No", true}, {"joined", "greater", "2026-03-31", true}, {"joined", "is", "2026-04-03", true},
		{"city", "set", "", true}, {"missing", "set", "", false}, {"missing", "unset", "", true}, {"motto", "is", `100%} "yes"`, true},
	} {
		when := `"when":{"field":"` + c.field + `","op":"` + c.op + `","value":` + strconv.Quote(c.value) + `}`
		for _, body := range []string{
			documentOf(`{"type":"text","text":"Shown",` + when + `}`),
			withSections(`{` + when + `,"columns":[{"blocks":[` + textBlock("Shown") + `]}]}`),
		} {
			if got := bodyText(mail(t, "en", body, fields)) == "Shown"; got != c.shown {
				t.Errorf("%s: shown is %v", when, got)
			}
		}
	}
}
