package blocks_test

import (
	"strconv"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"postlane/internal/platform/problem"
	"postlane/internal/testenv/budget"
	"postlane/internal/writing/blocks"
)

// documentOf has a spacer in its first section, and the blocks in its second.
func documentOf(blocksJSON ...string) string {
	return withSections(`{"columns":[{"blocks":[{"type":"spacer"}]}]}`, `{"columns":[{"blocks":[`+strings.Join(blocksJSON, ",")+`]}]}`)
}

func withSections(sections ...string) string {
	return `{"version":1,"sections":[` + strings.Join(sections, ",") + `]}`
}

func textBlock(html string) string { return `{"type":"text","text":` + strconv.Quote(html) + `}` }

func TestBadDocumentGetsAMessageThatNamesTheBlock(t *testing.T) {
	const second = "Section 2, column 1, block 2"
	after := func(block string) string { return documentOf(`{"type":"divider"}`, block) }
	for _, c := range []struct{ body, want string }{
		{"", "This is not a block document"},
		{"# Markdown", "This is not a block document"},
		{`[]`, "This is not a block document"},
		{`{"sections":[]}`, "needs “version”: 1"},
		{`{"version":2,"pages":[]}`, "needs “version”: 1"},
		{`{"version":1,"font":"comic","sections":[]}`, "“font” cannot be “comic”"},
		{withSections(`{"layout":"1-1","columns":[{"blocks":[]}]}`), "Section 1: the layout “1-1” needs its “columns” to number 2"},
		{withSections(`{"layout":"4","columns":[]}`), "Section 1: “layout” cannot be “4”"},
		{withSections(`{"repeat":"a %}","columns":[{}]}`), "Section 1: “a %}” is not the name of a field"},
		{withSections(`{"columns":[{}]}` + strings.Repeat(`,{"columns":[{}]}`, 100)), "Section 101: a mail can have 100 sections"},
		{documentOf(`{"type":"divider"}` + strings.Repeat(`,{"type":"divider"}`, 299)), "block 300 (divider): a mail can have 300 blocks"},
		{strings.TrimSuffix(after(`{"type":"text"}`), `}]}]}]}`), second + ": This is not a block document"},
		{after(`{"type":"carousel"}`), second + ": “type” cannot be “carousel”"},
		{after(`null`), second + ": “type” cannot be “”"},
		{after(`{"type":"heading","level":"big"}`), second + ": “level” has the wrong kind of value"},
		{after(`{"type":"heading","level":7}`), second + " (heading): “level” must be between 1 and 3"},
		{after(`{"type":"text","blocks":[{"type":"text"}]}`), second + ": “blocks” is not a setting here"},
		{after(`{"type":"text","text":` + strings.Repeat("[", 100_000)), second + ": "},
		{after(`{"type":"button","color":"red;x:y"}`), second + " (button): “color” cannot be “red;x:y”"},
		{after(`{"type":"social","links":[{"network":"fax"}]}`), second + " (social links): “network” cannot be “fax”"},
		{after(`{"type":"text","when":{"field":"city","op":"near"}}`), second + " (text): “op” cannot be “near”"},
		{after(textBlock(`<span data-field="a }}{{ b"></span>`)), second + " (text): “a }}{{ b” is not the name of a field"},
		{after(textBlock(strings.Repeat("<ul><li>", 9))), second + " (text): the text is nested more than 16"},
		{after(textBlock(strings.Repeat("<em>", 4000))), second + " (text): the text is nested more than 16"},
		{after(textBlock(strings.Repeat("x", 20_001))), second + " (text): “text” is longer than the limit of 20000"},
		{after(textBlock(strings.Repeat("x", blocks.MaxSize))), "larger than the limit of 1 MB"},
		{withSections(`{}` + strings.Repeat(`,{}`, 300_000)), "Section 1: "},
	} {
		var err error
		budget.Within(t, 512, c.body, func() { _, err = blocks.Clean(c.body) })
		if p, ok := problem.As(err); !ok || p.Field != "body" || !strings.Contains(p.Error(), c.want) {
			t.Errorf("%.200s gives %v, want %q", c.body, err, c.want)
		}
	}
}

func TestProblemCarriesTheBlocksID(t *testing.T) {
	_, err := blocks.Clean(documentOf(`{"id":"b7","type":"spacer","height":900}`))

	if p, _ := problem.As(err); p == nil || p.Arg("BlockID") != "b7" {
		t.Errorf("got %#v", p)
	}
}

func TestRichTextKeepsOnlyWhatItAllows(t *testing.T) {
	for written, want := range map[string]string{
		`<p style="color:red" onclick="x()">It's <b>on</b></p>`:         `<p>It's <b>on</b></p>`,
		`<p>a<script>alert(1)</script><img src=x onerror=alert(1)></p>`: `<p>a </p>`,
		`<a href="javascript:alert(1)">a</a>`:                           `a`,
		"<a href=\"java\tscript:alert(1)\">a</a>":                       `a`,
		`<a href="https://example.org/?a={{ email }}" target="x">a</a>`: `<a href="https://example.org/?a={{ email }}">a</a>`,
		`<ul><li><em>open`: `<ul><li><em>open</em></li></ul>`,
		`<span class="chip" data-field="city" data-fallback="here"></span>`: `<span data-field="city" data-fallback="here"></span>`,
	} {
		cleaned, err := blocks.Clean(documentOf(textBlock(written)))
		if got := strings.ReplaceAll(cleaned, "  ", " "); err != nil || got != documentOf(textBlock(want)) {
			t.Errorf("%s gives %s, %v, want %s", written, cleaned, err, want)
		}
	}
}

func TestCleaningAgainKeepsTheText(t *testing.T) {
	pieces := []string{"<p>", "</p>", "<ul>", "<li>", "</ul>", "<b>", "</b>", `<a href="/a?b&c">`, "</a>", "<br>", "<td>", "&", "&lt;", "'", `"`, "é", " ", "<", "{"}
	rapid.Check(t, func(t *rapid.T) {
		text := strings.Join(rapid.SliceOfN(rapid.SampledFrom(pieces), 0, 12).Draw(t, "text"), "")
		once, err := blocks.Clean(documentOf(textBlock(text)))
		if err != nil {
			t.Fatal(err)
		}
		twice, err := blocks.Clean(once)
		if err != nil || mail(t, "en", twice, nil).Text != mail(t, "en", once, nil).Text {
			t.Fatalf("%s\nbecomes\n%s\n%v", once, twice, err)
		}
	})
}
