package dispatch

import (
	"fmt"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"pgregory.net/rapid"

	"postlane/internal/sending/delivery"
	"postlane/internal/sending/quota"
	"postlane/internal/smtp"
	"postlane/internal/testenv"
	scripted "postlane/internal/testenv/relay"
)

var noon = time.Date(2030, 1, 7, 12, 0, 0, 0, time.UTC)

const (
	defaultSender = "news@example.com"
	// slotTime is what one try costs at 200 a minute.
	slotTime = 300 * time.Millisecond
)

// play sends a queue of mails to a real SMTP server as a mailer would, but on a
// clock of its own, so that a day of retries passes at once.
type play struct {
	server *scripted.Server
	conn   *smtp.Conn
	health *health
	now    time.Time
	mails  []*playedMail
	queue  []*playedMail // By the time at which each is due.
	paused bool
}

type playedMail struct {
	job
	dueAt, endedAt time.Time
	tries          int
}

func newPlay(t *testing.T) *play {
	t.Helper()
	server := scripted.Start(t, scripted.Options{})
	cfg := testenv.Config(t, "POSTLANE_SMTP_URL="+server.URL())
	p := &play{server: server, conn: smtp.NewRelay(cfg.Relays[0].Server, cfg, nil).Conn(t.Context())}
	p.health, p.now = newHealth(defaultSender, cfg.RetryDelays), noon
	return p
}

// restart forgets all mail and what the relay has said.
func (p *play) restart() {
	*p = play{server: p.server, conn: p.conn, health: newHealth(defaultSender, p.health.delays), now: noon}
}

// add queues count mails to a domain. A bulk one belongs to a stream.
func (p *play) add(class quota.Class, from, domain string, count int) (added []*playedMail) {
	for range count {
		m := &playedMail{dueAt: p.now}
		m.mail = delivery.Mail{ID: int64(len(p.mails) + 1), To: fmt.Sprintf("reader%d@%s", len(p.mails), domain)}
		if m.class, m.draft.From = class, from; class == quota.Bulk {
			m.mail.StreamID = 1
		}
		m.wire = smtp.Mail{Envelope: smtp.Envelope{From: from, To: m.mail.To}, Data: []byte("Subject: Hello\r\n")}
		p.mails, added = append(p.mails, m), append(added, m)
		p.enqueue(m)
	}
	return added
}

func (p *play) enqueue(m *playedMail) {
	after := slices.IndexFunc(p.queue, func(other *playedMail) bool { return other.dueAt.After(m.dueAt) })
	if after < 0 {
		after = len(p.queue)
	}
	p.queue = slices.Insert(p.queue, after, m)
}

// run sends until the time has passed, all mail has ended or the stream is paused.
func (p *play) run(length time.Duration) {
	for end := p.now.Add(length); len(p.queue) > 0 && !p.paused; {
		m := p.queue[0]
		start := slices.MaxFunc([]time.Time{p.now, m.dueAt}, time.Time.Compare)
		if condition, probeAt := p.health.condition(); (condition == stopped || m.class == quota.Bulk) && probeAt.After(start) {
			start = probeAt
		}
		if p.now = start; start.After(end) {
			p.now = end
			return
		}
		p.queue = p.queue[1:]
		if result, held := p.health.holdsBack(&m.job, p.now); held {
			p.record(m, result)
		} else {
			p.try(m)
		}
	}
}

func (p *play) try(m *playedMail) {
	p.now = p.now.Add(slotTime)
	a := attempt{job: &m.job, startedAt: p.now, reply: p.conn.Send(m.wire, nil), ownFrom: m.wire.From != defaultSender}
	var d decision
	if a.reply.Status == smtp.Accepted {
		d = p.health.accepted(a)
	} else {
		ask := func(envelope smtp.Envelope) smtp.Result { return p.conn.Offer(envelope, smtp.Timeouts{}) }
		d = p.health.refused(a, ask, p.now)
	}
	words := a.reply.Words()
	m.tries, m.mail.TriedAt, m.mail.LastReply, p.paused = m.tries+1, p.now, words[:min(12, len(words))], d.pauseStream
	p.record(m, d.Result)
}

// record does what the ledger would.
func (p *play) record(m *playedMail, result delivery.Result) {
	switch m.result = result; result.Outcome {
	case delivery.OutcomeSent, delivery.OutcomeFailed:
		m.endedAt = p.now
		return
	case delivery.OutcomeUnanswered:
		m.mail.Unanswered++
		m.mail.Retries++
	case delivery.OutcomeDeferred:
		m.mail.Retries++
	}
	m.dueAt = p.now.Add(result.Wait)
	p.enqueue(m)
}

// answer makes the relay give a reply at one step to the mails that match.
func (p *play) answer(at scripted.Step, reply string, matches func(scripted.Mail) bool) {
	p.server.Set(scripted.Faults{Answer: func(step scripted.Step, mail scripted.Mail) string {
		if step == at && matches(mail) {
			return reply
		}
		return ""
	}})
}

func toBadDomain(mail scripted.Mail) bool { return strings.Contains(mail.To, "@bad") }
func everyMail(scripted.Mail) bool        { return true }

func count(mails []*playedMail, outcome delivery.Outcome) (n int) {
	for _, m := range mails {
		if m.result.Outcome == outcome {
			n++
		}
	}
	return n
}

// refusals are words that may be meant for one recipient or for all.
var refusals = []string{
	"550 5.4.1 Recipient address rejected: Access denied", "554 5.7.1 Relay access denied", "550 5.7.1 SPF check failed",
	"451 4.7.650 The mail server has been temporarily rate limited", "451 4.7.500 Server busy", "451 4.3.0 Local error",
	"451 4.7.1 Try again later", "550 5.4.5 Daily user sending limit exceeded", "554 5.7.1 Rejected as spam", "550 Nope",
	"421 4.3.2 Shutting down",
}

// Whatever a relay says of some domains, and wherever: as long as it takes other
// mail, every mail ends, and none waits longer than it would behind good mail.
func TestEveryMailEndsAndGoodMailWaitsNoLongerForBad(t *testing.T) {
	p := newPlay(t)
	rapid.Check(t, func(t *rapid.T) {
		p.restart()
		at := rapid.SampledFrom([]scripted.Step{scripted.AtRcpt, scripted.AtRcpt, scripted.AtBody}).Draw(t, "step")
		p.answer(at, rapid.SampledFrom(append(refusals, scripted.Drop, "550 5.1.1 No such user")).Draw(t, "reply"), toBadDomain)
		class := quota.Class(rapid.IntRange(0, 2).Draw(t, "class"))
		longestRun := 30
		if at == scripted.AtBody { // More would pause the stream, or pass for an outage.
			longestRun = 2
		}
		var good, bad []*playedMail
		for range rapid.IntRange(1, 6).Draw(t, "runs") {
			domain := rapid.SampledFrom([]string{"bad.example", "bad.test"}).Draw(t, "bad domain")
			bad = append(bad, p.add(class, defaultSender, domain, rapid.IntRange(0, longestRun).Draw(t, "bad"))...)
			domain = rapid.SampledFrom([]string{"example.org", "example.com"}).Draw(t, "good domain")
			good = append(good, p.add(class, defaultSender, domain, rapid.IntRange(1, 5).Draw(t, "good"))...)
		}

		for hour := 0; hour < 48 && len(p.queue) > 0; hour++ {
			p.run(time.Hour)
			p.add(quota.Urgent, defaultSender, "example.org", 1)
			p.run(time.Minute)
		}

		for _, m := range good {
			if due := noon.Add(time.Duration(m.mail.ID) * slotTime); m.result.Outcome != delivery.OutcomeSent || m.endedAt.After(due) {
				t.Fatalf("good mail %d is %s, %s late", m.mail.ID, m.result.Outcome, m.endedAt.Sub(due))
			}
		}
		if ended := count(bad, delivery.OutcomeFailed); ended != len(bad) {
			t.Fatalf("%d of %d refused mails have failed; paused: %v", ended, len(bad), p.paused)
		}
	})
}

func TestFaultOfTheWholeRelayFailsNobodyInAnyWordsAtAnyStage(t *testing.T) {
	p := newPlay(t)
	steps := []scripted.Step{scripted.AtGreeting, scripted.AtHello, scripted.AtMail, scripted.AtRcpt, scripted.AtData, scripted.AtBody}
	rapid.Check(t, func(t *rapid.T) {
		p.restart()
		p.server.Set(scripted.Faults{})
		class := quota.Class(rapid.IntRange(0, 2).Draw(t, "class"))
		p.add(class, defaultSender, "example.net", rapid.IntRange(0, 3).Draw(t, "sent before"))
		p.run(time.Minute)
		p.answer(rapid.SampledFrom(steps).Draw(t, "step"), rapid.SampledFrom(refusals).Draw(t, "reply"), everyMail)
		p.conn.Close()
		from, mails := defaultSender, rapid.IntRange(several, 15).Draw(t, "mails")
		// Words about a mail's own sender rightly fail it, unless they pause its stream first.
		if class == quota.Bulk && mails >= streamRefusals && rapid.Bool().Draw(t, "own sender") {
			from = "shop@example.com"
		}
		p.add(class, from, "example.org", mails)

		p.run(time.Duration(rapid.IntRange(1, 400).Draw(t, "seconds")) * time.Second)
		p.server.Set(scripted.Faults{})
		p.paused = false
		p.run(24 * time.Hour)

		if sent := count(p.mails, delivery.OutcomeSent); sent != len(p.mails) {
			t.Fatalf("%d of %d mails were sent", sent, len(p.mails))
		}
	})
}

func TestServerThatTakesOnlyTheSendersOwnDomainFailsNobody(t *testing.T) {
	p := newPlay(t)
	p.answer(scripted.AtRcpt, "554 5.7.1 Relay access denied", func(mail scripted.Mail) bool { return mail.To != defaultSender })
	for range 10 {
		for _, domain := range []string{"example.org", "example.net", "example.test"} {
			p.add(quota.Bulk, defaultSender, domain, 2)
		}
	}
	p.run(time.Hour)
	if words, _ := p.health.fault(p.now); count(p.mails, delivery.OutcomeFailed) > 0 || words == "" {
		t.Errorf("%d mails failed, and the fault reads %q", count(p.mails, delivery.OutcomeFailed), words)
	}
}

func TestRelayThatKnowsNoMailboxAtAllDoesNotBurnTheList(t *testing.T) {
	p := newPlay(t)
	p.answer(scripted.AtRcpt, "550 5.1.1 User unknown", everyMail)
	p.add(quota.Bulk, defaultSender, "example.org", 200)
	p.run(time.Hour)
	if failed := count(p.mails, delivery.OutcomeFailed); failed != longMailboxRun {
		t.Errorf("%d mails failed", failed)
	}
}

func TestDomainThatKeepsDeferringIsPutAsideAndStillEnds(t *testing.T) {
	p := newPlay(t)
	p.answer(scripted.AtRcpt, "451 4.7.650 Rate limited", toBadDomain)
	slow, others := p.add(quota.Bulk, defaultSender, "bad.example", 40), p.add(quota.Bulk, defaultSender, "example.org", 10)

	p.run((several + 10) * slotTime)
	if sent, aside := count(others, delivery.OutcomeSent), count(slow, delivery.OutcomePutAside); sent != 10 || aside != 40-several {
		t.Errorf("%d other mails have left, and %d are put aside", sent, aside)
	}
	p.run(24 * time.Hour)
	for _, m := range slow {
		if m.result.Reason != delivery.AttemptsUsed || m.tries != len(p.health.delays)+1 {
			t.Fatalf("after %d tries a mail is %+v", m.tries, m.result)
		}
	}
}

func TestGreylistingInAnyWordsOnlyDelays(t *testing.T) {
	for reply, limit := range map[string]time.Duration{"450 4.2.0 Greylisted": 3 * time.Minute, "450 4.7.1 Not yet": 10 * time.Minute} {
		p := newPlay(t)
		var seen sync.Map
		p.answer(scripted.AtRcpt, reply, func(mail scripted.Mail) bool {
			_, again := seen.LoadOrStore(mail.To, true)
			return !again
		})
		p.add(quota.Bulk, defaultSender, "example.org", 200)
		if p.run(limit); count(p.mails, delivery.OutcomeSent) != 200 {
			t.Errorf("with %q, %d of 200 mails have left after %s", reply, count(p.mails, delivery.OutcomeSent), limit)
		}
	}
}

func TestRefusedSenderPausesItsStreamOrFailsItsMail(t *testing.T) {
	const shop, sendAs = "shop@example.com", "554 5.2.252 SendAsDenied; news@example.com not allowed to send as shop@example.com"
	for _, at := range []scripted.Step{scripted.AtMail, scripted.AtRcpt, scripted.AtBody} {
		p := newPlay(t)
		p.answer(at, sendAs, func(mail scripted.Mail) bool { return mail.From == shop })
		receipts := p.add(quota.Urgent, shop, "example.org", 5)
		if p.run(time.Minute); count(receipts, delivery.OutcomeFailed) != 5 || p.health.relay.isOpen() {
			t.Errorf("at %s, %d receipts failed, and the relay is blamed: %v", at, count(receipts, delivery.OutcomeFailed), p.health.relay.isOpen())
		}
		newsletters := p.add(quota.Bulk, shop, "example.org", 50)
		if p.run(time.Minute); !p.paused || count(newsletters, delivery.OutcomeFailed) > 0 {
			t.Errorf("at %s, %d newsletters failed; paused: %v", at, count(newsletters, delivery.OutcomeFailed), p.paused)
		}
	}
}

func TestOneRecipientsWordsAboutTheSenderFailThatMailAlone(t *testing.T) {
	for _, at := range []scripted.Step{scripted.AtRcpt, scripted.AtBody} {
		for _, reply := range []string{"550 5.7.23 SPF validation failed", "550 5.7.26 Rejected by DMARC policy", "554 Address is not verified"} {
			p := newPlay(t)
			p.answer(at, reply, toBadDomain)
			for _, domain := range []string{"example.org", "bad.example", "example.org", "bad.example"} {
				p.add(quota.Bulk, "shop@example.com", domain, 1)
			}
			if p.run(time.Minute); p.paused || count(p.mails, delivery.OutcomeFailed) != 2 || count(p.mails, delivery.OutcomeSent) != 2 {
				t.Errorf("%q at %s: %d failed; paused: %v", reply, at, count(p.mails, delivery.OutcomeFailed), p.paused)
			}
		}
	}
}

func TestNobodyGetsMoreThanThreeCopies(t *testing.T) {
	p := newPlay(t)
	p.server.Set(scripted.Faults{DropAfterBody: true})
	p.add(quota.Bulk, defaultSender, "example.org", 10)
	p.run(24 * time.Hour)
	for _, m := range p.mails {
		if copies := len(p.server.MailsTo(m.mail.To)); copies != maxCopies || m.result.Reason != delivery.MayHaveArrived {
			t.Errorf("%s has %d copies, and the mail is %+v", m.mail.To, copies, m.result)
		}
	}
}

func TestMailThatMetAFaultsLastMomentIsSpared(t *testing.T) {
	p := newPlay(t)
	var asked atomic.Int32
	// Each try names the mail's recipient and then the control. The fault ends between the two.
	p.answer(scripted.AtRcpt, "550 Nope", func(scripted.Mail) bool { return asked.Add(1) <= 5 })
	p.add(quota.Bulk, defaultSender, "example.org", 5)
	if p.run(time.Hour); count(p.mails, delivery.OutcomeSent) != 5 {
		t.Errorf("%d of 5 mails were sent", count(p.mails, delivery.OutcomeSent))
	}
}

func TestOneControlAnswersForAFewSeconds(t *testing.T) {
	p := newPlay(t)
	var controls atomic.Int32
	p.answer(scripted.AtRcpt, refusals[0], func(mail scripted.Mail) bool {
		if !toBadDomain(mail) {
			controls.Add(1)
		}
		return toBadDomain(mail)
	})
	p.add(quota.Bulk, defaultSender, "bad.example", 30)
	if p.run(time.Minute); controls.Load() != 3 {
		t.Errorf("%d controls in nine seconds", controls.Load())
	}
}
