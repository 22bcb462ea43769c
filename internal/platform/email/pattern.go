package email

import (
	"regexp"
	"slices"
	"strings"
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
