package mimemail

import (
	"maps"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"postlane/internal/platform/problem"
	"postlane/internal/writing/plaintext"
)

// Limits of CustomHeaders. A line has at most 998 bytes (RFC 5322, section 2.1.1).
const (
	maxCustomHeaders = 50
	maxHeaderValue   = 8 << 10
	maxHeaderWord    = 900
)

// CustomHeaders are an application's own, by name.
type CustomHeaders map[string]string

var (
	headerName = regexp.MustCompile(`^[!-9;-~]{1,76}$`)
	// reservedHeader matches what Postlane writes itself, and what only servers on the way may add.
	reservedHeader = regexp.MustCompile(`(?i)^(from|sender|to|cc|bcc|reply-to|subject|date|message-id|mime-version|return-path|received|` +
		`delivered-to|dkim-signature|authentication-results|content-(type|transfer-encoding|disposition|id|length)|(resent|arc|x-postlane)-.*)$`)
)

// Check refuses, by its name, a header that is reserved or cannot be written as it is.
func (c CustomHeaders) Check() error {
	if len(c) > maxCustomHeaders {
		return problem.TooLarge("headers", "render.too_many_headers", "Max", strconv.Itoa(maxCustomHeaders))
	}
	for _, name := range c.names() {
		var id string
		switch value := c[name]; {
		case !headerName.MatchString(name):
			return problem.Invalid("headers", "render.header_name", "Name", strconv.Quote(name[:min(len(name), 80)]))
		case reservedHeader.MatchString(name):
			id = "render.header_reserved"
		case strings.ContainsFunc(value, func(r rune) bool { return r != '\t' && unicode.In(r, unicode.Cc, unicode.Zl, unicode.Zp) }):
			id = "render.header_line_break"
		case len(value) > maxHeaderValue, plaintext.IsASCII(value) && slices.ContainsFunc(strings.Fields(value), func(word string) bool { return len(word) > maxHeaderWord }):
			id = "render.header_too_long"
		default:
			continue
		}
		return problem.Invalid("headers."+name, id, "Name", name, "Max", strconv.Itoa(maxHeaderValue), "Word", strconv.Itoa(maxHeaderWord))
	}
	return nil
}

func (c CustomHeaders) names() []string {
	if len(c) == 0 { // Every newsletter comes this way.
		return nil
	}
	return slices.Sorted(maps.Keys(c))
}

// appendTo writes ASCII as it was given, folded only where a line would be too long.
func (c CustomHeaders) appendTo(dst []byte) []byte {
	for _, name := range c.names() {
		start, value := len(dst), strings.TrimSpace(c[name])
		if dst = appendAll(dst, "\r\n", name, ":"); !plaintext.IsASCII(value) {
			dst = appendEncodedWords(append(dst, ' '), value)
			continue
		}
		for i, word := range strings.Fields(value) {
			if i > 0 && len(dst)-start+len(word) > maxHeaderWord {
				start, dst = len(dst), append(dst, "\r\n"...)
			}
			dst = appendAll(dst, " ", word)
		}
	}
	return dst
}
