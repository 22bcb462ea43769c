package render

import (
	"net/url"
	"regexp"
	"slices"
	"strings"

	"golang.org/x/net/html/atom"

	"postlane/internal/platform/problem"
	"postlane/internal/writing/blocks"
	"postlane/internal/writing/plaintext"
	"postlane/internal/writing/render/dom"
	"postlane/internal/writing/render/liquid"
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
	d, body, err := t.cutEverything(linkRules{})
	if err != nil {
		return Outline{}, err
	}
	o := Outline{Fields: t.program.Fields(), HasLayout: source.usesLayout(), TooIntricateToInline: t.sheets.GaveUp(), blocks: t.blocks}
	if t.blocks != nil {
		o.Empty, o.Unfinished = t.blocks.Empty, t.blocks.Unfinished
	}
	// In HTML an empty alt marks a decoration; Markdown and blocks give one by omission.
	o.collect(d.holes, written{html: body, source: t.source.Body, emptyAltIsMeant: source.Format == HTML})
	if o.HasLayout {
		o.collect(d.holes, written{html: d.layout, source: source.Design.Layout, emptyAltIsMeant: true, isLayout: true})
	}
	return o, nil
}

// cutEverything takes every branch at once, and returns that draft and its body as HTML.
func (t *Template) cutEverything(links linkRules) (d *draft, body string, err error) {
	d = newDraft(t.program, t.program.Everything())
	if body, err = d.bodyHTML(t.source.Format); err != nil {
		return nil, "", err
	}
	document := strings.Replace(d.layout, contentPlace, body, 1)
	if err := checkMailSize(d.constantSize(document)); err != nil {
		return nil, "", err
	}
	c := cutter{holes: d.holes, links: links}
	return d, body, t.blocks.Locate(c.html(document))
}

// written is the body or the layout, with every branch taken.
type written struct {
	html, source              string
	emptyAltIsMeant, isLayout bool
}

// tagInAddress finds an address that a condition puts together.
var tagInAddress = regexp.MustCompile(`(?i)(?:(?:href|src)\s*=\s*["']|\]\(|\]: )[^"')>\n]*\{%`)

func (o *Outline) collect(hs holes, w written) {
	// With every branch taken at once, such an address is one that no reader gets.
	hasBranches := tagInAddress.MatchString(w.source)
	links, images := map[Link]bool{}, map[Image]bool{}
	read := func(address string) (shown string, malformed bool) {
		shown = plaintext.Clip(hs.unmark(address), maxShownAddress)
		return shown, isMalformed(address) && (!hasBranches || strings.Contains(w.source, shown))
	}
	for t := range dom.Tokens(w.html) {
		switch all := t.Attributes(); {
		case all.Has("href") && (t.Opens(atom.A) || t.Opens(atom.Area)):
			link := Link{InLayout: w.isLayout}
			if link.URL, link.Malformed = read(all.Get("href")); !links[link] {
				links[link], o.Links = true, append(o.Links, link)
			}
		case t.Opens(atom.Img):
			image := Image{Alt: strings.TrimSpace(hs.unmark(all.Get("alt"))), InLayout: w.isLayout}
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

func isMalformed(address string) bool {
	address = completeURL(cleanURL(address))
	if strings.Contains(strings.ToUpper(address), "%7B%7B") { // An editor has encoded a field's braces.
		return true
	}
	if strings.HasPrefix(address, markerStart) || (strings.HasPrefix(address, "#") && address != "#") {
		return false
	}
	// Browsers forgive a stray "%" in the path, which package url does not.
	parsed, err := url.Parse(strings.ReplaceAll(address, "%", "%25"))
	switch {
	case err != nil || parsed.Scheme == "" || runsCode(address):
		return true
	case parsed.Scheme == "http" || parsed.Scheme == "https":
		return parsed.Hostname() == "" || strings.HasSuffix(parsed.Host, ":") || strings.HasPrefix(parsed.Path, "//") && !strings.Contains(parsed.Host, ".")
	case parsed.Scheme == "mailto":
		return parsed.RawQuery == "" && !strings.Contains(parsed.Opaque, "@") && !strings.Contains(parsed.Opaque, markerStart)
	}
	return mistypedHTTP.MatchString(parsed.Scheme) || strings.Contains(parsed.Scheme, ".") // As in "example.con:8080".
}

var mistypedHTTP = regexp.MustCompile(`^(h+t*|t+)p+s*$|^h+t+s*$`)
