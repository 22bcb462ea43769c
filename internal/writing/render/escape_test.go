package render_test

import (
	"net/url"
	"strings"
	"testing"

	"golang.org/x/net/html"
	"pgregory.net/rapid"

	"postlane/internal/testenv/expect"
	"postlane/internal/writing/render"
)

func TestValueIsEscapedOnceAndOnlyInHTML(t *testing.T) {
	const shop = "Bo's <Tea> & Co"
	for _, format := range []render.Format{render.Markdown, render.HTML, render.Text} {
		source := render.Source{Format: format, Subject: "At {{ shop }}", Preheader: "{{ shop }}!", Body: "Visit {{ shop }}."}
		message := send(t, source, render.Reader{Fields: render.Fields{"shop": shop}})
		expect.Equal(t, "the subject", message.Subject, "At "+shop)
		expect.Equal(t, "the text part", message.Text, "Visit "+shop+".\n")
		expect.Contains(t, message.HTML, "Visit Bo&#39;s &lt;Tea&gt; &amp; Co.", "Bo&#39;s &lt;Tea&gt; &amp; Co!")
	}
}

func TestValueIsEscapedForItsPlace(t *testing.T) {
	fields := render.Fields{
		"email": "ana+news@example.com", "name": `A "b" <c>`, "slug": "a b/c?d#e", "lines": "one\r\n<two>",
		"site": "https://example.org/a b?x=1&y=%C3%A9", "script": " JaVa\tScript:alert(1)", "app": "myapp://open",
		"color": "red;}</style>", "markup": "<b>bold</b>", "host": "www.example.org/shop",
		"onward": "www.example.org/go?to=https://b.example",
	}
	for body, want := range map[string]string{
		`<a href="{{ onward }}">`:                                                 `<a href="https://www.example.org/go?to=https://b.example">`,
		`<a href="https://example.org/p?e={{ email }}">`:                          `<a href="https://example.org/p?e=ana%2Bnews%40example.com">`,
		`<a href="https://example.org/p?e={{ email | url_encode }}">`:             `<a href="https://example.org/p?e=ana%2Bnews%40example.com">`,
		`{% assign e = email | url_encode %}<a href="https://a.example/?{{e}}">`:  `<a href="https://a.example/?ana%2Bnews%40example.com">`,
		`<a href="https://example.org/{{ slug }}?a=1&amp;b={{ slug }}">`:          `<a href="https://example.org/a%20b/c%3Fd%23e?a=1&amp;b=a%20b%2Fc%3Fd%23e">`,
		`<a href="mailto:{{ email }}">`:                                           `<a href="mailto:ana+news@example.com">`,
		`<a href="{{ site }}">`:                                                   `<a href="https://example.org/a%20b?x=1&amp;y=%C3%A9">`,
		`<a href="{{ site }}&e={{ email }}">`:                                     `<a href="https://example.org/a%20b?x=1&amp;y=%C3%A9&amp;e=ana%2Bnews%40example.com">`,
		`<a href="http://{{ site }}">`:                                            `<a href="https://example.org/a%20b?x=1&amp;y=%C3%A9">`,
		`<a href="http://{{ host }}">`:                                            `<a href="http://www.example.org/shop">`,
		`<a href="{{ host }}?e={{ email }}">`:                                     `<a href="https://www.example.org/shop?e=ana%2Bnews%40example.com">`,
		`<a href="{{ script }}">`:                                                 `<a href="#">`,
		`<a href="{{ "java" }}{{ "script:x" }}">`:                                 `<a href="#">`,
		`<a href="{{ app }}">`:                                                    `<a href="myapp://open">`,
		`<img alt={{ name }}>`:                                                    `<img alt="A &#34;b&#34; &lt;c&gt;">`,
		`<img alt='{{ missing | default: "x" }}'>`:                                `<img alt="x">`,
		`<p style="color:{{ color }}">`:                                           `<p style="color:red/style">`,
		`<title>{{ markup | raw }}</title>`:                                       `<title>&lt;b&gt;bold&lt;/b&gt;</title>`,
		`<!-- {{ name }} -->`:                                                     `<!-- A &#34;b&#34; &lt;c&gt; -->`,
		`<!--[if mso]><v:rect href="https://a.example/?{{ email }}"><![endif]-->`: `<!--[if mso]><v:rect href="https://a.example/?ana%2Bnews%40example.com"><![endif]-->`,
		`{{ markup | escape }} {{ markup | raw }}`:                                `&lt;b&gt;bold&lt;/b&gt; <b>bold</b>`,
		`{{ lines | newline_to_br }}`:                                             `one<br>&lt;two&gt;`,
		`{% capture hi %}<i>{{ markup }}</i>{% endcapture %}{{ hi }}`:             `<i>&lt;b&gt;bold&lt;/b&gt;</i>`,
		`<script>alert("{{ name }}")</script><p onclick="alert(1)">x`:             `<p>x`,
		`<<script></script>{{ email }}`:                                           `< ana+news@example.com`,
		`<a href="javascript:alert(1)">x</a>`:                                     `<a>x</a>`,
	} {
		expect.Equal(t, body, htmlOf(t, render.HTML, body, fields), want)
	}
}

func TestValueInALinkIsEncodedInEveryFormatAndPart(t *testing.T) {
	for format, body := range map[render.Format]string{
		render.Markdown: "[Profile](https://example.org/p?e={{ email }})",
		render.HTML:     `<a href="https://example.org/p?e={{ email }}">Profile</a>`,
		render.Text:     "Profile (https://example.org/p?e={{ email }}).",
	} {
		message := send(t, render.Source{Format: format, Body: body}, render.Reader{Fields: render.Fields{"email": "ana+news@example.com"}})
		expect.Contains(t, message.HTML, `href="https://example.org/p?e=ana%2Bnews%40example.com"`)
		expect.Contains(t, message.Text, "https://example.org/p?e=ana%2Bnews%40example.com")
	}
}

func TestValueIsNeitherMarkdownNorLiquid(t *testing.T) {
	const name = "*[x](https://example.org)* {{ email }} zqxv0z"
	expect.Equal(t, "a name", htmlOf(t, render.Markdown, "**{{ name }}**", render.Fields{"name": name}), "<p><strong>"+name+"</strong></p>")
}

func TestAnyValueReadsBackFromEveryPlace(t *testing.T) {
	template := compile(t, render.Source{
		Format: render.HTML, Body: `<a title='{{ v }}' href="https://example.org/{{ v }}?v={{ v }}">[{{ v }}]</a>`,
	})
	rapid.Check(t, func(t *rapid.T) {
		v := strings.ReplaceAll(awkwardText().Draw(t, "value"), "\x00", "")
		message := sendWith(t, template, render.Reader{Fields: render.Fields{"v": v}})
		tokens := html.NewTokenizer(strings.NewReader(message.HTML))
		tokens.Next()
		anchor := tokens.Token()
		tokens.Next()
		expect.Equal(t, "the text", tokens.Token().Data, "["+unixLines(v)+"]")
		expect.Equal(t, "the attribute", anchor.Attr[0].Val, unixLines(v))
		address, err := url.Parse(anchor.Attr[1].Val)
		if err != nil {
			t.Fatalf("%v", err)
		}
		expect.Equal(t, "the path", address.Path, "/"+v)
		expect.Equal(t, "the query", address.Query().Get("v"), v)
		expect.Contains(t, message.Text, "["+unixLines(v)+"]")
	})
}

// awkwardText mixes any text with what means something in a mail, HTML or a URL.
func awkwardText() *rapid.Generator[string] {
	piece := rapid.OneOf(rapid.String(), rapid.SampledFrom([]string{
		" ", "  ", "\t", "\n", "\r\n", "\r", "\n.\n", "=", "=?utf-8?q?x?=", `"`, `\`, "<", ">", "&amp;", "%41", "é", "😀", ",", "(",
		"\r\nBcc: bo@example.org", "\r\n--=_alternative--\r\n", strings.Repeat("x", 74), strings.Repeat("word ", 30),
	}))
	return rapid.Map(rapid.SliceOfN(piece, 0, 12), func(pieces []string) string { return strings.Join(pieces, "") })
}
