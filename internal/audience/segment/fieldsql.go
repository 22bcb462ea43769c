package segment

import (
	"strconv"

	"postlane/internal/audience/contact"
	"postlane/internal/audience/field"
	"postlane/internal/audience/selection"
)

var signs = map[Operator]string{Greater: " > ", AtLeast: " >= ", Less: " < ", AtMost: " <= ", OtherThan: " <> "}

func (c Condition) fieldSQL(p *selection.Query, s scope) string {
	f, _ := s.fields.Named(c.Field)
	switch {
	case c.Operator == Empty:
		return f.KeySQL(p) + " IS NULL"
	case c.Operator == Misfit:
		return "NOT " + f.FitsSQL(p, f.Type)
	case c.Operator == Is:
		return equalsSQL(p, s, f, c.Value)
	case c.Operator.needs() == field.Number:
		limit, _ := strconv.ParseFloat(c.Value, 64) // Clean has checked it.
		return f.KeySQL(p) + signs[c.Operator] + p.Add(limit, "float8") + " AND " + f.FitsSQL(p, field.Number)
	}
	var keys []float64
	for _, bound := range c.days(s.now) {
		keys = append(keys, contact.DayKey(bound))
	}
	return betweenSQL(p, f.KeySQL(p), keys, "float8")
}

// equalsSQL takes the value as text, and as each type that it can be read as.
// So it stays right while the field changes its type, a batch at a time.
func equalsSQL(p *selection.Query, s scope, f contact.Field, value string) string {
	meanings := []field.Meaning{field.Misfit}
	for _, t := range field.Types() {
		if meaning := (field.Format{Type: t, Spelling: f.Spelling}).For(f.Name).ReadPlainFirst(value); meaning != field.Misfit {
			meanings = append(meanings, meaning)
		}
	}
	keys := "SELECT field_key(fold(" + p.Add(value, "text") + "), meaning, " + p.Add(s.now.Location().String(), "text") +
		") FROM unnest(" + p.Add(meanings, "text[]") + ") meaning"
	if len(meanings) == 1 {
		return f.KeySQL(p) + " = (" + keys + ")"
	}
	return f.KeySQL(p) + " = ANY (ARRAY(" + keys + "))"
}
