package faults

import (
	"strings"
	"sync"
	"testing"
	"time"

	"postlane/internal/testenv/programs"
	"postlane/internal/testenv/relay"
)

const relayPassword = "marmalade"

// withLogin replaces the scene's relay by one that wants a password.
func (s *scene) withLogin() {
	s.Relay = relay.Start(s.t, relay.Options{User: "news", Password: relayPassword})
	s.set("POSTLANE_SMTP_URL", s.Relay.URL())
}

func answerAt(at relay.Step, reply string) relay.Faults {
	return relay.Faults{Answer: func(step relay.Step, _ relay.Mail) string {
		if step == at {
			return reply
		}
		return ""
	}}
}

// firstTime returns an Answer that gives reply once to each chosen recipient.
func firstTime(at relay.Step, reply string, chosen func(reader int) bool) relay.Faults {
	var answered sync.Map
	return relay.Faults{Answer: func(step relay.Step, mail relay.Mail) string {
		if step != at || !isNewsletter(mail) || !chosen(readerNumber(mail.To)) {
			return ""
		}
		if _, again := answered.LoadOrStore(mail.To, true); again {
			return ""
		}
		return reply
	}}
}

// The outage outlasts all retries, so one that spent attempts would fail mail.
func TestRelayOutageFailsNobody(t *testing.T) {
	t.Parallel()
	for name, fault := range map[string]relay.Faults{
		"down":                 {Down: true},
		"login refused":        {RefuseLogin: true},
		"quota at MAIL":        {QuotaSpent: true},
		"quota after the body": answerAt(relay.AtBody, "554 5.2.0 STOREDRV.Submission.Exception:SubmissionQuotaExceededException"),
		"everyone refused":     answerAt(relay.AtRcpt, "550 5.7.1 Account suspended"),
		"everyone deferred":    answerAt(relay.AtRcpt, "451 4.3.0 Local error"),
		"hangs at greeting":    {HangAt: relay.AtGreeting},
		"hangs at EHLO":        {HangAt: relay.AtHello},
		"hangs at AUTH":        {HangAt: relay.AtLogin},
		"hangs at MAIL":        {HangAt: relay.AtMail},
		"hangs at RCPT":        {HangAt: relay.AtRcpt},
		"hangs at DATA":        {HangAt: relay.AtData},
		"hangs after the body": {HangAt: relay.AtBody},
	} {
		t.Run(name, func(t *testing.T) {
			takeSeat(t)
			s := prepare(t)
			s.withLogin()
			link := s.plug("POSTLANE_SMTP_URL", s.Relay.URL())
			s.size = 100
			s.play()
			// Only new connections meet a fault in the early steps.
			s.must(s.Mailer.Term())
			s.Relay.Set(fault)
			before := s.Relay.Count()
			s.must(s.Mailer.Launch(t.Context()))
			s.stillAccepts()
			time.Sleep(outage)
			if s.Relay.Count() > before {
				t.Fatal("the fault stopped nothing, so this test shows nothing")
			}
			// A hung connection is never closed, so the mailer must give up on it. After
			// a body that takes ten minutes, which another test is about.
			if fault.HangAt != "" && fault.HangAt != relay.AtBody {
				link.forget()
			}
			s.Relay.Set(relay.Faults{})
			s.recovers(0)
		})
	}
}

func TestRelayFallsWithMailOnTheWire(t *testing.T) {
	takeSeat(t)
	s := midCampaign(t)
	s.atBody(20, func() { s.Relay.Set(relay.Faults{Down: true}) })
	time.Sleep(pastLease)
	s.Relay.Set(relay.Faults{})
	s.recovers(crashRepeats)
}

func TestSlowReplyOutlastsTheLeaseAndHoldsUpNobody(t *testing.T) {
	takeSeat(t)
	s := midCampaign(t)
	s.must(s.Launch("mailer").Ready(t.Context()))
	var moved int
	s.atBody(1, func() {
		before := s.newsletters()
		time.Sleep(pastLease)
		moved = s.newsletters() - before
	})
	if moved < 10 {
		t.Errorf("%d newsletters passed the slow one", moved)
	}
	s.completes(0)
}

func TestRelayClosesConnections(t *testing.T) {
	t.Parallel()
	for name, fault := range map[string]relay.Faults{
		"when idle":         {CloseIdleAfter: 300 * time.Millisecond},
		"after three mails": {MailsPerConnection: 3},
	} {
		t.Run(name, func(t *testing.T) {
			takeSeat(t)
			s := prepare(t)
			s.Relay.Set(fault)
			s.play()
			s.finishes(s.campaign, programs.Counts{Total: s.size, Sent: s.size})
			dials := s.Relay.Dials()
			s.within(patience, "the relay has closed connections", func() bool { return s.Relay.Dials() >= dials+2 })
			s.completes(crashRepeats)
			for id := range s.app.stop() {
				if message, err := s.API.Message(t.Context(), id); err != nil || message.Attempts != 1 {
					t.Errorf("a closed connection cost an attempt: %+v, %v", message, err)
				}
			}
		})
	}
}

// The refusal comes after the allowed connection has finished its mail, which
// makes the refused one the first to be offered the next.
func TestRelayAllowsOneConnection(t *testing.T) {
	takeSeat(t)
	s := prepare(t, "POSTLANE_RATE=off")
	s.Relay.Set(relay.Faults{Answer: func(step relay.Step, _ relay.Mail) string {
		if step != relay.AtGreeting || s.Relay.Open() == 1 {
			return ""
		}
		time.Sleep(200 * time.Millisecond)
		return "421 4.7.0 Too many connections"
	}})
	s.Start()
	_, err := s.API.SendMessage(t.Context(), "ana@example.org", "Your ticket", "Seat 12.")
	s.must(err)
	s.Relay.Wait(t, 1)
	s.send()
	s.completes(0)
	if strings.Contains(s.Mailer.Output(), "takes no mail") {
		t.Error("sending stopped although one connection worked")
	}
}

func TestDropAfterTheBodyRepeatsThatMailWithItsMessageID(t *testing.T) {
	takeSeat(t)
	s := prepare(t)
	s.Relay.Set(firstTime(relay.AtBody, relay.Drop, func(reader int) bool { return reader%50 == 7 }))
	s.play()
	if repeated := s.completes(readers / 50); repeated != readers/50 {
		t.Errorf("%d of %d unanswered mails were sent again", repeated, readers/50)
	}
}

func TestRelayThatDropsEveryBodyIsNotGivenTheWholeList(t *testing.T) {
	takeSeat(t)
	s := midCampaign(t, "POSTLANE_RETRY_DELAYS=42s,42s") // No mail gets its third and last copy during the fault.
	before := s.Relay.Count()
	s.Relay.Set(relay.Faults{DropAfterBody: true})
	time.Sleep(2 * outage)
	s.Relay.Set(relay.Faults{})
	unanswered := s.Relay.Count() - before
	if unanswered > readers/10 {
		t.Errorf("%d mails were sent with no answer to any", unanswered)
	}
	s.recovers(unanswered + crashRepeats)
}

func TestRefusedContentPausesThatCampaignAlone(t *testing.T) {
	takeSeat(t)
	s := prepare(t)
	s.Relay.Set(relay.Faults{Answer: func(step relay.Step, mail relay.Mail) string {
		if step == relay.AtBody && isNewsletter(mail) {
			return "554 5.7.1 Message rejected as spam"
		}
		return ""
	}})
	s.Start()
	s.send()
	s.within(recovery, "the campaign pauses itself", func() bool { return s.Campaign(s.campaign).Status == "paused" })
	if notice := s.Relay.WaitFor(t, programs.AdminEmail, 1)[0].Parse(t); !strings.Contains(notice.Text, "rejected as spam") {
		t.Errorf("the admin is not told the relay's words:\n%s", notice.Text)
	}
	s.Relay.Wait(t, s.Relay.Count()+3)

	s.Relay.Set(relay.Faults{})
	s.Control(s.campaign, "resume")
	s.recovers(0)
}

func TestResetThatExpiresInAnOutageIsSkipped(t *testing.T) {
	takeSeat(t)
	s := prepare(t)
	s.Relay.Set(relay.Faults{Down: true})
	s.Start()
	s.must(s.API.ForgotPassword(t.Context(), programs.AdminEmail))
	s.must(s.Mailer.Term())
	s.within(patience, "the reset is in the ledger", func() bool {
		aged, err := s.DB.Exec(t.Context(), `UPDATE deliveries SET expires_at = expires_at - interval '1 hour'`)
		return err == nil && aged.RowsAffected() == 1
	})
	s.Relay.Set(relay.Faults{})
	s.must(s.Mailer.Start(t.Context()))
	s.within(recovery, "the reset is skipped", func() (skipped bool) {
		s.must(s.DB.QueryRow(t.Context(), `SELECT state = 'skipped' FROM deliveries`).Scan(&skipped))
		return skipped
	})
	if s.Relay.Count() > 0 {
		t.Error("the reset was sent late")
	}
}

func TestFivePercentDeferred(t *testing.T) {
	takeSeat(t)
	s := prepare(t)
	s.Relay.Set(firstTime(relay.AtRcpt, "451 4.7.1 Greylisted, try later", func(reader int) bool { return reader%20 == 3 }))
	s.play()
	s.completes(0)
}

func TestRefusedRecipientsFailAlone(t *testing.T) {
	takeSeat(t)
	const full = "452 4.2.2 Mailbox full"
	s := prepare(t)
	s.Relay.Set(relay.Faults{Answer: relay.Recipients(map[string]string{
		programs.Reader(40): "550 5.1.1 No such user", programs.Reader(80): full, "bo@example.org": full,
		programs.Reader(20): relay.Drop,
	})})
	s.play()
	id, err := s.API.SendMessage(t.Context(), "bo@example.org", "Your ticket", "Seat 12.")
	s.must(err)

	s.finishes(s.campaign, programs.Counts{Total: readers, Sent: readers - 3, Failed: 3})
	var message programs.Message
	s.within(patience, "the deferred mail is given up", func() bool {
		message, err = s.API.Message(t.Context(), id)
		return err == nil && message.Status == "failed"
	})
	if message.Attempts != 4 || !strings.Contains(message.Error, "Mailbox full") {
		t.Errorf("want four attempts and the relay's words, got %+v", message)
	}
	s.arrived(s.settleMessages(), 0)
}

func TestBulkRelayDownLeavesTransactionalMailMoving(t *testing.T) {
	takeSeat(t)
	s := prepare(t)
	urgent := relay.Start(t, relay.Options{})
	s.set("POSTLANE_SMTP_URL", urgent.URL())
	s.set("POSTLANE_BULK_SMTP_URL", s.Relay.URL())
	s.Relay.Set(relay.Faults{Down: true})
	s.Start()
	s.send()
	s.within(recovery, "transactional mail passes", func() bool { return urgent.Count() >= 6 })

	s.Relay.Set(relay.Faults{})
	s.within(recovery, "newsletters move", func() bool { return s.newsletters() > 0 })
	s.finishes(s.campaign, programs.Counts{Total: readers, Sent: readers})
	if got := s.Relay.Count(); got != readers {
		t.Errorf("the bulk relay has %d mails, want %d", got, readers)
	}
}

func TestRelayConnectionsSilentForGood(t *testing.T) {
	t.Parallel()
	s := prepare(t)
	link := s.plug("POSTLANE_SMTP_URL", s.Relay.URL())
	s.play()
	s.atBody(20, link.forget)
	time.Sleep(time.Second) // What was on the wire is no sign of recovery.
	s.awaitMovement(recovery)
	s.within(patience, "the other newsletters arrive", func() bool { return s.newsletters() >= s.size-crashRepeats })
	link.cut() // In place of ten minutes, after which the unanswered mail goes again.
	link.mend()
	s.recovers(crashRepeats)
}
