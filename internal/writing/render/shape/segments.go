package shape

import (
	"postlane/internal/writing/render/liquid"
	"postlane/internal/writing/render/marker"
	"postlane/internal/writing/render/mimemail"
	"postlane/internal/writing/render/textpart"
)

// segment is a fixed text, and then what differs from reader to reader.
type segment struct {
	fixed  string
	quoted string                             // The fixed text in quoted-printable.
	fill   func(dst []byte, r *Reader) []byte // Nil in the last segment.
}

// Part is one text of a mail. Writing it stops once the result is too
// large for mimemail.CheckSize.
type Part []segment

// Append appends the text as a reader sees it.
func (all Part) Append(dst []byte, r *Reader) []byte {
	limit := len(dst) + mimemail.MaxSize
	for _, s := range all {
		if len(dst) > limit {
			break
		}
		if dst = append(dst, s.fixed...); s.fill != nil {
			dst = s.fill(dst, r)
		}
	}
	return dst
}

// AppendQuoted appends the text in quoted-printable.
func (all Part) AppendQuoted(dst []byte, r *Reader) []byte {
	limit := len(dst) + mimemail.MaxSize
	for _, s := range all {
		if len(dst) > limit {
			break
		}
		if dst = append(dst, s.quoted...); s.fill != nil {
			r.scratch = s.fill(r.scratch[:0], r)
			dst = mimemail.AppendQuotedPrintable(dst, r.scratch)
		}
	}
	return dst
}

// cutter cuts text at its markers, and so turns it into segments.
type cutter struct {
	holes marker.Holes
	links Links
	done  Part
	fixed []byte
}

func (c *cutter) write(text string) { c.fixed = append(c.fixed, text...) }

func (c *cutter) fill(fill func(dst []byte, r *Reader) []byte) {
	c.done = append(c.done, segment{fixed: string(c.fixed), fill: fill})
	c.fixed = c.fixed[:0]
}

func (c *cutter) finish() Part {
	c.fill(nil)
	done := c.done
	c.done = nil
	return done
}

// text writes text whose values all need the same escaper.
func (c *cutter) text(text string, escape escaper) {
	for text != "" {
		before, h, after := c.holes.Cut(text)
		c.write(before)
		c.value(h, escape)
		text = after
	}
}

func (c *cutter) value(h *liquid.Hole, escape escaper) {
	switch {
	case h == nil:
	case h.Constant != nil:
		c.fixed = escape(c.fixed, *h.Constant)
	default:
		index := h.Index
		c.fill(func(dst []byte, r *Reader) []byte { return escape(dst, r.Values[index]) })
	}
}

func (c *cutter) plainText(spans []textpart.Span) {
	for _, s := range spans {
		if s.IsLink {
			c.url(s.Text, !s.Untracked, appendPlain)
		} else {
			c.text(s.Text, appendPlain)
		}
	}
}
