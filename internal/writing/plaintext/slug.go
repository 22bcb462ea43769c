package plaintext

import (
	"strings"
	"unicode"

	"golang.org/x/text/unicode/norm"
)

// Slug turns a title into one segment of an address, of at most length
// characters: "Le thé d’été!" gives "le-the-d-ete". Latin letters lose their
// accents, and other scripts stay as they are. It may be empty.
func Slug(title string, length int) string {
	var slug []rune
	for _, word := range strings.FieldsFunc(strings.ToLower(WithoutAccents(norm.NFKD.String(title))), isBetweenWords) {
		if len(slug) > 0 {
			if len(slug)+1+len([]rune(word)) > length {
				break
			}
			slug = append(slug, '-')
		}
		slug = append(slug, []rune(word)...)
	}
	return string(slug[:min(len(slug), length)])
}

func isBetweenWords(r rune) bool {
	return !unicode.In(r, unicode.Letter, unicode.Digit, unicode.Mark) || unicode.Is(unicode.Variation_Selector, r)
}
