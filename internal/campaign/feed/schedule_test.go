package feed_test

import (
	"testing"
	"time"

	"postlane/internal/campaign/feed"
)

func TestNextDigest(t *testing.T) {
	paris := func(every feed.Period, day int, clock string) feed.Schedule {
		return feed.Schedule{Every: every, Day: day, Clock: clock, Zone: "Europe/Paris"}
	}
	for _, c := range []struct {
		schedule   feed.Schedule
		from, want string // In UTC.
	}{
		{paris(feed.Weekly, 1, "07:00"), "2027-03-22 05:59", "2027-03-22 06:00"},
		{paris(feed.Weekly, 1, "07:00"), "2027-03-22 06:00", "2027-03-29 05:00"},
		{paris(feed.Weekly, 7, "00:30"), "2027-01-02 23:00", "2027-01-02 23:30"},
		{paris(feed.Monthly, 31, "08:00"), "2027-01-31 07:00", "2027-02-28 07:00"},
		{paris(feed.Monthly, 1, "08:00"), "2027-12-01 07:00", "2028-01-01 07:00"},
	} {
		from, _ := time.Parse("2006-01-02 15:04", c.from)
		if got := c.schedule.Next(from).UTC().Format("2006-01-02 15:04"); got != c.want {
			t.Errorf("%+v after %s is %s, want %s", c.schedule, c.from, got, c.want)
		}
	}
}

func TestDailyDigestComesOnceADayThroughSummerTime(t *testing.T) {
	for _, zone := range []string{"Europe/Paris", "America/New_York", "Australia/Lord_Howe"} {
		for _, clock := range []string{"01:30", "02:00", "02:30"} {
			schedule, digests := feed.Schedule{Every: feed.Daily, Day: 1, Clock: clock, Zone: zone}, 0
			start := time.Date(2027, 1, 1, 10, 0, 0, 0, time.UTC)
			for at := schedule.Next(start); at.Before(start.AddDate(1, 0, 0)); at = schedule.Next(at) {
				digests++
			}
			if digests != 365 {
				t.Errorf("%s in %s has %d digests in a year", clock, zone, digests)
			}
		}
	}
}
