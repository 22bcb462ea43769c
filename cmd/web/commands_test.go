package main

import (
	"bytes"
	"os/exec"
	"regexp"
	"strings"
	"testing"
	"time"

	"postlane/internal/access/account"
	"postlane/internal/access/staff"
	"postlane/internal/testenv"
	"postlane/internal/testenv/programs"
)

func output(command *exec.Cmd) (stdout, stderr string, err error) {
	var complaints bytes.Buffer
	command.Stderr = &complaints
	printed, err := command.Output()
	return string(printed), complaints.String(), err
}

func TestCommands(t *testing.T) {
	s := programs.Prepare(t)
	web := func(args ...string) (string, string, error) { return output(s.Command(t.Context(), "web", args...)) }

	printed, _, err := web("apikey", "create", "Shop")
	testenv.Must(t, err)
	key, err := staff.NewKeys(s.DB).Check(t.Context(), strings.TrimSuffix(printed, "\n"))
	if err != nil || key.Name != "Shop" || len(key.Scopes) != len(staff.Scopes()) {
		t.Errorf("apikey create printed %q: %+v, %v", printed, key, err)
	}

	for cause, args := range map[string][]string{
		"Name the key":       {"apikey", "create", " "},
		"Nobody on the team": {"admin", "recover", "typo@example.org"},
		"unexpected":         {"apikeys"},
	} {
		if printed, complaint, err := web(args...); err == nil || printed != "" || !strings.Contains(complaint, cause) {
			t.Errorf("%v printed %q and %q: %v", args, printed, complaint, err)
		}
	}

	printed, _, err = web("admin", "recover", "--make-admin", "new@example.org")
	testenv.Must(t, err)
	secret := strings.TrimSuffix(strings.TrimPrefix(printed, s.URL+account.ResetPath), "\n")
	session, err := account.New(s.DB, testenv.Config(t)).UseLink(t.Context(), secret, "correct horse", staff.Profile{}, time.Now())
	testenv.Must(t, err)
	if member, err := staff.Get(t.Context(), s.DB, session.StaffID); err != nil || member.Role != staff.Admin {
		t.Errorf("recovered %+v, %v", member, err)
	}
}

func TestFirstStartPrintsASetupLinkOrTakesTheAdminFromTheEnvironment(t *testing.T) {
	s := programs.Prepare(t)
	setupLink := regexp.MustCompile(regexp.QuoteMeta(s.URL+account.SetupPath) + `(\w+)`)
	startAndStop := func(settings ...string) string {
		web := s.Launch("web", settings...)
		testenv.Must(t, web.Ready(t.Context()))
		testenv.Must(t, web.Term())
		return web.Output()
	}
	accounts := account.New(s.DB, testenv.Config(t))

	link := setupLink.FindStringSubmatch(startAndStop("POSTLANE_ADMIN_EMAIL=", "POSTLANE_ADMIN_PASSWORD="))
	if link == nil || accounts.CheckSetupLink(t.Context(), link[1]) != nil {
		t.Fatalf("setup link = %q", link)
	}

	weak := s.Command(t.Context(), "web")
	weak.Env = append(weak.Env, "POSTLANE_ADMIN_PASSWORD=weak")
	if _, complaint, err := output(weak); err == nil || !strings.Contains(complaint, "POSTLANE_ADMIN_PASSWORD: A password has 8") {
		t.Errorf("a weak password gave %q, %v", complaint, err)
	}

	if printed := startAndStop(); strings.Contains(printed, programs.AdminPassword) {
		t.Errorf("the password is in the log: %s", printed)
	}
	startAndStop("POSTLANE_ADMIN_EMAIL=second@example.org")
	admins, err := staff.Admins(t.Context(), s.DB)
	if err != nil || len(admins) != 1 || admins[0].Email != programs.AdminEmail {
		t.Errorf("admins = %+v, %v", admins, err)
	}
}
