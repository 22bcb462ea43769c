package render_test

import (
	"strings"
	"testing"

	"golang.org/x/net/html"
	"golang.org/x/net/html/atom"
	"pgregory.net/rapid"

	"postlane/internal/platform/problem"
	"postlane/internal/testenv/expect"
	"postlane/internal/writing/render"
)

// checkAnyTemplate wants a problem, or else a valid mail with a way to
// unsubscribe, in which the name has not become markup.
func checkAnyTemplate(t tester, body, name string) {
	t.Helper()
	for _, format := range []render.Format{render.Markdown, render.HTML, render.Text} {
		source := render.Source{Format: format, Subject: "{{ name }}", Body: body, Newsletter: true, SignLink: signInClear}
		reader := render.Reader{Fields: render.Fields{"name": name, "unsubscribe_url": unsubscribeURL}, Tracking: tracked}
		var wire []byte
		_, err := render.Inspect(source)
		if err == nil {
			wire, err = compile(t, source).Append(nil, header(), reader)
		}
		if _, ok := problem.As(err); ok {
			continue
		}
		if err != nil {
			t.Fatalf("%v", err)
		}
		message := decode(t, wire)
		expect.Contains(t, message.Text, unsubscribeURL)
		canLeave := false
		for tokens := html.NewTokenizer(strings.NewReader(message.HTML)); tokens.Next() != html.ErrorToken; {
			token := tokens.Token()
			for _, attribute := range token.Attr {
				canLeave = canLeave || (token.DataAtom == atom.A && attribute.Val == unsubscribeURL)
				if attribute.Key == "injected" && !strings.Contains(body, "injected") && !strings.Contains(body, "raw") {
					t.Errorf("as %s, the name became markup in\n%s", format, message.HTML)
				}
			}
		}
		if !canLeave {
			t.Errorf("as %s, there is no unsubscribe link in\n%s", format, message.HTML)
		}
	}
}

const injection = `x injected=1 "' injected=1 --></style></title></script><i injected=1>`

func TestAnyJumbleOfMarkupGivesAValidMail(t *testing.T) {
	piece := rapid.SampledFrom([]string{
		"{{ name }}", "{{ name }}", "{{ unsubscribe_url }}", "{% if name %}", "{% endif %}", "{% if no %}<{% endif %}",
		"<", ">", "</", "/>", `"`, "'", "=", " ", "\n", "\n\n", "x", "&", "[", "](", ")", "*", "`", "https://example.org/", "?",
		"<a href=", `<a href="`, "</a>", "<p", "<p>", " style=", "<b hidden>", "<body>", "</body>", "</html>", "<pre>", "</pre>", "<li>",
		"<!--", "-->", "<!--[if mso]>", "<![endif]-->", "<!", "<?", "<![CDATA[", "<!doctype ",
		"<style>", "p{a:", "}", "</style>", "<style>p{a:b}</style>", "<script>", "</script>", "<title>", "</title>", "<plaintext>",
	})
	rapid.Check(t, func(t *rapid.T) {
		checkAnyTemplate(t, strings.Join(rapid.SliceOfN(piece, 1, 12).Draw(t, "pieces"), ""), injection)
	})
}

func FuzzTemplate(f *testing.F) {
	for _, body := range []string{
		"# Hi {{ name | default: 'you' }}\n{% for i in (1..3) %}\n- [{{ i }}](https://example.org/?n={{ name }})\n{% endfor %}",
		"<html><style>p{color:red}@media print{a{b:c}}</style><p class=x>{% if name %}<a href='{{ name }}'>{% endif %}<!--[if mso]><b><![endif]-->",
		"{% capture c %}{{ name }}{% endcapture %}{{ c | raw }}{% raw %}{{{% endraw %}<pre><ol><li>http://example.org).",
	} {
		f.Add(body, injection)
	}
	f.Fuzz(func(t *testing.T, body, name string) { checkAnyTemplate(t, body, name) })
}
