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

// addRelay gives the scene a second relay.
func (s *scene) addRelay(options, rate string) *relay.Server {
	second := relay.Start(s.t, relay.Options{})
	s.set("POSTLANE_SMTP_URL_2", second.URL()+options)
	s.set("POSTLANE_RATE_2", rate)
	return second
}

func TestSpareTakesTheMailWhileTheFirstRelayFailsAndThenGivesItBack(t *testing.T) {
	t.Parallel()
	for name, fault := range map[string]relay.Faults{
		"down":             {Down: true},
		"hangs":            {HangAt: relay.AtMail},
		"account refused":  {QuotaSpent: true},
		"everyone refused": answerAt(relay.AtRcpt, "550 Nope"),
	} {
		t.Run(name, func(t *testing.T) {
			takeSeat(t)
			s := prepare(t, usualDelays)
			spare := s.addRelay("", sceneRate)
			s.size = 100
			s.Start()
			s.campaign = s.Send(s.List(s.size), "First", "Hello")
			s.finishes(s.campaign, programs.Counts{Total: s.size, Sent: s.size})
			if s.Relay.WaitFor(t, programs.AdminEmail, 1); spare.Count() > 0 {
				t.Fatal("the spare got mail while the first relay worked")
			}

			s.Relay.Set(fault)
			s.must(s.API.ForgotPassword(t.Context(), programs.AdminEmail))
			spare.WaitFor(t, programs.AdminEmail, 1)
			s.campaign = s.Send(s.List(2000), "Second", "Hello")
			read := s.operator()
			s.within(recovery, "the status page and a metric name the failing relay", func() bool {
				_, page := read(s.URL + "/admin/status")
				_, metrics := read(s.Web.MetricsURL + "/metrics")
				return strings.Contains(page, "The relay "+s.Relay.Addr()+" is failing") && spare.Count() > 30 &&
					strings.Contains(metrics, fmt.Sprintf("postlane_relay_up{relay=%q} 0", s.Relay.Addr()))
			})

			before := s.Relay.Count()
			s.Relay.Set(relay.Faults{})
			s.within(recovery, "mail returns to the first relay", func() bool { return s.Relay.Count() > before+10 })
			atSpare, atFirst := spare.Count(), s.Relay.Count()
			s.Relay.Wait(t, atFirst+30)
			if late := spare.Count() - atSpare; late > crashRepeats || s.Campaign(s.campaign).Counts.Failed > 0 {
				t.Errorf("the spare got %d more mails, and the campaign is %+v", late, s.Campaign(s.campaign))
			}
		})
	}
}

func TestSpareTakesOverWhenTheDayIsSpentAndTheLogNamesEachRelay(t *testing.T) {
	takeSeat(t)
	s := prepare(t, "POSTLANE_RATE=30/s,50/day")
	spare := s.addRelay("", sceneRate)
	s.Start()
	s.campaign = s.Send(s.List(100), "News", "Hello")
	s.finishes(s.campaign, programs.Counts{Total: 100, Sent: 100})
	if first, second := s.newsletters(), len(newslettersIn(spare.Mails())); first != 49 || second != 51 {
		t.Errorf("the first relay has %d newsletters, and the spare %d", first, second)
	}
	for id, want := range map[int]string{1: s.Relay.Addr(), 100: spare.Addr()} {
		var mail struct{ Relay string }
		if s.must(s.API.Do(t.Context(), http.MethodGet, fmt.Sprint("/deliveries/", id), nil, &mail)); mail.Relay != want {
			t.Errorf("the log says that mail %d went by %q", id, mail.Relay)
		}
	}
}

func TestSharedRelaysEachKeepTheirOwnQuota(t *testing.T) {
	takeSeat(t)
	s := prepare(t, "POSTLANE_RATE=10/s", "POSTLANE_PREFETCH=")
	second := s.addRelay("&share=on", "5/s")
	s.Start()
	s.campaign = s.Send(s.List(150), "News", "Hello")
	s.finishes(s.campaign, programs.Counts{Total: 150, Sent: 150})
	if s.quotaHeld(); second.Count() < 10 {
		t.Errorf("the second relay has only %d mails", second.Count())
	}
	s.set("POSTLANE_RATE", "5/s")
	s.Relay = second
	s.quotaHeld()
}

func TestConnectionsFollowTheNeed(t *testing.T) {
	t.Parallel()
	for name, c := range map[string]struct {
		rate                 string
		allowed, least, most int
	}{
		"the default rate":    {"200/min", 100, 1, 3},
		"a faster rate":       {"50/s", 100, 8, 32},
		"a relay that limits": {"50/s", 5, 4, 5},
	} {
		t.Run(name, func(t *testing.T) {
			takeSeat(t)
			s := prepare(t, "POSTLANE_RATE="+c.rate, "POSTLANE_PREFETCH=")
			var sending, most, refused atomic.Int64
			s.Relay.Set(relay.Faults{Answer: func(step relay.Step, _ relay.Mail) string {
				switch {
				case step == relay.AtGreeting && s.Relay.Open() > c.allowed:
					refused.Add(1)
					return "421 4.7.0 Too many connections"
				case step == relay.AtBody:
					most.Store(max(most.Load(), sending.Add(1)))
					time.Sleep(400 * time.Millisecond)
					sending.Add(-1)
				}
				return ""
			}})
			s.size = map[string]int{"200/min": 20, "50/s": 150}[c.rate]
			s.Start()
			s.campaign = s.Send(s.List(s.size), "News", "Hello")
			s.finishes(s.campaign, programs.Counts{Total: s.size, Sent: s.size})
			s.arrived(s.readers(), 0)
			if got := int(most.Load()); got < c.least || got > c.most || refused.Load() > 20 {
				t.Errorf("up to %d mails were on the wire, and %d connections were refused", got, refused.Load())
			}
		})
	}
}

func TestMailSentBeforeANewWindowCountsInIt(t *testing.T) {
	t.Parallel()
	for _, before := range []string{"off", "50/s"} {
		t.Run(before, func(t *testing.T) {
			takeSeat(t)
			s := prepare(t, "POSTLANE_RATE="+before)
			s.Start()
			list := s.List(60)
			s.campaign = s.Send(list, "First", "Hello")
			s.Relay.WaitFor(t, programs.AdminEmail, 1) // The notice of its end is the 61st mail.
			s.must(s.Mailer.Term())
			s.must(s.Web.Term())
			s.set("POSTLANE_RATE", "100/day")
			s.Start()

			s.campaign = s.Send(list, "Second", "Hello")
			read := s.operator()
			s.within(recovery, "newsletters have used their share", func() bool {
				_, page := read(s.URL + "/admin/status")
				return strings.Contains(page, "have used their share") && s.Relay.Count() >= 98
			})
			if time.Sleep(2 * time.Second); s.Relay.Count() != 98 {
				t.Errorf("the relay got %d mails that day", s.Relay.Count())
			}
		})
	}
}
