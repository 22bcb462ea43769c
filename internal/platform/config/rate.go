package config

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"
)

// Window allows Limit mails in any span of length Per.
type Window struct {
	Limit int
	Per   time.Duration
}

// Rate is the relay's quota: every window holds at once. They are sorted
// shortest first, and there are none when the rate is "off".
type Rate []Window

// UnmarshalText reads "off", or a list such as "14/s,50000/day".
func (r *Rate) UnmarshalText(text []byte) error {
	*r = nil
	list := strings.ToLower(strings.ReplaceAll(string(text), " ", ""))
	if list == "off" {
		return nil
	}
	for part := range strings.SplitSeq(list, ",") {
		count, unit, _ := strings.Cut(part, "/")
		limit, err := strconv.ParseInt(count, 10, 32)
		per := span(unit)
		if err != nil || limit < 1 || per < time.Second {
			return fmt.Errorf("%q is not a limit: write a count above 0 per s, min, hour, day, month or a span such as 10s (14/s,50000/day), or off", part)
		}
		*r = append(*r, Window{Limit: int(limit), Per: per})
	}
	slices.SortFunc(*r, func(a, b Window) int { return cmp.Compare(a.Per, b.Per) })
	return nil
}

func (r Rate) String() string {
	if len(r) == 0 {
		return "off"
	}
	parts := make([]string, len(r))
	for i, window := range r {
		parts[i] = window.String()
	}
	return strings.Join(parts, ",")
}

func (w Window) String() string {
	for _, unit := range []string{"s", "min", "hour", "day", "month"} {
		if span(unit) == w.Per {
			return fmt.Sprintf("%d/%s", w.Limit, unit)
		}
	}
	return fmt.Sprintf("%d/%s", w.Limit, w.Per)
}

// Share is the part of the window that mail which anybody can cause may use. A
// window of up to a minute is a pace, and its share is counted per minute. A
// longer one has its own percentage, since what is spent of it does not come
// back for hours.
func (w Window) Share(percentOfPace, percentOfLonger int) Window {
	if w.Per > time.Minute {
		return Window{Limit: w.Limit * percentOfLonger / 100, Per: w.Per}
	}
	perMinute := int(float64(w.Limit) * float64(time.Minute) / float64(w.Per))
	return Window{Limit: perMinute * percentOfPace / 100, Per: time.Minute}
}

// span is zero for an unknown unit.
func span(unit string) time.Duration {
	switch unit {
	case "s", "sec", "second":
		return time.Second
	case "m", "min", "minute":
		return time.Minute
	case "h", "hour":
		return time.Hour
	case "d", "day":
		return 24 * time.Hour
	case "month":
		return 31 * 24 * time.Hour
	}
	length, _ := time.ParseDuration(unit)
	return length
}
