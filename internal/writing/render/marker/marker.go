// Package marker stands in for a reader's values while the author's text goes
// through Markdown, HTML and CSS. A marker is a plain word, such as "zqxv12z",
// since that means nothing to any of them.
package marker

import (
	"strconv"
	"strings"

	"postlane/internal/writing/render/liquid"
)

// The parts of a marker, around its number.
const (
	Start    = "zqx"
	URLStart = Start + "u" // Of a field named "…_url", which becomes a link by itself.
	end      = "z"
)

// UnsubscribeField names a reader's unsubscribe link. It is the first value of a newsletter's run.
const UnsubscribeField = "unsubscribe_url"

// Unsubscribe shows that value in a link that the author did not write.
var Unsubscribe = liquid.Hole{Variable: UnsubscribeField, Index: 0}

// Holes are those of one draft, in the order of their markers' numbers.
type Holes []liquid.Hole

// Mark adds a hole and returns its marker.
func (hs *Holes) Mark(h liquid.Hole) string {
	start := Start + "v"
	if strings.HasSuffix(h.Variable, "_url") {
		start = URLStart
	}
	*hs = append(*hs, h)
	return start + strconv.Itoa(len(*hs)-1) + end
}

// Cut splits text around its first marker. Without one, the hole is nil.
func (hs Holes) Cut(text string) (before string, h *liquid.Hole, after string) {
	for from := 0; ; {
		start := strings.Index(text[from:], Start)
		if start < 0 {
			return text, nil, ""
		}
		start += from
		from = min(start+len(URLStart), len(text))
		digits, _, found := strings.Cut(text[from:min(from+8, len(text))], end)
		if index, err := strconv.ParseUint(digits, 10, 31); found && err == nil && int(index) < len(hs) {
			return text[:start], &hs[index], text[from+len(digits)+len(end):]
		}
		from = start + len(Start)
	}
}

// ConstantSize counts the bytes that the constants marked in texts stand for.
func (hs Holes) ConstantSize(texts ...string) (size int) {
	for _, text := range texts {
		for text != "" {
			var h *liquid.Hole
			if _, h, text = hs.Cut(text); h != nil && h.Constant != nil {
				size += len(h.Constant.Text)
			}
		}
	}
	return size
}

// Unmark puts the author's own Liquid back in the place of each marker.
func (hs Holes) Unmark(text string) string {
	var shown strings.Builder
	for text != "" {
		before, h, after := hs.Cut(text)
		shown.WriteString(before)
		if h != nil {
			shown.WriteString(h.Source())
		}
		text = after
	}
	return shown.String()
}
