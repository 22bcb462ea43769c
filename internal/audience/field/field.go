// Package field understands the values of custom fields: numbers, dates, and
// yes or no, in the spellings that people and spreadsheets use.
//
// A value is kept as it was written, beside its Meaning. Some values have two
// readings, as "1,200" and "03/04/2026" do. Those get a meaning only from the
// rest of their Column, or from someone who chooses a Spelling.
package field

import (
	"slices"
	"strings"
)

// Type is what a field holds.
type Type string

// The types.
const (
	Text    Type = "text"
	Number  Type = "number"
	Date    Type = "date"
	Boolean Type = "boolean"
)

// Types lists every Type.
func Types() []Type { return []Type{Text, Number, Date, Boolean} }

// Spelling decides between the readings of a value that has more than one.
type Spelling string

// The spellings.
const (
	DecimalPoint Spelling = "decimal_point" // 1,200.50
	DecimalComma Spelling = "decimal_comma" // 1.200,50
	DayFirst     Spelling = "day_first"     // 25/03/2026
	MonthFirst   Spelling = "month_first"   // 03/25/2026
	// Serial is a date as a bare number: a spreadsheet's 46106, Unix time, or 20260325.
	Serial Spelling = "serial"
)

// Spellings lists those that the type has.
func (t Type) Spellings() []Spelling {
	switch t {
	case Number:
		return []Spelling{DecimalPoint, DecimalComma}
	case Date:
		return []Spelling{DayFirst, MonthFirst, Serial}
	}
	return nil
}

// Format is how to read a field's values. Without a Spelling, it reads only
// those that have one reading.
type Format struct {
	Type     Type     `json:"type"`
	Spelling Spelling `json:"spelling,omitempty"`

	isOfBirths bool
}

// For returns the format as it reads the field of this name: nobody is born in
// the future, so there "1/2/35" is in 1935.
func (f Format) For(name string) Format {
	f.isOfBirths = f.Type == Date && namesAny(name, birthWords)
	return f
}

// IsValid reports whether the type exists, and has the spelling.
func (f Format) IsValid() bool {
	return slices.Contains(Types(), f.Type) && (f.Spelling == "" || slices.Contains(f.Type.Spellings(), f.Spelling))
}

// Read returns what a value means, or Misfit. Text has no meaning but itself,
// so it gives Misfit too.
func (f Format) Read(text string) Meaning {
	if f.Type == Date && f.Spelling == Serial {
		if meaning := readSerial(strings.TrimSpace(text)); meaning != Misfit {
			return meaning
		}
	}
	meaning := read(f.Type, text).in(f.Spelling)
	if f.isOfBirths {
		return inThePast(meaning, text)
	}
	return meaning
}

// ReadPlainFirst is Read for a value from a program or a number input, where
// "1.234" has a decimal point whatever the Spelling.
func (f Format) ReadPlainFirst(text string) Meaning {
	if f.Type == Number && !strings.Contains(text, ",") {
		f.Spelling = DecimalPoint
	}
	return f.Read(text)
}

// Readings returns in how many ways a value can be read as this type: 0, 1 or 2.
func (t Type) Readings(text string) int {
	switch r := read(t, text); {
	case r.isAmbiguous():
		return 2
	case r.meaning != Misfit:
		return 1
	}
	return 0
}

// reading is all that one value tells by itself.
type reading struct {
	meaning   Meaning
	spelling  Spelling // that gives this meaning; empty if the value shows none
	otherwise Meaning  // in the other spelling, if that is possible and differs
}

func (r reading) isAmbiguous() bool { return r.otherwise != Misfit }

func (r reading) in(s Spelling) Meaning {
	switch {
	case !r.isAmbiguous(), s == r.spelling:
		return r.meaning
	case s == r.spelling.other():
		return r.otherwise
	}
	return Misfit
}

func (s Spelling) other() Spelling {
	switch s {
	case DecimalPoint:
		return DecimalComma
	case DecimalComma:
		return DecimalPoint
	case DayFirst:
		return MonthFirst
	}
	return DayFirst
}

// maxValueBytes is more than any number or date needs.
const maxValueBytes = 80

func read(t Type, text string) reading {
	if text = strings.TrimSpace(text); text == "" || len(text) > maxValueBytes {
		return reading{}
	}
	text = inASCII(text)
	switch t {
	case Number:
		return readNumber(text)
	case Date:
		return readDate(text)
	case Boolean:
		return reading{meaning: answers[strings.ToLower(strings.TrimRight(text, ".!"))]}
	}
	return reading{}
}

// inASCII replaces the wide digits and signs of East Asian keyboards, and Arabic digits.
func inASCII(text string) string {
	return strings.Map(func(r rune) rune {
		switch {
		case r < '\u0660':
		case '！' <= r && r <= '～':
			return r - '！' + '!'
		case r <= '\u0669':
			return r - '\u0660' + '0'
		case '\u06f0' <= r && r <= '\u06f9':
			return r - '\u06f0' + '0'
		}
		return r
	}, text)
}

func isDigit(r rune) bool { return '0' <= r && r <= '9' }

func isDigits(text string) bool {
	return text != "" && !strings.ContainsFunc(text, func(r rune) bool { return !isDigit(r) })
}
