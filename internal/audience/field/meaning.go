package field

import (
	"strconv"
	"time"
)

// Meaning is a value in the one plain spelling of its type:
//
//	number   -1200.5
//	date     2026-03-25, 2026-03-25T14:30:00 or 2026-03-25T14:30:00+01:00
//	boolean  true or false
//
// A birthday without a year has the year 0000.
type Meaning string

// The meanings that have a name.
const (
	Misfit Meaning = "" // The value does not fit its field's type.
	Yes    Meaning = "true"
	No     Meaning = "false"
)

// Value is what a template gets for a field that is not text. It prints as
// Text. Conditions and filters use the Meaning.
type Value struct {
	Text    string
	Meaning Meaning
}

func (v Value) String() string { return v.Text }

const wallClock = "2006-01-02T15:04:05"

// OfNumber returns the meaning of a finite number.
func OfNumber(n float64) Meaning { return Meaning(strconv.FormatFloat(n+0, 'f', -1, 64)) } // -0 + 0 is 0.

// OfWallClock returns the meaning of a day, with its time unless that is
// midnight. It ignores the zone, as a spreadsheet's cell has none.
func OfWallClock(t time.Time) Meaning {
	if hour, minute, second := t.Clock(); hour+minute+second == 0 {
		return Meaning(t.Format(time.DateOnly))
	}
	return Meaning(t.Format(wallClock))
}

// OfBool returns Yes or No.
func OfBool(yes bool) Meaning { return Meaning(strconv.FormatBool(yes)) }

// Type returns the type that the meaning belongs to, and Text for Misfit.
func (m Meaning) Type() Type {
	switch {
	case m == Misfit:
		return Text
	case m == Yes || m == No:
		return Boolean
	case len(m) >= len(time.DateOnly) && m[4] == '-':
		return Date
	}
	return Number
}

// Number returns the value of a number.
func (m Meaning) Number() (n float64, isNumber bool) {
	n, err := strconv.ParseFloat(string(m), 64)
	return n, err == nil
}

// Time returns the start of a day, or a time. One that names no offset is
// taken to be in the given zone.
func (m Meaning) Time(zone *time.Location) (t time.Time, isDate bool) {
	layout := time.RFC3339
	switch len(m) {
	case len(time.DateOnly):
		layout = time.DateOnly
	case len(wallClock):
		layout = wallClock
	}
	t, err := time.ParseInLocation(layout, string(m), zone)
	if layout == time.DateOnly && t.Hour() == 23 { // Summer time skipped this midnight, as in Chile.
		t = t.Add(time.Hour)
	}
	return t, err == nil
}
