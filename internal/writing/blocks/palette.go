package blocks

import "postlane/internal/writing/color"

var namedColors = []string{"brand", "tint", "gray", "dark"}

var (
	gray      = color.RGB{0xf4, 0xf4, 0xf7}
	nearBlack = color.RGB{0x14, 0x15, 0x1a}
	darkText  = color.RGB{0x2b, 0x2d, 0x36}
)

// resolve returns the colour that c stands for in a brand.
func (c Color) resolve(brand, fallback color.RGB) color.RGB {
	switch c {
	case "":
		return fallback
	case "brand":
		return brand
	case "tint":
		return color.White.Mix(brand, 0.08)
	case "gray":
		return gray
	case "dark":
		return nearBlack
	}
	return color.Of(string(c))
}

// palette has the colours for what stands on one background. Authors choose only
// the background, so no choice of theirs makes a text illegible.
type palette struct{ background, heading, text, muted, rule, accent color.RGB }

func newPalette(background, brand color.RGB) palette {
	p := palette{background: background, heading: color.White, text: color.White}
	if background.Ink() != color.White {
		p.heading, p.text = nearBlack.LegibleOn(background), darkText.LegibleOn(background)
	}
	p.muted = p.text.Mix(background, 0.25).LegibleOn(background)
	p.rule = background.Mix(p.text, 0.14)
	p.accent = p.visible(brand).LegibleOn(background)
	return p
}

// visible returns c, or the colour of headings if c is too close to the background.
func (p palette) visible(c color.RGB) color.RGB {
	if c.Contrast(p.background) < 1.5 {
		return p.heading
	}
	return c
}
