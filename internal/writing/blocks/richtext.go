package blocks

import (
	"cmp"
	"fmt"
	"regexp"
	"strconv"
	"strings"

	"github.com/microcosm-cc/bluemonday"
	"golang.org/x/net/html"
	"golang.org/x/net/html/atom"

	"postlane/internal/platform/problem"
)

// maxDepth leaves room for four lists in one another, with marked-up links in them.
const maxDepth = 16

// safeLink matches an address with a harmless scheme, or with none.
var safeLink = regexp.MustCompile(`^(?i)\s*(?:(?:https?|mailto|tel|sms):|[^:]*(?:[/?#{]|$))`)

// A field is a "chip": <span data-field="first_name" data-fallback="there" data-format="date">.
var (
	lineOfText = newPolicy()
	richText   = newPolicy().AllowElements("p", "ul", "ol", "li").AllowAttrs("href").Matching(safeLink).OnElements("a")
)

func newPolicy() *bluemonday.Policy {
	return bluemonday.NewPolicy().AddSpaceWhenStrippingTag(true).AllowElements("strong", "em", "b", "i", "br", "span").
		AllowAttrs("data-field", "data-fallback", "data-format").OnElements("span")
}

// cleanText leaves in a text what the policy allows, with every element closed.
func cleanText(key string, text *string, policy *bluemonday.Policy) error {
	if err := checkLength(key, *text, maxText); err != nil || !strings.Contains(*text, "<") {
		return err
	}
	nodes, err := parseText(policy.Sanitize(*text))
	if err != nil {
		return errTooDeep()
	}
	var cleaned strings.Builder
	for _, node := range nodes {
		if err := checkNode(node, 1); err != nil {
			return err
		}
		if err := html.Render(&cleaned, node); err != nil {
			return fmt.Errorf("write rich text: %w", err)
		}
	}
	*text = strings.TrimSpace(browserSpelling.Replace(cleaned.String()))
	return checkLength(key, *text, maxText)
}

// browserSpelling writes an apostrophe and a line break as a browser does, so that
// the editor reads back the same text.
var browserSpelling = strings.NewReplacer("&#39;", "'", "<br/>", "<br>")

func parseText(text string) ([]*html.Node, error) {
	return html.ParseFragment(strings.NewReader(text), &html.Node{Type: html.ElementNode, Data: "div", DataAtom: atom.Div})
}

func errTooDeep() error {
	return problem.TooLarge(field, "blocks.too_deep", "Limit", strconv.Itoa(maxDepth))
}

func checkNode(node *html.Node, depth int) error {
	if node.Type == html.ElementNode && depth > maxDepth {
		return errTooDeep()
	}
	if name := attribute(node, "data-field"); name != "" {
		return cmp.Or(checkFieldName(name), checkLength("data-fallback", attribute(node, "data-fallback"), maxShortText),
			oneOf("data-format", attribute(node, "data-format"), "money", "date"))
	}
	for child := range node.ChildNodes() {
		if err := checkNode(child, depth+1); err != nil {
			return err
		}
	}
	return nil
}

func attribute(node *html.Node, key string) string {
	for _, a := range node.Attr {
		if a.Key == key {
			return a.Val
		}
	}
	return ""
}

// text returns cleaned text with the styles that mail needs, and with Liquid for its chips.
func (w *writer) text(cleaned string) string {
	nodes, _ := parseText(cleaned) // It has been parsed before.
	var out strings.Builder
	for i, node := range nodes {
		w.writeNode(&out, node, i == 0)
	}
	return out.String()
}

func (w *writer) writeNode(out *strings.Builder, node *html.Node, first bool) {
	if node.Type == html.TextNode {
		out.WriteString(escape(node.Data))
		return
	}
	if attribute(node, "data-field") != "" {
		out.WriteString(chip(node))
		return
	}
	gap := "12px"
	if first || node.Parent != nil {
		gap = "0"
	}
	attributes := ""
	switch node.DataAtom {
	case atom.Br:
		out.WriteString("<br>")
		return
	case atom.P:
		attributes = ` style="margin:` + gap + ` 0 0"`
	case atom.Ul, atom.Ol: // Outlook indents by the margin alone.
		attributes = ` style="margin:` + gap + ` 0 0;margin-` + w.start + `:24px;padding:0"`
	case atom.A:
		attributes = ` class="link" href="` + escape(attribute(node, "href")) + `" style="color:` + w.palette.accent.String() + `"`
	}
	out.WriteString("<" + node.Data + attributes + ">")
	for child := range node.ChildNodes() {
		w.writeNode(out, child, false)
	}
	if node.DataAtom == atom.P && node.FirstChild == nil {
		out.WriteString("<br>") // An empty line that the author left.
	}
	out.WriteString("</" + node.Data + ">")
}

func chip(node *html.Node) string {
	object := attribute(node, "data-field")
	switch attribute(node, "data-format") {
	case "money":
		object += " | money"
	case "date":
		object += ` | date: "long"`
	}
	if fallback := attribute(node, "data-fallback"); fallback != "" {
		object += " | default: " + quote(fallback)
	}
	return "{{ " + object + " }}"
}

var (
	typedLiquid = regexp.MustCompile(`(?s)\{\{.*?\}\}|\{%.*?%\}`)
	htmlEscaper = strings.NewReplacer("&", "&amp;", "<", "&lt;", ">", "&gt;", `"`, "&quot;")
)

// escape prepares text for HTML or for an attribute. Liquid that the author has
// typed in it stays Liquid, as in the other formats.
func escape(text string) string {
	var out strings.Builder
	done := 0
	for _, match := range typedLiquid.FindAllStringIndex(text, -1) {
		out.WriteString(htmlEscaper.Replace(text[done:match[0]]))
		out.WriteString(strings.ReplaceAll(text[match[0]:match[1]], "\u00A0", " ")) // Browsers turn some typed spaces into no-break ones.
		done = match[1]
	}
	rest := htmlEscaper.Replace(text[done:])
	if before, ok := strings.CutSuffix(rest, "{"); ok {
		rest = before + "&#123;" // It would join the braces of a chip that follows.
	}
	return out.String() + rest
}

var anyTag = regexp.MustCompile(`<[^>]*>|&nbsp;`)

// isBlank reports whether cleaned text shows nothing, as "<p><br></p>" does.
func isBlank(cleaned string) bool {
	return !strings.Contains(cleaned, "data-field") && strings.TrimSpace(anyTag.ReplaceAllString(cleaned, "")) == ""
}
