package render

import (
	"strconv"

	"postlane/internal/platform/problem"
)

// Limits on what an author writes, in bytes.
const (
	MaxSubject = 998 // Also of a preheader.
	MaxBody    = 1 << 20
	MaxLayout  = 256 << 10
)

// Limits on what that becomes for one reader.
const (
	// maxMailSize is for the text and the HTML together, as they are sent. With
	// a campaign's attachments, that stays under the 25 MB that providers take.
	//
	// Escaping and encoding multiply a value, and a Markdown reference or an
	// inlined rule repeats it. So each stage stops once its own output is past
	// the limit, and the finished mail is measured.
	maxMailSize = 10 << 20
)

func checkMailSize(size int) error {
	if size > maxMailSize {
		return problem.TooLarge(partBody, "render.too_large_mail", "Limit", strconv.Itoa(maxMailSize>>20))
	}
	return nil
}
