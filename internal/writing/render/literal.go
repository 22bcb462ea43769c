package render

import (
	"strings"

	"golang.org/x/net/html/atom"

	"postlane/internal/platform/email"
	"postlane/internal/platform/locale"
	"postlane/internal/writing/color"
	"postlane/internal/writing/render/dom"
	"postlane/internal/writing/render/href"
	"postlane/internal/writing/render/liquid"
	"postlane/internal/writing/render/mimemail"
	"postlane/internal/writing/render/shape"
	"postlane/internal/writing/render/textpart"
)

// Literal is a mail whose text is final: nothing in it is Liquid.
type Literal struct {
	Subject     string
	HTML        string
	Text        string
	Attachments []mimemail.Attachment
}

// complete makes the one of HTML and Text that is missing from the other.
func (mail *Literal) complete() {
	switch {
	case strings.TrimSpace(mail.HTML) == "":
		mail.HTML = textpart.ToHTML(mail.Text)
	case strings.TrimSpace(mail.Text) == "":
		mail.Text = textpart.Join(textpart.FromHTML(mail.HTML)) + "\n"
	}
}

// Track sends the HTML's links to sites through a reader's ClickURL, and adds
// their pixel. Sign is as Source.SignLink. The text keeps its own links.
func (mail *Literal) Track(reader Tracking, sign func(destination, name string) string) {
	mail.complete()
	var tracked strings.Builder
	copied := 0
	for t := range dom.Tokens(mail.HTML) {
		if !t.Opens(atom.A) && !t.Opens(atom.Area) {
			continue
		}
		all := t.Attributes()
		address := href.Clean(all.Get("href"))
		if all.Has(href.NoTrack) || !href.FixedHost.MatchString(address) {
			continue
		}
		if signed := sign(address, address); signed != "" {
			tracked.WriteString(mail.HTML[copied:t.Offset] + "<" + t.Name)
			for _, attribute := range all {
				if attribute.Key == "href" {
					attribute.Val = reader.ClickURL + signed
				}
				tracked.WriteString(" " + attribute.Key + `="` + dom.EscapeAttribute(attribute.Val) + `"`)
			}
			tracked.WriteString(t.Closing())
			copied = t.End()
		}
	}
	document := tracked.String() + mail.HTML[copied:]
	end := dom.BodyEnd(document)
	mail.HTML = document[:end] + shape.PixelStart + dom.EscapeAttribute(reader.PixelURL) + shape.PixelEnd + document[end:]
}

// SentSize is how large the mail is once encoded, with room for its header and
// a layout. It fails if Append would find the bodies too large.
func SentSize(mail Literal) (int, error) {
	const partHeader = 2 << 10
	mail.complete()
	bodies := MaxLayout + len(mimemail.AppendQuotedPrintable(nil, []byte(mail.Text))) + len(mimemail.AppendQuotedPrintable(nil, []byte(mail.HTML)))
	size := bodies
	for _, a := range mail.Attachments {
		size += partHeader + a.EncodedSize()
	}
	return size, mimemail.CheckSize(bodies)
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
func (f *Frame) Append(dst []byte, header mimemail.Header, mail Literal) ([]byte, error) {
	mail.complete()
	appendHTML := func(dst []byte) []byte { return mimemail.AppendQuotedPrintable(dst, []byte(mail.HTML)) }
	if !dom.IsDocument(mail.HTML) {
		r := newRun()
		defer r.release()
		layout, reader := f.around(mail, header.To.Address)
		s, err := layout.execute(r, reader)
		if err != nil {
			return nil, err
		}
		appendHTML = func(dst []byte) []byte { return s.HTML.AppendQuoted(dst, &r.reader) }
	}
	appendText := func(dst []byte) []byte { return mimemail.AppendQuotedPrintable(dst, []byte(mail.Text)) }
	return mimemail.AppendParts(header.Append(dst, mail.Subject), mimemail.EncodeFiles(mail.Attachments), appendText, appendHTML)
}

// Wrap sets a body in the layout for good, as Append would when it is sent.
func (f *Frame) Wrap(mail Literal, to email.Address) (Literal, error) {
	if mail.complete(); dom.IsDocument(mail.HTML) {
		return mail, nil
	}
	layout, reader := f.around(mail, to)
	wrapped, err := layout.Preview(reader)
	mail.HTML = wrapped.HTML
	return mail, err
}

// around returns the layout for a body, and the fields that put the body into it.
func (f *Frame) around(mail Literal, to email.Address) (*Template, Reader) {
	layout := f.plain
	if color.IsSetIn(mail.HTML) {
		layout = f.colored
	}
	return layout, Reader{Fields: Fields{
		"literal_subject": mail.Subject, "literal_body": liquid.Value{Text: mail.HTML, Kind: liquid.Markup}, FieldEmail: to.String(),
	}}
}
