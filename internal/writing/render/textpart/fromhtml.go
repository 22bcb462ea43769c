package textpart

import (
	"bytes"
	"strconv"
	"strings"

	"golang.org/x/net/html"
	"golang.org/x/net/html/atom"

	"postlane/internal/writing/render/dom"
	"postlane/internal/writing/render/href"
)

// textWriter says in plain text what an HTML document shows. html2text 1.5 makes
// "Tea124.50" of a row of three cells, prints hidden blocks, and does not tell
// where its links are, which tracking needs.
type textWriter struct {
	spans []Span
	text  []byte // Since the last link.

	started bool
	// These are written before the next word, and dropped if none follows.
	space    bool
	newlines int
	bullet   string

	hidden      string // The name of the element being skipped.
	hiddenDepth int
	inPre       bool
	oneLine     int   // How many tables are open since one with the attribute data-one-line.
	lists       []int // The next number of each open list; 0 for bullets.
	link        Span  // Of the open <a>.
	labelStart  int
}

// FromHTML returns what a document shows, with the address of each link after its label.
func FromHTML(document string) []Span {
	w := textWriter{text: make([]byte, 0, len(document))}
	for t := range dom.Tokens(document) {
		switch {
		case w.hiddenDepth > 0:
			w.skipHidden(t)
		case t.IsStart():
			w.start(t)
		case t.Kind == html.EndTagToken:
			w.end(t.Tag)
		case t.Kind == html.TextToken && t.Inside == 0:
			w.words(html.UnescapeString(t.Raw))
		}
	}
	w.endLink()
	return append(w.spans, Span{Text: string(w.text)})
}

func (w *textWriter) skipHidden(t *dom.Token) {
	switch {
	case t.Name != w.hidden:
	case t.Kind == html.StartTagToken:
		w.hiddenDepth++
	case t.Kind == html.EndTagToken:
		w.hiddenDepth--
	}
}

func (w *textWriter) start(t *dom.Token) {
	all := t.Attributes()
	if isHidden(all) {
		if t.Kind == html.StartTagToken && !isVoid(t.Tag) {
			w.hidden, w.hiddenDepth = t.Name, 1
		}
		return
	}
	w.separate(t.Tag)
	switch t.Tag {
	case atom.Table:
		if w.oneLine > 0 || all.Has("data-one-line") {
			w.oneLine++
		}
	case atom.Br:
		w.newlines = min(w.newlines+1, 2)
	case atom.Hr:
		w.words("---")
		w.separate(t.Tag)
	case atom.Img:
		w.words(all.Get("alt"))
	case atom.Pre:
		w.inPre = true
	case atom.Ul:
		w.lists = append(w.lists, 0)
	case atom.Ol:
		first, _ := strconv.Atoi(all.Get("start"))
		w.lists = append(w.lists, max(first, 1))
	case atom.Li:
		w.startItem()
	case atom.A:
		w.endLink()
		w.link, w.labelStart = Span{Text: href.Complete(href.Clean(all.Get("href"))), IsLink: true, Untracked: all.Has(href.NoTrack)}, len(w.text)
	}
}

func (w *textWriter) end(tag atom.Atom) {
	switch tag {
	case atom.Table:
		w.oneLine = max(w.oneLine-1, 0)
	case atom.Pre:
		w.inPre, w.text = false, bytes.TrimRight(w.text, "\n")
	case atom.Ul, atom.Ol:
		w.lists = w.lists[:max(len(w.lists)-1, 0)]
	case atom.A:
		w.endLink()
	}
	w.separate(tag)
}

func (w *textWriter) separate(tag atom.Atom) {
	before := w.newlines
	switch tag {
	case atom.P, atom.H1, atom.H2, atom.H3, atom.H4, atom.H5, atom.H6, atom.Blockquote, atom.Pre, atom.Table, atom.Hr, atom.Dl:
		w.newlines = 2
	case atom.Ul, atom.Ol:
		w.newlines = max(w.newlines, 2-min(len(w.lists), 1))
	case atom.Div, atom.Tr, atom.Li, atom.Dt, atom.Dd, atom.Section, atom.Article, atom.Header, atom.Footer,
		atom.Center, atom.Address, atom.Figure, atom.Figcaption, atom.Caption:
		w.newlines = max(w.newlines, 1)
	case atom.Td, atom.Th:
		w.space = true
	}
	if w.oneLine > 0 && w.newlines > before && tag != atom.Li {
		w.newlines, w.space = before, true
	}
}

func (w *textWriter) startItem() {
	depth := max(len(w.lists)-1, 0)
	w.bullet = "- "
	if len(w.lists) > 0 && w.lists[depth] > 0 {
		w.bullet = strconv.Itoa(w.lists[depth]) + ". "
		w.lists[depth]++
	}
	w.bullet = strings.Repeat("  ", min(depth, 8)) + w.bullet
}

func (w *textWriter) words(text string) {
	if w.inPre {
		w.flushSpace()
		w.text = append(w.text, text...)
		return
	}
	// Spacer cells hold only these.
	if strings.TrimLeftFunc(text, func(r rune) bool { return r <= ' ' || r == '\u00A0' || r == '\u200C' || r == '\u034F' }) == "" {
		w.space = w.space || text != ""
		return
	}
	for text != "" {
		// A single space between two words needs no change.
		end := 0
		for end < len(text) && (text[end] > ' ' || (text[end] == ' ' && end > 0 && end+1 < len(text) && text[end+1] > ' ')) {
			end++
		}
		if end == 0 {
			w.space, text = true, text[1:]
			continue
		}
		w.flushSpace()
		w.text, text = append(w.text, text[:end]...), text[end:]
	}
}

// flushSpace writes the pending white space and bullet, before a word.
func (w *textWriter) flushSpace() {
	switch {
	case !w.started:
	case w.newlines > 0:
		w.text = append(w.text, "\n\n"[:w.newlines]...)
	case w.space:
		w.text = append(w.text, ' ')
	}
	w.text = append(w.text, w.bullet...)
	w.started, w.space, w.newlines, w.bullet = true, false, 0, ""
}

// endLink writes the address after its label, with blanks around it so that no
// mail client takes the bracket for a part of it.
func (w *textWriter) endLink() {
	link, address := w.link, w.link.Text
	if w.link = (Span{}); address == "" {
		return
	}
	label := string(bytes.TrimSpace(w.text[min(w.labelStart, len(w.text)):]))
	closing := ""
	switch {
	case address[0] == '#' || address == "mailto:"+label || address == "tel:"+label:
		return
	case label == "":
		link.Unlabelled, w.space = true, true
		w.flushSpace()
		w.space = true
	case strings.HasSuffix(label, address):
		w.text = bytes.TrimSuffix(bytes.TrimRight(w.text, " \t\n"), []byte(address))
	default:
		w.text, closing = append(w.text, " ( "...), " )"
	}
	w.spans = append(w.spans, Span{Text: string(w.text)}, link)
	w.text = append(w.text[:0], closing...)
}

func isHidden(all dom.Attributes) bool {
	for _, attribute := range all {
		switch attribute.Key {
		case "hidden", "data-html-only":
			return true
		case "style":
			if i := strings.LastIndex(attribute.Val, "display"); i >= 0 &&
				strings.HasPrefix(strings.TrimLeft(attribute.Val[i+len("display"):], ": "), "none") {
				return true
			}
		}
	}
	return false
}

func isVoid(tag atom.Atom) bool {
	switch tag {
	case atom.Img, atom.Br, atom.Hr, atom.Input, atom.Meta, atom.Link, atom.Col, atom.Area, atom.Source, atom.Wbr:
		return true
	}
	return false
}
