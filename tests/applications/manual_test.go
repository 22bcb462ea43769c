// Package applications runs the manual's examples for applications, as they
// are written, against the real programs.
package applications

import (
	"bytes"
	"encoding/json"
	"fmt"
	"image"
	"image/png"
	"net"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"postlane/internal/access/staff"
	"postlane/internal/testenv"
	"postlane/internal/testenv/feedtest"
	"postlane/internal/testenv/install"
	"postlane/internal/testenv/process"
	"postlane/internal/testenv/programs"
	"postlane/internal/testenv/relay"
	"postlane/internal/webhook"
)

var codeBlock = regexp.MustCompile("(?s)```(sh|python)\n(.*?)```")

// manual is a running Postlane, and the ports that stand for the manual's.
type manual struct {
	*programs.Stack
	t            *testing.T
	ports        *strings.Replacer
	receiverPort int
	released     bool // The pages are those of the release.
}

func start(t *testing.T) manual {
	t.Helper()
	t.Parallel()
	smtpPort, err := process.FreePort()
	testenv.Must(t, err)
	receiverPort, err := process.FreePort()
	testenv.Must(t, err)
	s := programs.Start(t, "POSTLANE_RATE=off", "POSTLANE_WEBHOOKS_ALLOW_PRIVATE=true", "POSTLANE_SUBMISSION_LISTEN="+process.Loopback(smtpPort))
	blog := feedtest.Start(t, feedtest.Post("Spring", time.Now()))
	ports := strings.NewReplacer("http://localhost:8080", s.URL, "https://blog.example.org/feed.xml", blog.URL,
		"2525", strconv.Itoa(smtpPort), "9000", strconv.Itoa(receiverPort))
	return manual{Stack: s, t: t, ports: ports, receiverPort: receiverPort}
}

// page returns a page of the manual with this Postlane's ports in it.
func (m manual) page(name string) string {
	m.t.Helper()
	text, err := os.ReadFile(filepath.Join("..", "..", "docs", name))
	if m.released {
		text, err = exec.CommandContext(m.t.Context(), "git", "show", programs.Release+":docs/"+name).Output()
	}
	testenv.Must(m.t, err)
	return m.ports.Replace(string(text))
}

// examples prepares one shell that runs all examples of some pages in order, and
// stops at the first that fails.
func (m manual) examples(pages string, client install.Program, variables ...string) *exec.Cmd {
	m.t.Helper()
	tool, err := client.Get(m.t.Context())
	testenv.Must(m.t, err)
	script := []string{`curl() { command curl --fail-with-body --noproxy '*' --silent --show-error --write-out '%{stderr}\ncalled %{method} %{url}\n' "$@"; }`}
	var text strings.Builder
	for page := range strings.FieldsSeq(pages) {
		text.WriteString(m.page(page))
	}
	for _, block := range codeBlock.FindAllStringSubmatch(text.String(), -1) {
		if block[1] == "sh" {
			script = append(script, block[2])
			continue
		}
		python, err := install.Python.Get(m.t.Context())
		testenv.Must(m.t, err)
		// With exec, ending the shell ends a server too. It is a page's last example.
		script = append(script, fmt.Sprintf("exec %q - <<'END'\n%sEND\n", python.Path, block[2]))
		tool.Env = append(python.Env, tool.Env...)
	}
	cmd := exec.CommandContext(m.t.Context(), "sh", "-ec", fmt.Sprintf("PATH=%q:$PATH\n%s", m.Bin+":"+filepath.Dir(tool.Path), strings.Join(script, "\n")))
	cmd.Dir, cmd.Env = m.t.TempDir(), slices.Concat(os.Environ(), tool.Env, m.Settings, variables)
	var logo bytes.Buffer
	testenv.Must(m.t, png.Encode(&logo, image.NewGray(image.Rect(0, 0, 8, 8))))
	testenv.Must(m.t, os.WriteFile(filepath.Join(cmd.Dir, "logo.png"), logo.Bytes(), 0o600))
	return cmd
}

func (m manual) run(page string, client install.Program) string {
	m.t.Helper()
	output, err := m.examples(page, client).CombinedOutput()
	if err != nil {
		m.t.Fatalf("%s: %v\n%s", page, err, output)
	}
	return string(output)
}

func (m manual) wantMail(to, subject, text string) relay.Message {
	m.t.Helper()
	mail := m.Relay.WaitFor(m.t, to, 1)[0].Parse(m.t)
	if mail.Subject != subject || !strings.Contains(mail.Text, text) {
		m.t.Errorf("%s got %q: %q", to, mail.Subject, mail.Text)
	}
	return mail
}

// inBothManuals runs a test on today's pages, and on those that programs may have been written from.
func inBothManuals(t *testing.T, test func(*testing.T, manual)) {
	t.Parallel()
	for name, released := range map[string]bool{"today": false, "released": true} {
		t.Run(name, func(t *testing.T) {
			m := start(t)
			m.released = released
			test(t, m)
		})
	}
}

func TestAPIExamples(t *testing.T) { inBothManuals(t, testAPIExamples) }

func testAPIExamples(t *testing.T, m manual) {
	pages := "api.md"
	if !m.released {
		pages += " forms.md automations.md import.md"
	}
	output := m.run(pages, install.Curl)
	if !strings.Contains(output, "bo@example.org,Bo,,subscribed,Lyon") {
		t.Errorf("no export in:\n%s", output)
	}
	for _, answer := range []string{`"email":"dee@example.net","external_id":"u42"`, `{"id":2,"changed":1}`, `{"changed":1,"lifted":0}`, `"secret":"whsec_`} {
		if !m.released && !strings.Contains(output, answer) {
			t.Errorf("no %s in:\n%s", answer, output)
		}
	}
	m.wantMail("ana@example.org", "Reset your password", "https://example.com/reset/7f3a")
	m.wantMail("bo@example.org", "Hello, Bo", "for March")
	m.wantMail("cy@example.org", "Hello, Cy", "for March")
	if files := m.wantMail("zoe@example.org", "Commande 1042", "Thé & biscuits").Attachments; len(files) != 1 || string(files[0].Data) != "Total: 12 EUR\n" {
		t.Errorf("the receipt has the attachments %+v", files)
	}
	if !m.released {
		m.wantExamplesOfNewCalls(output)
		m.wantMail("hal@example.org", "Shipped", "on its way")
		if !strings.Contains(output, `"metadata":{"booking":1042}`) || !strings.Contains(output, `"reason":"cancelled"`) {
			t.Errorf("the reminder was not found and cancelled:\n%s", output)
		}
	}
	testenv.Eventually(t, "the message counts as sent, and its body is gone", func() bool {
		message, err := m.API.Message(t.Context(), 1)
		testenv.Must(t, err)
		var kept bool
		testenv.Must(t, m.DB.QueryRow(t.Context(), `SELECT EXISTS (SELECT FROM messages WHERE id = 1)`).Scan(&kept))
		return message == programs.Message{Status: "sent", Attempts: 1} && !kept
	})
	if log := m.Web.Output() + m.Mailer.Output(); strings.Contains(log, "7f3a") || strings.Contains(log, "pl_") {
		t.Errorf("the log holds a secret:\n%s", log)
	}
}

// wantExamplesOfNewCalls checks that the examples made every call that the release lacks.
func (m manual) wantExamplesOfNewCalls(output string) {
	m.t.Helper()
	released, err := exec.CommandContext(m.t.Context(), "git", "grep", "Route:", programs.Release, "--", ":/internal/api").Output()
	testenv.Must(m.t, err)
	var reference struct {
		Paths map[string]map[string]struct{}
	}
	testenv.Must(m.t, m.API.Do(m.t.Context(), http.MethodGet, "/openapi.json", nil, &reference))
	parameter := regexp.MustCompile(`\{\w+\}`)
	for path, calls := range reference.Paths {
		for method := range calls {
			made := regexp.MustCompile(`(?i)called ` + method + ` \S+/api/v1` + parameter.ReplaceAllString(path, `\w+`) + `[?\n]`)
			isNew := !bytes.Contains(released, []byte(strconv.Quote(strings.ToUpper(method)+" "+path)))
			if isNew && !made.MatchString(output) {
				m.t.Errorf("%s %s has no example", method, path)
			}
		}
	}
}

func TestScheduledMessageLeavesAtItsTimeAndItsLinkLeadsOn(t *testing.T) {
	m := start(t)
	at := time.Now().Add(1500 * time.Millisecond)
	message := fmt.Sprintf(`{"to": "ana@example.org", "subject": "Soon", "text": "https://example.org/a?b=1&c", "track": true, "send_at": %q}`, at.Format(time.RFC3339Nano))
	testenv.Must(t, m.API.Do(t.Context(), http.MethodPost, "/messages", json.RawMessage(message), nil))

	mail := m.Relay.WaitFor(t, "ana@example.org", 1)[0]
	if mail.At.Before(at) {
		t.Errorf("it came %s early", at.Sub(mail.At))
	}
	click, err := http.NewRequestWithContext(t.Context(), http.MethodGet, regexp.MustCompile(`http://[^"]+/c/[^"]+`).FindString(mail.Parse(t).HTML), nil)
	testenv.Must(t, err)
	click.Header.Set("User-Agent", "Mozilla/5.0 (X11; Linux x86_64) Firefox/140.0")
	answer, err := http.DefaultTransport.RoundTrip(click)
	testenv.Must(t, err)
	defer answer.Body.Close()
	if to := answer.Header.Get("Location"); to != "https://example.org/a?b=1&c" {
		t.Errorf("the link leads to %q", to)
	}
	testenv.Eventually(t, "the log has its sender and the click", func() bool {
		var logged struct {
			From      string
			ClickedAt time.Time `json:"clicked_at"`
		}
		testenv.Must(t, m.API.Do(t.Context(), http.MethodGet, "/messages/1", nil, &logged))
		return logged.From == mail.From && !logged.ClickedAt.IsZero()
	})
}

func TestSubmissionExamples(t *testing.T) { inBothManuals(t, testSubmissionExamples) }

func testSubmissionExamples(t *testing.T, m manual) {
	m.run("smtp-submission.md", install.Swaks)
	m.wantMail("ana@example.org", "Reset your password", "")
	for _, to := range []string{"bo@example.org", "cy@example.org", "books@example.com"} {
		mail := m.wantMail(to, "Votre reçu", "Merci, à bientôt !")
		if mail.Header.Get("Cc") != "cy@example.org" || mail.Header.Has("Bcc") || len(mail.Attachments) != 1 {
			t.Errorf("%s got %+v", to, mail)
		}
	}
	testenv.Must(t, m.Web.Term())
}

func TestWebhookExampleHearsEveryEvent(t *testing.T) { inBothManuals(t, testWebhookExample) }

func testWebhookExample(t *testing.T, m manual) {
	ctx := t.Context()
	address := "http://" + process.Loopback(m.receiverPort)
	_, secret, err := webhook.Create(ctx, m.DB, staff.Operator(), webhook.Guard{AllowPrivate: true}, webhook.Endpoint{URL: address, Events: webhook.Types(), Enabled: true})
	testenv.Must(t, err)
	receiver, err := process.Start(m.examples("webhooks.md", install.Python, "WEBHOOK_SECRET="+secret), filepath.Join(t.TempDir(), "receiver.log"))
	testenv.Must(t, err)
	defer receiver.Kill()
	testenv.Eventually(t, "the receiver listens", func() bool {
		conn, err := new(net.Dialer).DialContext(ctx, "tcp", process.Loopback(m.receiverPort))
		return err == nil && conn.Close() == nil
	})

	m.Relay.Set(relay.Faults{Answer: relay.Recipients(map[string]string{"gone@example.org": "550 5.1.1 No such user"})})
	for _, to := range []string{"gone@example.org", "ana@example.org", "bo@example.org"} {
		_, err := m.API.SendMessage(ctx, to, "Hello", "Hi")
		testenv.Must(t, err)
	}
	m.report("ana@example.org", "delivery-status", "Reporting-MTA: dns; mx.example.org\r\n\r\nFinal-Recipient: rfc822; ana@example.org\r\nAction: failed\r\nStatus: 5.1.1")
	m.report("bo@example.org", "feedback-report", "Feedback-Type: abuse\r\nUser-Agent: Example/1\r\nVersion: 1")
	list, err := m.API.CreateList(ctx, "News")
	testenv.Must(t, err)
	testenv.Must(t, m.API.Do(ctx, http.MethodPost, fmt.Sprintf("/lists/%d/contacts", list), map[string]string{"email": "cy@example.org"}, nil))
	testenv.Must(t, m.API.Do(ctx, http.MethodPost, "/contacts/1/unsubscribe", nil, nil))

	for _, line := range []string{
		"mail.sent ana@", "mail.failed gone@", "mail.bounced ana@", "mail.complained bo@", "contact.subscribed cy@", "contact.unsubscribed cy@",
	} {
		testenv.Eventually(t, "the receiver prints "+line, func() bool { return strings.Contains(receiver.Output(), line) })
	}
}

// report returns the mail that went to an address, as a report of this type.
func (m manual) report(address, reportType, fields string) {
	m.t.Helper()
	returned := fmt.Sprintf("Content-Type: multipart/report; report-type=%s; boundary=b\r\n\r\n"+
		"--b\r\nContent-Type: message/%[1]s\r\n\r\n%s\r\n\r\n--b\r\nContent-Type: message/rfc822\r\n\r\n%s\r\n--b--\r\n",
		reportType, fields, m.Relay.WaitFor(m.t, address, 1)[0].Data)
	testenv.Must(m.t, m.API.Do(m.t.Context(), http.MethodPost, "/bounces", strings.NewReader(returned), nil))
}
