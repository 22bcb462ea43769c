package render_test

import (
	"strings"
	"testing"

	"postlane/internal/testenv/expect"
	"postlane/internal/writing/render"
)

func TestAuthorsInlineStyleWinsAsInABrowser(t *testing.T) {
	const button = `<a href="https://example.org" style="color:#fff;background:#0066cc">Go</a>`
	for sheet, want := range map[string]string{
		`a:link{color:#0066cc}`:                          `style="color:#0066cc;color:#fff;background:#0066cc"`,
		`a{top:0}a:visited,a:hover{color:#0066cc}`:       `style="top:0;color:#fff;background:#0066cc;color:#fff !important"`,
		`a{top:0}@media screen{a{background-color:red}}`: `style="top:0;color:#fff;background:#0066cc;background:#0066cc !important"`,
		`a{top:0}a:hover{color:red !important}`:          `style="top:0;color:#fff;background:#0066cc"`,
		`a{top:0}p a:hover{color:red}`:                   `style="top:0;color:#fff;background:#0066cc"`,
	} {
		expect.Contains(t, htmlOf(t, render.HTML, "<style>"+sheet+"</style>"+button, nil), want)
	}
	expect.Lacks(t, htmlOf(t, render.HTML, "<style>a:link{color:#0066cc}</style>"+button, nil), "important")
}

func TestInliningGoesByWorkAndSaysWhenItGivesUp(t *testing.T) {
	nested := func(depth int) string {
		return "<style>b div div p{color:red}p{margin:0}</style>" + strings.Repeat("<div>", depth) + strings.Repeat("<p>a</p>", 2000)
	}
	for depth, gaveUp := range map[int]bool{30: false, 400: true} {
		outline, err := render.Inspect(render.Source{Format: render.HTML, Body: nested(depth)})

		inlined := strings.Contains(htmlOf(t, render.HTML, nested(depth), nil), `<p style="margin:0">`)
		if err != nil || outline.TooIntricateToInline != gaveUp || inlined == gaveUp {
			t.Errorf("%d deep: inlined is %v, the outline says %v, %v", depth, inlined, outline.TooIntricateToInline, err)
		}
	}
}

func TestLinkWithoutASchemeIsCompleted(t *testing.T) {
	source := render.Source{Format: render.Markdown, SignLink: signInClear,
		Body: "[Site](www.example.org/a) [Write](ana@example.org) [Port](example.org:8080/{{ id }}) <a href='//example.org'>CDN</a> [Own]({{ email }})"}
	fields := render.Fields{"id": 7, "email": "bo@example.org"}

	plain, followed := send(t, source, render.Reader{Fields: fields}), send(t, source, render.Reader{Fields: fields, Tracking: tracked})

	for _, address := range []string{"https://www.example.org/a", "mailto:ana@example.org", "https://example.org:8080/7", "https://example.org", "mailto:bo@example.org"} {
		expect.Contains(t, plain.HTML, `href="`+address+`"`)
		expect.Contains(t, plain.Text, "( "+address+" )")
	}
	expect.Contains(t, followed.HTML, trackedLink("https://www.example.org/a"))
}

func TestOnlyALinkThatCannotWorkIsMalformed(t *testing.T) {
	for address, want := range map[string]bool{
		"/shop": true, "shop": true, "offer.html": true, "../a": true, "#": true, "": true, "*|UNSUB|*": true, "ana@example": true,
		"www.example.org/a": false, "Example.CO.UK": false, "shop.github.io": false, "ana@example.org": false, "#top": false, "tel:+331": false,
		"{{ site }}/a": false, "{% if a %}https://example.org{% else %}https://example.com{% endif %}": false,
	} {
		outline, err := render.Inspect(render.Source{Format: render.HTML, Body: `<a href="` + address + `">a</a>`})
		if err != nil || outline.Links[0].Malformed != want {
			t.Errorf("%s: got %v, %v", address, outline.Links, err)
		}
	}
}

func TestMarkdownImageGetsAWidthThatFitsItsPlace(t *testing.T) {
	const upload, outside = "https://example.com/uploads/a-1200x800.jpeg", "https://example.org/large.jpg"
	for body, want := range map[string]string{
		"| A | B |\n|-|-|\n| ![a](" + upload + ") | ![b](" + upload + ") |": `alt="a" width="247" style="width:100%"></td>` + "\n" + `<td><img src="` + upload + `" alt="b" width="247"`,
		"> - ![a](" + upload + ")":                                   `width="470"`,
		"![a](" + outside + ")":                                      `width="518" style="width:auto"`,
		"Look:\n[![a](" + outside + ")](https://example.org)\nNice.": `width="518" style="width:auto"`,
		"![a](" + outside + ") Follow us":                            `alt="a"> Follow`,
		"![a](https://example.com/uploads/a-64x64.png)":              `alt="a"></p>`,
	} {
		expect.Contains(t, htmlOf(t, render.Markdown, body, nil), want)
	}
}
