package quota

import (
	"math"
	"slices"
	"time"

	"postlane/internal/platform/config"
)

// PerSecond is the most bulk mails a second that the paced windows allow, or
// +Inf if there are none.
func PerSecond(quota config.Rate) float64 {
	speed := math.Inf(1)
	for _, window := range quota {
		if isPaced(window) {
			speed = min(speed, float64(window.Limit-reserve(window, Bulk))/window.Per.Seconds())
		}
	}
	return speed
}

// RelayState is a relay that can take bulk mail, with its record.
type RelayState struct {
	config.Relay
	Record Record
}

// Forecast returns when count more bulk mails will have gone by these relays,
// waits for a daily quota included. Measured is the speed seen lately in mails
// a second, or zero. It counts only if it is clearly below the pace, so that
// the answer does not flicker. Known is false if nothing limits the sending, or
// there is no relay.
func Forecast(states []RelayState, now time.Time, count int64, measured float64) (end time.Time, known bool) {
	if len(states) == 0 {
		return now, false
	}
	simulations := simulationsOf(states, now, measured)
	end = now
	for left, step := int(count), int(count/1000+1); left > 0; {
		// Of relays that are free at the same time, the first gets the mail.
		next := slices.MinFunc(simulations, func(a, b *simulation) int { return a.freeAt().Compare(b.freeAt()) })
		left -= next.send(min(left, step))
		end = later(end, *next.busyUntil)
	}
	return end, count == 0 || end.After(now)
}

// simulation is a relay whose quota is played forward in time.
type simulation struct {
	speed float64
	caps  []longWindow
	// The first relay and its spares take turns, so they have one busyUntil.
	busyUntil *time.Time
}

func simulationsOf(states []RelayState, now time.Time, measured float64) (simulations []*simulation) {
	inTurn, together, totalSpeed := new(now), 0, 0.0
	for i, relay := range states {
		s := &simulation{speed: PerSecond(relay.Rate), busyUntil: inTurn}
		if i > 0 && relay.Share {
			s.busyUntil = new(now)
		}
		if i == 0 || relay.Share {
			together, totalSpeed = together+1, totalSpeed+s.speed
		}
		for _, window := range relay.Rate {
			if !isPaced(window) {
				room := window.Limit - reserve(window, Bulk) - relay.Record.Used(window, now)
				s.caps = append(s.caps, longWindow{per: window.Per, room: room, uses: slices.Clone(relay.Record.within(window, now))})
			}
		}
		simulations = append(simulations, s)
	}
	if measured > 0 && measured < 0.8*totalSpeed {
		for _, s := range simulations {
			s.speed = min(s.speed, measured/float64(together))
		}
	}
	return simulations
}

func (s *simulation) freeAt() time.Time {
	at := *s.busyUntil
	for i := range s.caps {
		at = s.caps[i].awaitRoom(at)
	}
	return at
}

// send plays up to count mails, and returns how many there was room for.
func (s *simulation) send(count int) int {
	start := s.freeAt()
	for _, window := range s.caps {
		count = min(count, window.room)
	}
	*s.busyUntil = start.Add(seconds(float64(count) / s.speed))
	for i := range s.caps {
		s.caps[i].room -= count
		s.caps[i].uses = append(s.caps[i].uses, use{at: *s.busyUntil, mails: count})
	}
	return count
}

// longWindow is a window that only caps. It has so much room from a time on.
type longWindow struct {
	per  time.Duration
	room int
	from time.Time
	uses []use
}

// awaitRoom returns the first time from now on at which a slot is free.
func (w *longWindow) awaitRoom(now time.Time) time.Time {
	w.from = later(w.from, now)
	for len(w.uses) > 0 {
		if freed := w.uses[0].at.Add(w.per); freed.After(w.from) {
			if w.room > 0 {
				break
			}
			w.from = freed
		}
		w.room, w.uses = w.room+w.uses[0].mails, w.uses[1:]
	}
	w.room = max(w.room, 1) // The slots are all on the wire, so no recorded use says when one is free.
	return w.from
}

func later(a, b time.Time) time.Time {
	if b.After(a) {
		return b
	}
	return a
}
