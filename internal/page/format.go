package page

import (
	"math"
	"strconv"
	"time"
	_ "time/tzdata" // Members choose a zone, and the host may have no database of them.

	"golang.org/x/text/language"
	"golang.org/x/text/message"
	"golang.org/x/text/number"
)

const day = 24 * time.Hour

// Date writes a day in the user's language and time zone. The zero time is empty.
func (r *Request) Date(t time.Time) string {
	if t.IsZero() {
		return ""
	}
	t = t.In(r.Zone)
	return r.T("page.date", "Day", t.Format("2"), "Month", r.T("page.month_"+t.Format("1")), "Year", t.Format("2006"))
}

// DateTime is Date with the time of day.
func (r *Request) DateTime(t time.Time) string {
	if t.IsZero() {
		return ""
	}
	return r.T("page.date_time", "Date", r.Date(t), "Time", t.In(r.Zone).Format("15:04"))
}

// Duration writes a length of time in one or two units.
func (r *Request) Duration(d time.Duration) string {
	switch d = d.Abs(); {
	case d < time.Second && d > 0:
		return r.N("page.milliseconds", max(d.Milliseconds(), 1))
	case d.Round(time.Second) < time.Minute:
		return r.N("page.seconds", int64(d.Round(time.Second)/time.Second))
	case d.Round(time.Minute) < day:
		return r.inTwoUnits(d, time.Hour, "page.hours", time.Minute, "page.minutes")
	default:
		return r.inTwoUnits(d, day, "page.days", time.Hour, "page.hours")
	}
}

func (r *Request) inTwoUnits(d, large time.Duration, largeID string, small time.Duration, smallID string) string {
	d = d.Round(small)
	whole, rest := int64(d/large), int64(d%large/small)
	switch {
	case whole == 0:
		return r.N(smallID, rest)
	case rest == 0:
		return r.N(largeID, whole)
	}
	return r.N(largeID, whole) + " " + r.N(smallID, rest)
}

// Relative says how far t is from now, or gives its date when that is over a week.
func (r *Request) Relative(t, now time.Time) string {
	distance := t.Sub(now)
	switch {
	case distance.Abs() > 7*day:
		return r.Date(t)
	case distance.Abs() < time.Second:
		return r.T("page.now")
	case distance > 0:
		return r.T("page.in", "Duration", r.Duration(distance))
	case -distance > day:
		distance = distance.Truncate(day)
	case -distance > time.Hour:
		distance = distance.Truncate(time.Hour)
	}
	return r.T("page.ago", "Duration", r.Duration(distance))
}

// Percent writes a share with one decimal, or with two significant digits below
// 1%. Only none reads 0%, and only all 100%.
func (r *Request) Percent(part, whole int64) string {
	if whole == 0 {
		return "–"
	}
	share, digits := 100*float64(part)/float64(whole), number.MaxFractionDigits(1)
	if 0 < share && share < 1 {
		digits = number.MaxFractionDigits(1 - int(math.Floor(math.Log10(share))))
	} else if part < whole {
		share = min(share, 99.9)
	}
	return r.T("page.percent", "Number", message.NewPrinter(language.Make(string(r.Lang))).Sprint(number.Decimal(share, digits)))
}

// Bytes writes a size, counting 1,024 bytes to the kilobyte.
func (r *Request) Bytes(size int64) string {
	amount, power := float64(size), 0
	for amount >= 1024 && power < 3 {
		amount, power = amount/1024, power+1
	}
	return r.T("page.bytes_"+strconv.Itoa(power), "Number", r.decimal(amount))
}

// Exact writes a number with all its decimals and no groups, so that it has one reading.
func (r *Request) Exact(value float64) string {
	const anyDecimals = -1
	return message.NewPrinter(language.Make(string(r.Lang))).Sprint(number.Decimal(value, number.MaxFractionDigits(anyDecimals), number.NoSeparator()))
}

func (r *Request) decimal(value float64) string {
	return message.NewPrinter(language.Make(string(r.Lang))).Sprint(number.Decimal(value, number.MaxFractionDigits(1)))
}
