package shape

import (
	"html"
	"strings"

	"postlane/internal/writing/render/liquid"
	"postlane/internal/writing/render/textpart"
)

// escaper appends a value as one kind of place needs it.
type escaper func(dst []byte, v liquid.Value) []byte

// appendPlain is for the subject and the text part.
func appendPlain(dst []byte, v liquid.Value) []byte {
	if v.Kind == liquid.Markup {
		return append(dst, textpart.Join(textpart.FromHTML(v.Text))...)
	}
	return append(dst, v.Text...)
}

// appendHTML is for the text between tags.
func appendHTML(dst []byte, v liquid.Value) []byte {
	switch v.Kind {
	case liquid.Markup:
		return append(dst, v.Text...)
	case liquid.Lines:
		return textpart.AppendLines(dst, v.Text)
	}
	return appendEscaped(dst, v.Text)
}

// appendAttribute is for attributes, titles and comments, where markup is text.
func appendAttribute(dst []byte, v liquid.Value) []byte { return appendEscaped(dst, v.Text) }

func appendEscaped(dst []byte, text string) []byte { return append(dst, html.EscapeString(text)...) }

// appendCode is for CSS and JSON. It drops whatever could end a string, a
// declaration or the element.
func appendCode(dst []byte, v liquid.Value) []byte {
	for _, c := range []byte(v.Text) {
		if c >= ' ' && strings.IndexByte(`"'\;{}()<>*`, c) < 0 {
			dst = append(dst, c)
		}
	}
	return dst
}
