package mimemail

import (
	"strconv"

	"postlane/internal/platform/problem"
)

// MaxSize is for the text and the HTML together, as they are sent. With a
// campaign's attachments, that stays under the 25 MB that providers take.
//
// Escaping and encoding multiply a value, and a Markdown reference or an inlined
// rule repeats it. So each stage stops once its own output is past the limit,
// and the finished mail is measured.
const MaxSize = 10 << 20

// CheckSize refuses a size past MaxSize, as a problem in the field "body".
func CheckSize(size int) error {
	if size > MaxSize {
		return problem.TooLarge("body", "render.too_large_mail", "Limit", strconv.Itoa(MaxSize>>20))
	}
	return nil
}
