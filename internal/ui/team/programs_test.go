package team_test

import (
	"io"
	"net/http"
	"net/http/cookiejar"
	"net/url"
	"strings"
	"testing"

	"postlane/internal/testenv"
	"postlane/internal/testenv/programs"
	"postlane/internal/testenv/relay"
)

func TestRefusedInvitationShowsTheRelaysWords(t *testing.T) {
	s := programs.Start(t)
	s.Relay.Set(relay.Faults{Answer: func(step relay.Step, _ relay.Mail) string {
		return map[relay.Step]string{relay.AtRcpt: "550 5.1.1 No such user here"}[step]
	}})
	jar, err := cookiejar.New(nil)
	testenv.Must(t, err)
	post := func(path string, form url.Values) string {
		answer, err := (&http.Client{Jar: jar}).PostForm(s.URL+path, form)
		testenv.Must(t, err)
		defer answer.Body.Close()
		page, err := io.ReadAll(answer.Body)
		testenv.Must(t, err)
		return string(page)
	}
	post("/sign-in", url.Values{"email": {programs.AdminEmail}, "password": {programs.AdminPassword}})

	page := post("/admin/settings/team", url.Values{"email": {"bo@example.org"}, "role": {"editor"}})

	if !strings.Contains(page, "No such user here") || strings.Contains(page, "on its way") {
		t.Errorf("the page does not show the refusal:\n%s", page)
	}
}
