package blocks

import (
	"cmp"
	"fmt"
	"maps"
	"strings"

	"postlane/internal/platform/locale"
	"postlane/internal/writing/color"
)

// cell is the width and alignment that a block gets from its column.
type cell struct {
	width int    // In CSS pixels, on a wide screen.
	align string // "left", "center" or "right".
}

var kinds = []string{"heading", "text", "quote", "image", "logo", "video", "button", "card", "social", "divider", "spacer", "html", "posts"}

// block returns the HTML of a block, or "" if it would show nothing.
func (w *writer) block(b *Block, c cell) string {
	switch b.Type {
	case "heading":
		return w.heading(b)
	case "text":
		return w.paragraphs(b)
	case "quote":
		return w.quote(b, c)
	case "image":
		return w.image(b, c)
	case "logo":
		return w.logo(b)
	case "video":
		return w.video(b, c)
	case "button":
		return w.button(b)
	case "card":
		return w.card(b, c)
	case "social":
		return w.social(b)
	case "posts":
		return w.posts(b, c)
	case "divider":
		return w.divider()
	case "spacer":
		return spacer(cmp.Or(b.Height, 24))
	}
	return w.rawHTML(b)
}

// font is a style of text. Every element names its own, because some mail
// clients do not let it inherit one.
type font struct {
	weight, size, leading int
	family                string
}

func (f font) String() string {
	return fmt.Sprintf("font:%d %dpx/%dpx %s", f.weight, f.size, f.leading, cmp.Or(f.family, sansFont))
}

type italic font

func (f italic) String() string { return font(f).String() + ";font-style:italic" }

// styled writes a text in one of the palette's roles: "heading", "text" or "muted".
func (w *writer) styled(text, role string, f fmt.Stringer, gap int) string {
	if isBlank(text) {
		return ""
	}
	textColor := map[string]color.RGB{"heading": w.palette.heading, "text": w.palette.text, "muted": w.palette.muted}[role]
	return fmt.Sprintf(`<div class="%s" style="margin:%dpx 0 0;color:%s;%s">%s</div>`, role, gap, textColor, f, w.text(text))
}

func (w *writer) heading(b *Block) string {
	if isBlank(b.Text) {
		return ""
	}
	level, class := cmp.Or(b.Level, 2), "heading"
	if level == 1 {
		class += " large"
	}
	size := map[int]int{1: 34, 2: 24, 3: 18}[level]
	return fmt.Sprintf(`<h%d class="%s" style="margin:0;color:%s;%s">%s</h%[1]d>`,
		level, class, w.palette.heading, font{w.headingWeight, size, size + 6, w.headingFont}, w.text(b.Text))
}

func (w *writer) paragraphs(b *Block) string {
	switch b.Size {
	case "small":
		return w.styled(b.Text, "muted", font{400, 13, 20, ""}, 0)
	case "large":
		return w.styled(b.Text, "text", font{400, 19, 30, ""}, 0)
	}
	return w.styled(b.Text, "text", font{400, 16, 26, ""}, 0)
}

func (w *writer) quote(b *Block, c cell) string {
	if isBlank(b.Text) {
		return ""
	}
	content := w.styled(b.Text, "heading", italic{400, 20, 30, w.headingFont}, 0) + w.styled(b.Author, "muted", font{400, 14, 20, ""}, 8)
	if c.align == "center" {
		return content
	}
	return fmt.Sprintf(`%s width="100%%"><tr><td class="accent" align="%s" style="padding-%s:20px;border-%[3]s:3px solid %s">%s</td></tr></table>`,
		table, c.align, w.start, w.palette.accent, content)
}

// picture fills a share of its cell. Outlook sizes it by the attribute, and all
// other clients by the style.
func (w *writer) picture(p *Picture, link string, c cell, percent int, corners string) string {
	if !p.isChosen() {
		w.markUnfinished("blocks.no_picture")
		return ""
	}
	return linked(link, fmt.Sprintf(`<img class="text" src="%s" alt="%s" width="%d" style="width:%d%%;height:auto;border:0;border-radius:%s;vertical-align:top;color:%s;font:14px Arial,sans-serif">`,
		escape(p.URL), escape(p.Alt), c.width*percent/100, percent, corners, w.palette.text))
}

func (p *Picture) isChosen() bool { return p != nil && strings.TrimSpace(p.URL) != "" }

// linked wraps content in a link, if there is one.
func linked(link, content string) string {
	if strings.TrimSpace(link) == "" {
		return content
	}
	return `<a href="` + escape(link) + `" style="text-decoration:none">` + content + `</a>`
}

// href is the attribute of a link that is required. Without an address, the block is unfinished.
func (w *writer) href(link string) string {
	if strings.TrimSpace(link) == "" {
		w.markUnfinished("blocks.no_link")
		return ""
	}
	return ` href="` + escape(link) + `"`
}

func (w *writer) image(b *Block, c cell) string {
	if c.width == cardWidth {
		return w.picture(b.Image, b.URL, c, 100, "0")
	}
	return w.picture(b.Image, b.URL, c, cmp.Or(b.Width, 100), "8px")
}

func (w *writer) logo(b *Block) string {
	if w.LogoWidth == 0 {
		return linked(b.URL, fmt.Sprintf(`<span class="heading" style="color:%s;%s">{{ brand_name }}</span>`, w.palette.heading, font{700, 22, 28, w.headingFont}))
	}
	border := "border:0"
	if w.palette.heading == color.White { // Most logos are drawn for white paper.
		border = "border:6px solid #ffffff;border-radius:6px;background:#ffffff"
	}
	return linked(b.URL, fmt.Sprintf(`<img class="logo" src="{{ brand_logo_url }}" alt="{{ brand_name }}" width="%d" style="max-width:100%%;%s;vertical-align:top">`, w.LogoWidth, border))
}

func (w *writer) video(b *Block, c cell) string {
	label := w.text(b.Label)
	if isBlank(b.Label) {
		label = literal(w.Texts.T(w.Language, "blocks.watch"))
	}
	return fmt.Sprintf(`<div data-html-only>%s</div>%s width="100%%"><tr><td align="center" bgcolor="%s" style="padding:12px;border-radius:0 0 8px 8px">`+
		`<a%s style="display:block;color:#ffffff;%s;text-decoration:none"><span aria-hidden="true" data-html-only>&#9658;&nbsp; </span>%s</a></td></tr></table>`,
		w.picture(b.Image, b.URL, c, 100, "8px 8px 0 0"), table, nearBlack, w.href(b.URL), font{600, 15, 20, ""}, label)
}

func (w *writer) button(b *Block) string {
	if isBlank(b.Label) {
		w.markUnfinished("blocks.no_label")
		return ""
	}
	return w.buttonOf(b, 16, "12px 26px")
}

// buttonOf is a cell with a link in it. Outlook gives no padding to a link, so
// there the cell has it.
func (w *writer) buttonOf(b *Block, size int, padding string) string {
	fill := w.palette.visible(b.Color.resolve(w.Color, w.Color))
	cellAttributes, border, textColor, linkClass := ` bgcolor="`+fill.String()+`"`, fill, fill.Ink(), ""
	switch {
	case b.Style == "outline":
		border = fill.LegibleOn(w.palette.background)
		cellAttributes, textColor, linkClass = ` class="accent"`, border, ` class="link"`
	case fill.Contrast(color.DarkCard) < 1.5:
		cellAttributes += ` class="faint"` // Dark mode gives it a rim.
	}
	width := ""
	if b.Wide {
		width = ` width="100%"`
	}
	return fmt.Sprintf(`%s%s style="border-collapse:separate"><tr><td align="center"%s style="border:2px solid %s;border-radius:8px;mso-padding-alt:%s">`+
		`<a%s%s style="display:block;padding:%[5]s;mso-padding-alt:0;color:%[8]s;%s;text-decoration:none">%s</a></td></tr></table>`,
		table, width, cellAttributes, border, padding, linkClass, w.href(b.URL), textColor, font{600, size, 20, ""}, w.text(b.Label))
}

func (w *writer) card(b *Block, c cell) string {
	var parts []string
	hasButton := !isBlank(b.Label)
	if b.Image.isChosen() {
		parts = append(parts, w.picture(b.Image, b.URL, c, 100, "8px"))
		if hasButton { // The text part then has the link once.
			parts[0] = `<div data-html-only>` + parts[0] + `</div>`
		}
	}
	if words := w.styled(b.Title, "heading", font{700, 18, 24, w.headingFont}, 0) + w.styled(b.Text, "muted", font{400, 14, 22, ""}, 4) +
		w.styled(b.Price, "heading", font{700, 16, 24, ""}, 4); words != "" {
		parts = append(parts, words)
	}
	if hasButton {
		parts = append(parts, w.buttonOf(b, 14, "8px 18px"))
	}
	return strings.Join(parts, spacer(12))
}

// literal keeps a text from being read as HTML or as Liquid.
func literal(text string) string { return strings.ReplaceAll(escape(text), "{", "&#123;") }

// Networks returns the name of each network that a social link can lead to.
func Networks(texts locale.Corrections, lang locale.Lang) map[string]string {
	names := maps.Clone(networks)
	for network, name := range names {
		if name == "" {
			names[network] = texts.T(lang, "blocks.network_"+network)
		}
	}
	return names
}

func (w *writer) social(b *Block) string {
	names := Networks(w.Texts, w.Language)
	var pills []string
	for _, link := range b.Links {
		pills = append(pills, fmt.Sprintf(`<a class="text rule"%s style="display:inline-block;margin:3px 1px;padding:6px 14px;border:1px solid %s;border-radius:16px;color:%s;%s;text-decoration:none">%s</a>`,
			w.href(link.URL), w.palette.rule, w.palette.text, font{600, 13, 20, ""}, literal(names[link.Network])))
	}
	if pills == nil {
		return ""
	}
	return `<div style="font-size:14px">` + strings.Join(pills, ` <!--[if mso]>&nbsp;&nbsp;<![endif]-->`) + `</div>`
}

func (w *writer) divider() string {
	return fmt.Sprintf(`%s width="100%%"><tr><td class="rule" style="border-bottom:1px solid %s">%s</td></tr></table>%[3]s`, table, w.palette.rule, spacer(8))
}

func spacer(height int) string {
	return fmt.Sprintf(`<div style="font-size:0;line-height:%dpx;mso-line-height-rule:exactly">&nbsp;</div>`, height)
}

func (w *writer) rawHTML(b *Block) string {
	if strings.TrimSpace(b.HTML) == "" {
		return ""
	}
	return fmt.Sprintf(`<div class="text" style="color:%s;%s">%s</div>`, w.palette.text, font{400, 16, 26, ""}, b.HTML)
}
