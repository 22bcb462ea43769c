package render_test

import (
	"reflect"
	"strings"
	"testing"

	"postlane/internal/platform/locale"
	"postlane/internal/testenv/expect"
	"postlane/internal/writing/render"
	"postlane/internal/writing/render/liquid"
)

var design = render.Design{
	Brand: render.Brand{Name: "Bo's", Color: "#112233", Address: "1 Main St\nTown"},
	Layout: `<html><head><title>{{ subject }}</title><style>a{color:{{ brand_color }}}</style>{% if mail_dark_mode %}<meta name="dark">{% endif %}</head>
<body><p data-html-only>{{ brand_name }}</p>{{ content }}<p>{{ brand_address | newline_to_br }}</p></body></html>`,
}

func TestBodyIsSetInTheLayoutUnlessItIsADocument(t *testing.T) {
	source := render.Source{Format: render.HTML, Subject: "A & {{ b }}", Body: `<a href="https://example.org">Go</a>`, Design: design}
	reader := render.Reader{Fields: render.Fields{"b": "<b>", "brand_name": "Another"}}
	message := send(t, source, reader)
	expect.Contains(t, message.HTML, "<title>A &amp; &lt;b&gt;</title>", "Bo&#39;s", `style="color:#112233">Go</a>`, "1 Main St<br>Town", `name="dark"`)
	expect.Equal(t, "the text part", message.Text, "Go ( https://example.org )\n\n1 Main St\nTown\n")

	source.Body = `<p style="color:#333">Dark text</p>`
	expect.Lacks(t, send(t, source, reader).HTML, `name="dark"`)

	source.Body = "<!-- saved -->\n<!DOCTYPE html><HTML><Body BGCOLOR=white><p>Mine</Body></HTML>"
	expect.Equal(t, "a document", send(t, source, reader).HTML, source.Body)
}

func TestPlainTextKeepsItsLayoutInTheTextPart(t *testing.T) {
	const body = "Hello,\n\n    indented  *text* <b>\nhttps://example.org/a_(b)."
	message := send(t, render.Source{Format: render.Text, Body: body, Design: design}, render.Reader{})
	expect.Equal(t, "the text part", message.Text, body+"\n\n1 Main St\nTown\n")
	expect.Contains(t, message.HTML, "<br>    indented  *text* &lt;b&gt;<br>", `href="https://example.org/a_(b)"`)
}

func TestPastedDesignKeepsWhatMailClientsNeed(t *testing.T) {
	kept := []string{
		`<!DOCTYPE html PUBLIC "-//W3C//DTD XHTML 1.0 Transitional//EN" "http://www.w3.org/TR/xhtml1/DTD/xhtml1-transitional.dtd">`,
		`<html xmlns:v="urn:schemas-microsoft-com:vml"><head>`,
		`<!--[if gte mso 9]><xml><o:OfficeDocumentSettings><o:AllowPNG/></o:OfficeDocumentSettings></xml><![endif]-->`,
		`<!--[if mso]><style>p{color:pink}</style><![endif]-->`,
		`<style>@import url("https://example.org/f.css?a;b"); @font-face{font-family:F;src:url(f.woff)} #outlook a{padding:0} *{margin:0}`,
		`@media only screen and (max-width: 600px) { .box { width: 100% !important } } /* p{color:grey} */`,
	}
	const rest = `.box{width:600px;font-family:"A B"} p{color:red;color:var(--c)} div > .box{color:blue} p{top:0 !important}
		tbody td{left:1px} @media print{p{color:black}} a:hover{color:green}</style></head><body>
		<![if !mso]><p class=box style="top:1px">A</p><![endif]><!--[if !mso]><!--><div><p class="box">B</div><!--<![endif]-->
		<table><tr><td>C</table></body></html>`
	got := htmlOf(t, render.HTML, strings.Join(kept, "\n")+rest, nil)
	expect.Contains(t, got, kept...)
	expect.Contains(t, got,
		`<![if !mso]><p class="box" style="color:red;color:var(--c);width:600px;font-family:&quot;A B&quot;;top:1px;top:0">A</p><![endif]>`,
		`<!--[if !mso]><!--><div><p class="box" style="width:600px;font-family:&quot;A B&quot;;color:blue;top:0">B</div><!--<![endif]-->`,
		`<table><tr><td style="left:1px">C</table>`,
		"@media print{p{color:black !important}} a:hover{color:green !important}")
}

func TestPastedDesignDeclaresTheCharsetThatIsSent(t *testing.T) {
	const utf8 = `<meta http-equiv="Content-Type" content="text/html; charset=utf-8">`
	for meta, want := range map[string]string{
		`<meta http-equiv=Content-Type content="text/html; charset=windows-1252">`: utf8,
		`<META CHARSET="iso-8859-1">`:             utf8,
		`<meta charset="UTF-8">`:                  `<meta charset="UTF-8">`,
		`<meta name="topic" content="charset=x">`: `<meta name="topic" content="charset=x">`,
	} {
		expect.Equal(t, meta, htmlOf(t, render.HTML, "<html>"+meta+"é", nil), "<html>"+want+"é")
	}
}

func TestTextPartSaysWhatTheHTMLShows(t *testing.T) {
	const body = `<html><head><title>Title</title><style>.phone{display:none}</style></head><body>
		<h1>News &amp; more</h1><div class="phone"><div>Twice</div>over</div>
		<table><tr><td>Tea</td><td>&nbsp;</td><td>4&nbsp;€</td></tr><tr><td>Cup</td><td>9</td></tr></table>
		<p>One
		line<br>Two, <a href="https://example.org/?a=1&amp;b=2">a link</a>, <a href="https://example.org">https://example.org</a>,
		<a href="#top">top</a>, <a href="mailto:bo@example.org">bo@example.org</a></p>
		<ol><li>First<ul><li>Inner</ul><li><p>Second</ol><a href="https://example.org/shop"><img src="a.png" alt="Shop"></a>
		<pre>a
  b</pre></body></html>`
	expect.Equal(t, "the text part", send(t, render.Source{Format: render.HTML, Body: body, Preheader: "Hidden"}, render.Reader{}).Text, strings.Join([]string{
		"News & more", "", "Tea 4\u00A0€", "Cup 9", "", "One line",
		"Two, a link ( https://example.org/?a=1&b=2 ), https://example.org, top, bo@example.org", "",
		"1. First", "  - Inner", "", "2. Second", "", "Shop ( https://example.org/shop )", "", "a", "  b", "",
	}, "\n"))
}

func TestPreheaderComesFirstAndIsHidden(t *testing.T) {
	got := send(t, render.Source{Format: render.Markdown, Preheader: "1 < 2", Body: "Hi", Design: design}, render.Reader{}).HTML
	expect.Contains(t, got, `<body><div style="display:none;max-height:0;overflow:hidden;mso-hide:all">1 &lt; 2&#847;`)
}

func TestNewsletterAlwaysShowsAnUnsubscribeLink(t *testing.T) {
	const link = `<a href="{{ unsubscribe_url }}">Leave</a>`
	for _, c := range []struct {
		format render.Format
		body   string
		own    bool
	}{
		{render.Text, "Hi", false},
		{render.Text, "Leave: {{ unsubscribe_url }}", true},
		{render.Markdown, "[Leave]({{ unsubscribe_url }})", true},
		{render.HTML, "<html><body>" + link + "</body></html>", true},
		{render.HTML, "<html><body>Hi</body></html>", false},
		{render.HTML, "<html><body>{% if vip %}" + link + "{% endif %}</body></html>", false},
		{render.HTML, "<html><body><!-- " + link + " --></body></html>", false},
		{render.HTML, "<html><style>a{display:none}</style><body>" + link + "</body></html>", false},
		{render.HTML, `<html><body><a href="{{ unsubscribe_url }}"> </a></body></html>`, false},
		{render.HTML, "<!--[if mso]><a href=<![endif]-->", false},
		{render.HTML, "<html><body>Hi<!-- left open", false},
		{render.HTML, "<html><body>Hi<style>left open", false},
		{render.HTML, `<html><body>Hi<a href="left open`, false},
	} {
		source := render.Source{Format: c.format, Body: c.body, Newsletter: true, Language: locale.French}
		message := send(t, source, render.Reader{Fields: render.Fields{"unsubscribe_url": unsubscribeURL}})
		if !strings.Contains(message.Text, unsubscribeURL) || strings.Contains(message.Text, "Se désabonner") == c.own {
			t.Errorf("%s has the text part\n%s", c.body, message.Text)
		}
		shown, _, _ := strings.Cut(message.HTML, "left open")
		shown, _, _ = strings.Cut(shown, "</body>")
		expect.Lacks(t, shown, "endif]--\"")
		expect.Contains(t, shown, `href="`+unsubscribeURL+`"`)
	}
}

func TestTrackingRewritesWebLinksOnly(t *testing.T) {
	untouched := []string{
		`<a href="mailto:help@example.com">`, `<a href="#offers">`, `<a href="tel:+331">`, `<img src="https://example.org/a.png">`,
		`<link href="https://example.org/a.css">`, `<a href="https://example.org/own" data-no-track>`,
	}
	source := render.Source{Format: render.HTML, SignLink: signInClear, Newsletter: true, Body: `<html><body>
		<a href="https://example.org/p?size=2&amp;tone=red&copy=1#top">A</a> <a href=" HTTP://example.org ">B</a>
		<a href="https://example.org/p?e={{ email }}">C</a> <a href="{{ site }}">D</a> <a href="https://example.org{{ host }}/">E</a>
		<!--[if mso]><v:roundrect href="https://example.org/vml"><![endif]-->` + strings.Join(untouched, "x</a>") + `x</a></body></html>`}
	fields := render.Fields{"email": "a+b@example.com", "site": "https://other.example/", "host": ".other.example", "unsubscribe_url": unsubscribeURL}
	template := compile(t, source)

	message := sendWith(t, template, render.Reader{Fields: fields, Tracking: tracked})
	for _, part := range []string{message.HTML, message.Text} {
		expect.Contains(t, part,
			trackedLink("https://example.org/p?size=2&tone=red&copy=1#top"), trackedLink("HTTP://example.org"),
			trackedLink("https://example.org/p?e=a%2Bb%40example.com"),
			// A reader's field chooses these hosts, so signing them would make an open redirect.
			"https://other.example/", "https://example.org.other.example/",
			"https://example.org/own", unsubscribeURL)
	}
	expect.Contains(t, message.HTML, untouched...)
	expect.Contains(t, message.HTML, trackedLink("https://example.org/vml"), `<img src="`+tracked.PixelURL+`"`)

	message = sendWith(t, template, render.Reader{Fields: fields})
	expect.Lacks(t, message.HTML+message.Text, "/c/", "/o/", `width="1"`)
	expect.Contains(t, message.HTML, `"https://example.org/p?size=2&amp;tone=red&copy=1#top"`)
}

func TestInspectListsWhatEveryBranchUses(t *testing.T) {
	outline, err := render.Inspect(render.Source{Format: render.Markdown, Subject: "{{ first_name | default: 'city' }}", Body: `{{ brand_name }}
{% assign title = job | upcase %}{{ title }} {% for tag in tags limit: 2 %}{{ tag.name }}{{ forloop.index }}{% endfor %}
{% if shop != blank %}{{ shop }} [a](https://example.org/?e={{ email }}){% else %}[b](offer.html) [c]({{ view_url }}){% endif %}
![](https://example.org/a.png) ![Cup](/b.png) [d](https://https://example.org) [e](mailto:bo) [f](https://example.org/100%) [b](offer.html)`})
	if err != nil {
		t.Fatal(err)
	}
	want := render.Outline{
		Fields: []liquid.Field{
			{Name: "first_name", Part: "subject", Line: 1, Optional: true},
			{Name: "job", Part: "body", Line: 2},
			{Name: "tags", Part: "body", Line: 2, Optional: true},
			{Name: "shop", Part: "body", Line: 3, Optional: true},
			{Name: "email", Part: "body", Line: 3},
			{Name: "view_url", Part: "body", Line: 3},
		},
		Links: []render.Link{
			{URL: "https://example.org/?e={{ email }}"},
			{URL: "offer.html", Malformed: true},
			{URL: "{{ view_url }}"},
			{URL: "https://https://example.org", Malformed: true},
			{URL: "mailto:bo", Malformed: true},
			{URL: "https://example.org/100%25"},
		},
		Images: []render.Image{{URL: "https://example.org/a.png"}, {URL: "/b.png", Alt: "Cup", HasAlt: true, Malformed: true}},
	}
	if !reflect.DeepEqual(outline, want) {
		t.Errorf("the outline is\n%v\nwant\n%v", outline, want)
	}
	expect.Contains(t, outline.CheckFields(render.NewsletterFields()).Error(), "Line 2: there is no field “job”")
}

func TestMistypedSchemeIsMalformedButAnApplicationsIsNot(t *testing.T) {
	for scheme, want := range map[string]bool{"htp": true, "htps": true, "ttps": true, "httpss": true, "htts": true, "https": false, "ftp": false, "shop": false} {
		outline, err := render.Inspect(render.Source{Format: render.Markdown, Body: "[a](" + scheme + "://example.com)"})
		if err != nil || outline.Links[0].Malformed != want {
			t.Errorf("%s: got %v, %v", scheme, outline.Links, err)
		}
	}
}

func TestFieldThatAnEditorEncodedIsAMalformedLink(t *testing.T) {
	outline, err := render.Inspect(render.Source{Format: render.HTML, Body: `<a href="https://example.org/?e=%7b%7b%20email%20%7d%7d">a</a>`})
	if err != nil || !outline.Links[0].Malformed {
		t.Errorf("got %v, %v", outline.Links, err)
	}
}
