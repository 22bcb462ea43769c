package feed

import (
	"bytes"
	"encoding/json"
	"net/url"
	"strings"
	"testing"

	"postlane/internal/platform/problem"
	"postlane/internal/testenv"
	"postlane/internal/writing/blocks"
	"postlane/internal/writing/plaintext"
	"postlane/internal/writing/render"
	"postlane/internal/writing/render/dom"
)

// Whatever a feed holds, its posts can be stored and mailed, and link only to the web or a mailbox.
func FuzzFeed(f *testing.F) {
	f.Add([]byte(`<rss version="2.0"><channel><item><title>{{ a &amp;amp; b</title><link>/one</link><pubDate>Mon, 02 Jan 2006 15:04:05 MST</pubDate>` +
		`<description><![CDATA[<p>Hi <a href="../x">{% y</a><img src="a.png" width="200"></p>]]></description></item></channel></rss>`))
	f.Add([]byte(`<feed xmlns="http://www.w3.org/2005/Atom"><entry><id>1</id><link href="https://example.org/é"/>` +
		`<updated>2026-01-02T03:04:05-08:00</updated><author><name>Ana</name></author><content type="html">&lt;pre>x</content></entry></feed>`))
	f.Add([]byte(`{"version":"https://jsonfeed.org/version/1","items":[{"id":"1","url":"/one?a","image":"a.png","content_html":"<b>x",` +
		`"date_published":"9999-12-31T23:00:00-08:00","authors":[{"name":"Ana"}]}]}`))
	address := url.URL{Scheme: "https", Host: "blog.example.org", Path: "/feed"}
	f.Fuzz(func(t *testing.T, data []byte) {
		parsed, err := parse(t.Context(), bytes.NewReader(data), &address)
		if _, refused := problem.As(err); refused {
			return
		}
		testenv.Must(t, err)
		for _, it := range itemsOf(parsed, address) {
			checkPost(t, it.post())
		}
	})
}

func checkPost(t *testing.T, post blocks.Post) {
	t.Helper()
	if _, err := json.Marshal(post); err != nil || !plaintext.IsStorable(post.Title+post.URL+post.Summary+post.HTML+post.Image+post.Author) {
		t.Fatalf("%+v cannot be stored: %v", post, err)
	}
	for token := range dom.Tokens(post.HTML) {
		for _, a := range token.Attributes() {
			scheme, _, _ := strings.Cut(a.Val, ":")
			if (a.Key == "href" || a.Key == "src") && scheme != "https" && scheme != "http" && scheme != "mailto" {
				t.Errorf("the post has %s", token.Raw)
			}
		}
	}
	for format, body := range map[render.Format]string{
		render.Markdown: "{{ posts }}",
		render.Blocks:   `{"version":1,"sections":[{"columns":[{"blocks":[{"type":"posts","show":"full"},{"type":"posts"}]}]}]}`,
	} {
		design := render.Design{Feed: &blocks.Feed{Posts: []blocks.Post{post}}}
		outline, err := render.Inspect(render.Source{Subject: "{{ post_title }}", Format: format, Body: body, Design: design})
		if err != nil {
			t.Fatalf("%+v makes no mail in %s: %v", post, format, err)
		}
		if err := outline.CheckFields(render.NewsletterFields()); err != nil {
			t.Errorf("%+v is taken for Liquid in %s: %v", post, format, err)
		}
	}
}

func TestPlaceholderDateIsNoDate(t *testing.T) {
	for _, date := range []string{"9999-12-31T23:00:00-08:00", "0000-01-01T00:00:00+01:00"} {
		atom := `<feed xmlns="http://www.w3.org/2005/Atom"><entry><title>Tea</title><updated>` + date + `</updated></entry></feed>`
		parsed, err := parse(t.Context(), strings.NewReader(atom), &url.URL{})
		testenv.Must(t, err)

		if post := itemsOf(parsed, url.URL{})[0].post(); !post.Date.IsZero() {
			t.Errorf("%s is read as %v", date, post.Date)
		}
	}
}
