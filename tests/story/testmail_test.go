package story

import (
	"net/http"
	"strings"
	"testing"

	"postlane/internal/testenv/browser"
	"postlane/internal/testenv/programs"
	"postlane/internal/testenv/relay"
)

func TestRelaysRefusalOfATestIsShownWhereItWasAskedFor(t *testing.T) {
	const words = "Mailbox is on holiday"
	s, b := story{programs.Start(t), t}, browser.New(t)
	s.Relay.Set(relay.Faults{Answer: func(step relay.Step, mail relay.Mail) string {
		if step == relay.AtRcpt && strings.HasPrefix(mail.To, "away") {
			return "550 5.1.1 " + words
		}
		return ""
	}})
	if _, err := s.API.CreateCampaign(t.Context(), programs.Draft{Subject: "Hi", Format: "markdown", Body: "Hello", ListIDs: []int64{s.List(1)}}); err != nil {
		t.Fatal(err)
	}
	s.signIn(b)

	for name, page := range map[string]string{"campaign": "/admin/campaigns/1/edit", "template": "/admin/templates/new?design=markdown"} {
		b.Open(s.URL + page)
		b.Fill("[name=test_to]", "away-"+name+"@example.org")
		b.Click("#send-test")
		b.WaitText("#test-state", words)
	}
	err := s.API.Do(t.Context(), http.MethodPost, "/campaigns/1/test", map[string][]string{"to": {"away@example.org"}}, nil)
	if err == nil || !strings.Contains(err.Error(), words) {
		t.Errorf("the API answers %v", err)
	}
}
