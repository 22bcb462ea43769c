// Package quota keeps all mailers together inside each relay's quota.
//
// The cap is exact: a mailer takes a slot before sending, and the slot counts
// until a full window after the relay's reply, or after its hold ran out if no
// reply was reported. Bulk mail stops short of the limit by a reserve, half of
// which is for password resets alone. Windows of a minute or less are also
// paced by a token bucket, so that mail goes evenly.
//
// A refused mail counts only in the paced windows: they limit how often a relay
// is asked, and the longer ones how much mail it carries.
//
// Each relay has one record in PostgreSQL, so its quota holds across restarts
// and across mailers.
package quota

import (
	"math"
	"slices"
	"time"

	"golang.org/x/time/rate"

	"postlane/internal/platform/config"
)

// Class decides how much of the reserve a mail may use.
type Class int

// The classes.
const (
	Bulk   Class = iota // None of it.
	Urgent              // Half of it.
	Reset               // All of it.

	// Classes is how many there are.
	Classes = 3
)

// HoldTime is how long taken slots stay a mailer's without word from it.
const HoldTime = 15 * time.Second

// Uses that lie within this part of a window are merged into the latest of
// them, which bounds the record's size and errs on the safe side.
const resolution = 500

// Record is the shared state of the quota.
type Record struct {
	uses  []use // Oldest first.
	holds map[int64]hold
	// buckets has, for each paced window, the time from which its bucket has
	// been filling from empty.
	buckets map[time.Duration]time.Time
}

type use struct {
	at             time.Time
	mails, refused int
}

func (u use) countIn(window config.Window) int {
	if isPaced(window) {
		return u.mails + u.refused
	}
	return u.mails
}

// hold is the slots that a mailer has taken and not yet accounted for.
type hold struct {
	Count int       `json:"count"`
	Until time.Time `json:"until"`
}

// Report is what a mailer has done with its slots since it last said.
type Report struct {
	Mailer   int64
	Replies  []time.Time // One for each slot that was spent on a mail.
	Refusals []time.Time // One for each that was spent on a refusal.
	Returned int         // Slots that were not needed.
	Holding  int         // Slots that it still has.
}

// Settle enters a mailer's report.
func (r *Record) Settle(quota config.Rate, now time.Time, report Report) {
	if r.holds == nil {
		r.holds = map[int64]hold{}
	}
	delete(r.holds, report.Mailer)
	for mailer, silent := range r.holds {
		if silent.Until.Before(now) {
			r.uses = append(r.uses, use{at: silent.Until, mails: silent.Count})
			delete(r.holds, mailer)
		}
	}
	r.hold(now, report.Mailer, report.Holding)
	for _, at := range report.Replies {
		r.uses = append(r.uses, use{at: at, mails: 1})
	}
	for _, at := range report.Refusals {
		r.uses = append(r.uses, use{at: at, refused: 1})
	}
	r.compact(quota, now)
	r.drain(quota, now, -report.Returned)
}

// Request asks for slots.
type Request struct {
	Class Class
	Count int
	// Lead is how long the mailer will wait before it writes their bodies. An
	// envelope needs that long anyway, and counting it would waste quota on a distant relay.
	Lead time.Duration
}

// Take gives a mailer up to the slots that it asks for. If it gives none, wait
// is the least time after which it might.
func (r *Record) Take(quota config.Rate, now time.Time, mailer int64, asked Request) (granted int, wait time.Duration) {
	granted, class, bodyAt := asked.Count, asked.Class, now.Add(asked.Lead)
	for _, window := range quota {
		room := window.Limit - reserve(window, class) - r.Used(window, bodyAt)
		if room < 1 {
			wait = max(wait, r.untilFreed(window, bodyAt, 1-room))
		}
		granted = min(granted, room)
		if isPaced(window) {
			bucket := r.bucket(window)
			tokens := bucket.TokensAt(now) - float64(reserve(window, class))
			wait = max(wait, seconds((1-tokens)/float64(bucket.Limit())))
			granted = min(granted, int(math.Floor(tokens+1e-6)))
		}
	}
	if granted < 1 {
		return 0, wait
	}
	r.hold(now, mailer, granted)
	r.drain(quota, now, granted)
	return granted, 0
}

// Used counts the slots that are taken in a window.
func (r *Record) Used(window config.Window, now time.Time) int {
	used := 0
	for _, u := range r.within(window, now) {
		used += u.countIn(window)
	}
	for _, h := range r.holds {
		if now.Sub(h.Until) <= window.Per {
			used += h.Count
		}
	}
	return used
}

// FullFor returns how long a window of more than a minute keeps mail of this
// class from going. It is zero when none does.
func (r *Record) FullFor(quota config.Rate, now time.Time, class Class) time.Duration {
	var wait time.Duration
	for _, window := range quota {
		room := window.Limit - reserve(window, class) - r.Used(window, now)
		if room < 1 && !isPaced(window) {
			wait = max(wait, r.untilFreed(window, now, 1-room))
		}
	}
	return wait
}

func (r *Record) within(window config.Window, now time.Time) []use {
	first, _ := slices.BinarySearchFunc(r.uses, now.Add(-window.Per), func(u use, start time.Time) int { return u.at.Compare(start) })
	return r.uses[first:]
}

func (r *Record) untilFreed(window config.Window, now time.Time, slots int) time.Duration {
	for _, u := range r.within(window, now) {
		if slots -= u.countIn(window); slots <= 0 {
			return u.at.Add(window.Per + time.Microsecond).Sub(now)
		}
	}
	return min(window.Per, time.Second) // The rest are on the wire, and may be refused.
}

func (r *Record) hold(now time.Time, mailer int64, count int) {
	if count > 0 {
		r.holds[mailer] = hold{Count: r.holds[mailer].Count + count, Until: now.Add(HoldTime)}
	}
}

// compact sorts the uses, and keeps each as exactly as the shortest window
// that still counts it needs.
func (r *Record) compact(quota config.Rate, now time.Time) {
	slices.SortStableFunc(r.uses, func(a, b use) int { return a.at.Compare(b.at) })
	kept := r.uses[:0]
	for _, u := range r.uses {
		counting := slices.IndexFunc(quota, func(w config.Window) bool { return now.Sub(u.at) <= w.Per })
		if counting < 0 {
			continue
		}
		step := quota[counting].Per / resolution
		if last := len(kept) - 1; last >= 0 && kept[last].at.Truncate(step).Equal(u.at.Truncate(step)) {
			kept[last] = use{u.at, kept[last].mails + u.mails, kept[last].refused + u.refused}
		} else {
			kept = append(kept, u)
		}
	}
	r.uses = kept
}

// bucket rebuilds a paced window's token bucket from the record.
func (r *Record) bucket(window config.Window) *rate.Limiter {
	perSecond := float64(window.Limit) / window.Per.Seconds()
	// The bucket holds a little more than the reserve. Otherwise it would overflow
	// whenever a timer fires late, and the pace would drop.
	burst := reserve(window, Bulk) + max(2, int(perSecond/20))
	bucket := rate.NewLimiter(rate.Limit(perSecond), burst)
	if emptyAt, used := r.buckets[window.Per]; used {
		bucket.AllowN(emptyAt, burst)
	}
	return bucket
}

// drain takes tokens from every bucket, or gives them back.
func (r *Record) drain(quota config.Rate, now time.Time, tokens int) {
	buckets := map[time.Duration]time.Time{}
	for _, window := range quota {
		if isPaced(window) {
			bucket := r.bucket(window)
			left := bucket.TokensAt(now) - float64(tokens)
			buckets[window.Per] = now.Add(-seconds(left / float64(bucket.Limit())))
		}
	}
	r.buckets = buckets
}

func isPaced(window config.Window) bool { return window.Per <= time.Minute }

// reserve is how many slots of a window mail of this class must leave alone.
func reserve(window config.Window, class Class) int {
	whole := min(max(1, window.Limit/50), window.Limit-1)
	return [Classes]int{Bulk: whole, Urgent: (whole + 1) / 2}[class]
}

func seconds(s float64) time.Duration { return time.Duration(s * float64(time.Second)) }
