// Package status tells an operator whether mail is leaving, and why not. It
// also does the housekeeping that no feature owns.
package status

import (
	"context"
	"slices"
	"time"

	"postlane/internal/campaign"
	"postlane/internal/platform/config"
	"postlane/internal/platform/db"
	"postlane/internal/platform/locale"
	"postlane/internal/sending/delivery"
	"postlane/internal/sending/presence"
	"postlane/internal/sending/quota"
)

// patience is how long sending may stand still before it counts as stalled.
const patience = 10 * time.Minute

// Status is the state of sending at one moment.
type Status struct {
	Mailers []presence.Process
	Relays  []Relay
	// Mail is by priority. Streams that are not sending are left out.
	Mail     [delivery.Priorities]delivery.Counts
	Troubles []Trouble // The gravest first.
	Stalled  bool
	// Deferral is set when all the mail that is left waits for another attempt.
	Deferral delivery.Deferral
}

// Trouble is a reason why some mail is not leaving.
type Trouble struct {
	ID    string    // Of its text.
	Name  string    // Of a relay or a campaign.
	Words string    // What the relay or the broker said.
	Since time.Time // Zero if not known.
	Until time.Time // Zero if not known.
}

// Text explains the trouble in plain words.
func (t Trouble) Text(lang locale.Lang) string {
	return locale.T(lang, t.ID, "Name", t.Name, "Words", t.Words)
}

// Load reads the Status.
func Load(ctx context.Context, q db.Querier, relays []config.Relay) (s Status, err error) {
	streams, err := delivery.SendingStreams(ctx, q)
	if err != nil {
		return s, err
	}
	sending := append([]int64{delivery.NoStream}, delivery.StreamIDs(streams)...)
	byPriority, err := delivery.TalliesByPriority(ctx, q, sending...)
	if err != nil {
		return s, err
	}
	var waiting, retrying int64
	for priority, counts := range byPriority {
		s.Mail[priority], waiting, retrying = counts, waiting+counts.Waiting, retrying+counts.Retrying
	}
	if waiting == 0 && retrying > 0 {
		if s.Deferral, err = delivery.LastDeferral(ctx, q, sending); err != nil {
			return s, err
		}
	}
	if err := s.readProcesses(ctx, q); err != nil {
		return s, err
	}
	if err := s.readRelays(ctx, q, relays); err != nil {
		return s, err
	}
	s.addRelayFaults()
	if s.addFullQuota() {
		sending = sending[:1] // Waiting for tomorrow's quota is no stall.
	}
	stalled, err := delivery.Stalled(ctx, q, sending, patience)
	if err != nil {
		return s, err
	}
	if s.Stalled = s.Stalled || stalled; s.Stalled && len(s.Troubles) == 0 {
		s.Troubles = append(s.Troubles, Trouble{ID: "status.trouble_stalled"})
	}
	campaigns, err := campaign.UnderWay(ctx, q)
	s.addPaused(campaigns)
	return s, err
}

func (s *Status) readProcesses(ctx context.Context, q db.Querier) (err error) {
	if s.Mailers, err = presence.Live(ctx, q, presence.Mailer); err != nil {
		return err
	}
	webs, err := presence.Live(ctx, q, presence.Web)
	if err != nil {
		return err
	}
	if len(s.Mailers) == 0 {
		s.add(Trouble{ID: "status.trouble_no_mailer"})
	}
	for _, process := range slices.Concat(webs, s.Mailers) {
		if fault := process.Report.BrokerFault; fault != "" {
			s.add(Trouble{ID: "status.trouble_broker", Words: fault})
		}
	}
	return nil
}

func (s *Status) addPaused(campaigns []campaign.Campaign) {
	for _, c := range campaigns {
		switch {
		case c.Status != campaign.Paused || c.Pause.Reason == "":
		case c.Pause.Reason == campaign.Downtime:
			s.add(Trouble{ID: "status.trouble_downtime"})
		default:
			s.add(Trouble{ID: "status.trouble_paused", Name: c.Name})
		}
	}
}

// add keeps one trouble of each kind, however many processes have it.
func (s *Status) add(trouble Trouble) {
	if !slices.ContainsFunc(s.Troubles, func(t Trouble) bool { return t.ID == trouble.ID && t.Name == trouble.Name }) {
		s.Troubles = append(s.Troubles, trouble)
	}
}

// open counts the mail of a class that has not ended.
func (s *Status) open(class quota.Class) (count int64) {
	for priority, counts := range s.Mail {
		if delivery.Priority(priority).Class() == class {
			count += counts.Open()
		}
	}
	return count
}
