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

// Outlet is a relay that can take bulk mail, with its record.
type Outlet struct {
	config.Relay
	Record Record
}

// Forecast returns when count more bulk mails will have gone by these relays,
// waits for a daily quota included. Measured is the speed seen lately in mails
// a second, or zero. It counts only if it is clearly below the pace, so that
// the answer does not flicker. Known is false if nothing limits the sending, or
// there is no relay.
func Forecast(outlets []Outlet, now time.Time, count int64, measured float64) (end time.Time, known bool) {
	if len(outlets) == 0 {
		return now, false
	}
	plays := playsOf(outlets, now, measured)
	end = now
	for left, step := int(count), int(count/1000+1); left > 0; {
		// Of relays that are free at the same time, the first gets the mail.
		next := slices.MinFunc(plays, func(a, b *play) int { return a.freeAt().Compare(b.freeAt()) })
		left -= next.send(min(left, step))
		end = later(end, *next.busyUntil)
	}
	return end, count == 0 || end.After(now)
}

// play is a relay whose quota is played forward in time.
type play struct {
	speed float64
	caps  []longWindow
	// The first relay and its spares take turns, so they have one busyUntil.
	busyUntil *time.Time
}

func playsOf(outlets []Outlet, now time.Time, measured float64) (plays []*play) {
	inTurn, together, totalSpeed := new(now), 0, 0.0
	for i, outlet := range outlets {
		p := &play{speed: PerSecond(outlet.Rate), busyUntil: inTurn}
		if i > 0 && outlet.Share {
			p.busyUntil = new(now)
		}
		if i == 0 || outlet.Share {
			together, totalSpeed = together+1, totalSpeed+p.speed
		}
		for _, window := range outlet.Rate {
			if !isPaced(window) {
				room := window.Limit - reserve(window, Bulk) - outlet.Record.Used(window, now)
				p.caps = append(p.caps, longWindow{per: window.Per, room: room, uses: slices.Clone(outlet.Record.within(window, now))})
			}
		}
		plays = append(plays, p)
	}
	if measured > 0 && measured < 0.8*totalSpeed {
		for _, p := range plays {
			p.speed = min(p.speed, measured/float64(together))
		}
	}
	return plays
}

func (p *play) freeAt() time.Time {
	at := *p.busyUntil
	for i := range p.caps {
		at = p.caps[i].awaitRoom(at)
	}
	return at
}

// send plays up to count mails, and returns how many there was room for.
func (p *play) send(count int) int {
	start := p.freeAt()
	for _, window := range p.caps {
		count = min(count, window.room)
	}
	*p.busyUntil = start.Add(seconds(float64(count) / p.speed))
	for i := range p.caps {
		p.caps[i].room -= count
		p.caps[i].uses = append(p.caps[i].uses, use{at: *p.busyUntil, mails: count})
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
	w.room = max(w.room, 1) // Slots that are on the wire have no use to wait for.
	return w.from
}

func later(a, b time.Time) time.Time {
	if b.After(a) {
		return b
	}
	return a
}
