package document_test

import (
	"encoding/json"
	"reflect"
	"testing"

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
