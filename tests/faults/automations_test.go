package faults

import (
	"fmt"
	"slices"
	"sync"
	"testing"
	"time"

	"postlane/internal/testenv/programs"
	"postlane/internal/testenv/relay"
)

func mailStep(subject string) programs.Step {
	return programs.Step{Type: "mail", Subject: subject, Body: "Bonjour, {{ first_name }}"}
}

func TestWebAndMailerKilledInTheMiddleOfASeries(t *testing.T) {
	takeSeat(t)
	const people, gap = 60, 2 * time.Second
	s := prepare(t)
	s.Start()
	pause := programs.Step{Type: "wait", Seconds: int(gap.Seconds())}
	id, err := s.API.StartAutomation(t.Context(), programs.Automation{
		Name: "Series", ListID: s.List(people), Trigger: programs.Trigger{Type: "event", Name: "signed_up"},
		Steps: []programs.Step{mailStep("1"), pause, mailStep("2"), pause, mailStep("3")},
	})
	s.must(err)
	second := s.Launch("web", "POSTLANE_LISTEN=127.0.0.1:0")
	s.must(second.Ready(t.Context()))
	var events sync.WaitGroup
	for n := range 2 * people {
		events.Go(func() { s.must(s.API.ReportEvent(t.Context(), programs.Reader(n%people), "signed_up")) })
	}
	events.Wait()

	const crashes = 2
	for range crashes {
		s.atBody(people*3/4, func() { s.Web.Kill(); second.Kill(); s.Mailer.Kill() })
		time.Sleep(2 * gap) // Every wait runs out meanwhile.
		for _, program := range []*programs.Program{s.Web, second, s.Mailer} {
			s.must(program.Start(t.Context()))
		}
	}
	s.within(patience, "everybody has finished", func() bool {
		counts, err := s.API.People(t.Context(), id)
		return err == nil && counts.Ended["finished"] == people
	})

	for n := range people {
		// A mail that was on the wire in a crash repeats, with the same Message-ID.
		mails := slices.CompactFunc(s.Relay.MailsTo(programs.Reader(n)), func(a, b relay.Mail) bool {
			first, second := a.Parse(t), b.Parse(t)
			return first.Header.Get("Message-ID") == second.Header.Get("Message-ID")
		})
		var subjects []string
		for i, mail := range mails {
			subjects = append(subjects, mail.Parse(t).Subject)
			if i > 0 && mail.At.Sub(mails[i-1].At) < gap {
				t.Errorf("reader %d got mail %d only %s after the one before", n, i+1, mail.At.Sub(mails[i-1].At))
			}
		}
		if !slices.Equal(subjects, []string{"1", "2", "3"}) {
			t.Errorf("reader %d got the steps %q", n, subjects)
		}
	}
	if repeats := s.Relay.Count() - 3*people; repeats > crashes*crashRepeats {
		t.Errorf("%d mails were repeated", repeats)
	}
}

func TestTriggeredMailOvertakesAndAMassWaitsItsTurn(t *testing.T) {
	takeSeat(t)
	s := prepare(t)
	s.Start()
	list := s.List(200)
	id, err := s.API.StartAutomation(t.Context(), programs.Automation{
		Name: "Welcome", ListID: list, Trigger: programs.Trigger{Type: "subscribed"}, Steps: []programs.Step{mailStep("Welcome")},
	})
	s.must(err)
	s.must(s.Mailer.Term())
	awaitQueued := func(mails int) {
		s.within(patience, fmt.Sprint(mails, " mails are in the queue"), func() bool {
			var queued int
			s.must(s.DB.QueryRow(t.Context(), `SELECT count(*) FROM deliveries WHERE queued_at IS NOT NULL`).Scan(&queued))
			return queued >= mails
		})
	}
	s.campaign = s.Send(list, "News", "Bonjour")
	awaitQueued(200)
	s.must(s.API.Enrol(t.Context(), id, 200))
	s.must(s.API.Do(t.Context(), "POST", "/contacts", struct {
		Email   string  `json:"email"`
		ListIDs []int64 `json:"list_ids"`
	}{"ana@example.org", []int64{list}}, nil))
	awaitQueued(401)

	s.must(s.Mailer.Start(t.Context()))

	mails := s.Relay.Wait(t, 190)
	for i, mail := range mails[:190] {
		if subject := mail.Parse(t).Subject; subject == "Welcome" && (mail.To != "ana@example.org" || i > 3) {
			t.Fatalf("mail %d is the welcome to %s, while the campaign waits", i+1, mail.To)
		}
	}
	if len(s.Relay.MailsTo("ana@example.org")) == 0 {
		t.Error("the triggered mail has not arrived")
	}
}
