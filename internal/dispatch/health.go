package dispatch

import (
	"maps"
	"slices"
	"strconv"
	"sync"
	"time"

	"postlane/internal/delivery"
	"postlane/internal/pace"
	"postlane/internal/plaintext"
	"postlane/internal/queue"
	"postlane/internal/smtp"
)

const (
	// maxCopies is how often a body is sent without a reply.
	maxCopies = 3
	// secondOpinion is how soon a refusal whose blame is open is tried again.
	secondOpinion = 6 * time.Second
	// streamRefusals in a row pause a stream. A list with many bad addresses stays below that.
	streamRefusals = 10
)

// The waits before a faulty relay is tried again, all short enough to recover within a minute.
var (
	// A relay that refuses is asked again at once, since the refusals may be the mails' own.
	whileRefusing = backoff{part: 0.1, least: 10 * time.Millisecond, most: 20 * time.Second}
	whileDown     = backoff{part: 1, least: time.Second, most: 5 * time.Second}
	// Wrong logins can lock an account, and each unanswered body may be a copy.
	whileCostly = backoff{part: 1, least: time.Second, most: 15 * time.Second}
)

// health is what one mailer knows of one relay: what it has accepted lately, and
// the breakers for the relay and for the mail that it keeps refusing.
type health struct {
	defaultSender string // At MAIL.
	delays        []time.Duration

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
	return &health{defaultSender: defaultSender, delays: delays, scopes: map[scope]*breaker{}, vouched: map[string]time.Time{}}
}

// ruling is what follows from an attempt.
type ruling struct {
	delivery.Result
	relayFault  bool
	pauseStream bool
}

// accepted closes every breaker that the mail has passed.
func (h *health) accepted(a attempt) ruling {
	h.mu.Lock()
	defer h.mu.Unlock()
	// A mail that was started before the fault says nothing about its end.
	if !a.startedAt.Before(h.relay.since) || a.stalled {
		h.relay = breaker{}
	}
	h.mailboxRun = 0
	if a.startedAt.After(h.acceptedAt) {
		h.acceptedAt = a.startedAt
	}
	domain, sender, stream := scopesOf(a.job)
	h.recipients = slices.DeleteFunc(h.recipients, func(to string) bool { return domainOf(to) == domain.domain })
	h.recipients = slices.Insert(h.recipients[:min(len(h.recipients), several)], 0, a.wire.To)
	if b := h.scopes[domain]; b != nil && a.mail.Retries > 0 {
		// Under greylisting only retries pass. Each lets two more new mails be tried.
		*b = breaker{credit: b.credit + 2, lastAt: a.startedAt}
	} else {
		delete(h.scopes, domain)
	}
	delete(h.scopes, sender)
	delete(h.scopes, stream)
	return ruling{Result: delivery.Result{Outcome: delivery.OutcomeSent}}
}

// refused notes any other answer, and says what becomes of the mail.
func (h *health) refused(a attempt, whose culprit, now time.Time) (r ruling) {
	h.mu.Lock()
	defer h.mu.Unlock()
	domain, sender, _ := scopesOf(a.job)
	permanent, inStream := a.reply.Permanent(), a.mail.StreamID != delivery.NoStream
	if whose == theRelay {
		r.relayFault, r.Result = true, h.tripRelay(a, now)
	}
	switch {
	case a.reply.Status == smtp.Unanswered && a.mail.Unanswered+1 >= maxCopies:
		r.Result = failed(delivery.MayHaveArrived)
	case a.reply.Status == smtp.Unanswered:
		r.Result = h.deferred(a, delivery.OutcomeUnanswered)
	case permanent && inStream && (whose == theSender || (whose == theRelay || whose == undecided) && h.refusesStream(a, now)):
		r.pauseStream, r.Result = true, parked(0)
	case whose == theRelay:
	case permanent && whose == undecided:
		if r.Result = h.deferred(a, delivery.OutcomeDeferred); !a.isRepeat() {
			r.Outcome, r.Reason, r.Wait = delivery.OutcomeDeferred, "", min(h.delays[0], secondOpinion)/speedup(a.class)
		}
	case permanent && a.reply.About == smtp.NoMailbox && whose != theSender:
		r.Result = failed(delivery.NoMailbox)
	case permanent:
		r.Result = failed(delivery.Refused)
	default:
		if whose == theSender {
			h.strike(sender, a, now)
		} else if whose != theMail {
			h.strike(domain, a, now)
		}
		r.Result = h.deferred(a, delivery.OutcomeDeferred)
	}
	return r
}

// tripRelay opens the relay's breaker. Its mail spends no attempt.
func (h *health) tripRelay(a attempt, now time.Time) delivery.Result {
	switch stage := a.reply.Stage; {
	case !stage.InTransaction() && stage != smtp.StageLogin:
		h.how = whileDown
	case stage.InTransaction() && a.reply.Status == smtp.Refused && !a.hasSpare:
		h.how = whileRefusing
	default:
		h.how = whileCostly
	}
	wait := h.relay.trip(h.how, a.reply.Words(), now)
	if a.hasSpare || !a.reply.Stage.InTransaction() {
		return requeued()
	}
	// Another mail goes next, in case this one is the cause after all.
	return delivery.Result{Outcome: delivery.OutcomePutAside, Wait: max(wait, time.Second) / speedup(a.class)}
}

// refusesStream counts a refused body, and reports whether its stream should
// pause: many were refused in a row, and the words or other mail clear the relay.
func (h *health) refusesStream(a attempt, now time.Time) bool {
	if a.reply.Stage.InEnvelope() || !a.reply.Stage.InTransaction() {
		return false
	}
	_, _, stream := scopesOf(a.job)
	b := h.breakerOf(stream)
	if len(b.suspects) == 0 {
		b.since = now
	}
	many := b.strike(strconv.Itoa(len(b.suspects)), streamRefusals, now)
	if many && (a.isOwnFault() || a.reply.About == smtp.Content || a.reply.About != smtp.Account && h.acceptedAt.After(b.since)) {
		delete(h.scopes, stream)
		return true
	}
	return false
}

// strike counts a deferral against a domain or a sender.
func (h *health) strike(s scope, a attempt, now time.Time) {
	if b := h.breakerOf(s); b.strike(strconv.FormatInt(a.mail.ID, 10), several, now) {
		// Other people's mail will show these words.
		words := plaintext.OneLine(smtp.WithoutAddresses(a.reply.Words()))
		b.trip(backoff{part: 0.5, least: h.delays[0], most: max(h.delays[0], 30*time.Minute)}, words, now)
	}
}

func (h *health) breakerOf(s scope) *breaker {
	if h.scopes[s] == nil {
		h.scopes[s] = &breaker{}
	}
	return h.scopes[s]
}

// deferred uses the next retry delay, or fails a mail that has used them all.
func (h *health) deferred(a attempt, outcome delivery.Outcome) delivery.Result {
	switch {
	case a.mail.Retries < len(h.delays):
		return delivery.Result{Outcome: outcome, Wait: h.delays[a.mail.Retries] / speedup(a.class)}
	case a.mail.Unanswered > 0 || outcome == delivery.OutcomeUnanswered:
		return failed(delivery.MayHaveArrived)
	}
	return failed(delivery.AttemptsUsed)
}

func speedup(class pace.Class) time.Duration {
	if class == pace.Bulk {
		return 1
	}
	return queue.UrgentSpeedup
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
	refusing           // Only urgent mail that it has not seen yet, which costs little if refused.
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
		// New mail says more about a refusing relay, so mail that it has seen waits a little longer.
		seenUntil := h.relay.until.Add(min(h.relay.until.Sub(h.relay.lastAt), 2*time.Second))
		switch isRefusing := h.how == whileRefusing; {
		case isRefusing && !j.mail.TriedAt.IsZero() && now.Before(seenUntil):
			return parked(seenUntil.Sub(now)), true
		case h.relay.holds(now) && (!isRefusing || j.class == pace.Bulk):
			return requeued(), true
		}
	}
	if j.class != pace.Bulk || j.mail.Retries > 0 || len(h.scopes) == 0 {
		return result, false
	}
	// Retries go, and find out when the deferrals are over. After the time of all
	// retries the other mail goes too, so that it comes to an end.
	var allDelays time.Duration
	for _, delay := range h.delays {
		allDelays += delay
	}
	domain, sender, _ := scopesOf(j)
	for _, s := range []scope{domain, sender} {
		if b := h.scopes[s]; b != nil && b.holds(now) && now.Sub(b.since) < allDelays {
			return delivery.Result{Outcome: delivery.OutcomePutAside, Reply: b.words, Wait: b.until.Sub(now)}, true
		}
	}
	return result, false
}

// fault returns the words of a relay that is failing, and since when. A fault of
// less than a second is no news, and one that no mail has met for a minute may be over.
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
