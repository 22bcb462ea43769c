package render_test

import (
	"fmt"
	"strconv"
	"strings"
	"testing"

	"postlane/internal/platform/locale"
	"postlane/internal/writing/blocks"
	"postlane/internal/writing/render"
)

const paragraph = `<p class="text">Les jours rallongent, and we have been busy: here is what we have made since the last issue, and what comes next.</p>` + "\n"

// document has about size bytes, five links, and extra at its start.
func document(size int, extra string) string {
	var links strings.Builder
	for i := range 5 {
		fmt.Fprintf(&links, `<a href="https://example.org/story/%d?utm_source=news&amp;utm_medium=mail">Story %d</a>`, i, i)
	}
	return "<html><head><style>.text{margin:0}</style></head><body><h1>Hello {{ first_name }} {{ last_name }}</h1>" + extra +
		strings.Repeat(paragraph, size/len(paragraph)) + links.String() + `<a href="{{ unsubscribe_url }}">Leave</a></body></html>`
}

// offers are independent conditions, on the field that flags makes.
func offers(count int) string {
	var text strings.Builder
	for bit := range count {
		fmt.Fprintf(&text, `{%% if flags[%d] %%}<p>Offer %d</p>{%% endif %%}`, bit, bit)
	}
	return text.String()
}

func flags(bits int) []any {
	all := make([]any, 16)
	for bit := range all {
		all[bit] = bits>>bit&1 == 1
	}
	return all
}

func BenchmarkAppend(b *testing.B) {
	for _, c := range []struct{ name, body string }{
		{"tiny", "<p>Hello {{ first_name }}</p>"},
		{"10KB", document(10_000, "")},
		{"100KB", document(100_000, "")},
		{"loop", document(10_000, `{% if plan == "1" %}<p>Pro</p>{% else %}{{ city | default: "Paris" | upcase }}{% endif %}
			{% for i in (1..20) %}<p>{{ i }}: {{ first_name }}{% if forloop.last %}.{% endif %}</p>{% endfor %}`)},
		{"2048 shapes", document(10_000, offers(11))},
		{"256 large shapes", document(100_000, offers(8))},
		{"every reader unlike", document(10_000, offers(16))},
	} {
		b.Run(c.name, func(b *testing.B) {
			template := compile(b, render.Source{Format: render.HTML, Subject: "Hello {{ first_name }}", Body: c.body, Newsletter: true, SignLink: signInClear})
			h := header()
			fields := render.Fields{"first_name": "Zoé", "last_name": "Martin", "unsubscribe_url": unsubscribeURL}
			var wire []byte
			b.ReportAllocs()
			for n := 0; b.Loop(); n++ {
				fields["plan"], fields["flags"] = strconv.Itoa(n%3), flags(n)
				var err error
				if wire, err = template.Append(wire[:0], h, render.Reader{Fields: fields, Tracking: tracked}); err != nil {
					b.Fatal(err)
				}
			}
		})
	}
}

func BenchmarkBlocks(b *testing.B) {
	design := blocks.Designs(locale.English, "https://example.com")[0]
	template := compile(b, render.Source{Format: render.Blocks, Subject: design.Subject, Body: design.Body, Newsletter: true, SignLink: signInClear})
	h, fields := header(), render.Fields{"first_name": "Zoé", "unsubscribe_url": unsubscribeURL}
	var wire []byte
	b.ReportAllocs()
	for b.Loop() {
		var err error
		if wire, err = template.Append(wire[:0], h, render.Reader{Fields: fields, Tracking: tracked}); err != nil {
			b.Fatal(err)
		}
	}
}

func BenchmarkLiteral(b *testing.B) {
	frame, h := newFrame(b), header()
	for _, size := range []int{500, 10_000} {
		b.Run(strconv.Itoa(size), func(b *testing.B) {
			literal := render.Literal{Subject: "Your receipt", HTML: strings.Repeat(paragraph, size/len(paragraph))}
			var wire []byte
			b.ReportAllocs()
			for b.Loop() {
				var err error
				if wire, err = frame.Append(wire[:0], h, literal); err != nil {
					b.Fatal(err)
				}
			}
		})
	}
}
