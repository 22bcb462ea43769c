package segment

import (
	"time"

	"postlane/internal/audience/selection"
)

// Period is the value of an Anniversary condition.
type Period string

// The periods. A week runs from Monday to Sunday.
const (
	Today     Period = "today"
	Tomorrow  Period = "tomorrow"
	ThisWeek  Period = "this_week"
	NextWeek  Period = "next_week"
	ThisMonth Period = "this_month"
	NextMonth Period = "next_month"
)

// Periods lists every Period.
func Periods() []Period { return []Period{Today, Tomorrow, ThisWeek, NextWeek, ThisMonth, NextMonth} }

// days returns the period's first day, and the day after its last.
func (period Period) days(today time.Time) (from, until time.Time) {
	from, months, days := today, 0, 1
	switch period {
	case ThisWeek, NextWeek:
		from, days = today.AddDate(0, 0, -(int(today.Weekday())+6)%7), 7
	case ThisMonth, NextMonth:
		from, months, days = today.AddDate(0, 0, 1-today.Day()), 1, 0
	default:
	}
	if period == Tomorrow || period == NextWeek || period == NextMonth {
		from = from.AddDate(0, months, days)
	}
	return from, from.AddDate(0, months, days)
}

// oldestAnniversary is in years.
const oldestAnniversary = 150

// days returns the days that a condition on a date takes, as rising pairs of a
// first day and the day after the last. Each is a midnight in UTC, whatever the zone.
func (c Condition) days(now time.Time) []time.Time {
	// A birthday without a year, which has the year 0, is neither before nor after any day.
	earliest, latest := time.Date(1000, 1, 1, 0, 0, 0, 0, time.UTC), time.Date(10000, 1, 1, 0, 0, 0, 0, time.UTC)
	today := time.Date(now.Year(), now.Month(), now.Day(), 0, 0, 0, 0, time.UTC)
	day, _ := time.Parse(time.DateOnly, c.Value) // Clean has checked the value.
	count := int(c.integer())
	switch c.Operator {
	case Is:
		return []time.Time{day, day.AddDate(0, 0, 1)}
	case Before:
		return []time.Time{earliest, day}
	case After:
		return []time.Time{day.AddDate(0, 0, 1), latest}
	case Within:
		return []time.Time{today.AddDate(0, 0, -count), today.AddDate(0, 0, 1)}
	case OlderThan:
		return []time.Time{earliest, today.AddDate(0, 0, -count)}
	case WithinNext:
		return []time.Time{today, today.AddDate(0, 0, count+1)}
	default:
		return anniversaries(Period(c.Value).days(today))
	}
}

// anniversaries returns the same days in each earlier year, and in the year 0.
// 29 February thus falls on the 28th in a year that lacks it.
func anniversaries(from, until time.Time) (days []time.Time) {
	back := func(years int) { days = append(days, from.AddDate(-years, 0, 0), until.AddDate(-years, 0, 0)) }
	back(from.Year() + 1) // A week can reach into the year 0 from the one before.
	back(from.Year())
	for years := oldestAnniversary; years > 0; years-- {
		back(years)
	}
	return days
}

// instantSQL is for a column of times, whose days start in the installation's zone.
func (c Condition) instantSQL(p *selection.Query, s scope, column string) string {
	switch c.Operator {
	case Empty:
		return column + " IS NULL"
	case Within:
		return column + " >= " + c.daysAgoSQL(p, s)
	case OlderThan:
		return column + " < " + c.daysAgoSQL(p, s)
	default:
		bounds := c.days(s.now)
		for i, day := range bounds {
			bounds[i] = startOf(day, s.now.Location())
		}
		return betweenSQL(p, column, bounds, "timestamptz")
	}
}

func startOf(day time.Time, zone *time.Location) time.Time {
	start := time.Date(day.Year(), day.Month(), day.Day(), 0, 0, 0, 0, zone)
	if start.Day() != day.Day() { // The clocks skip this midnight.
		_, start = start.ZoneBounds()
	}
	return start
}

func (c Condition) daysAgoSQL(p *selection.Query, s scope) string {
	return p.Add(s.now.AddDate(0, 0, -int(c.integer())), "timestamptz")
}

// betweenSQL holds from the first of each pair of bounds until the second.
func betweenSQL[Bound float64 | time.Time](p *selection.Query, value string, bounds []Bound, sqlType string) string {
	if len(bounds) == 2 {
		return value + " >= " + p.Add(bounds[0], sqlType) + " AND " + value + " < " + p.Add(bounds[1], sqlType)
	}
	return "width_bucket(" + value + ", " + p.Add(bounds, sqlType+"[]") + ") % 2 = 1"
}
