package blocks_test

import (
	"encoding/json"
	"slices"
	"strings"
	"testing"
	"unicode"
	"unicode/utf8"

	"postlane/internal/platform/problem"
	"postlane/internal/testenv"
	"postlane/internal/writing/blocks"
	"postlane/internal/writing/render"
	"postlane/internal/writing/render/dom"
)

// checkAnyDocument wants a problem, or else a document that can be stored again
// and makes a mail, which it returns.
func checkAnyDocument(t *testing.T, body string) render.Preview {
	t.Helper()
	cleaned, err := blocks.Clean(body)
	if _, refused := problem.As(err); refused {
		return render.Preview{}
	}
	testenv.Must(t, err)
	if _, err := blocks.Clean(cleaned); err != nil || !json.Valid([]byte(cleaned)) {
		t.Fatalf("%s is stored as %s: %v", body, cleaned, err)
	}
	_, err = render.Compile(source("en", cleaned))
	if _, refused := problem.As(err); refused && typesLiquid(cleaned) {
		return render.Preview{}
	}
	return mail(t, "en", cleaned, nil)
}

func typesLiquid(document string) bool {
	return strings.Contains(document, "{{") || strings.Contains(document, "{%")
}

func FuzzDocument(f *testing.F) {
	f.Add(withSections(`{"layout":"1-1","repeat":"items","background":"#102030","columns":[{"blocks":[{"type":"button","label":"Go","url":"example.org"}]},` +
		`{"blocks":[{"type":"image","width":50,"image":{"url":"https://example.org/a.png","width":30,"height":20}}]}]}`))
	f.Add(documentOf(`{"type":"heading","level":2,"text":"Hi"}`, `{"type":"social","links":[{"network":"mastodon","url":"https://example.org"}]}`))
	f.Add(documentOf(card("Tea"), `{"type":"html","html":"<b>","when":{"field":"a.b","op":"less","value":"3"}}`))
	f.Fuzz(func(t *testing.T, body string) { checkAnyDocument(t, body) })
}

func FuzzRichText(f *testing.F) {
	f.Add(`<p>Hi <span data-field="first_name" data-fallback="&quot;you" data-format="date"></span>, <a href="example.org?a&b"><b>look</b></a></p><ul><li>{<script>`)
	f.Fuzz(func(t *testing.T, text string) {
		quoted, _ := json.Marshal(text)
		shown := checkAnyDocument(t, documentOf(`{"type":"text","text":`+string(quoted)+`}`))
		if typesLiquid(text) {
			return
		}
		allowed := strings.Fields("html head meta title style body table tr td div p ul ol li a strong em b i br span")
		for token := range dom.Tokens(shown.HTML) {
			if token.IsStart() && !slices.Contains(allowed, token.Name) {
				t.Errorf("%q puts %s into the mail", text, token.Raw)
			}
		}
	})
}

// A condition's value is rewritten as Liquid, and must stay text there.
func FuzzCondition(f *testing.F) {
	f.Add(`say "hi" %} {{ x }} \`)
	f.Add("12.5")
	f.Fuzz(func(t *testing.T, value string) {
		if value == "" || value != strings.TrimSpace(value) || len(value) > 300 || !utf8.ValidString(value) || strings.ContainsFunc(value, unicode.IsControl) {
			return
		}
		quoted, _ := json.Marshal(value)
		for op, want := range map[string]bool{"is": true, "contains": true, "is_not": false, "lacks": false} {
			body := documentOf(`{"type":"text","text":"Matched","when":{"field":"note","op":"` + op + `","value":` + string(quoted) + `}}`)
			if got := strings.Contains(mail(t, "en", body, render.Fields{"note": value}).Text, "Matched"); got != want {
				t.Errorf("%q %s itself: got %t", value, op, got)
			}
		}
	})
}
