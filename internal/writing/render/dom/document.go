package dom

import (
	"strings"

	"golang.org/x/net/html/atom"
)

// IsDocument reports whether body is a whole HTML document.
func IsDocument(body string) bool {
	for {
		var found bool
		if _, body, found = strings.Cut(body, "<"); !found {
			return false
		}
		for _, name := range [...]string{"!doctype", "html", "body"} {
			if len(body) > len(name) && strings.IndexByte("> \t\r\n", body[len(name)]) >= 0 && strings.EqualFold(body[:len(name)], name) {
				return true
			}
		}
	}
}

// BodyStart is the offset of the first thing that a document shows.
func BodyStart(document string) int {
	start := 0
	for t := range Tokens(document) {
		switch {
		case t.Opens(atom.Body):
			return t.End()
		case t.Opens(atom.Html) || t.Closes(atom.Head):
			start = t.End()
		}
	}
	return start
}

// BodyEnd is the last offset at which a document can show something more. That
// is before a comment, tag or style sheet that the author left open.
func BodyEnd(document string) int {
	end, closing := 0, -1
	for t := range Tokens(document) {
		switch {
		case t.Closes(atom.Body), t.Closes(atom.Html) && closing < 0:
			closing = t.Offset
		case t.isMarkupBoundary():
			end = t.End()
		}
	}
	if closing >= 0 {
		return closing
	}
	return end
}
