package render

import (
	"postlane/internal/platform/locale"
	"postlane/internal/writing/color"
	"postlane/internal/writing/render/marker"
)

// The fields that every newsletter has.
const (
	FieldEmail          = "email"
	FieldFirstName      = "first_name"
	FieldLastName       = "last_name"
	FieldUnsubscribeURL = marker.UnsubscribeField
	FieldPreferencesURL = "preferences_url"
	FieldViewURL        = "view_url"
)

// NewsletterFields lists the fields that every newsletter has.
func NewsletterFields() []string {
	return []string{FieldFirstName, FieldLastName, FieldEmail, FieldUnsubscribeURL, FieldPreferencesURL, FieldViewURL}
}

// constants are the fields that are the same for every reader.
func (s Source) constants() Fields {
	brand := s.Design.Brand
	language := s.Language
	if language == "" {
		language = locale.English
	}
	direction, start, end := language.Direction()
	return Fields{
		"brand_name":          brand.Name,
		"brand_url":           brand.URL,
		"brand_logo_url":      brand.LogoURL,
		"brand_logo_width":    brand.LogoWidth,
		"brand_address":       brand.Address,
		"brand_color":         brand.Color,
		"brand_on_color":      brand.OnColor,
		"brand_link":          brand.Link,
		"brand_link_on_dark":  brand.LinkOnDark,
		"brand_background":    brand.Background,
		"brand_on_background": brand.OnBackground,
		"mail_language":       string(language),
		"mail_direction":      direction,
		"mail_start":          start,
		"mail_end":            end,
		"mail_dark_mode":      !s.ownColors && (s.Format == Text || !color.IsSetIn(s.Body)),
		"unsubscribe_label":   s.Design.Texts.T(language, "render.unsubscribe"),
		"preferences_label":   s.Design.Texts.T(language, "render.preferences"),
		"view_label":          s.Design.Texts.T(language, "render.view"),
	}
}
