package editor

import (
	"encoding/json"
	"slices"

	"postlane/internal/platform/locale"
	"postlane/internal/writing/blocks"
	"postlane/internal/writing/document"
	"postlane/internal/writing/render"
)

// settings is what the editor's scripts need to know. web/static/editor/settings.js has the same type.
type settings struct {
	Texts       map[string]string `json:"texts"`
	Fields      []MergeField      `json:"fields"`
	Brand       brand             `json:"brand"`
	Networks    map[string]string `json:"networks"`
	RightToLeft []locale.Lang     `json:"rightToLeft"`
	FooterLinks [][]string        `json:"footerLinks"` // For each variant.
	DesignsURL  string            `json:"designsURL"`
}

type brand struct {
	Name       string `json:"name"`
	Address    string `json:"address"`
	Color      string `json:"color"`
	Background string `json:"background"`
	LogoURL    string `json:"logoURL"`
	LogoWidth  int    `json:"logoWidth"`
}

// Settings returns them as JSON.
func (v View) Settings() (string, error) {
	b := v.Design.Brand
	s := settings{
		Texts: locale.Area(v.r.Lang, "studio."), Fields: v.MergeFields(), Networks: blocks.Networks(nil, v.r.Lang), DesignsURL: v.r.Path(designsPath),
		Brand: brand{Name: b.Name, Address: b.Address, Color: b.Color, Background: b.Background, LogoURL: b.LogoURL, LogoWidth: b.LogoWidth},
	}
	var languages []locale.Lang
	for _, choice := range v.Languages("") {
		languages = append(languages, locale.Lang(choice.Value))
	}
	for _, variant := range v.Variants {
		languages = append(languages, variant.Language)
		var links []string
		if lang := variant.Language; v.Newsletter {
			links = []string{v.r.ReaderTexts().T(lang, "render.unsubscribe"), v.r.ReaderTexts().T(lang, "render.preferences"), v.r.ReaderTexts().T(lang, "render.view")}
		}
		s.FooterLinks = append(s.FooterLinks, links)
	}
	s.RightToLeft = slices.DeleteFunc(languages, func(lang locale.Lang) bool {
		direction, _, _ := lang.Direction()
		return direction != "rtl"
	})
	text, err := json.Marshal(s)
	return string(text), err
}

// HasBlocks reports whether any language needs the visual editor.
func (v View) HasBlocks() bool {
	return slices.ContainsFunc(v.Variants, func(v document.Variant) bool { return v.Format == render.Blocks })
}
