package field

import (
	"slices"
	"strings"
)

// Column works out how to read a field from all its values, in constant memory.
// The zero value is ready for use.
type Column struct {
	// Heading can tell that digits are postcodes, phone numbers or ids.
	Heading string

	values, placeholders            int64
	number, date, serial, boolean   tally
	hasCode, hasYes, hasNo, hasWord bool
	// What tells 25,000 from 25.000 where no value settles it. See isGrouped.
	hasMoney, hasRoundDoubt, hasSmallWhole, hasLargeWhole, hasComma, hasPoint bool
}

// tally counts the values that can be read as one type.
type tally struct {
	fits, doubtful int64      // The doubtful fit, in more than one way.
	shown          []Spelling // by values that have one reading
	doubt, misfit  string     // the first of each
}

func (t *tally) add(text string, r reading) {
	switch {
	case r.meaning == Misfit:
		if t.misfit == "" {
			t.misfit = strings.Clone(text)
		}
		return
	case r.isAmbiguous():
		if t.doubtful++; t.doubt == "" {
			t.doubt = strings.Clone(text)
		}
	case r.spelling != "" && !slices.Contains(t.shown, r.spelling):
		t.shown = append(t.shown, r.spelling)
	}
	t.fits++
}

// Add takes a value as it was written. Empty ones do not count.
func (c *Column) Add(text string) {
	if text = strings.TrimSpace(text); text == "" {
		return
	}
	c.values++
	number, answer := read(Number, text), read(Boolean, text)
	var date reading
	if number.meaning == Misfit {
		date = read(Date, text)
	}
	c.number.add(text, number)
	c.date.add(text, date)
	c.serial.add(text, reading{meaning: readSerial(text)})
	c.boolean.add(text, answer)
	c.hasCode = c.hasCode || looksLikeCode(text)
	switch {
	case number.isAmbiguous():
		digits, _, isMoney := splitAmount(inASCII(text))
		c.hasMoney, c.hasRoundDoubt = c.hasMoney || isMoney, c.hasRoundDoubt || strings.HasSuffix(digits, "0")
		c.hasComma, c.hasPoint = c.hasComma || strings.Contains(digits, ","), c.hasPoint || strings.Contains(digits, ".")
	case number.meaning != Misfit:
		digits, _, _ := splitAmount(inASCII(text))
		c.hasSmallWhole = c.hasSmallWhole || isDigits(digits) && len(digits) <= 3
		c.hasLargeWhole = c.hasLargeWhole || isDigits(digits) && len(digits) > 3
	case answer.meaning != Misfit:
		c.hasYes, c.hasNo = c.hasYes || answer.meaning == Yes, c.hasNo || answer.meaning == No
		c.hasWord = c.hasWord || len(text) > 2 || text == "no" || text == "No" // "NO" is also Norway.
	case len(text) <= maxValueBytes && placeholders[strings.ToLower(text)]:
		c.placeholders++
	}
}

// AddValue takes a value whose meaning may be known already, as that of a
// workbook's cell is. A zero-padded cell still marks a column of codes.
func (c *Column) AddValue(v Value) {
	known := reading{meaning: v.Meaning}
	var number, date, answer reading
	switch v.Meaning.Type() {
	case Number:
		number = known
		c.hasCode = c.hasCode || looksLikeCode(v.Text)
	case Date:
		date = known
	case Boolean:
		answer, c.hasWord = known, true
	default:
		c.Add(v.Text)
		return
	}
	c.values++
	c.number.add(v.Text, number)
	c.date.add(v.Text, date)
	c.serial.add(v.Text, reading{meaning: readSerial(v.Text)})
	c.boolean.add(v.Text, answer)
}

// Finding is how a column reads as one type.
type Finding struct {
	Format
	Values  int64  // that are not empty
	Misfits int64  // of those, the ones that no spelling can read
	Misfit  string // the first of them
	// Choices is empty unless someone has to choose the Spelling. Until then,
	// Format reads none of the Doubtful values, of which Doubt is the first.
	Choices  []Format
	Doubtful int64
	Doubt    string
}

// As reads the column as the given type, in the spelling that its values show.
func (c *Column) As(t Type) Finding {
	f := Finding{Format: Format{Type: t}, Values: c.values}
	var found tally
	switch {
	case t == Number:
		found = c.number
	case t == Date && c.serial.fits > c.date.fits:
		found = c.serial
		found.fits, found.shown = c.serial.fits+c.date.fits-c.date.doubtful, []Spelling{Serial}
	case t == Date:
		found = c.date
	case t == Boolean:
		found = c.boolean
	default:
		return f
	}
	f.Misfits, f.Misfit = c.values-found.fits, found.misfit
	switch {
	case len(found.shown) == 1:
		f.Spelling = found.shown[0]
	case found.doubtful == 0:
	case t == Number && len(found.shown) == 0 && c.isGrouped():
		if f.Spelling = DecimalPoint; c.hasPoint {
			f.Spelling = DecimalComma
		}
	default:
		f.Doubtful, f.Doubt = found.doubtful, found.doubt
		for _, spelling := range t.Spellings()[:2] {
			f.Choices = append(f.Choices, Format{Type: t, Spelling: spelling})
		}
	}
	return f
}

// isGrouped reports whether the three digits in "25,000" can only be a group.
// Money has no third decimal. And a program that wrote 25 as "25,000" would not
// write 600 as "600".
func (c *Column) isGrouped() bool {
	return c.hasComma != c.hasPoint && (c.hasMoney || c.hasRoundDoubt && c.hasSmallWhole && !c.hasLargeWhole)
}

// Guess reads the column as the type that at least three in four of its values
// fit, and otherwise as text.
func (c *Column) Guess() Finding {
	mostly := func(t tally) bool { return t.fits > 0 && 4*t.fits >= 3*(c.values-c.placeholders) }
	switch {
	case mostly(c.date):
		return c.As(Date)
	case mostly(c.number) && !c.hasCode && !namesAny(c.Heading, codeWords):
		return c.As(Number)
	case mostly(c.boolean) && (c.hasWord || c.hasYes && c.hasNo):
		return c.As(Boolean)
	}
	return c.As(Text)
}
