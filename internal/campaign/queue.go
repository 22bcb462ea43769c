package campaign

import (
	"context"
	"slices"
	"time"

	"postlane/internal/platform/config"
	"postlane/internal/platform/db"
	"postlane/internal/sending/delivery"
	"postlane/internal/sending/presence"
	"postlane/internal/sending/quota"
)

// Queue is the campaigns that are under way, and how soon their mail can leave.
type Queue struct {
	Places []Place // In the order of UnderWay.

	now time.Time
	// after returns when so many more mails will have left, or the zero time.
	after func(mails int64) time.Time
}

// Place is a campaign in the Queue. Only one that is sending has a Forecast.
type Place struct {
	Campaign
	Counts  delivery.Counts
	Stopped bool // Every relay is down.
	Forecast
}

// Total counts the campaign's mails, and the readers who are held for a winner.
func (p Place) Total() int64 { return p.Counts.Total() + p.ABState.Held }

// Open counts what is left of the Total.
func (p Place) Open() int64 { return p.Counts.Open() + p.ABState.Held }

// Done counts the mails that are final.
func (p Place) Done() int64 { return p.Counts.Total() - p.Counts.Open() }

// Forecast is when a campaign's waiting mail leaves. The times are zero when
// neither a quota nor recent sending gives a speed.
type Forecast struct {
	Ahead      int64 // Mails of other campaigns that go first.
	Start, End time.Time
}

// Duration is the time from the first mail to the last, and at least a second.
func (f Forecast) Duration() time.Duration { return max(f.End.Sub(f.Start), time.Second) }

// LoadQueue reads the campaigns that are under way, and forecasts their mail.
func LoadQueue(ctx context.Context, q db.Querier, relays []config.Relay, now time.Time) (Queue, error) {
	campaigns, err := UnderWay(ctx, q)
	if err != nil {
		return Queue{}, err
	}
	counts, err := delivery.Tallies(ctx, q, IDs(campaigns)...)
	if err != nil {
		return Queue{}, err
	}
	states, err := workingRelays(ctx, q, relays)
	if err != nil {
		return Queue{}, err
	}
	// When nothing waits, the last minute's speed includes idle time, and would slow the forecast.
	var speed float64
	if slices.ContainsFunc(campaigns, func(c Campaign) bool { return c.Status == Sending && counts[c.ID].Waiting > 0 }) {
		if speed, err = delivery.Speed(ctx, q); err != nil {
			return Queue{}, err
		}
	}
	queue := Queue{now: now, after: func(mails int64) time.Time {
		if end, known := quota.Forecast(states, now, mails, speed); known {
			return end
		}
		return time.Time{}
	}}
	for _, c := range campaigns {
		place := Place{Campaign: c, Counts: counts[c.ID], Stopped: len(states) == 0}
		// Retries are left out: they come due later, and hold nobody up.
		if c.Status == Sending && (place.Counts.Waiting > 0 || !c.FannedOut) {
			place.Forecast = queue.Next(place.Counts.Waiting, c.SendAhead)
		}
		if !c.FannedOut {
			place.End = time.Time{}
		}
		queue.Places = append(queue.Places, place)
	}
	return queue, nil
}

// workingRelays returns the relays that take newsletters, with what they have sent.
func workingRelays(ctx context.Context, q db.Querier, relays []config.Relay) (states []quota.RelayState, err error) {
	mailers, err := presence.Live(ctx, q, presence.Mailer)
	if err != nil {
		return nil, err
	}
	for _, relay := range relays {
		if _, down := presence.RelayAsSeen(mailers, relay.BulkName()); down {
			continue
		}
		used, err := quota.Load(ctx, q, relay.Name)
		if err != nil {
			return nil, err
		}
		states = append(states, quota.RelayState{Relay: relay, Record: used.Record})
	}
	return states, nil
}

// Next forecasts a further campaign of so many mails, sent now.
func (q Queue) Next(mails int64, sendAhead bool) Forecast {
	var f Forecast
	for _, place := range q.Places {
		if place.Status == Sending && (place.SendAhead || !sendAhead) {
			f.Ahead += place.Counts.Waiting
		}
	}
	f.Start, f.End = q.after(f.Ahead), q.after(f.Ahead+mails)
	if f.Start.IsZero() && !f.End.IsZero() {
		f.Start = q.now
	}
	return f
}

// Find returns a campaign's Place.
func (q Queue) Find(id int64) (Place, bool) {
	i := slices.IndexFunc(q.Places, func(p Place) bool { return p.ID == id })
	if i < 0 {
		return Place{}, false
	}
	return q.Places[i], true
}

// IDs returns the ids of campaigns.
func IDs(campaigns []Campaign) []int64 {
	ids := make([]int64, len(campaigns))
	for i, c := range campaigns {
		ids[i] = c.ID
	}
	return ids
}
