package form

import (
	"cmp"
	_ "embed" // For embed.html.
	"fmt"
	"html/template"
	"strings"

	"postlane/internal/platform/link"
	"postlane/internal/platform/locale"
	"postlane/internal/writing/content"
)

// FramePath follows a form's Path, for the page that other sites frame.
const FramePath = "/frame"

//go:embed embed.html
var embedSource string

var embedTemplates = template.Must(template.New("").Parse(embedSource))

// Embedding is the three ways to put a form before readers.
type Embedding struct {
	URL       string `json:"url" doc:"The hosted page."`
	FrameHTML string `json:"frame_html" doc:"A frame for another site. It follows every change of the form."`
	HTML      string `json:"html" doc:"A plain form for another site, which takes on that site's style."`
}

// snippet is what embed.html is executed with.
type snippet struct {
	Open
	URL, Brand string
	Language   locale.Lang
	texts      locale.Corrections
}

func (s snippet) T(id string, args ...string) string { return s.texts.T(s.Language, id, args...) }

func (s snippet) FrameURL() string { return s.URL + FramePath }

func (s snippet) Direction() string {
	direction, _, _ := s.Language.Direction()
	return direction
}

// Height is a guess in pixels, for a site that drops the frame's script.
func (s snippet) Height() int {
	const plain, field, line, lineLength = 340, 90, 26, 40
	return plain + field*(len(s.Inputs)+len(s.Lists)) + line*(len(s.Intro)+len(s.Consent)+lineLength-1)/lineLength
}

// Embed writes the HTML in the form's language, or else in lang.
func (o Open) Embed(branding *content.Branding, links link.Builder, lang locale.Lang) (Embedding, error) {
	brand := branding.Of(o.BrandID()).Brand
	s := snippet{Open: o, URL: brand.Links(links).URL(o.Path()), Brand: brand.Name, Language: cmp.Or(o.Language, lang), texts: branding.Texts}
	var frame, html strings.Builder
	if err := cmp.Or(embedTemplates.ExecuteTemplate(&frame, "frame", s), embedTemplates.ExecuteTemplate(&html, "form", s)); err != nil {
		return Embedding{}, fmt.Errorf("write the HTML of form %d: %w", o.ID, err)
	}
	return Embedding{URL: s.URL, FrameHTML: frame.String(), HTML: html.String()}, nil
}
