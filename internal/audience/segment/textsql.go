package segment

import (
	"strconv"

	"postlane/internal/audience/selection"
)

// textSQL looks at one of the parts of contact_search.search, which each stand
// between tabs. It cuts the part out only where the whole has the value somewhere.
func (c Condition) textSQL(p *selection.Query, s scope) string {
	part := map[Subject]int{OnLastName: 2, OnFirstName: 3, OnEmail: 4}[c.Subject]
	if c.Subject == OnField {
		f, exists := s.fields.Named(c.Field)
		if !exists {
			return "false"
		}
		part = 4 + f.Slot
	}
	before, after, start, end := "", "", "\t", "\t"
	if c.Operator == Contains || c.Operator == EndsWith {
		before, start = "%", ""
	}
	if c.Operator == Contains || c.Operator == StartsWith {
		after, end = "%", ""
	}
	return "search LIKE " + selection.Pattern(p, "%"+start, c.Value, end+"%") +
		` AND split_part(search, E'\t', ` + strconv.Itoa(part) + ") LIKE " + selection.Pattern(p, before, c.Value, after)
}
