package render

import (
	"postlane/internal/writing/render/liquid"
)

// segment is a fixed text, and then what differs from reader to reader.
type segment struct {
	fixed  string
	quoted string                          // The fixed text in quoted-printable.
	fill   func(dst []byte, r *run) []byte // Nil in the last segment.
}

// segments are one part of a mail. Writing them stops once the result is too
// large for checkMailSize.
type segments []segment

func (all segments) appendPlain(dst []byte, r *run) []byte {
	limit := len(dst) + maxMailSize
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

func (all segments) appendQuoted(dst []byte, r *run) []byte {
	limit := len(dst) + maxMailSize
	for _, s := range all {
		if len(dst) > limit {
			break
		}
		if dst = append(dst, s.quoted...); s.fill != nil {
			r.scratch = s.fill(r.scratch[:0], r)
			dst = appendQuotedPrintable(dst, r.scratch)
		}
	}
	return dst
}

// cutter cuts text at its markers, and so turns it into segments.
type cutter struct {
	holes holes
	links linkRules
	done  segments
	fixed []byte
}

func (c *cutter) write(text string) { c.fixed = append(c.fixed, text...) }

func (c *cutter) fill(fill func(dst []byte, r *run) []byte) {
	c.done = append(c.done, segment{fixed: string(c.fixed), fill: fill})
	c.fixed = c.fixed[:0]
}

func (c *cutter) finish() segments {
	c.fill(nil)
	done := c.done
	c.done = nil
	return done
}

// text writes text whose values all need the same escaper.
func (c *cutter) text(text string, escape escaper) {
	for text != "" {
		before, h, after := c.holes.cut(text)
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
		c.fill(func(dst []byte, r *run) []byte { return escape(dst, r.Values[index]) })
	}
}

func (c *cutter) plainText(spans []span) {
	for _, s := range spans {
		if s.isLink {
			c.url(s.text, !s.untracked, appendPlain)
		} else {
			c.text(s.text, appendPlain)
		}
	}
}
