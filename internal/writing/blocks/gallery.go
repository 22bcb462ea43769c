package blocks

import (
	"embed"
	"fmt"
	"io/fs"
	"path"
	"strings"

	"github.com/go-json-experiment/json"

	"postlane/internal/platform/locale"
)

// Design is a mail to start from. Its links are left empty, so that the review
// asks for each of them.
type Design struct {
	Name                     string // The same in every language.
	Title                    string
	Subject, Preheader, Body string
	// Sample is JSON. A design that has one reads an application's data, and
	// so suits only a template.
	Sample string
}

// Designs returns the gallery in a language. Site is the address of the
// installation, which serves the pictures.
func Designs(lang locale.Lang, site string) []Design {
	g := gallery{lang: lang, site: strings.TrimSuffix(site, "/")}
	order := g.design("order", g.order())
	order.Sample = g.orderSample()
	return []Design{
		g.design("letter", g.letter()), g.design("digest", g.digest()), g.design("products", g.products()),
		g.design("sale", g.sale()), g.design("event", g.event()), g.design("announcement", g.announcement()),
		g.design("welcome", g.welcome()), g.design("receipt", g.receipt()), order,
	}
}

// Blank returns the document that a mail without a design starts with.
func Blank(lang locale.Lang) string {
	g := gallery{lang: lang}
	return encode(Document{Sections: []Section{oneColumn(Section{}, logo, g.heading(1, "blank_title"), g.text("blank_text"))}})
}

// pictures were drawn for the designs. Mail that has been sent shows them, so
// none may ever be changed, renamed or removed.
//
//go:embed pictures
var pictures embed.FS

const picturesPath = "/uploads/"

// SamplePicture returns the picture of the designs that has this file name.
func SamplePicture(file string) (data []byte, ok bool) {
	data, err := pictures.ReadFile("pictures/" + file)
	return data, err == nil
}

// IsSamplePicture reports whether an address shows a picture of the designs.
func IsSamplePicture(address string) bool {
	_, file, _ := strings.Cut(address, picturesPath)
	_, err := fs.Stat(pictures, "pictures/"+file)
	return err == nil
}

// gallery has the helpers with which designs.go builds blocks. They take the key
// of a text in the catalog.
type gallery struct {
	lang locale.Lang
	site string
}

func (g gallery) t(key string, args ...string) string {
	return locale.T(g.lang, "gallery."+key, args...)
}

func (g gallery) design(name string, d Document) Design {
	return Design{Name: name, Title: g.t(name + "_name"), Subject: g.t(name + "_subject"), Preheader: g.t(name + "_preheader"), Body: encode(d)}
}

func encode(d Document) string {
	d.Version = Version
	encoded, _ := json.Marshal(d) // Its types cannot fail, and its texts are ours.
	return string(encoded)
}

var (
	logo    = Block{Type: "logo"}
	divider = Block{Type: "divider"}
	social  = Block{Type: "social", Links: []SocialLink{{Network: "instagram"}, {Network: "facebook"}, {Network: "website"}}}
)

func (g gallery) heading(level int, key string) Block {
	return Block{Type: "heading", Level: level, Text: g.t(key)}
}

func (g gallery) text(key string) Block { return Block{Type: "text", Text: g.t(key)} }

func (g gallery) small(key string) Block { return Block{Type: "text", Size: "small", Text: g.t(key)} }

func (g gallery) lead(key string) Block { return Block{Type: "text", Size: "large", Text: g.t(key)} }

func (g gallery) button(key string) Block { return Block{Type: "button", Label: g.t(key)} }

func (g gallery) image(name string) Block { return Block{Type: "image", Image: g.picture(name)} }

func (g gallery) banner(name string) Block {
	return Block{Type: "image", Image: g.picture(name), Bleed: true}
}

// picture reads the size from the file's name, as in "sample-hills-1200x600.jpg".
func (g gallery) picture(name string) *Picture {
	files, _ := fs.Glob(pictures, "pictures/sample-"+name+"-*") // Only a malformed pattern fails.
	file := path.Base(files[0])
	p := &Picture{URL: g.site + picturesPath + file, Alt: g.t("alt_" + name)}
	_, _ = fmt.Sscanf(file, "sample-"+name+"-%dx%d", &p.Width, &p.Height) // A test compares them with the picture.
	return p
}

func space(height int) Block { return Block{Type: "spacer", Height: height} }

// oneColumn fills a section that has one column.
func oneColumn(s Section, blocks ...Block) Section { return withColumns(s, "1", blocks) }

// withColumns fills a section that has several columns.
func withColumns(s Section, layout string, columns ...[]Block) Section {
	s.Layout = layout
	for _, blocks := range columns {
		s.Columns = append(s.Columns, Column{Blocks: blocks})
	}
	return s
}

func atEnd(b Block) Block {
	b.Align = "end"
	return b
}
