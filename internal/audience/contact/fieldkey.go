package contact

import (
	"strconv"
	"time"

	"postlane/internal/audience/field"
	"postlane/internal/audience/selection"
)

// keyRanges are where the SQL function field_key puts the values of each type.
// Text lies above them all.
var keyRanges = map[field.Type][2]float64{
	field.Number:  {-1e15, 1e15},
	field.Date:    {2e15, 2e15 + 99991231},
	field.Boolean: {3e15, 3e15 + 1},
}

// DayKey is the key of a date field's value on that day.
func DayKey(day time.Time) float64 {
	return keyRanges[field.Date][0] + float64(day.Year()*10000+int(day.Month())*100+day.Day())
}

// KeySQL is the field's key in a row, and null for a contact without a value. So
// is slot 0, that of a field which has been deleted.
func (f Field) KeySQL(p *selection.Query) string {
	if p.From == selection.KeysTable {
		return "c.key" + strconv.Itoa(f.Slot)
	}
	return "c.keys[" + strconv.Itoa(f.Slot) + "]"
}

// keyColumns is how many slots have a column in contact_keys.
const keyColumns = 16

// Table returns the narrowest one that has the field's key.
func (f Field) Table() selection.Table {
	if f.Slot < 1 || f.Slot > keyColumns {
		return selection.FactsTable
	}
	return selection.KeysTable
}

// FitsSQL holds for a value that has been read as this type.
func (f Field) FitsSQL(p *selection.Query, t field.Type) string {
	if t == field.Text {
		return f.KeySQL(p) + " IS NOT NULL"
	}
	return f.KeySQL(p) + " BETWEEN " + p.Add(keyRanges[t][0], "float8") + " AND " + p.Add(keyRanges[t][1], "float8")
}
