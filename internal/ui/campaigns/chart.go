package campaigns

import (
	"fmt"
	"math"
	"strings"
	"time"

	"postlane/internal/page"
	"postlane/internal/sending/delivery"
)

// chart is a count over time, in a drawing of 100 by 100 that the page stretches.
type chart struct {
	Title  string
	Points string // The line, as the points attribute of SVG lists it.
	Second string // The points of a second line, if any.
	Span   time.Duration
	Bands  []band   // One for each sample, with a tooltip that shows its value.
	Y      [3]int64 // The labels of the axis, from the top down.
	X      [3]string
}

type band struct {
	X, Width      float64
	Label         string
	Value, Second int64
}

type sample struct {
	at     time.Time
	value  int64
	second int64 // For a second line, which stays between the first and zero.
}

// newChart draws samples, which are in order of time.
func newChart(title string, samples []sample, label func(time.Time) string) chart {
	low, high := samples[0].value, samples[0].value
	for _, s := range samples {
		low, high = min(low, s.value), max(high, s.value)
	}
	bottom, top := axis(low, high)
	start := samples[0].at
	span := max(samples[len(samples)-1].at.Sub(start), 1)
	c := chart{Title: title, Span: span, Y: [3]int64{top, (top + bottom) / 2, bottom}, X: [3]string{label(start), label(start.Add(span / 2)), label(start.Add(span))}}
	x := func(i int) float64 {
		return 100 * float64(samples[min(max(i, 0), len(samples)-1)].at.Sub(start)) / float64(span)
	}
	hundredths := func(v float64) float64 { return math.Round(100*v) / 100 }
	point := func(i int, value int64) string {
		return fmt.Sprint(hundredths(x(i)), ",", hundredths(100-100*float64(value-bottom)/float64(top-bottom)))
	}
	var first, second []string
	for i, s := range samples {
		first, second = append(first, point(i, s.value)), append(second, point(i, s.second))
		left, right := (x(i-1)+x(i))/2, (x(i)+x(i+1))/2
		c.Bands = append(c.Bands, band{X: hundredths(left), Width: hundredths(right - left), Label: label(s.at), Value: s.value, Second: s.second})
	}
	if c.Points = strings.Join(first, " "); samples[len(samples)-1].second > 0 {
		c.Second = strings.Join(second, " ")
	}
	return c
}

// timeLabel writes times as closely as a chart of this span needs them.
func timeLabel(r *page.Request, span time.Duration) func(time.Time) string {
	switch {
	case span < 10*time.Minute:
		return func(t time.Time) string { return t.In(r.Zone).Format(time.TimeOnly) }
	case span < 12*time.Hour:
		return func(t time.Time) string { return t.In(r.Zone).Format("15:04") }
	}
	return r.DateTime
}

// axis returns the closest round ends that take in low and high, and whose
// middle is round too.
func axis(low, high int64) (bottom, top int64) {
	for power := int64(1); ; power *= 10 {
		for _, digit := range []int64{1, 2, 3, 4, 5, 6, 8} {
			if bottom = low - low%power; bottom+2*digit*power >= high {
				return bottom, bottom + 2*digit*power
			}
		}
	}
}

// barPart is one state's part of the bar that shows a campaign's progress.
type barPart struct {
	State    delivery.State
	Tone     string
	Count    int64
	X, Width float64 // In percent.
}

func segments(counts delivery.Counts, total int64) []barPart {
	parts := []barPart{
		{State: delivery.Sent, Tone: "good", Count: counts.Sent},
		{State: delivery.Failed, Tone: "bad", Count: counts.Failed},
		{State: delivery.Skipped, Count: counts.Skipped},
		{State: delivery.Retrying, Tone: "warn", Count: counts.Retrying},
		{State: delivery.Waiting, Tone: "waiting", Count: counts.Waiting},
	}
	var x float64
	for i, part := range parts {
		parts[i].X, parts[i].Width = x, 100*float64(part.Count)/float64(max(total, 1))
		x += parts[i].Width
	}
	return parts
}
