package content

import (
	"math"
	"testing"

	"pgregory.net/rapid"

	"postlane/internal/platform/link"
	"postlane/internal/writing/color"
)

func TestTextIsLegibleInAnyBrandColor(t *testing.T) {
	// The lightest grey that passes on white, by the formula of WCAG 2.
	if got := color.Of("#767676").Contrast(color.White); math.Abs(got-4.54) > 0.01 {
		t.Fatalf("#767676 has a contrast of %.2f on white, want 4.54", got)
	}
	anyColor := rapid.StringMatching(`#[0-9a-f]{6}`)
	rapid.Check(t, func(t *rapid.T) {
		brand := Brand{Color: anyColor.Draw(t, "color"), Background: anyColor.Draw(t, "background")}.ForMail(link.Builder{})
		for _, pair := range [][2]string{
			{brand.OnColor, brand.Color}, {brand.OnBackground, brand.Background},
			{brand.Link, color.White.String()}, {brand.LinkOnDark, color.DarkCard.String()},
		} {
			if got := color.Of(pair[0]).Contrast(color.Of(pair[1])); got < color.MinContrast {
				t.Fatalf("%s on %s has a contrast of %.2f", pair[0], pair[1], got)
			}
		}
	})
}
