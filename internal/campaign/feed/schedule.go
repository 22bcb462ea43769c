package feed

import (
	"slices"
	"time"

	"postlane/internal/platform/problem"
)

// Period is how often a feed's posts are mailed.
type Period string

// The periods. All but the first make a digest.
const (
	EachPost Period = "post"
	Daily    Period = "day"
	Weekly   Period = "week"
	Monthly  Period = "month"
)

// Periods lists every Period.
func Periods() []Period { return []Period{EachPost, Daily, Weekly, Monthly} }

// Schedule says when mail is made.
type Schedule struct {
	Every Period
	// Day is that of the week, from 1 for Monday, or that of the month. A month
	// that lacks the day uses its last.
	Day   int
	Clock string // Such as "07:00".
	Zone  string
}

const clockLayout = "15:04"

// NewSchedule returns the default.
func NewSchedule(zone string) Schedule {
	return Schedule{Every: EachPost, Day: 1, Clock: "08:00", Zone: zone}
}

func (s Schedule) check() error {
	if !slices.Contains(Periods(), s.Every) {
		return problem.Invalid("every", "feed.unknown_period")
	}
	if s.Day < 1 || s.Day > 31 || s.Every == Weekly && s.Day > 7 {
		return problem.Invalid("day", "feed.bad_day")
	}
	if _, err := time.Parse(clockLayout, s.Clock); err != nil {
		return problem.Invalid("time", "feed.bad_time")
	}
	if _, err := time.LoadLocation(s.Zone); err != nil || s.Zone == "" || s.Zone == "Local" {
		return problem.Invalid("zone", "campaign.unknown_zone")
	}
	return nil
}

// Next returns the first digest's time after now, and zero for EachPost. A day
// has one such time, also when summer time skips or repeats its hour.
func (s Schedule) Next(now time.Time) time.Time {
	if s.Every == EachPost || s.check() != nil {
		return time.Time{}
	}
	zone, _ := time.LoadLocation(s.Zone)
	clock, _ := time.Parse(clockLayout, s.Clock)
	year, month, today := now.In(zone).Date()
	for day := today; ; day++ {
		at := time.Date(year, month, day, clock.Hour(), clock.Minute(), 0, 0, zone)
		if at.After(now) && s.fallsOn(time.Date(year, month, day, 0, 0, 0, 0, time.UTC)) {
			return at
		}
	}
}

func (s Schedule) fallsOn(date time.Time) bool {
	switch s.Every {
	case Weekly:
		return int(date.Weekday()) == s.Day%7
	case Monthly:
		daysInMonth := date.AddDate(0, 1, -date.Day()).Day()
		return date.Day() == min(s.Day, daysInMonth)
	}
	return true
}
