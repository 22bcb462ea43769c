package render

import (
	"strconv"
	"time"

	"postlane/internal/platform/locale"
	"postlane/internal/platform/problem"
	"postlane/internal/writing/blocks"
	"postlane/internal/writing/color"
	"postlane/internal/writing/render/dom"
	"postlane/internal/writing/render/href"
	"postlane/internal/writing/render/liquid"
	"postlane/internal/writing/render/mimemail"
)

// Format is the language in which a body is written.
type Format string

// The formats.
const (
	Markdown Format = "markdown"
	HTML     Format = "html"
	Text     Format = "text"
	Blocks   Format = "blocks" // The JSON of package blocks.
)

// Valid reports whether f is one of the formats.
func (f Format) Valid() bool { return f == Markdown || f == HTML || f == Text || f == Blocks }

// The parts of a Source, named as problems name their field.
const (
	partSubject   = "subject"
	partPreheader = "preheader"
	partBody      = "body"
	partLayout    = "layout"
)

// Limits on what an author writes, in bytes.
const (
	MaxSubject = 998 // Also of a preheader.
	MaxBody    = 1 << 20
	MaxLayout  = 256 << 10
)

// Source is a mail as its author wrote it.
type Source struct {
	Subject   string
	Preheader string
	Body      string
	Format    Format
	Language  locale.Lang
	Design    Design
	Files     mimemail.Files
	// Newsletter adds an unsubscribe link wherever the reader would see none.
	Newsletter bool
	// RequireFields makes Preview refuse a reader who lacks a field that the mail
	// would show. The layout serves every kind of mail, and requires none.
	RequireFields bool
	// DataField names a field that holds an application's data. Append refuses a reader
	// who lacks a part of it that the mail would show. Its addresses count as the author's.
	DataField string
	// SignLink returns what follows Tracking.ClickURL in a tracked link, or ""
	// to leave the link alone. The name is the address as it was written, with
	// Liquid in place of the reader's values and no added tags. Nil turns tracking off.
	SignLink func(destination, name string) string
	// UTM is added to the links that could be tracked, whether or not they are.
	UTM href.UTM

	ownColors bool // The values will bring colours that Body does not show.
}

// Design is what surrounds a body that is not a whole HTML document.
type Design struct {
	// Layout is an HTML document in Liquid that has {{ content }} once.
	// Empty means the body alone.
	Layout string
	Brand  Brand
	Texts  locale.Corrections
	Zone   *time.Location // Of "now", and of dates that name none. Nil is UTC.
	Feed   *blocks.Feed   // The posts of a mail that a feed makes.
}

// Brand is what templates know of the sender.
type Brand struct {
	Name    string
	URL     string
	LogoURL string
	Address string
	// LogoWidth is in CSS pixels. Outlook sizes images by their attributes alone.
	LogoWidth int

	Color      string
	OnColor    string // For text on Color.
	Link       string // Color, as dark as text on white needs.
	LinkOnDark string // Color, as light as text in dark mode needs.
	Background string
	// OnBackground is for small print on Background.
	OnBackground string
}

// Fields are the values of merge fields: strings, a field.Value, or whatever JSON decodes to.
type Fields = liquid.Fields

// Reader is what differs from one mail of a template to the next.
type Reader struct {
	Fields   Fields
	Tracking Tracking // The zero value tracks nothing.
}

// Tracking holds one reader's addresses for clicks and opens.
type Tracking struct {
	ClickURL string // The start of each tracked link.
	PixelURL string
}

// usesLayout holds unless the body is a whole mail by itself.
func (s Source) usesLayout() bool {
	return s.Design.Layout != "" && s.Format != Blocks && (s.Format != HTML || !dom.IsDocument(s.Body))
}

// compileBlocks turns a block document into HTML with Liquid.
func (s Source) compileBlocks() (*blocks.Mail, error) {
	brand := s.Design.Brand
	return blocks.Compile(s.Body, blocks.Setting{
		Language: s.Language, Texts: s.Design.Texts,
		Color: color.Of(brand.Color), Background: color.Of(brand.Background), LogoWidth: brand.LogoWidth, Feed: s.feed(),
	})
}

// NoPlaceForContent is the problem of a layout that would not show a body.
func NoPlaceForContent() error {
	return problem.Invalid(partLayout, "render.layout_content", "Tag", "{{ content }}")
}

// compileLiquid makes one program of all parts. The layout runs first, so that
// nothing the body assigns can change it.
func (s Source) compileLiquid(layout string) (*liquid.Program, error) {
	slots := []liquid.Slot{{Name: "content", Text: contentPlace, Misplaced: NoPlaceForContent()}, {Name: "subject", Text: subjectPlace}}
	parts := []liquid.Part{
		{Name: partLayout, Text: layout, Slots: slots},
		{Name: partSubject, Text: s.Subject}, {Name: partPreheader, Text: s.Preheader}, {Name: partBody, Text: s.Body},
	}
	for i, limit := range []int{MaxLayout, MaxSubject, MaxSubject, MaxBody} {
		parts[i].RequireFields = (s.RequireFields || s.DataField != "") && parts[i].Name != partLayout
		if len(parts[i].Text) > limit {
			return nil, problem.TooLarge(parts[i].Name, "render.too_long", "Limit", strconv.Itoa(limit))
		}
	}
	constants := s.constants()
	s.addFeed(constants, &parts[len(parts)-1])
	return liquid.Compile(liquid.Source{Parts: parts, Constants: constants, Reserved: FieldUnsubscribeURL, Language: s.Language, Zone: s.Design.Zone})
}
