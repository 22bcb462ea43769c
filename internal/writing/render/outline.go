package render

import (
	"regexp"
	"slices"
	"strings"

	"golang.org/x/net/html/atom"

	"postlane/internal/platform/problem"
	"postlane/internal/writing/blocks"
	"postlane/internal/writing/plaintext"
	"postlane/internal/writing/render/dom"
	"postlane/internal/writing/render/href"
	"postlane/internal/writing/render/liquid"
	"postlane/internal/writing/render/marker"
	"postlane/internal/writing/render/mimemail"
	"postlane/internal/writing/render/shape"
)

// Outline is what a source uses in any of its branches, each thing once.
type Outline struct {
	Fields []liquid.Field
	Links  []Link
	Images []Image

	HasLayout bool // The body goes in the Design's layout.
	// TooIntricateToInline says that the mail goes with its style sheets alone.
	TooIntricateToInline bool
	// Of a block document: it shows nothing, or has blocks that lack a link or a picture.
	Empty      bool
	Unfinished []error

	blocks *blocks.Mail
}

// Link is an address that the mail links to, with its Liquid as written.
type Link struct {
	URL       string
	Malformed bool // It would lead nowhere from a mail.
	InLayout  bool
}

// Image is one that the mail shows.
type Image struct {
	URL, Alt  string
	HasAlt    bool
	Malformed bool
	InLayout  bool
}

// Inspect checks a source as Compile does, and in every branch. It needs no
// Design, but with one it also covers the layout.
func Inspect(source Source) (Outline, error) {
	t, err := Compile(source)
	if err != nil {
		return Outline{}, err
	}
	d, body, err := t.expandAllBranches(shape.Links{})
	if err != nil {
		return Outline{}, err
	}
	o := Outline{Fields: t.program.Fields(), HasLayout: source.usesLayout(), TooIntricateToInline: t.sheets.GaveUp(), blocks: t.blocks}
	if t.blocks != nil {
		o.Empty, o.Unfinished = t.blocks.Empty, t.blocks.Unfinished
	}
	// In HTML an empty alt marks a decoration; Markdown and blocks give one by omission.
	o.collect(d.Holes, expanded{html: body, source: t.source.Body, emptyAltIsMeant: source.Format == HTML})
	if o.HasLayout {
		o.collect(d.Holes, expanded{html: d.layout, source: source.Design.Layout, emptyAltIsMeant: true, isLayout: true})
	}
	return o, nil
}

// expandAllBranches takes every branch at once, and returns that draft and its body as HTML.
func (t *Template) expandAllBranches(links shape.Links) (d *draft, body string, err error) {
	d = newDraft(t.program, t.program.AllBranches())
	if body, err = d.bodyHTML(t.source.Format); err != nil {
		return nil, "", err
	}
	document := strings.Replace(d.layout, contentPlace, body, 1)
	if err := mimemail.CheckSize(d.ConstantSize(document)); err != nil {
		return nil, "", err
	}
	_, err = shape.Cut(shape.Marked{Holes: d.Holes, HTML: document}, links)
	return d, body, t.blocks.Locate(err)
}

// expanded is the body or the layout, with every branch taken.
type expanded struct {
	html, source              string
	emptyAltIsMeant, isLayout bool
}

// tagInAddress finds an address that a condition puts together.
var tagInAddress = regexp.MustCompile(`(?i)(?:(?:href|src)\s*=\s*["']|\]\(|\]: )[^"')>\n]*\{%`)

func (o *Outline) collect(hs marker.Holes, w expanded) {
	// With every branch taken at once, an address that a condition puts together is garbled.
	// So only one that stands whole in the source can count as malformed.
	hasBranches := tagInAddress.MatchString(w.source)
	links, images := map[Link]bool{}, map[Image]bool{}
	read := func(address string) (shown string, malformed bool) {
		shown = plaintext.Clip(hs.Unmark(address), maxShownAddress)
		return shown, href.IsMalformed(address) && (!hasBranches || strings.Contains(w.source, shown))
	}
	for t := range dom.Tokens(w.html) {
		switch all := t.Attributes(); {
		case all.Has("href") && (t.Opens(atom.A) || t.Opens(atom.Area)):
			link := Link{InLayout: w.isLayout}
			if link.URL, link.Malformed = read(all.Get("href")); !links[link] {
				links[link], o.Links = true, append(o.Links, link)
			}
		case t.Opens(atom.Img):
			image := Image{Alt: strings.TrimSpace(hs.Unmark(all.Get("alt"))), InLayout: w.isLayout}
			image.HasAlt = image.Alt != "" || (w.emptyAltIsMeant && all.Has("alt"))
			if image.URL, image.Malformed = read(all.Get("src")); !images[image] {
				images[image], o.Images = true, append(o.Images, image)
			}
		}
	}
}

const maxShownAddress = 2000

// CheckFields names the first field that is not among the known ones.
func (o Outline) CheckFields(known []string) error {
	for _, field := range o.Fields {
		if !slices.Contains(known, field.Name) {
			return o.blocks.Locate(liquid.OnLine(field.Line, problem.Invalid(field.Part, "render.unknown_field",
				"Name", field.Name, "Known", plaintext.Clip(strings.Join(known, ", "), 500))))
		}
	}
	return nil
}

// LinkNames returns the names that SignLink would be given, in any branch of a source.
func LinkNames(source Source) (names []string, err error) {
	t, err := Compile(source)
	if err != nil {
		return nil, err
	}
	written := source.Design.Layout + t.source.Body
	hasBranches := tagInAddress.MatchString(written)
	_, _, err = t.expandAllBranches(shape.Links{Note: func(name string) {
		if !slices.Contains(names, name) && (!hasBranches || strings.Contains(written, name)) {
			names = append(names, name)
		}
	}})
	return names, err
}
