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
	// several is how many different mails or domains must fail in a row to open a breaker.
	several = 3
	// A reply that says "no such mailbox" is believed this many times in a row. After that
	// the relay may be saying it of every address, so a control checks it.
	longMailboxRun = 25
	// vouchTime is how long a passed control is reused for the same refusal at the same domain.
	vouchTime = 3 * time.Second
	// lately is how long an accepted mail counts as evidence that the relay works.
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
	// The relay was failing in these same words, and now the control passes. It may have
	// recovered between the two, so the mail gets another try.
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
			// A control that is refused for its own mailbox, in other words, counts as passed: the
			// relay is judging each recipient, and not refusing them all.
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
		slices.Reverse(others) // Our own domain is the weakest evidence: see blameRecipient.
	}
	return others
}

// blameRecipient decides after a control has passed, which normally clears the relay. But a server
// that no longer relays for us still takes mail to its own domain. So if the control was in that
// domain and the reply is about our account, the relay is blamed once several domains have been
// refused.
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
	case h.othersPassed(a) && account: // A relay whose quota is spent also accepts a mail now and then.
		return undecided
	case h.othersPassed(a):
		return theDomain
	case a.isOwnFault():
	case h.relay.strike(strconv.FormatInt(a.mail.ID, 10), several, now), h.relay.isOpen(), account && a.isRepeat():
		return theRelay
	}
	// Too few mails were refused to blame the relay. A second like refusal is the mail's
	// fault if the reply says so, or if the relay has worked lately.
	if a.isRepeat() && (a.isOwnFault() || a.reply.About == smtp.Content || now.Sub(h.acceptedAt) < lately) {
		return theDomain
	}
	return undecided
}

// othersPassed reports whether the relay accepted other mail between two like refusals of this one.
func (h *health) othersPassed(a attempt) bool {
	return a.isRepeat() && h.acceptedAt.After(a.mail.TriedAt)
}
