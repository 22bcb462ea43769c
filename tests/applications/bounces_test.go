package applications

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"postlane/internal/access/staff"
	"postlane/internal/bounce"
	"postlane/internal/testenv"
	"postlane/internal/testenv/install"
)

func TestDeliverabilityExamples(t *testing.T) { inBothManuals(t, testDeliverabilityExamples) }

func testDeliverabilityExamples(t *testing.T, m manual) {
	for _, to := range []string{"ana@example.org", "bo@example.org"} {
		_, err := m.API.SendMessage(t.Context(), to, "Hello", "Welcome")
		testenv.Must(t, err)
	}
	password, err := bounce.TurnOn(t.Context(), m.DB, staff.Operator(), bounce.Postmark, false)
	testenv.Must(t, err)
	toBo := m.wantMail("bo@example.org", "Hello", "Welcome")
	shell := m.examples("deliverability.md", install.Curl, "KEY="+m.API.Key, "ID="+toBo.Header.Get("X-Postlane-Id"),
		"ADDRESS="+strings.Replace(m.URL, "//", "//postlane:"+password+"@", 1)+"/notifications/postmark")
	returned := "From: MAILER-DAEMON@example.org\r\n\r\nYour message could not be delivered.\r\n\r\n<ana@example.org>:\r\n550 5.1.1 No such user\r\n\r\n" +
		"--- Below is a copy of the message.\r\n\r\n" + string(m.Relay.WaitFor(t, "ana@example.org", 1)[0].Data)
	testenv.Must(t, os.WriteFile(filepath.Join(shell.Dir, "returned.eml"), []byte(returned), 0o600))

	output, err := shell.CombinedOutput()
	if want := `"kind":"hard","recipient":"ana@example.org","matched":true`; err != nil || !strings.Contains(string(output), want) {
		t.Fatalf("the examples give %s (%v), want %s", output, err, want)
	}
	var suppressed struct {
		Items []struct{ Email, Reason string }
	}
	testenv.Must(t, m.API.Do(t.Context(), "GET", "/suppressions", nil, &suppressed))
	reasons := map[string]string{}
	for _, item := range suppressed.Items {
		reasons[item.Email] = item.Reason
	}
	if reasons["ana@example.org"] != "bounced" || reasons["bo@example.org"] != "complained" {
		t.Errorf("suppressed: %v", reasons)
	}
}
