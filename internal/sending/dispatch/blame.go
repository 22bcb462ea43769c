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
	ownFrom   bool // Its From is not the default one.
	hasSpare  bool // Another relay could take the mail now.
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

// blame finds the culprit of anything but an acceptance. Ask tries an envelope on the relay.
func (h *health) blame(a attempt, ask func(smtp.Envelope) smtp.Result, now time.Time) culprit {
	about := a.reply.About
	if about == smtp.NoMailbox || about == smtp.Mailbox {
		if h.mailboxRun++; h.mailboxRun <= longMailboxRun || a.reply.Code == 0 {
			return theMail
		}
	}
	switch hurried := a.wire.Timeouts.Step != 0; {
	case !a.reply.Stage.InTransaction(), hurried && a.reply.Status == smtp.Interrupted:
		return theRelay
	case about == smtp.Greylisting && !a.isRepeat(): // A broken relay also defers the second try.
		return theMail
	case !a.reply.Stage.InEnvelope():
		return h.blameBody(a, now)
	}
	whose := h.blameEnvelope(a, ask, now)
	// The mail may have met the last moment of a fault, and its control the first one after it.
	if (whose == theDomain || whose == theSender) && h.relay.isOpen() && a.reply.Repeats(h.relay.words) {
		h.relay, whose = breaker{}, undecided
	}
	return whose
}

// blameEnvelope changes one thing at a time: first the recipient, then the sender.
func (h *health) blameEnvelope(a attempt, ask func(smtp.Envelope) smtp.Result, now time.Time) culprit {
	passes := func(control smtp.Envelope) bool {
		question := strings.Join([]string{control.From, control.To, domainOf(a.wire.To), strconv.Itoa(a.reply.Code), a.reply.Enhanced}, " ")
		if now.Sub(h.vouched[question]) >= vouchTime {
			answer := ask(control)
			// A relay that objects to the control's mailbox in other words does tell recipients apart.
			if answer.Status != smtp.Accepted && (!answer.About.IsRecipient() || answer.Repeats(a.reply.Words())) {
				return false
			}
			h.vouched[question] = now
		}
		return true
	}
	// Pipelined replies come together, so silence at MAIL may be silence at RCPT.
	var lastControl string
	if a.reply.Stage == smtp.StageRecipient || a.reply.Status == smtp.Interrupted {
		for _, lastControl = range h.controlsFor(a, now) {
			if passes(smtp.Envelope{From: a.wire.From, To: lastControl}) {
				return h.blameRecipient(a, lastControl, now)
			}
		}
	}
	if !strings.EqualFold(a.wire.From, h.defaultSender) && passes(smtp.Envelope{From: h.defaultSender, To: lastControl}) {
		return theSender
	}
	return theRelay
}

// controlsFor returns two addresses at other domains that the relay accepted
// lately, or else the default sender's own.
func (h *health) controlsFor(a attempt, now time.Time) []string {
	others := slices.DeleteFunc(slices.Clone(h.recipients), func(to string) bool { return domainOf(to) == domainOf(a.wire.To) })
	if len(others) == 0 || now.Sub(h.acceptedAt) > lately {
		return []string{h.defaultSender}
	}
	if others = others[:min(2, len(others))]; domainOf(others[0]) == domainOf(h.defaultSender) {
		slices.Reverse(others) // That one proves least.
	}
	return others
}

// blameRecipient follows a control that passed. One in the sender's own domain
// does not outweigh words about the account, since a server that no longer
// relays for us still takes its own domain. Several refused domains then tell.
func (h *health) blameRecipient(a attempt, passed string, now time.Time) culprit {
	switch {
	case a.reply.About != smtp.Account, domainOf(passed) != domainOf(h.defaultSender), h.othersPassed(a):
		return theDomain
	case h.relay.strike(domainOf(a.wire.To), several, now):
		return theRelay
	case a.isRepeat():
		return theDomain
	}
	return undecided
}

func (h *health) blameBody(a attempt, now time.Time) culprit {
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
