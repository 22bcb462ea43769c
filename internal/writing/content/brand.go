package content

import (
	"cmp"
	"net/url"
	"strconv"
	"strings"
	"unicode/utf8"

	"postlane/internal/platform/config"
	"postlane/internal/platform/link"
	"postlane/internal/platform/problem"
	"postlane/internal/writing/color"
	"postlane/internal/writing/document"
	"postlane/internal/writing/plaintext"
	"postlane/internal/writing/render"
	"postlane/internal/writing/render/mimemail"
)

// FirstBrand is the id of the brand that every installation has. Its pages are
// at the site's root, and it writes to the team.
const FirstBrand = 1

// BrandsPath starts the addresses of the other brands' pages. The slug follows.
const BrandsPath = "/b/"

// Limits, in characters.
const (
	MaxName        = 100 // Of a brand or a layout.
	MaxSlug        = 40
	MaxDescription = 300
	MaxAddress     = 500
)

// productName is the first brand's name until someone changes it.
const productName = "Postlane"

// Brand is who readers hear from: the name, look and sender of mail and public
// pages. A Snapshot keeps the fields that have a name in JSON.
type Brand struct {
	ID       int64 `json:"-"`
	Revision int64 `json:"-"` // Grows with each save, so that a stale form overwrites nothing.

	Name        string `json:"name"`
	Slug        string `json:"slug,omitempty"` // Empty for the first brand.
	Description string `json:"-"`              // Introduces its archive.
	Color       string `json:"color"`          // As "#rrggbb".
	Background  string `json:"background"`     // Around a mail's card.
	Address     string `json:"address"`        // The postal address, on one or more lines.
	LogoID      int64  `json:"-"`              // Zero for none.
	LayoutID    int64  `json:"-"`
	From        string `json:"-"` // The first brand may leave it empty, for the installation's address.
	ReplyTo     string `json:"-"`

	// What a new campaign starts with.
	Track     bool `json:"-"`
	UTM       bool `json:"-"`
	InArchive bool `json:"-"`

	// Saving ignores these.
	FormerSlugs []string `json:"-"`
	LogoPath    string   `json:"logo_path"`
	LogoWidth   int      `json:"logo_width"`
}

// NewBrand returns what a further brand starts from.
func NewBrand() Brand { return Brand{Color: "#4f46e5", Background: "#f4f4f7"} }

// IsFirst reports whether this is the FirstBrand.
func (b Brand) IsFirst() bool { return b.ID == FirstBrand }

// Path stands before the paths of the brand's public pages. It is empty for the first brand.
func (b Brand) Path() string {
	if b.Slug == "" {
		return ""
	}
	return BrandsPath + url.PathEscape(b.Slug)
}

// Links returns the builder of links to the brand's public pages.
func (b Brand) Links(site link.Builder) link.Builder { return site.Under(b.Path()) }

// Sender returns who the brand's mail is from. What the brand leaves open is
// the installation's address under the brand's name. The first brand keeps a
// name that the operator chose for the installation.
func (b Brand) Sender(installation config.Sender) mimemail.Mailbox {
	own, _ := mimemail.ParseMailbox("from", b.From) // Clean has checked it.
	switch {
	case b.From != "":
		return mimemail.Mailbox{Name: cmp.Or(own.Name, b.Name), Address: own.Address}
	case b.IsFirst() && (b.Name == productName || installation.Name != "" && installation.Name != productName):
		return mimemail.Mailbox(installation)
	}
	return mimemail.Mailbox{Name: b.Name, Address: installation.Address}
}

// Replies returns where answers to the brand's mail go, or the zero Mailbox for its sender.
func (b Brand) Replies() mimemail.Mailbox {
	mailbox, _ := mimemail.ParseMailbox("reply_to", b.ReplyTo) // Clean has checked it.
	return mailbox
}

// OnColor is black or white, whichever reads better on the brand's colour.
func (b Brand) OnColor() string { return color.Of(b.Color).Ink().String() }

// ForMail returns the brand as templates know it.
func (b Brand) ForMail(site link.Builder) render.Brand {
	main := color.Of(b.Color)
	shown := render.Brand{
		Name: b.Name, URL: b.Links(site).URL("/"), Address: b.Address, LogoWidth: b.LogoWidth,
		Color: b.Color, OnColor: b.OnColor(),
		Link: main.LegibleOn(color.White).String(), LinkOnDark: main.LegibleOn(color.DarkCard).String(),
		Background: b.Background, OnBackground: color.Of(b.Background).SmallPrint().String(),
	}
	if b.LogoPath != "" {
		shown.LogoURL = site.URL(b.LogoPath)
	}
	return shown
}

// Clean returns the brand as it would be stored, or a problem.
func (b Brand) Clean() (_ Brand, err error) {
	if b.Name, err = cleanName(b.Name); err != nil {
		return b, err
	}
	if b.Slug, err = b.cleanSlug(); err != nil {
		return b, err
	}
	if b.Color, err = cleanColor("color", b.Color); err != nil {
		return b, err
	}
	if b.Background, err = cleanColor("background", b.Background); err != nil {
		return b, err
	}
	b.Description, b.Address = plaintext.OneLine(b.Description), strings.TrimSpace(storable(b.Address))
	b.From, b.ReplyTo = strings.TrimSpace(b.From), strings.TrimSpace(b.ReplyTo)
	return b, cmp.Or(checkLength("description", b.Description, MaxDescription), checkLength("address", b.Address, MaxAddress),
		checkMailbox("from", b.From), checkMailbox("reply_to", b.ReplyTo))
}

// cleanSlug makes one from the name if none is given.
func (b Brand) cleanSlug() (string, error) {
	slug := plaintext.Slug(cmp.Or(b.Slug, b.Name), MaxSlug)
	switch {
	case b.IsFirst() && b.Slug != "":
		return "", problem.Invalid("slug", "brand.first_has_no_slug")
	case b.IsFirst():
		return "", nil
	case slug == "":
		return "", problem.Invalid("slug", "brand.slug_empty")
	}
	return slug, nil
}

func checkMailbox(field, text string) error {
	_, err := mimemail.ParseMailbox(field, text)
	return cmp.Or(document.CheckLine(field, text, document.MaxLine), err)
}

func cleanColor(field, text string) (string, error) {
	parsed, ok := color.Parse(text)
	if !ok {
		return "", problem.Invalid(field, "content.bad_color")
	}
	return parsed.String(), nil
}

func cleanName(name string) (string, error) {
	if name = plaintext.OneLine(name); name == "" {
		return "", problem.Invalid("name", "content.name_empty")
	}
	return name, checkLength("name", name, MaxName)
}

func checkLength(field, text string, limit int) error {
	if utf8.RuneCountInString(text) > limit {
		return problem.Invalid(field, "content.too_long", "Limit", strconv.Itoa(limit))
	}
	return nil
}

// storable returns text that PostgreSQL takes, with one kind of line end.
func storable(text string) string {
	return strings.ReplaceAll(plaintext.Storable(text), "\r\n", "\n")
}
