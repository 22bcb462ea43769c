package blocks

import (
	"cmp"
	"slices"

	"postlane/internal/writing/color"
)

// Sizes, in CSS pixels. The layout has them too, and those for a phone.
const (
	cardWidth     = 600
	rowPadding    = 20 // At each side of a section.
	columnPadding = 12 // At each side of a column.
	rowWidth      = cardWidth - 2*rowPadding
)

// layouts has the widths of each layout's columns.
var layouts = map[string][]int{"1": {560}, "1-1": {280, 280}, "1-2": {187, 373}, "2-1": {373, 187}, "1-1-1": {186, 186, 186}}

// spacings has the padding above and below a section.
var spacings = map[string]int{"none": 0, "small": 8, "medium": 24, "large": 48}

// table starts a table that only arranges things.
const table = `<table role="presentation" cellpadding="0" cellspacing="0"`

func (s *Section) widths() []int { return layouts[cmp.Or(s.Layout, "1")] }

// darkClass lets dark mode darken the pale backgrounds that we chose. Any other
// keeps its colours, as does a section whose HTML block may have some of its own.
func (s *Section) darkClass() string {
	for _, column := range s.Columns {
		if slices.ContainsFunc(column.Blocks, func(b Block) bool { return b.Type == "html" && color.IsSetIn(b.HTML) }) {
			return "fixed"
		}
	}
	switch s.Background {
	case "":
		return "light plain"
	case "tint", "gray":
		return "light " + string(s.Background)
	}
	return "fixed"
}

func (w *writer) section(at place, s *Section) {
	w.at, w.palette = at, newPalette(s.Background.resolve(w.Color, color.White), w.Color)
	before, after := s.When.tags()
	if s.Repeat != "" {
		before, after = before+"{% for item in "+s.Repeat+" %}", "{% endfor %}"+after
	}
	top := spacings[cmp.Or(s.Spacing, "medium")]
	bottom, side, class := top, rowPadding, s.darkClass()+" row"
	single := len(s.Columns) == 1
	if single { // Each block has its own side padding, so that a picture can do without.
		side, class = 0, s.darkClass()
		if all := s.Columns[0].Blocks; len(all) > 0 {
			top, bottom = all[0].paddingUnlessItBleeds(top), all[len(all)-1].paddingUnlessItBleeds(bottom)
		}
	}
	w.line(`%s<tr><td class="%s" bgcolor="%s" style="padding:%dpx %dpx %dpx">`, before, class, w.palette.background, top, side, bottom)
	switch {
	case single:
		w.column(at, s, 0)
	case s.KeepColumns:
		w.fixedColumns(at, s)
	default:
		w.stackingColumns(at, s)
	}
	w.at = at
	w.line(`</td></tr>%s`, after)
}

func (b *Block) bleeds() bool { return b.Type == "image" && b.Bleed }

func (b *Block) paddingUnlessItBleeds(padding int) int {
	if b.bleeds() {
		return 0
	}
	return padding
}

func (w *writer) fixedColumns(at place, s *Section) {
	inText := " data-one-line" // As in a receipt: an item and its price.
	if slices.ContainsFunc(s.Columns, func(c Column) bool { return len(c.Blocks) > 1 || len(c.Blocks) == 1 && c.Blocks[0].Type == "card" }) {
		inText = ""
	}
	w.line(`%s dir="%s" width="100%%" style="table-layout:fixed"%s><tr>`, table, w.direction, inText)
	for i, width := range s.widths() {
		w.line(`<td width="%.1f%%" valign="%s">`, float64(width)*100/rowWidth, cmp.Or(s.VAlign, "top"))
		w.column(at, s, i)
		w.line(`</td>`)
	}
	w.line(`</tr></table>`)
}

// stackingColumns writes each column as a box that wraps onto the next line when
// the screen is narrow, with no need for a style sheet. Outlook knows no such
// boxes, so it alone sees a table around them.
func (w *writer) stackingColumns(at place, s *Section) {
	valign := cmp.Or(s.VAlign, "top")
	w.line(`<div dir="%s" style="font-size:0;text-align:center"><!--[if mso]>%s dir="%[1]s" width="%[3]d"><tr><![endif]-->`, w.direction, table, rowWidth)
	closing := "" // It shares a line with the next box, since a space between them would make that wrap.
	for i, width := range s.widths() {
		w.line(`%s<!--[if mso]><td width="%d" valign="%s"><![endif]-->`+
			`<div class="column" style="display:inline-block;width:100%%;max-width:%[2]dpx;vertical-align:%[3]s">`, closing, width, valign)
		w.column(at, s, i)
		closing = `</div><!--[if mso]></td><![endif]-->`
	}
	w.line(`%s<!--[if mso]></tr></table><![endif]--></div>`, closing)
}

func (w *writer) column(at place, s *Section, index int) {
	w.line(`%s width="100%%" style="table-layout:fixed">`, table)
	for i := range s.Columns[index].Blocks {
		b := &s.Columns[index].Blocks[i]
		w.at = at.ofBlock(index, i, b)
		c := cell{width: s.widths()[index] - 2*columnPadding, align: w.side(cmp.Or(b.Align, s.Align))}
		class, vertical, side := "", 8, columnPadding
		switch single := len(s.Columns) == 1; {
		case single && b.bleeds():
			c.width, vertical, side = cardWidth, 0, 0
		case single:
			class, side = ` class="side"`, rowPadding+columnPadding
		case b.Type == "card" && !s.KeepColumns:
			class = ` class="card"`
		}
		if b.Type == "spacer" {
			vertical = 0
		}
		if content := w.block(b, c); content != "" {
			w.mail.Empty = w.mail.Empty && (b.Type == "spacer" || b.Type == "divider")
			before, after := b.When.tags()
			w.line(`%s<tr><td%s align="%s" style="padding:%dpx %dpx">%s</td></tr>%s`, before, class, c.align, vertical, side, content, after)
		}
	}
	w.line(`</table>`)
}

func (w *writer) side(align Align) string {
	switch align {
	case "center":
		return "center"
	case "end":
		return w.end
	}
	return w.start
}
