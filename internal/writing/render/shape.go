package render

import (
	"postlane/internal/writing/render/dom"
)

// shape is a finished mail with gaps, for all readers of one trace.
type shape struct{ subject, preheader, text, html segments }

func (s *shape) appendParts(dst []byte, files Files, r *run) ([]byte, error) {
	return appendParts(dst, files,
		func(dst []byte) []byte { return s.text.appendQuoted(dst, r) },
		func(dst []byte) []byte { return s.html.appendQuoted(dst, r) })
}

// buildShape does the costly work. The result depends on the run only through
// its trace and on whether its reader is tracked.
func (t *Template) buildShape(r *run) (*shape, error) {
	d := newDraft(t.program, r.Trace())
	document, text, err := d.compose(&t.source, &t.sheets)
	if err != nil {
		return nil, err
	}
	c := cutter{holes: d.holes, links: linkRules{utm: t.source.UTM, trusted: t.source.postLinks()}}
	end := len(document)
	if t.tracks(r.reader) {
		c.links.sign, end = t.source.SignLink, dom.BodyEnd(document)
	}

	var s shape
	c.text(d.subject, appendPlain)
	s.subject = c.finish()
	c.text(d.preheader, appendPlain)
	s.preheader = c.finish()
	c.plainText(text)
	s.text = c.finish()
	if err := c.html(document[:end]); err != nil {
		return nil, err
	}
	if t.tracks(r.reader) {
		c.pixel()
	}
	if err := c.html(document[end:]); err != nil {
		return nil, err
	}
	s.html = c.finish()
	return &s, nil
}

func (t *Template) shapeFor(r *run) (*shape, error) {
	cache := &t.shapes[0]
	if t.tracks(r.reader) {
		cache = &t.shapes[1]
	}
	if s := cache.get(r.Trace()); s != nil {
		return s, nil
	}
	s, err := t.buildShape(r)
	if err == nil {
		cache.add(string(r.Trace()), s)
	}
	return s, err
}
