package render_test

import (
	"html"
	"slices"
	"testing"

	"postlane/internal/testenv/expect"
	"postlane/internal/writing/render"
	"postlane/internal/writing/render/href"
)

func TestUTMTagsJoinTheQueryWithOrWithoutTracking(t *testing.T) {
	const tags = "utm_source=news&utm_medium=email&utm_campaign=th%C3%A9+%26+co"
	for written, want := range map[string]string{
		"https://example.org/p?x=1#top":                   "https://example.org/p?x=1&" + tags + "#top",
		"https://example.org":                             "https://example.org?" + tags,
		"www.example.org/p?":                              "https://www.example.org/p?" + tags,
		"https://example.org/#/cart?utm_source=a":         "https://example.org/?" + tags + "#/cart?utm_source=a",
		"https://example.org/?e={{ email }}#x":            "https://example.org/?e=a%40example.com&" + tags + "#x",
		"https://example.org/?UTM_Source=own&utm_medium=": "https://example.org/?UTM_Source=own&utm_medium=&utm_campaign=th%C3%A9+%26+co",
		"https://example.org/?not_utm_source=1":           "https://example.org/?not_utm_source=1&" + tags,
	} {
		template := compile(t, render.Source{
			Format: render.HTML, Body: `<a href="` + written + `">Go</a>`, SignLink: signInClear,
			UTM: href.UTM{Source: "news", Medium: "email", Campaign: "thé & co"},
		})
		fields := render.Fields{"email": "a@example.com"}

		plain := sendWith(t, template, render.Reader{Fields: fields})
		followed := sendWith(t, template, render.Reader{Fields: fields, Tracking: tracked})

		expect.Contains(t, plain.HTML, `"`+html.EscapeString(want)+`"`)
		expect.Contains(t, plain.Text, " "+want+" ")
		expect.Contains(t, followed.HTML, `"`+trackedLink(want)+`"`)
	}
}

func TestUTMTagsLeaveOtherAddressesAlone(t *testing.T) {
	template := compile(t, render.Source{Format: render.HTML, Newsletter: true, UTM: href.UTM{Source: "news"}, Body: `
		<a href="mailto:a@example.com">A</a> <a href="#top">B</a> <a href="{{ site }}">C</a>
		<a href="https://example.org/signed" data-no-track>D</a> <img src="https://example.org/a.png">`})
	message := sendWith(t, template, render.Reader{Fields: render.Fields{"site": "https://example.org/own", "unsubscribe_url": unsubscribeURL}})
	expect.Lacks(t, message.HTML+message.Text, "utm_")
}

func TestLinkNamesAreTheTrackedLinksAsWritten(t *testing.T) {
	names, err := render.LinkNames(render.Source{Format: render.Markdown, Design: render.Design{Brand: render.Brand{URL: "https://shop.example"}}, Body: `
[Yes](https://example.org/rsvp?who={{ email }}&answer=yes) [No](https://example.org/rsvp?who={{ email }}&answer=no)
{% if vip %}[Shop]({{ brand_url }}/a){% else %}[Shop](www.example.org) [Again](https://www.example.org){% endif %}
[Leave]({{ unsubscribe_url }}) [Write](mailto:a@example.com)`})
	want := []string{
		"https://example.org/rsvp?who={{ email }}&answer=yes", "https://example.org/rsvp?who={{ email }}&answer=no", "https://shop.example/a", "https://www.example.org",
	}
	if err != nil || !slices.Equal(names, want) {
		t.Errorf("got %q, %v", names, err)
	}
}
