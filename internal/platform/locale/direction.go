package locale

import (
	"slices"

	"golang.org/x/text/language"
)

// rightToLeft lists the living scripts that are written from the right, by their ISO 15924 codes.
var rightToLeft = []string{"Adlm", "Arab", "Aran", "Hebr", "Nkoo", "Rohg", "Syrc", "Thaa"}

// Direction returns HTML's word for the way that the language is written, and
// the sides on which its lines start and end.
func (l Lang) Direction() (direction, start, end string) {
	if script, _ := language.Make(string(l)).Script(); slices.Contains(rightToLeft, script.String()) {
		return "rtl", "right", "left"
	}
	return "ltr", "left", "right"
}
