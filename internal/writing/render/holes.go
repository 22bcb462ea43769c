package render

import (
	"strconv"
	"strings"

	"postlane/internal/writing/render/liquid"
)

// A marker stands for a value while the author's text goes through Markdown,
// HTML and CSS. It is a plain word, since that means nothing to any of them.
const (
	markerStart    = "zqx"
	urlMarkerStart = markerStart + "u" // Of a field named "…_url", which becomes a link by itself.
	markerEnd      = "z"
)

// holes are those of one draft, in the order of their markers' numbers.
type holes []liquid.Hole

// mark adds a hole and returns its marker.
func (hs *holes) mark(h liquid.Hole) string {
	start := markerStart + "v"
	if strings.HasSuffix(h.Variable, "_url") {
		start = urlMarkerStart
	}
	*hs = append(*hs, h)
	return start + strconv.Itoa(len(*hs)-1) + markerEnd
}

// cut splits text around its first marker. Without one, the hole is nil.
func (hs holes) cut(text string) (before string, h *liquid.Hole, after string) {
	for from := 0; ; {
		start := strings.Index(text[from:], markerStart)
		if start < 0 {
			return text, nil, ""
		}
		start += from
		from = min(start+len(urlMarkerStart), len(text))
		digits, _, found := strings.Cut(text[from:min(from+8, len(text))], markerEnd)
		if index, err := strconv.ParseUint(digits, 10, 31); found && err == nil && int(index) < len(hs) {
			return text[:start], &hs[index], text[from+len(digits)+len(markerEnd):]
		}
		from = start + len(markerStart)
	}
}

// constantSize counts the bytes that the constants marked in texts stand for.
func (hs holes) constantSize(texts ...string) (size int) {
	for _, text := range texts {
		for text != "" {
			var h *liquid.Hole
			if _, h, text = hs.cut(text); h != nil && h.Constant != nil {
				size += len(h.Constant.Text)
			}
		}
	}
	return size
}

// unmark puts the author's own Liquid back in the place of each marker.
func (hs holes) unmark(text string) string {
	var shown strings.Builder
	for text != "" {
		before, h, after := hs.cut(text)
		shown.WriteString(before)
		if h != nil {
			shown.WriteString(h.Source())
		}
		text = after
	}
	return shown.String()
}
