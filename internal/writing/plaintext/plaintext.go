// Package plaintext makes text from outside fit to store, to log or to show on
// one line.
package plaintext

import (
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/unicode/norm"
)

// IsStorable reports whether PostgreSQL takes text: UTF-8 without a zero byte.
func IsStorable(text string) bool { return utf8.ValidString(text) && strings.IndexByte(text, 0) < 0 }

// Storable drops zero bytes, and puts U+FFFD in the place of what is not UTF-8.
func Storable(text string) string {
	return strings.ReplaceAll(strings.ToValidUTF8(text, "\uFFFD"), "\x00", "")
}

// OneLine is Storable with one space for each run of blanks, line breaks and
// control characters, and none at the ends.
func OneLine(text string) string {
	isGap := func(c rune) bool { return unicode.IsSpace(c) || unicode.IsControl(c) }
	return strings.Join(strings.FieldsFunc(strings.ToValidUTF8(text, "\uFFFD"), isGap), " ")
}

// Clip shortens text to at most size bytes, between two characters.
func Clip(text string, size int) string {
	if len(text) <= size {
		return text
	}
	return strings.ToValidUTF8(text[:size], "")
}

// Excerpt shortens text to so many characters, and ends in "…" if it was longer.
func Excerpt(text string, length int) string {
	for offset := range text {
		if length--; length < 0 {
			return text[:offset] + "…"
		}
	}
	return text
}

// IsASCII reports whether a text has only 7-bit characters.
func IsASCII(text string) bool {
	return !strings.ContainsFunc(text, func(r rune) bool { return r >= utf8.RuneSelf })
}

// WithoutAccents takes the accents off Latin letters. In other scripts a mark
// can make another letter, so those keep theirs.
func WithoutAccents(text string) string {
	dropsMarks := true
	return norm.NFC.String(strings.Map(func(r rune) rune {
		if !unicode.IsMark(r) {
			dropsMarks = unicode.Is(unicode.Latin, r)
		} else if dropsMarks {
			return -1
		}
		return r
	}, norm.NFD.String(text)))
}
