package render_test

import (
	"strings"
	"testing"

	"postlane/internal/platform/problem"
	"postlane/internal/testenv/budget"
	"postlane/internal/testenv/expect"
	"postlane/internal/writing/render"
	"postlane/internal/writing/render/mimemail"
)

// Each body is within the limit of size, and of a kind that makes some parser slow.
func TestOddBodyOfTheLargestSizeIsCheap(t *testing.T) {
	fill := func(start, piece string) string {
		return start + strings.Repeat(piece, (render.MaxBody-len(start))/len(piece))
	}
	const styled = "<style>div div div p{color:red}</style>"
	for format, bodies := range map[render.Format][]string{
		render.HTML: {
			fill(styled, "<div>"), fill(styled, "<p>"), fill(styled, "<b><p>"), fill("<a ", "a=b "), fill("", `<a href="http://a.example/">`),
			fill("<style>", "p{a:b}"), fill("<style>p{"+strings.Repeat("a:b;", 500)+"}</style>", "<p>"),
			"<p><style>p{" + strings.Repeat("a:b;", 100_000) + "}p{" + strings.Repeat("c:d;", 100_000) + "}</style>",
			fill("", "<!--[if"), fill("", "<ul><li>"), fill("", "zqxv1z"),
		},
		render.Markdown: {
			fill("", "*a "), fill("", "*a_ "), fill("", "["), fill("", "[a]\n"), fill("", "`a``"), fill("", "<a "), fill("", "~~a "),
			fill("", "http://"), fill("", "a@"), fill("", "*a_\n"), fill("", "[a]: b\n"), fill("", "<!--"),
		},
		render.Text: {fill("", "http://"), fill("http://a", ".)"), fill("", "\n")},
	} {
		for _, body := range bodies {
			budget.Within(t, 512, string(format)+" "+body[:60], func() {
				_, err := render.Compile(render.Source{Format: format, Body: body, Newsletter: true})
				if _, isProblem := problem.As(err); err != nil && !isProblem {
					t.Errorf("%.60s: %v", body, err)
				}
			})
		}
	}
}

func TestRepeatedValueCannotTakeAMailPastItsLimit(t *testing.T) {
	const loop = "{% for i in (1..100) %}{{ v }}{% endfor %}"
	for _, c := range []struct{ name, body, value string }{
		{"in both parts", loop, "x"},
		{"escaped", loop, `"`},
		{"encoded", "{% for i in (1..20) %}{{ v }}{% endfor %}", "é"},
		{"in a link", `<a href="https://example.org/?` + loop + `">a</a>`, "&"},
		{"by reference", "[a]: https://example.org/{{ v }}" + strings.Repeat("\n\n[a]", 20_000), "x"},
		{"by an inlined rule", "<style>p{color:{{ v }}}</style>" + strings.Repeat("\n\na", 20_000), "x"},
	} {
		template := compile(t, render.Source{Format: render.Markdown, Body: c.body})
		large := render.Reader{Fields: render.Fields{"v": strings.Repeat(c.value, 60_000)}}
		budget.Within(t, 512, c.name, func() {
			wire, err := template.Append(nil, header(), large)
			if err == nil {
				t.Fatalf("%s: a mail of %d MB", c.name, len(wire)>>20)
			}
			expect.Contains(t, err.Error(), "larger than the limit of 10 MB")
		})
		// A preview is not encoded.
		if _, err := template.Preview(large); err == nil && c.name != "encoded" {
			t.Errorf("%s: the preview has no limit", c.name)
		}
		sendWith(t, template, render.Reader{Fields: render.Fields{"v": c.value}})
	}
}

func TestMailThatIsTooLargeForEveryReaderDoesNotCompile(t *testing.T) {
	constant := `{{ mail_language` + strings.Repeat(` | replace: "", "`+strings.Repeat("x", 200)+`"`, 2) + ` }}`
	references := "[a]: https://example.org/" + constant + strings.Repeat("\n\n[a]", 20_000)
	for name, source := range map[string]render.Source{
		"encoded":           {Body: "{% for i in (1..1000) %}" + strings.Repeat("é", 1000) + "{% endfor %}"},
		"constant":          {Body: references},
		"in a branch":       {Body: "{% if a %}\n" + references + "\n{% endif %}"},
		"in the subject":    {Subject: "{% for i in (1..20000) %}" + constant + "{% endfor %}"},
		"repeated subjects": {Subject: "{% for i in (1..20000) %}Hello{% endfor %}", Design: render.Design{Layout: strings.Repeat("{{ subject }}", 4000) + "{{ content }}"}},
	} {
		source.Format = render.Markdown
		budget.Within(t, 256, name, func() {
			_, err := render.Inspect(source)
			if p, ok := problem.As(err); !ok || p.ID != "render.too_large_mail" {
				t.Errorf("%s gives %v", name, err)
			}
		})
	}
}

func TestLargestBodyAndAttachmentsFitTheLimit(t *testing.T) {
	files := mimemail.EncodeFiles([]mimemail.Attachment{{Name: "a.pdf", Data: make([]byte, 10<<20)}})
	template := compile(t, render.Source{Format: render.Text, Body: strings.Repeat("é", render.MaxBody/2), Files: files})
	if wire, err := template.Append(nil, header(), render.Reader{}); err != nil || len(wire) > 25<<20 {
		t.Errorf("got %d bytes, %v", len(wire), err)
	}
}
