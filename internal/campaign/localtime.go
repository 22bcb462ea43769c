package campaign

import (
	"time"
	_ "time/tzdata" // Small images have no zone database.

	"postlane/internal/platform/problem"
)

// WallClock is the layout of a date and time without a zone, as browsers send it.
const WallClock = "2006-01-02T15:04"

// LocalTime returns the instant at which the clocks of a named zone show wall.
// A time that summer time skips is refused; one that occurs twice is the first.
func LocalTime(wall, zoneName string) (time.Time, error) {
	zone, err := time.LoadLocation(zoneName)
	if err != nil || zoneName == "" || zoneName == "Local" {
		return time.Time{}, problem.Invalid("zone", "campaign.unknown_zone")
	}
	at, err := time.ParseInLocation(WallClock, wall, zone)
	if err != nil || len(wall) != len(WallClock) {
		return time.Time{}, problem.Invalid("at", "campaign.malformed_time")
	}
	if at.Format(WallClock) != wall {
		return time.Time{}, problem.Invalid("at", "campaign.time_skipped", "Zone", zoneName)
	}
	// The time package promises neither of two instants, so try the offset
	// that held before the last change.
	changed, _ := at.ZoneBounds()
	_, offset := at.Zone()
	_, before := changed.Add(-time.Second).Zone()
	if first := at.Add(time.Duration(offset-before) * time.Second); first.Before(at) && first.Format(WallClock) == wall {
		return first, nil
	}
	return at, nil
}

// ScheduledLocally is ScheduledAt in the zone that the editor chose.
func (c Campaign) ScheduledLocally() time.Time {
	zone, err := time.LoadLocation(c.ScheduleZone)
	if err != nil {
		return c.ScheduledAt.UTC()
	}
	return c.ScheduledAt.In(zone)
}
