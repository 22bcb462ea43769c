package automation

import (
	"slices"
	"time"
)

// farFuture is later than any arrival, whatever the clocks of the processes say.
var farFuture = time.Date(9999, 1, 1, 0, 0, 0, 0, time.UTC)

// cutoff returns the time by which a run must have arrived at a place to leave it now.
// Runs store their arrival and no due time, so an edited wait applies at once to those
// in it. Now is in the installation's zone.
func (a Automation) cutoff(place int64, now time.Time) time.Time {
	step := a.Steps.byID(place)
	switch {
	case step == nil || !step.isWait():
		return farFuture
	case step.Type == Wait:
		return now.Add(-step.Duration())
	}
	// Runs go on only on a chosen weekday. If that day passed during a pause, they wait for the next.
	if today := atHour(now, step.Hour); slices.Contains(step.Weekdays, now.Weekday()) && !now.Before(today) {
		return today
	}
	return time.Time{}
}

// waitEnds returns when a run that arrived at a wait goes on, or the zero time for any other step.
func (s Step) waitEnds(arrived, now time.Time) time.Time {
	if s.Type == Wait {
		return arrived.Add(s.Duration())
	}
	for days := range 8 {
		day := time.Date(now.Year(), now.Month(), now.Day()+days, 12, 0, 0, 0, now.Location())
		if ends := atHour(day, s.Hour); slices.Contains(s.Weekdays, day.Weekday()) && !ends.Before(arrived) {
			return ends
		}
	}
	return time.Time{}
}

// atHour returns an hour of a day. One that summer time skips becomes the next.
func atHour(day time.Time, hour int) time.Time {
	at := time.Date(day.Year(), day.Month(), day.Day(), hour, 0, 0, 0, day.Location())
	if at.Day() != day.Day() || at.Hour() < hour {
		return at.Add(time.Hour)
	}
	return at
}
