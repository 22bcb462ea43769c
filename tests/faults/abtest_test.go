package faults

import (
	"fmt"
	"net/http"
	"testing"
)

// Both programs die once among the test mails and once among the winner's, and
// the wait ends while they are down.
func TestWebAndMailerKilledInAnABTest(t *testing.T) {
	takeSeat(t)
	s := prepare(t)
	s.size = 300
	s.Start()
	var created struct{ ID int64 }
	s.must(s.API.Do(t.Context(), http.MethodPost, "/campaigns", map[string]any{
		"subject": "A", "body": "News", "list_ids": []int64{s.List(s.size)}, "track": true,
		"ab_test": map[string]any{"share": 40, "wait_minutes": 60, "versions": []map[string]string{{"subject": "B"}, {"subject": "C"}}},
	}, &created))
	s.campaign, s.app = created.ID, startApplication(t, s.API)
	killBoth := func() {
		s.Mailer.Kill()
		s.Web.Kill()
	}
	restartBoth := func() {
		s.must(s.Web.Start(t.Context()))
		s.must(s.Mailer.Start(t.Context()))
	}
	s.Control(s.campaign, "send")

	s.atBody(20, killBoth)
	restartBoth()
	s.within(patience, "the wait begins", func() bool {
		var state struct {
			Due string `json:"winner_due_at"`
		}
		err := s.API.Do(t.Context(), http.MethodGet, fmt.Sprintf("/campaigns/%d", s.campaign), nil, &state)
		return err == nil && state.Due != ""
	})
	killBoth()
	_, err := s.DB.Exec(t.Context(), `
		WITH clicked AS (
			INSERT INTO activity SELECT campaign_id, contact_id, 'https://example.org', now(), now(), 1 FROM ab_readers WHERE version = 2
		) UPDATE campaigns SET winner_due_at = now()`)
	s.must(err)
	restartBoth()
	s.atBody(20, killBoth)
	restartBoth()

	s.completes(3 * crashRepeats)
	subjects, readersOf := map[string]string{}, map[string]int{}
	for _, mail := range newslettersIn(s.Relay.Mails()) {
		subject := mail.Parse(t).Subject
		if first, repeated := subjects[mail.To]; !repeated {
			subjects[mail.To] = subject
			readersOf[subject]++
		} else if first != subject {
			t.Errorf("%s got the versions %s and %s", mail.To, first, subject)
		}
	}
	if readersOf["A"] != 40 || readersOf["B"] != 40 || readersOf["C"] != 220 {
		t.Errorf("the versions reached %v, want 40 each and the other 180 for C", readersOf)
	}
}
