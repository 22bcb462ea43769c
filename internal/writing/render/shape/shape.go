// Package shape holds a finished mail with a gap for each of a reader's values,
// and fills the gaps. How a value is escaped, and whether a link is tagged and
// tracked, is decided once, when the mail is cut.
package shape

import (
	"postlane/internal/writing/render/dom"
	"postlane/internal/writing/render/liquid"
	"postlane/internal/writing/render/marker"
	"postlane/internal/writing/render/mimemail"
	"postlane/internal/writing/render/textpart"
)

// Marked is a finished mail with a marker in the place of each value.
type Marked struct {
	Holes                    marker.Holes
	Subject, Preheader, HTML string
	Text                     []textpart.Span
}

// Shape is a finished mail with gaps, for all readers of one trace.
type Shape struct{ Subject, Preheader, Text, HTML Part }

// Reader is what fills the gaps. Reusing one saves memory.
type Reader struct {
	Values             []liquid.Value
	ClickURL, PixelURL string   // For a shape whose links are signed.
	Trusted            []string // As in Links, for this reader alone.

	scratch []byte
}

// Cut makes a shape. One whose links are signed also gets the pixel that counts opens.
func Cut(mail Marked, links Links) (*Shape, error) {
	c := cutter{holes: mail.Holes, links: links}
	var s Shape
	c.text(mail.Subject, appendPlain)
	s.Subject = c.finish()
	c.text(mail.Preheader, appendPlain)
	s.Preheader = c.finish()
	c.plainText(mail.Text)
	s.Text = c.finish()

	rest := mail.HTML
	if links.Sign != nil {
		end := dom.BodyEnd(rest)
		if err := c.html(rest[:end]); err != nil {
			return nil, err
		}
		c.pixel()
		rest = rest[end:]
	}
	if err := c.html(rest); err != nil {
		return nil, err
	}
	s.HTML = c.finish()
	return &s, nil
}

// AppendParts appends one reader's message below its header. The shape must be in a Cache.
func (s *Shape) AppendParts(dst []byte, files mimemail.Files, r *Reader) ([]byte, error) {
	return mimemail.AppendParts(dst, files,
		func(dst []byte) []byte { return s.Text.AppendQuoted(dst, r) },
		func(dst []byte) []byte { return s.HTML.AppendQuoted(dst, r) })
}
