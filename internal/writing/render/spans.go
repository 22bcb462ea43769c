package render

import (
	"html"
	"regexp"
	"slices"
	"strings"

	"postlane/internal/writing/render/liquid"
)

// span is a piece of plain text. A link is a span of its own, since values are
// encoded in it and it may be tracked.
type span struct {
	text       string
	isLink     bool
	untracked  bool
	unlabelled bool // The HTML may show nothing of the link.
}

var (
	linkStarts = []string{"https://", "http://", urlMarkerStart}
	bareLink   = regexp.MustCompile(`^(?:https?://|` + urlMarkerStart + `)[^\s<>"\x{A0}\x{202F}\x{3000}-\x{3002}\x{FF0C}]+`)
)

// findLinks splits plain text around the addresses in it.
func findLinks(text string) []span {
	var spans []span
	done := 0
	for i := 0; i < len(text); i++ {
		if text[i] != 'h' && text[i] != markerStart[0] {
			continue
		}
		if !slices.ContainsFunc(linkStarts, func(start string) bool { return strings.HasPrefix(text[i:], start) }) {
			continue
		}
		if link := trimPunctuation(bareLink.FindString(text[i:])); link != "" {
			spans = append(spans, span{text: text[done:i]}, span{text: link, isLink: true})
			done = i + len(link)
			i = done - 1
		}
	}
	return append(spans, span{text: text[done:]})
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

func textToHTML(text string) string {
	var converted strings.Builder
	converted.WriteString(`<div style="white-space:pre-wrap">`)
	for _, s := range findLinks(strings.TrimRight(text, " \t\r\n")) {
		escaped := appendHTML(nil, liquid.Value{Text: s.text, Kind: liquid.Lines})
		if s.isLink {
			converted.WriteString(`<a href="` + html.EscapeString(s.text) + `">` + string(escaped) + "</a>")
		} else {
			converted.Write(escaped)
		}
	}
	return converted.String() + "</div>"
}

// joinParagraphs puts an empty line between the texts that are not empty.
func joinParagraphs(texts ...[]span) []span {
	var joined []span
	for _, text := range texts {
		if !slices.ContainsFunc(text, func(s span) bool { return s.text != "" }) {
			continue
		}
		if joined != nil {
			joined = append(joined, span{text: "\n\n"})
		}
		joined = append(joined, text...)
	}
	return joined
}

func joinSpans(spans []span) string {
	var text strings.Builder
	for _, s := range spans {
		text.WriteString(s.text)
	}
	return text.String()
}
