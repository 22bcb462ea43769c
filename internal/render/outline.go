package render

import (
	"net/url"
	"regexp"
	"slices"
	"strings"

	"golang.org/x/net/html/atom"

	"postlane/internal/blocks"
	"postlane/internal/plaintext"
	"postlane/internal/problem"
	"postlane/internal/render/dom"
	"postlane/internal/render/liquid"
)

// Outline is what a source uses in any of its branches, each thing once.
type Outline struct {
	Fields []liquid.Field
	Links  []Link
	Images []Image

	blocks *blocks.Mail
}

// Link is an address that the body links to, with its Liquid as written.
type Link struct {
	URL       string
	Malformed bool // It would lead nowhere from a mail.
}

// Image is one that the body shows.
type Image struct {
	URL       string
	HasAlt    bool
	Malformed bool
}

// Inspect checks a source as Compile does, and in every branch. It needs no
// Design, but with one it also lists the fields of the layout.
func Inspect(source Source) (Outline, error) {
	t, err := Compile(source)
	if err != nil {
		return Outline{}, err
	}
	d := newDraft(t.program, t.program.Everything())
	body, err := d.bodyHTML(t.source.Format)
	if err != nil {
		return Outline{}, err
	}
	document := strings.Replace(d.layout, contentPlace, body, 1)
	if err := checkMailSize(d.constantSize(document)); err != nil {
		return Outline{}, err
	}
	c := cutter{holes: d.holes}
	if err := c.html(document); err != nil {
		return Outline{}, t.blocks.Locate(err)
	}

	outline := Outline{Fields: t.program.Fields(), blocks: t.blocks}
	links, images := map[Link]bool{}, map[Image]bool{}
	for t := range dom.Tokens(body) {
		all := t.Attributes()
		if href := all.Get("href"); all.Has("href") && (t.Opens(atom.A) || t.Opens(atom.Area)) {
			if link := (Link{d.unmark(href), isMalformed(href)}); !links[link] {
				links[link], outline.Links = true, append(outline.Links, link)
			}
		}
		if t.Opens(atom.Img) {
			// In HTML an empty alt marks a decoration; Markdown gives one by omission.
			hasAlt := strings.TrimSpace(all.Get("alt")) != "" || (source.Format == HTML && all.Has("alt"))
			if image := (Image{plaintext.Clip(d.unmark(all.Get("src")), 2000), hasAlt, isMalformed(all.Get("src"))}); !images[image] {
				images[image], outline.Images = true, append(outline.Images, image)
			}
		}
	}
	return outline, nil
}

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
	address = cleanURL(address)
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
	return mistypedHTTP.MatchString(parsed.Scheme) || strings.Contains(parsed.Scheme, ".") // As in "example.com:8080/page".
}

var mistypedHTTP = regexp.MustCompile(`^(h+t*|t+)p+s*$|^h+t+s*$`)
