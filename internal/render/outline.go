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
)

// Outline is what a source uses in any of its branches, each thing once.
type Outline struct {
	Fields []Field
	Links  []Link
	Images []Image

	blocks *blocks.Mail
}

// Field is a merge field, with the place where it first appears.
type Field struct {
	Name string
	Part string // "subject", "preheader", "body" or "layout".
	Line int
	// Optional holds when the author has provided for an empty value, with a
	// default or a condition, wherever the field appears.
	Optional bool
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
	d := t.script.draft(t.script.everything)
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

	outline := Outline{Fields: t.script.fields(), blocks: t.blocks}
	links, images := map[Link]bool{}, map[Image]bool{}
	for t := range tokens(body) {
		all := t.attributes()
		if href := all.get("href"); all.has("href") && (t.opens(atom.A) || t.opens(atom.Area)) {
			if link := (Link{d.unmark(href), isMalformed(href)}); !links[link] {
				links[link], outline.Links = true, append(outline.Links, link)
			}
		}
		if t.opens(atom.Img) {
			// In HTML an empty alt marks a decoration; Markdown gives one by omission.
			hasAlt := strings.TrimSpace(all.get("alt")) != "" || (source.Format == HTML && all.has("alt"))
			if image := (Image{plaintext.Clip(d.unmark(all.get("src")), maxTagSize), hasAlt, isMalformed(all.get("src"))}); !images[image] {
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
			return o.blocks.Locate(onLine(field.Line, problem.Invalid(field.Part, "render.unknown_field",
				"Name", field.Name, "Known", plaintext.Clip(strings.Join(known, ", "), 500))))
		}
	}
	return nil
}

// fields lists the variables that are read before the script itself sets them.
func (s *script) fields() []Field {
	var fields []Field
	own := map[string]bool{"forloop": true, "blank": true, "empty": true, "null": true}
	positions := map[string]int{}
	for _, step := range s.steps {
		optional := step.expression == nil || step.guarded || slices.Contains(step.filters, "default")
		for _, name := range step.reads {
			if _, isPreset := s.preset[name]; isPreset || own[name] {
				continue
			}
			if i, seen := positions[name]; seen {
				fields[i].Optional = fields[i].Optional && optional
			} else {
				positions[name], fields = len(fields), append(fields, Field{name, step.part, step.line, optional})
			}
		}
		own[step.sets] = true
	}
	return fields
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
