package smtp

import (
	"cmp"
	"context"
	"time"
)

// Envelope holds the addresses of MAIL FROM and RCPT TO, without angle brackets.
type Envelope struct{ From, To string }

// Mail is a finished message for one recipient.
type Mail struct {
	Envelope
	Data []byte // lines end in CRLF; not dot-stuffed

	// Reference is our name for the mail. Providers that can repeat it in their
	// notifications are asked to.
	Reference string
	// BodyAfter is the earliest time at which the body may be written.
	BodyAfter time.Time
	Timeouts  Timeouts
}

// Timeouts bound the waits for the relay. Zero stands for the usual one.
type Timeouts struct {
	Step time.Duration // For the connection, and each reply before the body.
	Body time.Duration // For the reply to the body.
}

// A relay that answers a command at all does so in seconds. But it may filter
// a body for minutes (RFC 5321, section 4.5.3.2.6), and giving up repeats the mail.
func (t Timeouts) orUsual() Timeouts {
	return Timeouts{Step: cmp.Or(t.Step, 20*time.Second), Body: cmp.Or(t.Body, 10*time.Minute)}
}

// Conn is one connection to a relay, dialled on first use and again when needed.
// It is for one goroutine at a time.
type Conn struct {
	relay   *Relay
	ctx     context.Context
	session *session
}

// Send hands one mail to the relay, and returns when its final reply is read.
//
// If the relay offers PIPELINING, Send calls next at most once, just before it
// writes the body. An envelope that next returns travels with that body, which
// saves the following mail a round trip. The caller should then Send that mail,
// whatever this one's result; sending another costs a new connection.
func (c *Conn) Send(mail Mail, next func() *Envelope) Result {
	following := lookahead{next: next}
	return c.converse(mail.Envelope, mail.Timeouts, func(s *session) Result { return s.send(mail, &following) })
}

// Offer asks whether the relay would take an envelope, and withdraws it. No mail
// leaves. Without a recipient it asks only about the sender.
func (c *Conn) Offer(envelope Envelope, timeouts Timeouts) Result {
	if c.session != nil && c.session.announced != nil {
		c.Close()
	}
	return c.converse(envelope, timeouts, func(s *session) Result { return s.offer(envelope) })
}

func (c *Conn) converse(envelope Envelope, timeouts Timeouts, talk func(*session) Result) Result {
	if c.session != nil && !c.session.readyFor(envelope) {
		c.Close()
	}
	reused, start := c.session != nil, time.Now()
	result := c.attempt(timeouts, talk)
	// A caller with a short timeout is in a hurry, so the mail gets no second connection.
	hasTime := c.ctx.Err() == nil && (timeouts.Step == 0 || time.Since(start) < timeouts.Step)
	if hasTime && (c.relay.noteDemandForTLS(result) || deservesNewConnection(result, reused)) {
		c.drop()
		result = c.attempt(timeouts, talk)
	}
	return result
}

func (c *Conn) attempt(timeouts Timeouts, talk func(*session) Result) (result Result) {
	timeouts = timeouts.orUsual()
	if c.session == nil {
		if c.session, result = c.relay.open(c.ctx, timeouts); c.session == nil {
			return result
		}
		c.relay.sessions.Add(1)
	}
	c.session.timeouts = timeouts
	if result = talk(c.session); c.session.broken {
		c.drop()
	}
	return result
}

// deservesNewConnection reports whether a failure may lie with the connection
// alone. It is never true of a mail that the relay may have taken.
func deservesNewConnection(result Result, reused bool) bool {
	switch {
	case result.Status == Accepted, result.Status == Unanswered, !result.Stage.InTransaction():
		return false
	case result.Code == 421:
		return true
	case !reused:
		return false
	case result.Code == 0:
		return result.Status == Interrupted
	}
	// A relay that took this sender before and refuses now has most likely
	// reached its limit of mails on one connection, or let the login lapse.
	return result.Stage == StageSender || result.About == Connection
}

// IsIdle reports whether the connection is open, and waits for no announced mail.
func (c *Conn) IsIdle() bool { return c.session != nil && c.session.announced == nil }

// Close says goodbye to the relay. A later Send dials again.
func (c *Conn) Close() {
	if c.session != nil {
		c.session.quit()
	}
	c.drop()
}

func (c *Conn) drop() {
	if c.session != nil {
		c.session.close()
		c.session = nil
		c.relay.sessions.Add(-1)
	}
}

// lookahead asks for the following envelope once, however many attempts a Send makes.
type lookahead struct {
	next   func() *Envelope
	answer *Envelope
}

func (l *lookahead) envelope() *Envelope {
	if l.next != nil {
		l.answer, l.next = l.next(), nil
	}
	return l.answer
}
