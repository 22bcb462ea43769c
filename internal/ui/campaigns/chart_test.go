package campaigns

import (
	"testing"
	"time"
)

func TestChartFitsItsSamplesBetweenRoundNumbers(t *testing.T) {
	start := time.Date(2030, 4, 15, 9, 0, 0, 0, time.UTC)
	for _, c := range []struct {
		first, last int64
		y           [3]int64
		points      string
	}{
		{0, 0, [3]int64{2, 1, 0}, "0,100 100,100"},
		{0, 9960, [3]int64{10_000, 5000, 0}, "0,100 100,0.4"},
		{999_950, 1_000_250, [3]int64{1_000_300, 1_000_100, 999_900}, "0,87.5 100,12.5"},
	} {
		got := newChart("", []sample{{at: start, value: c.first}, {at: start.Add(time.Hour), value: c.last}}, func(at time.Time) string { return at.Format("15:04") })
		if got.Y != c.y || got.Points != c.points || got.X != [3]string{"09:00", "09:30", "10:00"} {
			t.Errorf("from %d to %d: %+v", c.first, c.last, got)
		}
	}
}
