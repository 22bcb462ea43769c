// Package color derives legible colours from a brand's. Mail clients cannot do
// that in CSS.
package color

import (
	"encoding/hex"
	"math"
	"strings"
)

// RGB is red, green and blue in sRGB.
type RGB [3]byte

// Colours that every mail knows.
var (
	White    = RGB{0xff, 0xff, 0xff}
	Black    = RGB{}
	DarkCard = RGB{0x1f, 0x20, 0x26} // What a white card becomes in dark mode.
)

// MinContrast is what WCAG 2 asks of text, in criterion 1.4.3.
const MinContrast = 4.5

// Parse reads "#rrggbb", with or without its "#". Any other text gives black.
func Parse(text string) (c RGB, ok bool) {
	channels, err := hex.DecodeString(strings.TrimPrefix(strings.TrimSpace(text), "#"))
	if err != nil || len(channels) != len(c) {
		return Black, false
	}
	return RGB(channels), true
}

// Of is Parse for a text that has been checked.
func Of(text string) RGB {
	c, _ := Parse(text)
	return c
}

func (c RGB) String() string { return "#" + hex.EncodeToString(c[:]) }

func (c RGB) luminance() (sum float64) {
	for i, weight := range [3]float64{0.2126, 0.7152, 0.0722} {
		if v := float64(c[i]) / 255; v <= 0.04045 {
			sum += weight * v / 12.92
		} else {
			sum += weight * math.Pow((v+0.055)/1.055, 2.4)
		}
	}
	return sum
}

// Contrast goes from 1, for the same colour, to 21.
func (c RGB) Contrast(other RGB) float64 {
	a, b := c.luminance()+0.05, other.luminance()+0.05
	return max(a/b, b/a)
}

// Ink is the colour for text on c: white wherever that is legible, else black.
func (c RGB) Ink() RGB {
	if c.Contrast(White) >= MinContrast {
		return White
	}
	return Black
}

// Mix moves c toward another colour by a share between 0 and 1.
func (c RGB) Mix(other RGB, share float64) (mixed RGB) {
	for i := range c {
		mixed[i] = byte(math.Round(float64(c[i])*(1-share) + float64(other[i])*share))
	}
	return mixed
}

// LegibleOn darkens or lightens c just enough to be read on a background.
func (c RGB) LegibleOn(background RGB) RGB {
	ink := background.Ink()
	for percent := 0.0; percent < 100; percent += 4 {
		if shade := c.Mix(ink, percent/100); shade.Contrast(background) >= MinContrast {
			return shade
		}
	}
	return ink
}

// SmallPrint is the colour for a footer on c.
func (c RGB) SmallPrint() RGB { return c.Mix(c.Ink(), 0.66).LegibleOn(c) }

// IsSetIn reports whether HTML has colours of its own, which dark mode could make illegible.
func IsSetIn(html string) bool {
	return strings.Contains(html, "color:") || strings.Contains(html, "color=") || strings.Contains(html, "background:")
}
