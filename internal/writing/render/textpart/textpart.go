// Package textpart makes a mail's plain text from its HTML, and HTML from plain text.
package textpart

import (
	"html"
	"regexp"
	"slices"
	"strings"

	"postlane/internal/writing/render/marker"
)

// Span is a piece of plain text. A link is a span of its own, since values are
// encoded in it and it may be tracked.
type Span struct {
	Text       string
	IsLink     bool
	Untracked  bool
	Unlabelled bool // The HTML may show nothing of the link.
}

// What counts as a link in text: how it starts, and the whole of it.
var (
	LinkStarts = []string{"https://", "http://", marker.URLStart}
	BareLink   = regexp.MustCompile(`^(?:https?://|` + marker.URLStart + `)[^\s<>"\x{A0}\x{202F}\x{3000}-\x{3002}\x{FF0C}]+`)
)

// FindLinks splits plain text around the addresses in it.
func FindLinks(text string) []Span {
	var spans []Span
	done := 0
	for i := 0; i < len(text); i++ {
		if text[i] != 'h' && text[i] != marker.Start[0] {
			continue
		}
		if !slices.ContainsFunc(LinkStarts, func(start string) bool { return strings.HasPrefix(text[i:], start) }) {
			continue
		}
		if link := trimPunctuation(BareLink.FindString(text[i:])); link != "" {
			spans = append(spans, Span{Text: text[done:i]}, Span{Text: link, IsLink: true})
			done = i + len(link)
			i = done - 1
		}
	}
	return append(spans, Span{Text: text[done:]})
}

// trimPunctuation takes from the end of a link what belongs to its sentence.
func trimPunctuation(link string) string {
	const punctuation = `.,;:!?'*]»”’`
	link = strings.TrimRight(link, punctuation)
	for extra := strings.Count(link, ")") - strings.Count(link, "("); extra > 0 && strings.HasSuffix(link, ")"); extra-- {
		link = strings.TrimRight(link[:len(link)-1], punctuation)
	}
	return link
}

// AppendLines escapes a text for HTML, and keeps its line breaks.
func AppendLines(dst []byte, text string) []byte {
	for line := range strings.Lines(text) {
		dst = append(dst, html.EscapeString(strings.TrimRight(line, "\r\n"))...)
		if strings.HasSuffix(line, "\n") {
			dst = append(dst, "<br>"...)
		}
	}
	return dst
}

// ToHTML shows a plain text as it was laid out, with its addresses as links.
func ToHTML(text string) string {
	var converted strings.Builder
	converted.WriteString(`<div style="white-space:pre-wrap">`)
	for _, s := range FindLinks(strings.TrimRight(text, " \t\r\n")) {
		escaped := AppendLines(nil, s.Text)
		if s.IsLink {
			converted.WriteString(`<a href="` + html.EscapeString(s.Text) + `">` + string(escaped) + "</a>")
		} else {
			converted.Write(escaped)
		}
	}
	return converted.String() + "</div>"
}

// JoinParagraphs puts an empty line between the texts that are not empty.
func JoinParagraphs(texts ...[]Span) []Span {
	var joined []Span
	for _, text := range texts {
		if !slices.ContainsFunc(text, func(s Span) bool { return s.Text != "" }) {
			continue
		}
		if joined != nil {
			joined = append(joined, Span{Text: "\n\n"})
		}
		joined = append(joined, text...)
	}
	return joined
}

// Join returns the whole text.
func Join(spans []Span) string {
	var text strings.Builder
	for _, s := range spans {
		text.WriteString(s.Text)
	}
	return text.String()
}
