package account

import (
	"time"

	"postlane/internal/platform/config"
)

// LateEvery is how often one more reset of each rank goes once its share is
// spent, so that a flood does not lock people out for the rest of the day.
const LateEvery = 10 * time.Minute

// An address gets few mails that nobody uses. Past the day's number it gets
// one only when the last has expired, so its owner always has a link that works.
const (
	unusedPerLifetime = 3
	unusedPerDay      = 6
)

// rank says how likely a reset is to be real. Anyone can ask for a reset of any
// known address, so resets stop at a share of the quota, and each rank stops
// earlier than the next: a flood leaves room for the ranks above its own.
type rank int

const (
	fromBusyClient rank = iota + 1
	forNewContact       // One who has never set a password.
	forContactWithPassword
	forMember
)

func rankOf(h holder, busyClient bool) rank {
	switch {
	case h.StaffID != 0:
		return forMember
	case busyClient:
		return fromBusyClient
	case h.passwordHash != "":
		return forContactWithPassword
	}
	return forNewContact
}

// budget is how many resets, of all ranks together, may have gone before one
// of this rank is delayed: 20 to 50% of the pace, and 5 to 20% of a longer
// window.
func budget(quota config.Rate, r rank) []config.Window {
	const leastPerRank = 3 // For quotas so small that a share would be nothing.
	var windows []config.Window
	for _, window := range quota {
		share := window.Share(10*(int(r)+1), 5*int(r))
		share.Limit = max(share.Limit, leastPerRank*int(r))
		windows = append(windows, share)
	}
	return windows
}

// usage is the resets that have gone lately.
type usage struct {
	working, today int       // To one address, and not used.
	inWindows      []int     // For each window of the budget.
	lastLate       time.Time // When the last one beyond a rank's share goes.
}

func (u usage) allowsAddress() bool {
	return u.working < unusedPerLifetime && (u.today < unusedPerDay || u.working == 0)
}

func (u usage) isSpent(quota config.Rate, r rank) bool {
	for i, window := range budget(quota, r)[:len(u.inWindows)] {
		if u.inWindows[i] >= window.Limit {
			return true
		}
	}
	return false
}
