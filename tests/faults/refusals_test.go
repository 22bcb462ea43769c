package faults

import (
	"fmt"
	"net/http"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"postlane/internal/testenv/programs"
	"postlane/internal/testenv/relay"
)

const (
	badDomain    = "bad.example"
	accessDenied = "550 5.4.1 Recipient address rejected: Access denied"
	// The product's own delays are far longer than these tests, which so show that nothing waits for them.
	usualDelays = "POSTLANE_RETRY_DELAYS="
)

// refuseDomain makes the relay answer for the bad domain, and counts how often it has.
func (s *scene) refuseDomain(reply string) (tries *atomic.Int64) {
	tries = new(atomic.Int64)
	s.Relay.Set(relay.Faults{Answer: func(step relay.Step, mail relay.Mail) string {
		if step != relay.AtRcpt || !strings.HasSuffix(mail.To, "@"+badDomain) {
			return ""
		}
		tries.Add(1)
		return reply
	}})
	return tries
}

// mixedList makes a list of good readers, then bad ones, then good ones again.
func (s *scene) mixedList(before, bad, after int) int64 {
	s.t.Helper()
	var file strings.Builder
	for number := range before + bad + after {
		if number >= before && number < before+bad {
			fmt.Fprintf(&file, "reader%d@%s\n", number, badDomain)
		} else {
			fmt.Fprintln(&file, programs.Reader(number))
		}
	}
	list, err := s.API.CreateList(s.t.Context(), fmt.Sprint("Mixed ", before, bad, after))
	s.must(err)
	s.must(s.API.Import(s.t.Context(), list, strings.NewReader("email\n"+file.String())))
	return list
}

func TestResetBehindRefusedMailWaitsAsBehindGoodMail(t *testing.T) {
	t.Parallel()
	for _, priority := range []int{2, 3} {
		t.Run(fmt.Sprint("priority ", priority), func(t *testing.T) {
			takeSeat(t)
			s := prepare(t, usualDelays)
			tries := s.refuseDomain(accessDenied)
			s.Start()
			var last struct{ ID int64 }
			for number := range 30 {
				message := map[string]any{"to": fmt.Sprintf("c%d@%s", number, badDomain), "subject": "Code", "text": "1234", "priority": priority}
				s.must(s.API.Do(t.Context(), http.MethodPost, "/messages", message, &last))
			}
			s.must(s.API.ForgotPassword(t.Context(), programs.AdminEmail))

			s.Relay.WaitFor(t, programs.AdminEmail, 1)
			s.within(recovery, "the refused mail has failed", func() bool {
				message, err := s.API.Message(t.Context(), last.ID)
				return err == nil && message.Status == "failed"
			})
			// Counted in tries, not in time. The benchmark has the milliseconds.
			if tries.Load() > 30 || strings.Contains(s.Mailer.Output(), "takes no mail") {
				t.Errorf("30 refused mails took %d tries, or stopped the sending", tries.Load())
			}
		})
	}
}

func TestRefusedReadersFailAndTheirCampaignFinishes(t *testing.T) {
	t.Parallel()
	for name, c := range map[string]struct {
		before, bad, after int
		reply              string
	}{
		"fifty in a row":      {0, 50, 20, accessDenied},
		"the last seven":      {20, 7, 0, accessDenied},
		"relay access denied": {20, 1, 0, "554 5.7.1 Relay access denied"},
	} {
		t.Run(name, func(t *testing.T) {
			takeSeat(t)
			s := prepare(t, usualDelays)
			s.refuseDomain(c.reply)
			s.Start()
			s.campaign = s.Send(s.mixedList(c.before, c.bad, c.after), "News", "Hello")
			s.finishes(s.campaign, programs.Counts{Total: c.before + c.bad + c.after, Sent: c.before + c.after, Failed: c.bad})
			if strings.Contains(s.Mailer.Output(), "takes no mail") {
				t.Error("the sending stopped")
			}
		})
	}
}

func TestOnlyTheDomainThatDefersWaits(t *testing.T) {
	takeSeat(t)
	s := prepare(t, "POSTLANE_RETRY_DELAYS=1h")
	tries := s.refuseDomain("451 4.7.650 The mail server has been temporarily rate limited")
	s.Start()
	first, next := s.mixedList(10, 40, 0), s.List(20)
	deferred := s.Send(first, "First", "Hello")
	s.campaign = s.Send(next, "Next", "Hello")

	s.finishes(s.campaign, programs.Counts{Total: 20, Sent: 20})
	if got := s.Campaign(deferred); got.Counts != (programs.Counts{Total: 50, Sent: 10, Retrying: 40}) || tries.Load() > 10 {
		t.Errorf("after %d tries at that domain, the first campaign is %+v", tries.Load(), got)
	}
	read := s.operator()
	s.within(recovery, "the status page has the relay's words", func() bool {
		_, body := read(s.URL + "/admin/status")
		return strings.Contains(body, "rate limited") && !strings.Contains(body, "leaving normally")
	})

	var answer map[string]int
	s.must(s.API.Do(t.Context(), http.MethodPost, fmt.Sprintf("/campaigns/%d/give-up", deferred), nil, &answer))
	s.finishes(deferred, programs.Counts{Total: 50, Sent: 10, Failed: answer["given_up"]})
}

func TestRelayThatAnswersEachBodyAfterAMinuteGivesEachReaderOneCopy(t *testing.T) {
	t.Parallel()
	s := prepare(t, "POSTLANE_RATE=", "POSTLANE_PREFETCH=")
	s.Relay.Set(relay.Faults{Answer: func(step relay.Step, mail relay.Mail) string {
		if step == relay.AtBody && isNewsletter(mail) {
			time.Sleep(time.Minute)
		}
		return ""
	}})
	s.size = 4
	s.Start()
	s.campaign = s.Send(s.List(s.size), "News", "Hello")
	time.Sleep(pastLease)
	s.must(s.API.ForgotPassword(t.Context(), programs.AdminEmail))
	if s.Relay.WaitFor(t, programs.AdminEmail, 1); s.newsletters() > 0 {
		t.Error("the reset waited for a slow answer")
	}
	s.finishes(s.campaign, programs.Counts{Total: s.size, Sent: s.size})
	s.arrived(s.readers(), 0)
}

func TestGreylistingSpendsNoneOfTheDaysQuota(t *testing.T) {
	t.Parallel()
	for _, at := range []relay.Step{relay.AtRcpt, relay.AtBody} {
		t.Run(string(at), func(t *testing.T) {
			takeSeat(t)
			s := prepare(t, "POSTLANE_RATE=30/s,50/day")
			s.Relay.Set(firstTime(at, "451 4.7.1 Try again later", func(int) bool { return true }))
			s.size = 49
			s.Start()
			s.campaign = s.Send(s.List(s.size), "News", "Hello")
			s.finishes(s.campaign, programs.Counts{Total: s.size, Sent: s.size})
		})
	}
}

func TestStatusHasTheWordsOfARelayThatFallsWithOnlyDeferredMailLeft(t *testing.T) {
	takeSeat(t)
	s := prepare(t, "POSTLANE_RETRY_DELAYS=3s,3s,3s,3s,1h")
	s.refuseDomain("452 4.2.2 Mailbox full")
	s.Start()
	s.campaign = s.Send(s.mixedList(0, 2, 0), "News", "Hello")
	s.within(patience, "the mail is deferred", func() bool { return s.Campaign(s.campaign).Counts.Retrying == 2 })
	s.Relay.Set(relay.Faults{Down: true})
	read := s.operator()
	s.within(recovery, "a banner says why", func() bool {
		_, body := read(s.URL + "/admin/lists")
		return strings.Contains(body, "closed the connection")
	})
}

func TestMissingMailboxesCountOnceAsBounces(t *testing.T) {
	takeSeat(t)
	s := prepare(t)
	s.refuseDomain("550 no such user")
	s.Start()
	s.campaign = s.Send(s.mixedList(3, 2, 3), "News", "Hello")
	s.finishes(s.campaign, programs.Counts{Total: 8, Sent: 6, Failed: 2})
	if _, report := s.operator()(fmt.Sprint(s.URL, "/admin/campaigns/", s.campaign)); !strings.Contains(report, "2 hard") {
		t.Errorf("the report does not count two hard bounces:\n%s", report)
	}
}

func TestMailWhoseBlameIsOpenNeverReadsFailed(t *testing.T) {
	takeSeat(t)
	s := prepare(t)
	s.size = 60
	s.Relay.Set(answerAt(relay.AtBody, "554 Transaction failed"))
	s.Start()
	s.campaign = s.Send(s.List(s.size), "News", "Hello")
	s.within(patience, "many mails have been refused", func() bool {
		counts := s.Campaign(s.campaign).Counts
		if counts.Failed > 0 {
			t.Fatalf("the campaign reads %+v", counts)
		}
		return counts.Retrying >= 20
	})
	s.Relay.Set(relay.Faults{})
	s.finishes(s.campaign, programs.Counts{Total: s.size, Sent: s.size})
}
