package dispatch

import (
	"context"
	"math/rand/v2"
	"sync/atomic"
	"time"

	"postlane/internal/platform/config"
	"postlane/internal/sending/quota"
	"postlane/internal/smtp"
)

// maxLead is the longest Lead that is asked of the quota, however distant the relay.
const maxLead = 500 * time.Millisecond

// relay is an SMTP server with its quota, its breakers and its connections.
type relay struct {
	name   string
	shares bool
	meter  *quota.Meter
	health *health
	pool   *pool

	unfinished [quota.Classes]atomic.Int64 // Jobs that are claimed for it.
	// full says that a window of more than a minute has no room for a class.
	full [quota.Classes]atomic.Bool
}

func newRelay(name string, server *smtp.Relay, account config.Relay, meter *quota.Meter, cfg config.Config) *relay {
	return &relay{
		name: name, shares: account.Share, meter: meter,
		health: newHealth(cfg.EnvelopeSender().Address.Wire(), cfg.RetryDelays),
		pool:   newPool(server, account.Rate, cfg.Connections),
	}
}

// isUsable reports whether the relay works and has quota left. While it does, its spares get no mail.
func (r *relay) isUsable(class quota.Class) bool {
	condition, _ := r.health.condition()
	return condition == working && !r.full[class].Load()
}

// room is how many more mails of a class may be claimed for the relay: one for
// each free connection, and ahead more. With none, wait says when to ask again.
func (r *relay) room(class quota.Class, ahead int, hasSpare bool, now time.Time) (room int, wait time.Duration) {
	connections, stalled := r.pool.capacity(class)
	room = connections + ahead - int(r.unfinished[class].Load())
	condition, probeAt := r.health.condition()
	if condition == working || condition == refusing && class != quota.Bulk && !hasSpare {
		return room, idleWait
	}
	if now.Before(probeAt) {
		return 0, probeAt.Sub(now)
	}
	// One mail at a time finds out whether the fault is over.
	for i := range r.unfinished {
		stalled -= int(r.unfinished[i].Load())
	}
	return min(room, 1+stalled), idleWait
}

// route is the relays that one class of mail can take, in order.
type route struct {
	class  quota.Class
	relays []*relay
	// notBefore says when each relay's quota is worth asking again. Only the class's feeder uses it.
	notBefore []time.Time
}

func (rt *route) add(r *relay) {
	rt.relays, rt.notBefore = append(rt.relays, r), append(rt.notBefore, time.Time{})
}

// hasUsable reports whether any relay but this one, which may be nil, could take mail.
func (rt *route) hasUsable(besides *relay) bool {
	for _, r := range rt.relays {
		if r != besides && r.isUsable(rt.class) {
			return true
		}
	}
	return false
}

// take returns up to want slots of the first relay that can take mail now. A
// spare is asked only if none before it is usable. With no slots, wait says
// when there may be some.
func (rt *route) take(ctx context.Context, want, ahead int) (_ *relay, slots []quota.Slot, wait time.Duration, err error) {
	wait = idleWait
	covered := false
	for i, r := range rt.relays {
		if covered && !r.shares {
			continue
		}
		room, untilRoom := r.room(rt.class, ahead, rt.hasUsable(r), time.Now())
		if room > 0 && !time.Now().Before(rt.notBefore[i]) {
			grant, err := r.meter.Take(ctx, quota.Request{Class: rt.class, Count: min(want, room), Lead: min(r.pool.server.RoundTrip(), maxLead)})
			if err != nil {
				return nil, nil, idleWait, err
			}
			if r.full[rt.class].Store(grant.Full); len(grant.Slots) > 0 {
				return r, grant.Slots, 0, nil
			}
			// Another mailer may give slots back. The jitter keeps one mailer from always asking first.
			rest := min(max(grant.Wait, time.Millisecond), idleWait)
			rt.notBefore[i] = time.Now().Add(rest + rand.N(rest/32)) //nolint:gosec // No secret.
		}
		if room > 0 {
			untilRoom = time.Until(rt.notBefore[i])
		}
		wait, covered = min(wait, untilRoom), covered || r.isUsable(rt.class)
	}
	return nil, nil, wait, nil
}
