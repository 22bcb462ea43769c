package render

import (
	"html"
	"slices"
	"strings"

	"postlane/internal/writing/render/css"
	"postlane/internal/writing/render/dom"
	"postlane/internal/writing/render/liquid"
	"postlane/internal/writing/render/markdown"
	"postlane/internal/writing/render/marker"
	"postlane/internal/writing/render/mimemail"
	"postlane/internal/writing/render/shape"
	"postlane/internal/writing/render/textpart"
)

// draft is the author's text along one trace, with a marker for each value.
type draft struct {
	marker.Holes
	layout, subject, preheader, body string
}

// These stand in a layout for its {{ content }} and {{ subject }}. The author's
// text has no control characters.
const (
	contentPlace = "\x02"
	subjectPlace = "\x03"
)

func newDraft(program *liquid.Program, trace []byte) *draft {
	d := &draft{}
	parts := program.Expand(trace, d.Mark)
	d.layout, d.subject, d.preheader, d.body = parts[0], parts[1], parts[2], parts[3]
	return d
}

func (d *draft) bodyHTML(format Format) (string, error) {
	switch format {
	case Markdown:
		return markdown.ToHTML(d.body)
	case Text:
		return textpart.ToHTML(d.body), nil
	}
	return d.body, nil
}

// compose makes the whole HTML document and the text part.
func (d *draft) compose(source *Source, sheets *css.Cache) (shape.Marked, error) {
	body, err := d.bodyHTML(source.Format)
	if err != nil {
		return shape.Marked{}, err
	}
	subject := html.EscapeString(d.subject)
	if err := mimemail.CheckSize(strings.Count(d.layout, subjectPlace) * len(subject)); err != nil {
		return shape.Marked{}, err
	}
	layout := strings.ReplaceAll(d.layout, subjectPlace, subject)
	header, footer, _ := strings.Cut(layout, contentPlace)
	document := css.Inline(header+body+footer, sheets)

	var text []textpart.Span
	if source.Format == Text {
		text = textpart.JoinParagraphs(textpart.FromHTML(header), textpart.FindLinks(strings.TrimRight(d.body, " \t\n")), textpart.FromHTML(footer))
	} else {
		text = textpart.FromHTML(document)
	}
	// The text has the links that a reader can see, and no hidden one.
	if source.Newsletter && !slices.ContainsFunc(text, d.isUnsubscribeLink) {
		link := d.unsubscribeFooter(source.Design.Texts.T(source.Language, "render.unsubscribe"))
		document = insertAt(document, dom.BodyEnd(document), link)
		text = textpart.JoinParagraphs(text, textpart.FromHTML(link))
	}
	if strings.TrimSpace(d.preheader) != "" {
		document = insertAt(document, dom.BodyStart(document), hiddenPreheader(d.preheader))
	}
	mail := shape.Marked{Holes: d.Holes, Subject: d.subject, Preheader: d.preheader, HTML: document, Text: append(text, textpart.Span{Text: "\n"})}
	return mail, mimemail.CheckSize(d.ConstantSize(d.subject, document))
}

func (d *draft) isUnsubscribeLink(s textpart.Span) bool {
	before, h, after := d.Cut(s.Text)
	return s.IsLink && !s.Unlabelled && before == "" && after == "" && h != nil && h.Variable == FieldUnsubscribeURL
}

func insertAt(document string, offset int, fragment string) string {
	return document[:offset] + fragment + document[offset:]
}

// unsubscribeFooter brings its own background, to be legible on any design.
func (d *draft) unsubscribeFooter(label string) string {
	return `<div style="clear:both;margin:24px 0;text-align:center"><a href="` + d.Mark(marker.Unsubscribe) +
		`" style="padding:6px 12px;border-radius:4px;background:#ffffff;color:#52525b;font:13px/2 Arial,sans-serif">` +
		html.EscapeString(label) + "</a></div>"
}

// hiddenPreheader ends in blanks, which keep an inbox from showing the start
// of the body after it.
func hiddenPreheader(preheader string) string {
	return `<div style="display:none;max-height:0;overflow:hidden;mso-hide:all">` +
		html.EscapeString(preheader) + strings.Repeat("&#847;&nbsp;", 60) + "</div>"
}
