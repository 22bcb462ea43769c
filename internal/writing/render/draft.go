package render

import (
	"html"
	"slices"
	"strings"

	"postlane/internal/writing/render/css"
	"postlane/internal/writing/render/dom"
	"postlane/internal/writing/render/liquid"
)

// draft is the author's text along one trace, with a marker for each value.
type draft struct {
	holes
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
	parts := program.Expand(trace, d.mark)
	d.layout, d.subject, d.preheader, d.body = parts[0], parts[1], parts[2], parts[3]
	return d
}

func (d *draft) bodyHTML(format Format) (string, error) {
	switch format {
	case Markdown:
		return markdownToHTML(d.body)
	case Text:
		return textToHTML(d.body), nil
	}
	return d.body, nil
}

// compose returns the whole HTML document and the text part.
func (d *draft) compose(source *Source, sheets *css.Cache) (document string, text []span, err error) {
	body, err := d.bodyHTML(source.Format)
	if err != nil {
		return "", nil, err
	}
	subject := html.EscapeString(d.subject)
	if err := checkMailSize(strings.Count(d.layout, subjectPlace) * len(subject)); err != nil {
		return "", nil, err
	}
	layout := strings.ReplaceAll(d.layout, subjectPlace, subject)
	header, footer, _ := strings.Cut(layout, contentPlace)
	document = css.Inline(header+body+footer, sheets)

	if source.Format == Text {
		text = joinParagraphs(htmlToText(header), findLinks(strings.TrimRight(d.body, " \t\n")), htmlToText(footer))
	} else {
		text = htmlToText(document)
	}
	// The text has the links that a reader can see, and no hidden one.
	if source.Newsletter && !slices.ContainsFunc(text, d.isUnsubscribeLink) {
		link := d.unsubscribeFooter(source.Design.Texts.T(source.Language, "render.unsubscribe"))
		document = insertAt(document, dom.BodyEnd(document), link)
		text = joinParagraphs(text, htmlToText(link))
	}
	if strings.TrimSpace(d.preheader) != "" {
		document = insertAt(document, dom.BodyStart(document), hiddenPreheader(d.preheader))
	}
	return document, append(text, span{text: "\n"}), checkMailSize(d.constantSize(d.subject, document))
}

func (d *draft) isUnsubscribeLink(s span) bool {
	before, h, after := d.cut(s.text)
	return s.isLink && !s.unlabelled && before == "" && after == "" && h != nil && h.Variable == FieldUnsubscribeURL
}

// unsubscribeHole shows the first value of a newsletter's run, which is always this field.
var unsubscribeHole = liquid.Hole{Variable: FieldUnsubscribeURL, Index: 0}

func insertAt(document string, offset int, fragment string) string {
	return document[:offset] + fragment + document[offset:]
}

// unsubscribeFooter brings its own background, to be legible on any design.
func (d *draft) unsubscribeFooter(label string) string {
	return `<div style="clear:both;margin:24px 0;text-align:center"><a href="` + d.mark(unsubscribeHole) +
		`" style="padding:6px 12px;border-radius:4px;background:#ffffff;color:#52525b;font:13px/2 Arial,sans-serif">` +
		html.EscapeString(label) + "</a></div>"
}

// hiddenPreheader ends in blanks, which keep an inbox from showing the start
// of the body after it.
func hiddenPreheader(preheader string) string {
	return `<div style="display:none;max-height:0;overflow:hidden;mso-hide:all">` +
		html.EscapeString(preheader) + strings.Repeat("&#847;&nbsp;", 60) + "</div>"
}
