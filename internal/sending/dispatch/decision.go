package dispatch

import (
	"slices"
	"strconv"
	"time"

	"postlane/internal/queue"
	"postlane/internal/sending/delivery"
	"postlane/internal/sending/quota"
	"postlane/internal/smtp"
	"postlane/internal/writing/plaintext"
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

// decision is what follows from an attempt, for its mail and for other mail.
type decision struct {
	delivery.Result
	relayFault  bool
	pauseStream bool
}

// accepted closes every breaker that the mail has passed.
func (h *health) accepted(a attempt) decision {
	h.mu.Lock()
	defer h.mu.Unlock()
	// A mail that was started before the fault began does not show that the fault is over.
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
	return decision{Result: delivery.Result{Outcome: delivery.OutcomeSent}}
}

// refused notes any other answer, and says what becomes of the mail.
func (h *health) refused(a attempt, ask func(smtp.Envelope) smtp.Result, now time.Time) (d decision) {
	h.mu.Lock()
	defer h.mu.Unlock()
	whose := h.blame(a, func(control smtp.Envelope) smtp.Result {
		h.mu.Unlock() // Other connections go on while the relay is asked.
		defer h.mu.Lock()
		return ask(control)
	}, now)
	domain, sender, _ := scopesOf(a.job)
	permanent, inStream := a.reply.Permanent(), a.mail.StreamID != delivery.NoStream
	if whose == theRelay {
		d.relayFault, d.Result = true, h.tripRelay(a, now)
	}
	switch {
	case a.reply.Status == smtp.Unanswered && a.mail.Unanswered+1 >= maxCopies:
		d.Result = failed(delivery.MayHaveArrived)
	case a.reply.Status == smtp.Unanswered:
		d.Result = h.deferred(a, delivery.OutcomeUnanswered)
	case permanent && inStream && (whose == theSender || (whose == theRelay || whose == undecided) && h.refusesStream(a, now)):
		d.pauseStream, d.Result = true, parked(0)
	case whose == theRelay:
	case permanent && whose == undecided && !a.isRepeat():
		d.Result = delivery.Result{Outcome: delivery.OutcomeDeferred, Wait: min(h.delays[0], secondOpinion) / speedup(a.class)}
	case permanent && whose == undecided:
		d.Result = h.deferred(a, delivery.OutcomeDeferred)
	case permanent && a.reply.About == smtp.NoMailbox && whose != theSender:
		d.Result = failed(delivery.NoMailbox)
	case permanent:
		d.Result = failed(delivery.Refused)
	default:
		if whose == theSender {
			h.strike(sender, a, now)
		} else if whose != theMail {
			h.strike(domain, a, now)
		}
		d.Result = h.deferred(a, delivery.OutcomeDeferred)
	}
	return d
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

func speedup(class quota.Class) time.Duration {
	if class == quota.Bulk {
		return 1
	}
	return queue.UrgentSpeedup
}
