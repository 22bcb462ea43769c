package contact

import (
	"strconv"
	"time"

	"postlane/internal/audience/field"
)

// keyRanges are where the SQL function field_key puts the values of each type.
// Text lies above them all.
var keyRanges = map[field.Type][2]float64{
	field.Number:  {-1e15, 1e15},
	field.Date:    {2e15, 2e15 + 99991231},
	field.Boolean: {3e15, 3e15 + 1},
}

func dayKey(day time.Time) float64 {
	return keyRanges[field.Date][0] + float64(day.Year()*10000+int(day.Month())*100+day.Day())
}

// key is the field's key in a row, and null for a contact without a value. So
// is slot 0, that of a field which has been deleted.
func (f Field) key() string { return "c.keys[" + strconv.Itoa(f.slot) + "]" }

// fitsSQL holds for a value that has been read as this type.
func (f Field) fitsSQL(p *query, t field.Type) string {
	if t == field.Text {
		return f.key() + " IS NOT NULL"
	}
	return f.key() + " BETWEEN " + p.add(keyRanges[t][0], "float8") + " AND " + p.add(keyRanges[t][1], "float8")
}

var signs = map[Operator]string{Greater: " > ", AtLeast: " >= ", Less: " < ", AtMost: " <= ", OtherThan: " <> "}

func (c Condition) fieldSQL(p *query, s scope) string {
	f, _ := s.fields.Named(c.Field)
	switch {
	case c.Operator == Empty:
		return f.key() + " IS NULL"
	case c.Operator == Misfit:
		return "NOT " + f.fitsSQL(p, f.Type)
	case c.Operator == Is:
		return f.equalsSQL(p, s, c.Value)
	case c.Operator.needs() == field.Number:
		limit, _ := strconv.ParseFloat(c.Value, 64) // Clean has checked it.
		return f.key() + signs[c.Operator] + p.add(limit, "float8") + " AND " + f.fitsSQL(p, field.Number)
	}
	var keys []float64
	for _, bound := range c.days(s.now) {
		keys = append(keys, dayKey(bound))
	}
	return betweenSQL(p, f.key(), keys, "float8")
}

// equalsSQL takes the value as text, and as each type that it can be read as.
// So it stays right while the field changes its type, a batch at a time.
func (f Field) equalsSQL(p *query, s scope, value string) string {
	meanings := []field.Meaning{field.Misfit}
	for _, t := range field.Types() {
		if meaning := (field.Format{Type: t, Spelling: f.Spelling}).ReadPlainFirst(value); meaning != field.Misfit {
			meanings = append(meanings, meaning)
		}
	}
	keys := "SELECT field_key(fold(" + p.add(value, "text") + "), meaning, " + p.add(s.now.Location().String(), "text") +
		") FROM unnest(" + p.add(meanings, "text[]") + ") meaning"
	if len(meanings) == 1 {
		return f.key() + " = (" + keys + ")"
	}
	return f.key() + " = ANY (ARRAY(" + keys + "))"
}
