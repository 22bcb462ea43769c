package dispatch

import (
	"slices"
	"strconv"
	"strings"
	"time"

	"postlane/internal/smtp"
)

// culprit is whose fault a refusal is. A refused mail should cost other mail no
// more than an accepted one, so the narrowest that the evidence allows is blamed:
//
//	at connecting, TLS or login  the relay
//	plainly about the mailbox    the mail
//	at MAIL or RCPT              a control on the same connection tells
//	after the body               whether other mail passes tells
type culprit int

const (
	theMail   culprit = iota
	theDomain         // The mail, and its domain too if the refusal is temporary.
	theSender
	theRelay
	undecided // The mail is tried again, and never fails on this alone.
)

const (
	// several different mails, or domains, that fail in a row are no coincidence.
	several = 3
	// After this many dead mailboxes in a row, the words need a control too.
	longMailboxRun = 25
	// vouchTime is how long a control answers for the same refusal at the same domain.
	vouchTime = 3 * time.Second
	// lately is how long an acceptance says something about the relay.
	lately = time.Hour
)

// attempt is a mail and the relay's answer to it.
type attempt struct {
	*job
	reply     smtp.Result
	startedAt time.Time
	// ownEnvelope and ownFrom say that the sender at MAIL, or in the header, is not the default one.
	ownEnvelope, ownFrom bool
	hasSpare             bool // Another relay could take the mail now.
}

func domainOf(address string) string {
	return strings.ToLower(address[strings.LastIndexByte(address, '@')+1:])
}

// isRepeat reports whether the mail met the same refusal when it was last tried.
func (a attempt) isRepeat() bool {
	return !a.mail.TriedAt.IsZero() && a.reply.Repeats(a.mail.LastReply)
}

// isOwnFault reports whether a refused body says nothing about other senders' mail.
func (a attempt) isOwnFault() bool {
	tooLarge := a.reply.Status == smtp.Refused && a.reply.Code == 0
	return tooLarge || a.reply.About == smtp.Sender && a.ownFrom
}

// control asks the relay whether it would take an envelope.
type control func(smtp.Envelope) smtp.Result

// blame finds the culprit of anything but an acceptance.
func (h *health) blame(a attempt, ask control, now time.Time) culprit {
	hurried := a.wire.Timeouts.Step != 0 && a.reply.Status == smtp.Interrupted
	switch {
	case !a.reply.Stage.InTransaction(), hurried:
		return theRelay
	case h.isPlainlyTheMailbox(a):
		return theMail
	case a.reply.Stage.InEnvelope():
		return h.blameEnvelope(a, ask, now)
	}
	return h.blameBody(a, now)
}

func (h *health) isPlainlyTheMailbox(a attempt) bool {
	h.mu.Lock()
	defer h.mu.Unlock()
	if a.reply.About != smtp.NoMailbox && a.reply.About != smtp.Mailbox {
		// Greylisting lets the second try pass, where a broken relay defers it again.
		return a.reply.About == smtp.Greylisting && !a.isRepeat()
	}
	h.mailboxRun++
	return h.mailboxRun <= longMailboxRun || a.reply.Code == 0
}

// blameEnvelope changes one thing at a time: first the recipient, then the sender.
func (h *health) blameEnvelope(a attempt, ask control, now time.Time) culprit {
	// Pipelined replies come together, so silence at MAIL may be silence at RCPT.
	var controls []string
	if a.reply.Stage == smtp.StageRecipient || a.reply.Status == smtp.Interrupted {
		controls = h.controlsFor(a, now)
	}
	passes := func(from, to string) bool {
		answer := ask(smtp.Envelope{From: from, To: to})
		// A relay that finds the control's mailbox missing does tell recipients apart.
		noMailbox := answer.About == smtp.NoMailbox || answer.About == smtp.Mailbox || answer.About == smtp.Greylisting
		return answer.Status == smtp.Accepted || noMailbox && !answer.Repeats(a.reply.Words())
	}
	question := a.wire.From + " " + domainOf(a.wire.To) + " " + strconv.Itoa(a.reply.Code) + a.reply.Enhanced
	for _, to := range controls {
		if h.isVouched(question+" "+to, now) || passes(a.wire.From, to) && h.vouch(question+" "+to, now) {
			return h.blameRecipient(a, to, now)
		}
	}
	if a.ownEnvelope && passes(h.defaultSender, append(controls, "")[0]) {
		return h.unlessJustRecovered(theSender, a)
	}
	return theRelay
}

// controlsFor returns addresses at other domains that the relay accepted lately,
// or else the default sender's own.
func (h *health) controlsFor(a attempt, now time.Time) (controls []string) {
	h.mu.Lock()
	defer h.mu.Unlock()
	for _, to := range h.recipients {
		if domainOf(to) != domainOf(a.wire.To) && len(controls) < 2 && now.Sub(h.acceptedAt) < lately {
			controls = append(controls, to)
		}
	}
	if len(controls) == 0 {
		return []string{h.defaultSender}
	}
	// The sender's own domain proves least, so it comes last.
	if domainOf(controls[0]) == domainOf(h.defaultSender) {
		slices.Reverse(controls)
	}
	return controls
}

func (h *health) isVouched(question string, now time.Time) bool {
	h.mu.Lock()
	defer h.mu.Unlock()
	return now.Sub(h.vouched[question]) < vouchTime
}

func (h *health) vouch(question string, now time.Time) bool {
	h.mu.Lock()
	defer h.mu.Unlock()
	h.vouched[question] = now
	return true
}

// blameRecipient follows a control that passed. One in the sender's own domain
// does not outweigh words about the account, since a server that no longer
// relays for us still takes its own domain. Several refused domains then tell.
func (h *health) blameRecipient(a attempt, passed string, now time.Time) culprit {
	if a.reply.About != smtp.Account || domainOf(passed) != domainOf(h.defaultSender) {
		return h.unlessJustRecovered(theDomain, a)
	}
	h.mu.Lock()
	defer h.mu.Unlock()
	switch {
	case h.othersPassed(a):
		return theDomain
	case h.relay.strike(domainOf(a.wire.To), several, now):
		return theRelay
	case a.isRepeat():
		return theDomain
	}
	return undecided
}

// unlessJustRecovered spares the mail that met the last moment of a relay's
// fault, and whose control met the first moment after it.
func (h *health) unlessJustRecovered(found culprit, a attempt) culprit {
	h.mu.Lock()
	defer h.mu.Unlock()
	if h.relay.isOpen() && a.reply.Repeats(h.relay.words) {
		h.relay = breaker{}
		return undecided
	}
	return found
}

func (h *health) blameBody(a attempt, now time.Time) culprit {
	h.mu.Lock()
	defer h.mu.Unlock()
	account := a.reply.About == smtp.Account
	switch {
	case h.othersPassed(a) && account: // A spent quota, too, lets a mail pass now and then.
		return undecided
	case h.othersPassed(a):
		return theDomain
	case a.isOwnFault():
	case h.relay.strike(strconv.FormatInt(a.mail.ID, 10), several, now), h.relay.isOpen(), account && a.isRepeat():
		return theRelay
	}
	// Too few mails have met it to blame the relay, which worked before or blames the mail.
	if a.isRepeat() && (a.isOwnFault() || a.reply.About == smtp.Content || now.Sub(h.acceptedAt) < lately) {
		return theDomain
	}
	return undecided
}

// othersPassed reports whether the relay accepted other mail between two like refusals of this one.
func (h *health) othersPassed(a attempt) bool {
	return a.isRepeat() && h.acceptedAt.After(a.mail.TriedAt)
}
