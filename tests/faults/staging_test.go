package faults

import (
	"strings"
	"testing"

	"postlane/internal/testenv/programs"
)

func TestStagingMailsOnlyTheListedPeopleAndSaysSo(t *testing.T) {
	takeSeat(t)
	s := prepare(t, "POSTLANE_ONLY_TO=Reader3@example.com, team.example")
	s.Start()
	s.must(s.API.ForgotPassword(t.Context(), programs.AdminEmail))
	for _, to := range []string{"customer@example.org", "ana@sub.team.example", "Ana@Team.example"} {
		_, err := s.API.SendMessage(t.Context(), to, "Your ticket", "Seat 12.")
		s.must(err)
	}
	s.campaign = s.Send(s.List(20), "News", "Hello")

	s.finishes(s.campaign, programs.Counts{Total: 20, Sent: 1, Skipped: 19})
	s.arrived([]string{programs.Reader(3), "Ana@team.example"}, 0)
	if s.Relay.Count() != 2 {
		t.Errorf("the relay has %d mails", s.Relay.Count())
	}
	read := s.operator()
	for _, page := range []string{"/admin/lists", "/admin/status"} {
		if _, body := read(s.URL + page); !strings.Contains(body, "only to reader3@example.com, team.example") {
			t.Errorf("%s has no banner", page)
		}
	}
}
