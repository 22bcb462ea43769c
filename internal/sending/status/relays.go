package status

import (
	"context"
	"slices"
	"time"

	"postlane/internal/platform/config"
	"postlane/internal/platform/db"
	"postlane/internal/sending/presence"
	"postlane/internal/sending/quota"
)

// Role is when a relay gets mail.
type Role string

// The roles.
const (
	First  Role = "first"
	Bulk   Role = "bulk" // The first relay's server for newsletters.
	Shared Role = "shared"
	Spare  Role = "spare"
)

// Relay is the state of one relay.
type Relay struct {
	presence.Relay
	Role  Role
	Down  bool    // It fails for every mailer.
	Quota []Usage // Empty without a limit, and for Bulk, which counts in the first's.

	takes     [quota.Classes]bool
	fullUntil [quota.Classes]time.Time // Zero if its long windows have room.
}

// Usage is one window of a quota.
type Usage struct {
	config.Window
	Used int
}

func (s *Status) readRelays(ctx context.Context, q db.Querier, relays []config.Relay) error {
	for i, account := range relays {
		record, err := quota.Load(ctx, q, account.Name)
		if err != nil {
			return err
		}
		relay := Relay{Role: Spare, takes: [quota.Classes]bool{account.Bulk == account.Server, true, true}}
		if i == 0 {
			relay.Role = First
		} else if account.Share {
			relay.Role = Shared
		}
		relay.Relay, relay.Down = presence.RelayAsSeen(s.Mailers, account.Name)
		for _, window := range account.Rate {
			relay.Quota = append(relay.Quota, Usage{window, record.Used(window, record.Now)})
		}
		for class := range relay.fullUntil {
			if wait := record.FullFor(account.Rate, record.Now, quota.Class(class)); wait > 0 {
				relay.fullUntil[class] = record.Now.Add(wait)
			}
		}
		if s.Relays = append(s.Relays, relay); !relay.takes[quota.Bulk] {
			bulk := Relay{Role: Bulk, takes: [quota.Classes]bool{quota.Bulk: true}, fullUntil: relay.fullUntil}
			bulk.Relay, bulk.Down = presence.RelayAsSeen(s.Mailers, account.BulkName())
			s.Relays = append(s.Relays, bulk)
		}
	}
	return nil
}

// hasRelay reports whether any relay can take a class of mail now.
func (s *Status) hasRelay(class quota.Class) bool {
	return slices.ContainsFunc(s.Relays, func(r Relay) bool { return r.takes[class] && !r.Down && r.fullUntil[class].IsZero() })
}

func (s *Status) addRelayFaults() {
	for _, relay := range s.Relays {
		if relay.Fault == "" {
			continue
		}
		trouble := Trouble{Name: relay.Name, Words: relay.Fault, Since: relay.Since}
		for class := quota.Bulk; class <= quota.Reset; class++ {
			switch {
			case !relay.takes[class]:
			case !s.hasRelay(class) && s.open(class) > 0:
				trouble.ID = "status.trouble_relay"
				s.Stalled = s.Stalled || time.Since(relay.Since) > patience
			case s.hasRelay(class) && trouble.ID == "":
				trouble.ID = "status.trouble_relay_covered"
			}
		}
		if trouble.ID != "" {
			s.add(trouble)
		}
	}
}

// addFullQuota reports whether mail waits for a window of more than a minute.
func (s *Status) addFullQuota() bool {
	for class := quota.Reset; class >= quota.Bulk; class-- {
		var until time.Time
		for _, relay := range s.Relays {
			if at := relay.fullUntil[class]; relay.takes[class] && !at.IsZero() && (until.IsZero() || at.Before(until)) {
				until = at
			}
		}
		if !until.IsZero() && !s.hasRelay(class) && s.open(class) > 0 {
			s.add(Trouble{ID: [quota.Classes]string{"status.trouble_quota_bulk", "status.trouble_quota_urgent", "status.trouble_quota_all"}[class], Until: until})
			return true
		}
	}
	return false
}
