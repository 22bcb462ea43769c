package render

import (
	"slices"
	"strings"
	"sync"

	"postlane/internal/platform/problem"
	"postlane/internal/writing/blocks"
	"postlane/internal/writing/render/css"
	"postlane/internal/writing/render/dom"
	"postlane/internal/writing/render/href"
	"postlane/internal/writing/render/liquid"
	"postlane/internal/writing/render/mimemail"
	"postlane/internal/writing/render/shape"
)

// Template is a Source that is ready to be sent. It is safe for concurrent use.
type Template struct {
	source  Source
	blocks  *blocks.Mail // What made the body, if it was written as blocks.
	program *liquid.Program
	sheets  css.Cache
	shapes  [2]shape.Cache // For readers who are not tracked, and who are.
}

// Preview is a mail as its reader sees it.
type Preview struct {
	Subject   string
	Preheader string
	HTML      string
	Text      string
}

// Compile checks a source and prepares it. Its error is a problem in the field
// "subject", "preheader", "body" or "layout", which names the cause and the line.
func Compile(source Source) (*Template, error) {
	if !source.Format.Valid() {
		return nil, problem.Invalid("format", "render.format")
	}
	t := &Template{source: source}
	layout := source.Design.Layout
	var err error
	switch {
	case source.Format == Blocks:
		if t.blocks, err = source.compileBlocks(); err != nil {
			return nil, err
		}
		t.source.Format, t.source.Body, layout = HTML, t.blocks.Body, t.blocks.Layout
	case !source.usesLayout():
		layout = "{{ content }}"
	case !dom.IsDocument(layout):
		// A Preview may be sent as a Literal, which puts any fragment in a layout again.
		layout = "<!DOCTYPE html><html><body>" + layout + "</body></html>"
	}
	if t.program, err = t.source.compileLiquid(layout); err != nil {
		return nil, t.blocks.Locate(err)
	}

	// Run it once without fields, to find what would fail for every reader. Ignore
	// "render.failed", which the missing fields themselves may have caused.
	r := newRun()
	defer r.release()
	s, err := t.execute(r, Reader{})
	if err == nil {
		_, err = s.AppendParts(nil, mimemail.Files{}, &r.reader)
	}
	if p, ok := problem.As(err); err != nil && (!ok || p.ID != "render.failed") {
		return nil, err
	}
	return t, nil
}

// Uses reports whether the template reads a field, so that a caller can spare
// the work of one that it does not.
func (t *Template) Uses(field string) bool { return t.program.Reads(field) }

// Append appends one reader's whole message, with CRLF line ends, to dst.
func (t *Template) Append(dst []byte, header mimemail.Header, reader Reader) ([]byte, error) {
	r := newRun()
	defer r.release()
	s, err := t.execute(r, reader)
	if err != nil {
		return nil, err
	}
	missing := slices.DeleteFunc(r.MissingFields(), func(name string) bool { return !strings.HasPrefix(name, t.source.DataField+".") })
	if len(missing) > 0 {
		return nil, problem.Invalid("", "render.missing_data", "Names", strings.Join(missing, ", "))
	}
	r.subject = s.Subject.Append(r.subject[:0], &r.reader)
	return s.AppendParts(header.Append(dst, string(r.subject)), t.source.Files, &r.reader)
}

// Preview returns what Append would send, decoded. If required fields are
// missing, it returns both the mail with its gaps and a problem that names them.
func (t *Template) Preview(reader Reader) (Preview, error) {
	r := newRun()
	defer r.release()
	s, err := t.execute(r, reader)
	if err != nil {
		return Preview{}, err
	}
	preview := Preview{
		Subject:   mimemail.SubjectLine(string(s.Subject.Append(nil, &r.reader))),
		Preheader: mimemail.OneLine(string(s.Preheader.Append(nil, &r.reader))),
		HTML:      string(s.HTML.Append(nil, &r.reader)),
		Text:      string(s.Text.Append(nil, &r.reader)),
	}
	if err := mimemail.CheckSize(len(preview.HTML) + len(preview.Text)); err != nil {
		return Preview{}, err
	}
	if missing := r.MissingFields(); len(missing) > 0 {
		return preview, problem.Invalid("", "render.missing_fields", "Names", strings.Join(missing, ", "))
	}
	return preview, nil
}

// run is the work on one reader's mail.
type run struct {
	*liquid.Run
	reader  shape.Reader
	subject []byte
}

var runs = sync.Pool{New: func() any { return &run{Run: liquid.NewRun()} }}

func newRun() *run {
	r, _ := runs.Get().(*run)
	return r
}

// release forgets the reader, whose fields may hold secrets.
func (r *run) release() {
	r.Reset()
	r.reader.Values, r.reader.Trusted, r.reader.ClickURL, r.reader.PixelURL = nil, nil, "", ""
	runs.Put(r)
}

// execute runs the Liquid for a reader, and returns the shape that the values fill.
func (t *Template) execute(r *run, reader Reader) (*shape.Shape, error) {
	if t.source.Newsletter {
		r.Values = append(r.Values, liquid.Show(reader.Fields[FieldUnsubscribeURL])) // For marker.Unsubscribe.
	}
	if err := r.Execute(t.program, reader.Fields); err != nil {
		return nil, t.blocks.Locate(err)
	}
	r.reader.Values, r.reader.ClickURL, r.reader.PixelURL = r.Values, reader.Tracking.ClickURL, reader.Tracking.PixelURL
	if t.source.DataField != "" {
		r.reader.Trusted = appendAddresses(nil, reader.Fields[t.source.DataField])
	}
	s, err := t.shapeFor(r, t.source.SignLink != nil && reader.Tracking != Tracking{})
	return s, t.blocks.Locate(err)
}

// appendAddresses adds the web addresses in an application's data, as a link has them.
func appendAddresses(found []string, data any) []string {
	switch data := data.(type) {
	case string:
		if href.FixedHost.MatchString(data) {
			found = append(found, string(href.AppendEncoded(nil, href.Clean(data), href.KeptInURL)))
		}
	case []any:
		for _, item := range data {
			found = appendAddresses(found, item)
		}
	case Fields:
		for _, value := range data {
			found = appendAddresses(found, value)
		}
	}
	return found
}

// shapeFor returns the shape of a run's trace. Only the first reader with that
// trace, tracked or not, pays for making it.
func (t *Template) shapeFor(r *run, tracked bool) (*shape.Shape, error) {
	cache := &t.shapes[0]
	if tracked {
		cache = &t.shapes[1]
	}
	if s := cache.Get(r.Trace()); s != nil {
		return s, nil
	}
	mail, err := newDraft(t.program, r.Trace()).compose(&t.source, &t.sheets)
	if err != nil {
		return nil, err
	}
	links := shape.Links{UTM: t.source.UTM, Trusted: t.source.postLinks()}
	if tracked {
		links.Sign = t.source.SignLink
	}
	s, err := shape.Cut(mail, links)
	if err == nil {
		cache.Add(string(r.Trace()), s)
	}
	return s, err
}
