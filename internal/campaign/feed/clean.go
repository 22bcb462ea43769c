package feed

import (
	"net/url"
	"slices"
	"strings"
	"unicode"

	"github.com/microcosm-cc/bluemonday"
	"golang.org/x/net/html"
	"golang.org/x/net/html/atom"

	"postlane/internal/writing/plaintext"
)

// maxPostBytes is the most of a post's HTML that a mail takes. A longer one goes as its summary.
const maxPostBytes = 100_000

// policy keeps a post's structure. Its look is the mail's.
var policy = func() *bluemonday.Policy {
	p := bluemonday.NewPolicy().AddSpaceWhenStrippingTag(true).AllowElements(
		"p", "div", "br", "hr", "h1", "h2", "h3", "h4", "h5", "h6", "strong", "b", "em", "i", "u", "s", "del", "sub", "sup", "span", "small",
		"ul", "ol", "li", "dl", "dt", "dd", "blockquote", "pre", "code", "figure", "figcaption", "table", "thead", "tbody", "tr", "th", "td")
	p.AllowAttrs("href").OnElements("a")
	p.AllowAttrs("src", "alt").OnElements("img")
	p.AllowAttrs("width").Matching(bluemonday.Integer).OnElements("img")
	p.AllowAttrs("colspan", "rowspan").Matching(bluemonday.Integer).OnElements("th", "td")
	return p.AllowURLSchemes("http", "https", "mailto").AllowRelativeURLs(true)
}()

// cleaned is a post's HTML as a mail can have it.
type cleaned struct {
	html  string // Well formed, with absolute addresses.
	text  string
	image string // The first that is large enough to stand for the post.
}

func clean(source string, base *url.URL) (c cleaned) {
	source = policy.Sanitize(plaintext.Storable(source))
	nodes, _ := html.ParseFragment(strings.NewReader(plaintext.Clip(source, maxPostBytes)), &html.Node{Type: html.ElementNode, Data: "div", DataAtom: atom.Div})
	var written, text strings.Builder
	var visit func(*html.Node)
	visit = func(node *html.Node) {
		makeAbsolute(node, base)
		if node.DataAtom == atom.Img {
			c.takeImage(node)
		}
		if node.Type == html.TextNode {
			node.Data = strings.Map(withoutControls, node.Data)
			text.WriteString(node.Data)
		}
		for child := range node.ChildNodes() {
			visit(child)
		}
		if node.Type == html.ElementNode && !slices.Contains(inline, node.DataAtom) {
			text.WriteString(" ")
		}
	}
	for _, node := range nodes {
		visit(node)
		_ = html.Render(&written, node) // A Builder does not fail.
	}
	if c.text = strings.TrimSpace(text.String()); len(source) <= maxPostBytes {
		c.html = written.String()
	}
	return c
}

var inline = []atom.Atom{atom.A, atom.Strong, atom.B, atom.Em, atom.I, atom.U, atom.S, atom.Del, atom.Sub, atom.Sup, atom.Span, atom.Small, atom.Code}

func withoutControls(r rune) rune {
	if unicode.IsControl(r) && r != '\n' && r != '\t' {
		return -1
	}
	return r
}

func makeAbsolute(node *html.Node, base *url.URL) {
	for i, a := range node.Attr {
		node.Attr[i].Val = strings.Map(withoutControls, a.Val)
		if a.Key == "src" || a.Key == "href" && !strings.HasPrefix(a.Val, "mailto:") {
			node.Attr[i].Val = webAddress(base, a.Val)
		}
	}
	node.Attr = slices.DeleteFunc(node.Attr, func(a html.Attribute) bool { return a.Val == "" && a.Key != "alt" })
}

// takeImage drops a tracking pixel, and turns a picture of an emoji, as
// WordPress has them, back into the emoji.
func (c *cleaned) takeImage(img *html.Node) {
	given := map[string]string{}
	for _, a := range img.Attr {
		given[a.Key] = a.Val
	}
	alt := given["alt"]
	isEmoji := alt != "" && !strings.ContainsFunc(alt, func(r rune) bool { return r < 0x2000 || unicode.IsLetter(r) })
	switch {
	case isEmoji || given["src"] == "" || given["width"] == "0" || given["width"] == "1":
		img.Type, img.Data, img.DataAtom, img.Attr = html.TextNode, alt, 0, nil
	case c.image == "" && (given["width"] == "" || len(given["width"]) >= len("100")):
		c.image = given["src"]
	}
}
