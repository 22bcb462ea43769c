package dispatch

import (
	"maps"
	"sync"
	"time"

	"postlane/internal/sending/delivery"
	"postlane/internal/sending/quota"
)

// health is what one mailer knows of one relay: what it has accepted lately, and
// the breakers for the relay and for the mail that it keeps refusing.
type health struct {
	defaultSender string // At MAIL.
	delays        []time.Duration
	allDelays     time.Duration

	mu         sync.Mutex
	relay      breaker
	how        backoff // The relay's, while its breaker is open.
	scopes     map[scope]*breaker
	acceptedAt time.Time // When the last accepted mail was started.
	recipients []string  // The last accepted ones, one a domain, the latest first.
	mailboxRun int       // Mailboxes refused since then.
	vouched    map[string]time.Time
}

// scope names the mail to one domain, from one sender or of one stream.
type scope struct {
	domain, sender string
	stream         int64
}

func scopesOf(j *job) (domain, sender, stream scope) {
	return scope{domain: domainOf(j.mail.To)}, scope{sender: j.draft.From}, scope{stream: j.mail.StreamID}
}

func newHealth(defaultSender string, delays []time.Duration) *health {
	h := &health{defaultSender: defaultSender, delays: delays, scopes: map[scope]*breaker{}, vouched: map[string]time.Time{}}
	for _, delay := range delays {
		h.allDelays += delay
	}
	return h
}

// stalled opens the breaker of a relay that has accepted nothing since a mail began to wait for it.
func (h *health) stalled(name string, since, now time.Time) {
	h.mu.Lock()
	defer h.mu.Unlock()
	if !h.acceptedAt.After(since) {
		h.how = whileDown
		h.relay.trip(h.how, name+" has not answered for "+stallTime.String(), now)
	}
}

// condition is how much mail a relay should be given.
type condition int

const (
	working  condition = iota
	refusing           // Only urgent mail that it has not refused yet, since a try costs little.
	stopped            // None.
)

// condition also says, of a relay that is not working, when one mail may try it again.
func (h *health) condition() (c condition, probeAt time.Time) {
	h.mu.Lock()
	defer h.mu.Unlock()
	switch {
	case !h.relay.isOpen():
		return working, time.Time{}
	case h.how == whileRefusing:
		return refusing, h.relay.until
	}
	return stopped, h.relay.until
}

// holdsBack returns the result for a mail that a breaker keeps from being tried now.
func (h *health) holdsBack(j *job, now time.Time) (result delivery.Result, held bool) {
	h.mu.Lock()
	defer h.mu.Unlock()
	if h.relay.isOpen() {
		// A mail that the relay has refused before may be at fault itself. It waits a little
		// longer, so that an untried mail tests the relay first.
		seenUntil := h.relay.until.Add(min(h.relay.until.Sub(h.relay.lastAt), 2*time.Second))
		switch isRefusing := h.how == whileRefusing; {
		case isRefusing && !j.mail.TriedAt.IsZero() && now.Before(seenUntil):
			return parked(seenUntil.Sub(now)), true
		case h.relay.holds(now) && (!isRefusing || j.class == quota.Bulk):
			return requeued(), true
		}
	}
	// Retries are never held back: they find out when a domain or a sender works again. Other
	// bulk mail is held for at most the whole retry schedule, so that it still ends.
	if j.class != quota.Bulk || j.mail.Retries > 0 || len(h.scopes) == 0 {
		return result, false
	}
	domain, sender, _ := scopesOf(j)
	for _, s := range []scope{domain, sender} {
		if b := h.scopes[s]; b != nil && b.holds(now) && now.Sub(b.since) < h.allDelays {
			return delivery.Result{Outcome: delivery.OutcomePutAside, Reply: b.words, Wait: b.until.Sub(now)}, true
		}
	}
	return result, false
}

// fault returns the words of a relay that is failing, and since when. It leaves out a fault that is
// less than a second old, and one that no mail has met for a minute, which may be over.
func (h *health) fault(now time.Time) (words string, since time.Time) {
	h.mu.Lock()
	defer h.mu.Unlock()
	if !h.relay.isOpen() || now.Sub(h.relay.since) < time.Second || now.Sub(h.relay.lastAt) > time.Minute {
		return "", time.Time{}
	}
	return h.relay.words, h.relay.since
}

// forget drops what is too old to matter.
func (h *health) forget(now time.Time) {
	h.mu.Lock()
	defer h.mu.Unlock()
	maps.DeleteFunc(h.vouched, func(_ string, at time.Time) bool { return now.Sub(at) > vouchTime })
	maps.DeleteFunc(h.scopes, func(_ scope, b *breaker) bool { return now.Sub(b.lastAt) > lately && now.Sub(b.until) > lately })
}
