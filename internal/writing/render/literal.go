package render

import (
	"strings"

	"postlane/internal/platform/locale"
	"postlane/internal/writing/color"
	"postlane/internal/writing/render/dom"
	"postlane/internal/writing/render/liquid"
)

// Literal is a mail whose text is final: nothing in it is Liquid.
type Literal struct {
	Subject     string
	HTML        string
	Text        string
	Attachments []Attachment
}

// complete makes the one of HTML and Text that is missing from the other.
func (mail *Literal) complete() {
	switch {
	case strings.TrimSpace(mail.HTML) == "":
		mail.HTML = textToHTML(mail.Text)
	case strings.TrimSpace(mail.Text) == "":
		mail.Text = joinSpans(htmlToText(mail.HTML)) + "\n"
	}
}

// SentSize is how large the mail is once encoded, with room for its header and
// a layout. It fails if Append would find the bodies too large.
func SentSize(mail Literal) (int, error) {
	const partHeader = 2 << 10
	mail.complete()
	bodies := MaxLayout + len(appendQuotedPrintable(nil, []byte(mail.Text))) + len(appendQuotedPrintable(nil, []byte(mail.HTML)))
	size := bodies
	for _, a := range mail.Attachments {
		size += partHeader + a.encodedSize()
	}
	return size, checkMailSize(bodies)
}

// Frame is a layout that is ready to take literal bodies, at the cost of
// encoding them. Their CSS is not inlined; the layout's sheet still styles them.
type Frame struct{ plain, colored *Template } // For bodies without and with colours of their own.

// NewFrame prepares a design for mails in one language.
func NewFrame(design Design, language locale.Lang) (*Frame, error) {
	source := Source{
		Subject: "{{ literal_subject }}", Body: "{{ literal_body }}",
		Format: HTML, Language: language, Design: design,
	}
	plain, err := Compile(source)
	if err != nil {
		return nil, err
	}
	source.ownColors = true
	colored, err := Compile(source)
	if err != nil {
		return nil, err
	}
	return &Frame{plain, colored}, nil
}

// Append appends the whole message to dst. A whole HTML document goes as it is,
// and any other body in the layout.
func (f *Frame) Append(dst []byte, header Header, mail Literal) ([]byte, error) {
	mail.complete()
	appendHTML := func(dst []byte) []byte { return appendQuotedPrintable(dst, []byte(mail.HTML)) }
	if !dom.IsDocument(mail.HTML) {
		layout := f.plain
		if color.IsSetIn(mail.HTML) {
			layout = f.colored
		}
		r := newRun()
		defer r.release()
		fields := Fields{"literal_subject": mail.Subject, "literal_body": liquid.Value{Text: mail.HTML, Kind: liquid.Markup}, FieldEmail: header.To.Address.String()}
		s, err := layout.execute(r, Reader{Fields: fields})
		if err != nil {
			return nil, err
		}
		appendHTML = func(dst []byte) []byte { return s.html.appendQuoted(dst, r) }
	}
	appendText := func(dst []byte) []byte { return appendQuotedPrintable(dst, []byte(mail.Text)) }
	return appendParts(header.appendTo(dst, mail.Subject), EncodeFiles(mail.Attachments), appendText, appendHTML)
}
