package field

import (
	"regexp"
	"strconv"
	"strings"
	"time"
	"unicode"
)

// clock is the time at the end of a date: hour, minute, second, am or pm, a
// zone's name, and an offset.
var clock = regexp.MustCompile(`(?i)(?:t|[\s,]+)(\d\d?)(?::| ?h ?)(\d\d)(?::(\d\d)(?:[.,]\d+)?)?` +
	`\s*(?:([ap])\.?\s?m\.?|uhr|h)?\s*([a-z]{1,4})?\s*(?:([-+]\d\d?):?(\d\d)?)?(?:\s+(?:utc|\(.*\)))?$`)

// readDate takes a day, perhaps followed by a time.
func readDate(text string) reading {
	if !strings.ContainsFunc(text, isDigit) {
		return reading{}
	}
	var at []string
	if strings.ContainsAny(text, ":hH") {
		text = strings.Join(strings.Fields(text), " ") // Spreadsheets put a narrow space before "PM".
		if at = clock.FindStringSubmatch(text); at != nil {
			text = strings.TrimSuffix(text, at[0])
		}
	}
	r := readDay(text)
	if at == nil || r.meaning == Misfit {
		return r
	}
	suffix, isTime := timeSuffix(at)
	if !isTime {
		return reading{}
	}
	if r.meaning += suffix; r.isAmbiguous() {
		r.otherwise += suffix
	}
	return r
}

// timeSuffix turns the parts that clock found into the end of a Meaning.
func timeSuffix(at []string) (suffix Meaning, isTime bool) {
	hour, minute, second, half, zone := integer(at[1]), integer(at[2]), integer(at[3]), strings.ToLower(at[4]), strings.ToUpper(at[5])
	if half != "" && hour <= 12 {
		if hour %= 12; half == "p" {
			hour += 12
		}
	}
	hoursEast, isZone := zones[zone]
	offset := hoursEast * 3600
	if at[6] != "" {
		if offset = integer(at[6][1:])*3600 + integer(at[7])*60; at[6][0] == '-' {
			offset = -offset
		}
	}
	if hour > 23 || minute > 59 || second > 59 || zone != "" && !isZone || max(offset, -offset) > 14*3600 {
		return Misfit, false
	}
	t := time.Date(2000, 1, 1, hour, minute, second, 0, time.FixedZone("", offset))
	if zone == "" && at[6] == "" {
		return OfWallClock(t)[len(time.DateOnly):], true
	}
	return Meaning(t.Format("T15:04:05Z07:00")), true
}

func readDay(text string) reading {
	if birthday, found := strings.CutPrefix(text, "--"); found { // A vCard's, without a year.
		text = "0000-" + birthday
	}
	numbers, month, isDate := splitDay(text)
	switch {
	case !isDate:
		return reading{}
	case month != 0:
		return reading{meaning: namedDay(numbers, month)}
	case len(numbers) == 2 && len(text) == len("03/25") && text[2] == '/':
		numbers = append(numbers, "0000")
	case len(numbers) != 3:
		return reading{}
	}
	a, b, year := numbers[0], numbers[1], numbers[2]
	switch {
	case len(a) == 4:
		return reading{meaning: day(a, integer(b), year)}
	case len(year) == 2 && !strings.Contains(text, "/") && len(a)+len(b) < 4: // "1.2.10" is a version.
		return reading{}
	}
	dayFirst, monthFirst := day(year, integer(b), a), day(year, integer(a), b)
	switch {
	case dayFirst == monthFirst:
		return reading{meaning: dayFirst}
	case dayFirst == Misfit:
		return reading{meaning: monthFirst, spelling: MonthFirst}
	case strings.Contains(text, "."): // Those who write dots put the day first.
		return reading{meaning: dayFirst}
	}
	return reading{meaning: dayFirst, spelling: DayFirst, otherwise: monthFirst}
}

// splitDay returns a date's numbers, and the month that it names, if any.
func splitDay(text string) (numbers []string, month int, isDate bool) {
	for text != "" {
		var part string
		switch first := []rune(text[:min(len(text), 4)])[0]; {
		case isDigit(first):
			part = leading(text, isDigit)
			numbers = append(numbers, part)
		case unicode.IsLetter(first):
			part = leading(text, unicode.IsLetter)
			word := strings.ToLower(part)
			if months[word] != 0 {
				month = months[word] // The last counts, since "mar." is also a Tuesday.
			} else if !dateFillers[word] {
				return nil, 0, false
			}
		case unicode.IsSpace(first) || strings.ContainsRune("/-.,'’°", first):
			part = string(first)
		default:
			return nil, 0, false
		}
		text = text[len(part):]
	}
	return numbers, month, true
}

func leading(text string, is func(rune) bool) string {
	return text[:len(text)-len(strings.TrimLeftFunc(text, is))]
}

// namedDay reads "25 March 2026", "March 25, 2026", "2026-Mar-25" or "25 March".
func namedDay(numbers []string, month int) Meaning {
	switch {
	case len(numbers) == 1:
		return day("0000", month, numbers[0])
	case len(numbers) != 2:
		return Misfit
	case len(numbers[0]) == 4:
		return day(numbers[0], month, numbers[1])
	}
	return day(numbers[1], month, numbers[0])
}

// yearsAhead is how far after this year one of two digits can be. As in Unicode's
// date patterns, the century has eighty years behind and twenty ahead.
const yearsAhead = 19

// day refuses a day that the calendar lacks.
func day(yearDigits string, month int, dayDigits string) Meaning {
	year, dayOfMonth := integer(yearDigits), integer(dayDigits)
	switch {
	case len(yearDigits) == 2:
		latest := time.Now().Year() + yearsAhead
		year = latest - (latest-year)%100
	case len(yearDigits) != 4 || year != 0 && year < 1000:
		return Misfit
	}
	t := time.Date(year, time.Month(month), dayOfMonth, 0, 0, 0, 0, time.UTC)
	if len(dayDigits) > 2 || int(t.Month()) != month || t.Day() != dayOfMonth {
		return Misfit
	}
	return OfWallClock(t)
}

// inThePast moves a coming date back a century, unless its text names the century.
func inThePast(date Meaning, text string) Meaning {
	if date <= OfWallClock(time.Now()) || strings.Contains(inASCII(text), string(date[:4])) {
		return date
	}
	return Meaning(strconv.Itoa(integer(string(date[:4]))-100)) + date[4:]
}

// readSerial tells the kinds of Serial apart by their number of digits.
func readSerial(text string) Meaning {
	whole, fraction, _ := strings.Cut(strings.Replace(text, ",", ".", 1), ".")
	if !isDigits(whole + fraction) {
		return Misfit
	}
	n, _ := strconv.ParseFloat(whole+"."+fraction, 64) // It is all digits.
	switch len(whole) {
	case 5:
		const daysBeforeUnix = 25569 // Spreadsheets count from 30 December 1899.
		return OfWallClock(time.UnixMilli(int64((n - daysBeforeUnix) * 86_400_000)).UTC().Round(time.Second))
	case 8:
		return day(whole[:4], integer(whole[4:6]), whole[6:])
	case 9, 10:
		return Meaning(time.Unix(int64(n), 0).UTC().Format(time.RFC3339))
	case 12, 13:
		return Meaning(time.UnixMilli(int64(n)).UTC().Format(time.RFC3339))
	}
	return Misfit
}

// integer reads digits, and gives 0 for none.
func integer(digits string) int {
	n, _ := strconv.Atoi(digits)
	return n
}
