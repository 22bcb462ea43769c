package document_test

import (
	"encoding/json"
	"fmt"
	"reflect"
	"strings"
	"testing"

	"postlane/internal/platform/problem"
	"postlane/internal/testenv"
	"postlane/internal/writing/blocks"
	"postlane/internal/writing/document"
	"postlane/internal/writing/render"
)

func TestMarkdownBecomesBlocksAndLosesNothing(t *testing.T) {
	v, err := document.Variant{Format: render.Markdown, Body: `# Hi {{ first_name | default: "you" }}

A [link]({{ shop_url }}) for {{ city | upcase }}.

- **one**

[Go]({{ reset_url }} "button")

---

![A cup](https://example.org/cup.png)

> Wise words

Use ` + "`code`"}.AsBlocks()
	testenv.Must(t, err)
	var d blocks.Document
	testenv.Must(t, json.Unmarshal([]byte(v.Body), &d))

	want := []blocks.Block{
		{Type: "logo"},
		{Type: "heading", Level: 1, Text: `Hi <span data-field="first_name" data-fallback="you"></span>`},
		{Type: "text", Text: "<p>A <a href=\"{{ shop_url }}\">link</a> for {{ city | upcase }}.</p><ul>\n<li><strong>one</strong></li>\n</ul>"},
		{Type: "button", Label: "Go", URL: "{{ reset_url }}"},
		{Type: "divider"},
		{Type: "image", Image: &blocks.Picture{URL: "https://example.org/cup.png", Alt: "A cup"}},
		{Type: "quote", Text: "<p>Wise words</p>"},
		{Type: "html", HTML: "<p>Use <code>code</code></p>"},
	}
	if got := d.Sections[0].Columns[0].Blocks; !reflect.DeepEqual(got, want) {
		t.Errorf("the blocks are\n%+v, want\n%+v", got, want)
	}
}

// Whatever converts must still compile, and show each field that it showed.
func FuzzAsBlocks(f *testing.F) {
	f.Add("# Hi {{ first_name | default: \"you\" }}\n\n[Go]({{ shop_url }} \"button\")\n\n> {{ city | upcase }}\n\n![A *cup*](https://example.org/cup.png)")
	f.Add("{% if vip %}\n- **{{ perk }}**\n{% endif %}\n\n| a |\n|---|\n| `{{ b }}` |")
	f.Fuzz(func(t *testing.T, body string) {
		written := document.Variant{Format: render.Markdown, Body: body}
		before, err := shown(written)
		if err != nil {
			return
		}
		converted, err := written.AsBlocks()
		if _, refused := problem.As(err); refused {
			return
		}
		testenv.Must(t, err)

		after, err := shown(converted)

		if err != nil {
			t.Fatalf("%q becomes %s: %v", body, converted.Body, err)
		}
		for name, value := range sampleFields {
			if text := fmt.Sprint(value); strings.Contains(before, text) && !strings.Contains(after, text) {
				t.Errorf("%q loses %s as %s", body, name, converted.Body)
			}
		}
	})
}

var sampleFields = render.Fields{"first_name": "Zoé", "shop_url": "https://shop.example.org", "vip": "VIP7", "perk": "Free7", "b": "Bee7"}

func shown(v document.Variant) (html string, err error) {
	template, err := render.Compile(v.Source(render.Design{}))
	if err != nil {
		return "", err
	}
	mail, err := template.Preview(render.Reader{Fields: sampleFields})
	return mail.HTML, err
}
