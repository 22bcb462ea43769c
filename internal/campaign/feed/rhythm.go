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

// Rhythm says when mail is made.
type Rhythm struct {
	Every Period
	// Day is that of the week, from 1 for Monday, or that of the month. A month
	// that lacks the day uses its last.
	Day   int
	Clock string // Such as "07:00".
	Zone  string
}

const clockLayout = "15:04"

// NewRhythm returns the default.
func NewRhythm(zone string) Rhythm {
	return Rhythm{Every: EachPost, Day: 1, Clock: "08:00", Zone: zone}
}

func (r Rhythm) check() error {
	if !slices.Contains(Periods(), r.Every) {
		return problem.Invalid("every", "feed.unknown_period")
	}
	if r.Day < 1 || r.Day > 31 || r.Every == Weekly && r.Day > 7 {
		return problem.Invalid("day", "feed.bad_day")
	}
	if _, err := time.Parse(clockLayout, r.Clock); err != nil {
		return problem.Invalid("time", "feed.bad_time")
	}
	if _, err := time.LoadLocation(r.Zone); err != nil || r.Zone == "" || r.Zone == "Local" {
		return problem.Invalid("zone", "campaign.unknown_zone")
	}
	return nil
}

// Next returns the first digest's time after now, and zero for EachPost. A day
// has one such time, also when summer time skips or repeats its hour.
func (r Rhythm) Next(now time.Time) time.Time {
	if r.Every == EachPost || r.check() != nil {
		return time.Time{}
	}
	zone, _ := time.LoadLocation(r.Zone)
	clock, _ := time.Parse(clockLayout, r.Clock)
	year, month, today := now.In(zone).Date()
	for day := today; ; day++ {
		at := time.Date(year, month, day, clock.Hour(), clock.Minute(), 0, 0, zone)
		if at.After(now) && r.fallsOn(time.Date(year, month, day, 0, 0, 0, 0, time.UTC)) {
			return at
		}
	}
}

func (r Rhythm) fallsOn(date time.Time) bool {
	switch r.Every {
	case Weekly:
		return int(date.Weekday()) == r.Day%7
	case Monthly:
		daysInMonth := date.AddDate(0, 1, -date.Day()).Day()
		return date.Day() == min(r.Day, daysInMonth)
	}
	return true
}
