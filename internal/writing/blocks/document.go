// Package blocks is the format of the visual editor: a JSON document of
// sections, columns and blocks. It checks and cleans such a document (clean.go,
// richtext.go), compiles it to HTML with Liquid (compile.go, section.go,
// block.go), and holds the designs that a new mail can start from (gallery.go).
package blocks

// Version is that of the documents which this package reads and writes.
const Version = 1

// Document is a whole mail but for its footer, which the compiler adds. Here and
// below, the first value that a comment lists is the default.
type Document struct {
	Version    int       `json:"version"`
	Background Color     `json:"background,omitzero"` // Around the card; by default the brand's.
	Font       string    `json:"font,omitzero"`       // Of headings and quotes: "sans" or "serif".
	Sections   []Section `json:"sections"`
}

// Section is a band across the mail.
type Section struct {
	ID          string     `json:"id,omitzero"`     // For the editor.
	Layout      string     `json:"layout,omitzero"` // "1", "1-1", "1-2", "2-1" or "1-1-1".
	Background  Color      `json:"background,omitzero"`
	Spacing     string     `json:"spacing,omitzero"` // "medium", "none", "small" or "large".
	Align       Align      `json:"align,omitzero"`
	VAlign      string     `json:"valign,omitzero"`       // "top" or "middle".
	KeepColumns bool       `json:"keep_columns,omitzero"` // They do not stack on a phone.
	When        *Condition `json:"when,omitzero"`
	Repeat      string     `json:"repeat,omitzero"` // A list, for each "item" of which the section is shown.
	Columns     []Column   `json:"columns"`
}

// Column holds blocks, from top to bottom.
type Column struct {
	Blocks []Block `json:"blocks"`
}

// Block is one thing in a column. Its Type decides which other fields count.
type Block struct {
	ID    string     `json:"id,omitzero"`
	Type  string     `json:"type"`
	Align Align      `json:"align,omitzero"` // By default the section's.
	When  *Condition `json:"when,omitzero"`

	// These are HTML, as richtext.go allows it.
	Text   string `json:"text,omitzero"`
	Title  string `json:"title,omitzero"`
	Price  string `json:"price,omitzero"`
	Label  string `json:"label,omitzero"`
	Author string `json:"author,omitzero"`

	Level  int          `json:"level,omitzero"` // Of a heading: 2, 1 or 3.
	Size   string       `json:"size,omitzero"`  // Of a text: "medium", "small" or "large".
	Image  *Picture     `json:"image,omitzero"`
	Width  int          `json:"width,omitzero"` // Of an image, in percent of its column.
	Bleed  bool         `json:"bleed,omitzero"` // An image in a single column reaches the edges.
	URL    string       `json:"url,omitzero"`
	Style  string       `json:"style,omitzero"` // Of a button: "solid" or "outline".
	Color  Color        `json:"color,omitzero"` // Of a button; by default the brand's.
	Wide   bool         `json:"wide,omitzero"`  // A button fills its column.
	Links  []SocialLink `json:"links,omitempty"`
	Height int          `json:"height,omitzero"` // Of a spacer, in CSS pixels.
	HTML   string       `json:"html,omitzero"`
	Show   string       `json:"show,omitzero"` // Of each post: "summary", "full" or "titles".
}

// Picture is an image with its natural size, which is zero if unknown.
type Picture struct {
	URL    string `json:"url"`
	Alt    string `json:"alt,omitzero"`
	Width  int    `json:"width,omitzero"`
	Height int    `json:"height,omitzero"`
}

// SocialLink leads to the sender's page on a network.
type SocialLink struct {
	Network string `json:"network"`
	URL     string `json:"url"`
}

// networks has the name that readers see for each. The two without one are translated.
var networks = map[string]string{
	"website": "", "email": "", "facebook": "Facebook", "instagram": "Instagram", "x": "X", "linkedin": "LinkedIn",
	"youtube": "YouTube", "tiktok": "TikTok", "mastodon": "Mastodon", "bluesky": "Bluesky",
	"pinterest": "Pinterest", "whatsapp": "WhatsApp", "github": "GitHub",
}

// Align is "start", "center" or "end". The start is on the right in Arabic or Hebrew.
type Align string

// Color is "brand", "tint" (a pale shade of it), "gray", "dark" or "#rrggbb".
type Color string
