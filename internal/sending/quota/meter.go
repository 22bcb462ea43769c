package quota

import (
	"context"
	"slices"
	"sync"
	"time"

	"postlane/internal/platform/config"
	"postlane/internal/platform/db"
)

// Meter is one mailer's use of a relay's record.
type Meter struct {
	q     db.Querier
	relay string
	quota config.Rate

	exchanging sync.Mutex // Held while the database is asked.
	savedAt    time.Time

	mu         sync.Mutex
	unreported Report
}

// NewMeter returns the Meter of one mailer for one relay.
func NewMeter(q db.Querier, relay config.Relay, mailerID int64) *Meter {
	return &Meter{q: q, relay: relay.Name, quota: relay.Rate, unreported: Report{Mailer: mailerID}}
}

// Slot is the right to offer one mail to a relay. It must be settled.
type Slot struct {
	BodyAfter time.Time // See Request.Lead.
	meter     *Meter    // Nil once it is settled, and without a quota.
	lead      time.Duration
}

// Use is what a Slot was used for.
type Use int

// The uses.
const (
	Unused    Use = iota // The relay never heard of the mail.
	Refused              // It counts in the paced windows.
	Spent                // It counts in every window.
	MaybeSent            // The same, and the relay may count it a while later.
)

// Settle ends the slot, at the time of the relay's reply. Only the first call counts.
func (s *Slot) Settle(used Use, at time.Time) {
	m := s.meter
	if s.meter = nil; m == nil {
		return
	}
	m.mu.Lock()
	defer m.mu.Unlock()
	report := &m.unreported
	report.Holding--
	switch used {
	case Unused:
		report.Returned++
	case Refused: // The next envelope leaves a lead earlier than its slot is free.
		report.Refusals = append(report.Refusals, at.Add(s.lead))
	case Spent:
		report.Replies = append(report.Replies, at)
	case MaybeSent:
		report.Replies = append(report.Replies, at.Add(HoldTime))
	}
}

// Grant is the answer to a Request.
type Grant struct {
	Slots []Slot
	// Without slots: how long until there may be some, and whether that is
	// because a window of more than a minute is full.
	Wait time.Duration
	Full bool
}

// Take reports the slots that were settled, and asks for new ones.
func (m *Meter) Take(ctx context.Context, asked Request) (Grant, error) {
	if len(m.quota) == 0 {
		return Grant{Slots: make([]Slot, asked.Count)}, nil
	}
	m.exchanging.Lock()
	defer m.exchanging.Unlock()
	for {
		report, start := m.pending(), time.Now()
		if asked.Count == 0 && !m.hasNews(report) {
			return Grant{}, nil
		}
		snapshot, err := Load(ctx, m.q, m.relay)
		if err != nil {
			return Grant{}, err
		}
		// The database read its clock after start, and before now. Both err on the safe side.
		slot := Slot{BodyAfter: time.Now().Add(asked.Lead), meter: m, lead: asked.Lead}
		for _, times := range [][]time.Time{report.Replies, report.Refusals} {
			for i, at := range times {
				times[i] = snapshot.Now.Add(at.Sub(start))
			}
		}
		snapshot.Settle(m.quota, snapshot.Now, report)
		granted, wait := snapshot.Take(m.quota, snapshot.Now, report.Mailer, asked)
		if granted > 0 || m.hasNews(report) {
			saved, err := snapshot.save(ctx, m.q)
			if err != nil {
				return Grant{}, err
			}
			if !saved {
				continue
			}
			m.reported(report, granted)
		}
		full := granted == 0 && snapshot.FullFor(m.quota, snapshot.Now, asked.Class) > 0
		return Grant{Slots: slices.Repeat([]Slot{slot}, granted), Wait: wait - time.Since(start), Full: full}, nil
	}
}

// Flush reports the slots that were settled, and renews the hold on the others.
func (m *Meter) Flush(ctx context.Context) error {
	_, err := m.Take(ctx, Request{})
	return err
}

func (m *Meter) pending() Report {
	m.mu.Lock()
	defer m.mu.Unlock()
	report := m.unreported
	report.Replies, report.Refusals = slices.Clone(report.Replies), slices.Clone(report.Refusals)
	return report
}

func (m *Meter) hasNews(report Report) bool {
	return len(report.Replies)+len(report.Refusals)+report.Returned > 0 || report.Holding > 0 && time.Since(m.savedAt) > HoldTime/3
}

func (m *Meter) reported(report Report, granted int) {
	m.savedAt = time.Now()
	m.mu.Lock()
	defer m.mu.Unlock()
	left := &m.unreported
	left.Replies, left.Refusals = left.Replies[len(report.Replies):], left.Refusals[len(report.Refusals):]
	left.Returned -= report.Returned
	left.Holding += granted
}
