package email

import (
	"regexp"
	"slices"
	"strings"
	"unicode"
)

// Pattern is a regular expression, for PostgreSQL to match without regard to
// case, that finds the address in text. It does not find ann@example.org in
// joann@example.org, or in ann@example.org.uk.
func (a Address) Pattern() string {
	spellings := slices.Compact([]string{a.String(), a.Wire(), a.Key()})
	for i, spelling := range spellings {
		spellings[i] = regexp.QuoteMeta(spelling)
	}
	return `(?<![[:alnum:]_%+-]|[[:alnum:]][.'’])(?:` + strings.Join(spellings, "|") + `)(?![[:alnum:]]|[.-][[:alnum:]])`
}

// IsIn reports whether a text names the address, alone or among other words.
func (a Address) IsIn(text string) bool {
	isBetweenWords := func(r rune) bool { return unicode.IsSpace(r) || strings.ContainsRune(`<>()[],;:"?`, r) }
	for word := range strings.FieldsFuncSeq(text, isBetweenWords) {
		if !strings.Contains(word, "@") {
			continue
		}
		if found, err := Parse(strings.Trim(word, ".!'‘’“”")); err == nil && found.Key() == a.Key() {
			return true
		}
	}
	return strings.Contains(a.String(), `"`) && strings.Contains(text, a.String())
}
