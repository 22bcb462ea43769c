package post

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/andybalholm/cascadia"
	"github.com/microcosm-cc/bluemonday"
	"golang.org/x/net/html"
	"golang.org/x/net/html/atom"

	"postlane/internal/writing/color"
	"postlane/internal/writing/document"
	"postlane/internal/writing/plaintext"
	"postlane/internal/writing/render"
	"postlane/internal/writing/render/dom"
)

const (
	excerptLength = 200 // Characters.
	leastPicture  = 200 // An image that is narrower, in pixels, is an icon or a logo.
)

// safe keeps what mails are laid out with. A post shares its origin with the
// admin, so it gets no script, form or frame.
var safe = func() *bluemonday.Policy {
	policy := bluemonday.UGCPolicy().RequireNoFollowOnLinks(false).AllowURLSchemes("tel")
	policy.AllowElements("center", "font", "a").AllowNoAttrs().OnElements("a", "center", "font")
	policy.AllowAttrs("style", "class", "role", "align", "valign", "width", "height", "bgcolor", "color", "face",
		"border", "cellpadding", "cellspacing").Globally()
	return policy
}()

var (
	theBody     = cascadia.MustCompile("body")
	styles      = cascadia.MustCompile("style")
	headings    = cascadia.MustCompile("h1")
	paragraphs  = cascadia.MustCompile("p:not(:has(a.button))")
	pictures    = cascadia.MustCompile(`img[src^="http"]:not(.logo)`)
	blockFooter = cascadia.MustCompile("td.footer")
)

// fromMail turns a mail that was rendered without a reader into a part of a web page. A
// plain text is left to the page's own styles, and a design keeps its own.
func fromMail(mail render.Preview, v document.Variant) (text, error) {
	root, err := html.Parse(strings.NewReader(mail.HTML))
	if err != nil {
		return text{}, fmt.Errorf("read a rendered mail: %w", err)
	}
	t := text{Summary: Summary{Language: v.Language, Title: strings.TrimSpace(mail.Subject)}}
	var rules strings.Builder
	for _, style := range styles.MatchAll(root) {
		rules.WriteString(textOf(style))
		remove(style)
	}
	body := cmp.Or(theBody.MatchFirst(root), root) // A frameset has none.
	if strings.TrimSpace(v.Preheader) != "" {
		remove(firstElement(body)) // Only an inbox shows it.
	}
	if v.Format == render.Blocks {
		remove(blockFooter.MatchFirst(body)) // The page has its own.
	}
	if strings.Contains(v.Body, "{{") || v.Format == render.Blocks {
		closeGaps(body)
	}
	if dom.IsDocument(mail.HTML) || color.IsSetIn(mail.HTML) {
		t.Stylesheet = ".pub-design{" + strings.ReplaceAll(rules.String(), "<", `\3c `) + "}"
		body.Data, body.DataAtom = "div", atom.Div // So that its style stays.
	} else {
		t.Title = takeTitle(body, t.Title)
	}
	t.Excerpt = shorten(cmp.Or(strings.TrimSpace(mail.Preheader), opening(body)))
	t.Picture = firstPicture(body)
	var page strings.Builder
	if err := html.Render(&page, body); err != nil {
		return text{}, fmt.Errorf("write a post: %w", err)
	}
	t.HTML = safe.Sanitize(page.String())
	return t, nil
}

// takeTitle leaves the first level of headings to the page. An opening heading
// that repeats the title goes, and one is the title of a post that has no other.
func takeTitle(body *html.Node, title string) string {
	for _, heading := range headings.MatchAll(body) {
		heading.Data, heading.DataAtom = "h2", atom.H2
		if said := textOf(heading); heading == firstElement(body) && strings.EqualFold(said, cmp.Or(title, said)) {
			title = cmp.Or(title, said)
			remove(heading)
		}
	}
	return title
}

var gap = regexp.MustCompile(`([\pL\pM])[,،]? +([,.،])(\s|$)`)

// closeGaps mends the places where a reader's field stood: "Hello ," becomes "Hello,".
func closeGaps(body *html.Node) {
	for node := range body.Descendants() {
		if node.Type == html.TextNode && node.Parent.DataAtom != atom.Code && node.Parent.DataAtom != atom.Pre {
			node.Data = gap.ReplaceAllString(node.Data, "$1$2$3")
		}
	}
}

var greeting = regexp.MustCompile(`[,،、]$`)

// opening is the text of the first paragraphs, without buttons or a greeting such as "Hello,".
func opening(body *html.Node) (said string) {
	for _, paragraph := range paragraphs.MatchAll(body) {
		line := textOf(paragraph)
		if isGreeting := said == "" && greeting.MatchString(line); !isGreeting && utf8.RuneCountInString(said) < excerptLength/2 {
			said = strings.TrimSpace(said + " " + line)
		}
	}
	return cmp.Or(said, textOf(body))
}

// shorten cuts between words, in a language that has spaces.
func shorten(text string) string {
	short := plaintext.Excerpt(text, excerptLength)
	if space := strings.LastIndexByte(short, ' '); short != text && space > len(short)/2 {
		return short[:space] + "…"
	}
	return short
}

func firstPicture(body *html.Node) string {
	for _, image := range pictures.MatchAll(body) {
		if width, err := strconv.Atoi(dom.Attributes(image.Attr).Get("width")); err != nil || width >= leastPicture {
			return dom.Attributes(image.Attr).Get("src")
		}
	}
	return ""
}

// textOf returns what a node says, on one line.
func textOf(node *html.Node) string {
	var said strings.Builder
	for inner := range node.Descendants() {
		switch {
		case inner.Type == html.TextNode && inner.Parent.DataAtom != atom.Script:
			said.WriteString(inner.Data)
		case slices.Contains([]atom.Atom{atom.Br, atom.Div, atom.Td, atom.Li}, inner.DataAtom):
			said.WriteByte(' ')
		}
	}
	return strings.Join(strings.Fields(said.String()), " ")
}

func firstElement(parent *html.Node) *html.Node {
	for child := range parent.ChildNodes() {
		if child.Type == html.ElementNode {
			return child
		}
	}
	return nil
}

func remove(node *html.Node) {
	if node != nil {
		node.Parent.RemoveChild(node)
	}
}
