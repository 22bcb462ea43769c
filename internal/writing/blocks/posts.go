package blocks

import (
	"cmp"
	"fmt"
	"strconv"
	"strings"
	"time"

	"golang.org/x/net/html"
	"golang.org/x/net/html/atom"

	"postlane/internal/platform/locale"
)

// Feed is what a mail shows of an RSS or Atom feed. It is stored as this JSON.
type Feed struct {
	Title string `json:"title"`
	Posts []Post `json:"posts"` // The newest first.
}

// Post is one entry of a Feed. Its addresses are absolute, and its texts plain.
type Post struct {
	Title   string    `json:"title"`
	URL     string    `json:"url,omitempty"`
	Summary string    `json:"summary,omitempty"`
	HTML    string    `json:"html,omitempty"` // The whole of it, well formed and without styles or scripts.
	Image   string    `json:"image,omitempty"`
	Author  string    `json:"author,omitempty"`
	Date    time.Time `json:"date,omitzero"`
}

// ForFeed returns the document that a feed's mail starts with.
func ForFeed() string {
	return encode(Document{Sections: []Section{oneColumn(Section{}, logo, Block{Type: "posts"})}})
}

// OrSample returns the feed, with a post of sample text if it has none yet.
func (f Feed) OrSample(lang locale.Lang) Feed {
	if len(f.Posts) == 0 {
		f.Posts = []Post{{Title: locale.T(lang, "feed.sample_title"), URL: "https://example.com/", Summary: locale.T(lang, "feed.sample_summary")}}
	}
	return f
}

// hiddenBrace stands for "{" while a post is written, so that nothing in it is taken for Liquid.
const hiddenBrace = "\uE000"

func hideBraces(text string) string { return strings.ReplaceAll(text, "{", hiddenBrace) }

func asText(plain string) string { return html.EscapeString(hideBraces(plain)) }

// posts writes the posts as fixed text, so their links are tracked like any other.
func (w *writer) posts(b *Block, c cell) string {
	var feed Feed
	if w.Feed == nil {
		w.markUnfinished("feed.block_without_feed")
	} else {
		feed = *w.Feed
	}
	var written []string
	for _, post := range feed.OrSample(w.Language).Posts {
		written = append(written, w.post(post, b, c))
	}
	between := spacer(16) + w.divider() + spacer(16)
	if b.Show == "titles" {
		between = spacer(12)
	}
	return strings.ReplaceAll(strings.Join(written, between), hiddenBrace, "&#123;")
}

func (w *writer) post(p Post, b *Block, c cell) string {
	title := asText(p.Title)
	if b.Show == "titles" {
		if p.URL != "" {
			title = `<a href="` + asText(p.URL) + `">` + title + `</a>`
		}
		return w.heading(&Block{Text: title, Level: 3})
	}
	parts := []string{w.heading(&Block{Text: title})}
	if b.Show == "full" && p.HTML != "" {
		parts = append(parts, w.rawHTML(&Block{HTML: w.wholePost(p.HTML, c)}))
	} else {
		if p.Image != "" {
			picture := w.picture(&Picture{URL: hideBraces(p.Image), Alt: hideBraces(p.Title)}, hideBraces(p.URL), c, 100, "8px")
			parts = []string{`<div data-html-only>` + picture + `</div>`, parts[0]}
		}
		if p.Summary != "" {
			parts = append(parts, w.paragraphs(&Block{Text: asText(p.Summary)}))
		}
	}
	if p.URL != "" {
		button := Block{URL: hideBraces(p.URL), Label: b.Label, Style: b.Style, Color: b.Color, Wide: b.Wide}
		if isBlank(button.Label) {
			button.Label = asText(w.Texts.T(w.Language, "feed.read_more"))
		}
		parts = append(parts, w.buttonOf(&button, 14, "8px 18px"))
	}
	return strings.Join(parts, spacer(12))
}

// wholePost gives a post's HTML the mail's look.
func (w *writer) wholePost(cleaned string, c cell) string {
	nodes, _ := parseText(hideBraces(cleaned)) // It has been parsed before.
	var out strings.Builder
	for _, node := range nodes {
		w.stylePost(node, c)
		for inner := range node.Descendants() {
			w.stylePost(inner, c)
		}
		_ = html.Render(&out, node) // A Builder does not fail.
	}
	return out.String()
}

func (w *writer) stylePost(node *html.Node, c cell) {
	var class, style string
	switch node.DataAtom {
	case atom.A:
		class, style = "link", "color:"+w.palette.accent.String()
	case atom.P, atom.Figure:
		style = "margin:0 0 12px"
	case atom.H1, atom.H2, atom.H3, atom.H4, atom.H5, atom.H6:
		class, style = "heading", fmt.Sprintf("margin:20px 0 8px;color:%s;%s", w.palette.heading, font{w.headingWeight, 18, 24, w.headingFont})
	case atom.Blockquote:
		class, style = "accent", fmt.Sprintf("margin:0 0 12px;padding-%s:16px;border-%[1]s:3px solid %s", w.start, w.palette.accent)
	case atom.Pre:
		style = "white-space:pre-wrap;font-size:14px;line-height:20px"
	case atom.Img: // Outlook sizes it by the attribute alone.
		width, _ := strconv.Atoi(attribute(node, "width"))
		style = "max-width:100%;height:auto;border:0"
		if width <= 0 {
			style += ";width:auto"
		}
		node.Attr = []html.Attribute{
			{Key: "src", Val: attribute(node, "src")}, {Key: "alt", Val: attribute(node, "alt")},
			{Key: "width", Val: strconv.Itoa(min(cmp.Or(max(width, 0), c.width), c.width))},
		}
	default:
		return
	}
	if class != "" {
		node.Attr = append(node.Attr, html.Attribute{Key: "class", Val: class})
	}
	node.Attr = append(node.Attr, html.Attribute{Key: "style", Val: style})
}
