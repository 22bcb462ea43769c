package smtp

import (
	"context"
	"encoding/json"
	"io"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"postlane/internal/testenv"
	"postlane/internal/testenv/install"
	"postlane/internal/testenv/process"
	"postlane/internal/testenv/relay"
)

// certificateFolder returns a new folder with cert.pem and key.pem in it.
func certificateFolder(t *testing.T) string {
	t.Helper()
	folder := t.TempDir()
	testenv.Must(t, os.WriteFile(filepath.Join(folder, "cert.pem"), relay.Certificate().CertPEM, 0o600))
	testenv.Must(t, os.WriteFile(filepath.Join(folder, "key.pem"), relay.Certificate().KeyPEM, 0o600))
	return folder
}

func freeAddress(t *testing.T) string {
	t.Helper()
	port, err := process.FreePort()
	testenv.Must(t, err)
	return process.Loopback(port)
}

// run keeps a server running until the test ends, and waits until it listens.
func run(t *testing.T, cmd *exec.Cmd, folder string, addresses ...string) {
	t.Helper()
	server, err := process.Start(cmd, filepath.Join(folder, "log"))
	testenv.Must(t, err)
	t.Cleanup(func() {
		if server.Kill(); t.Failed() {
			t.Log(server.Output())
		}
	})
	for _, address := range addresses {
		testenv.Must(t, server.Await(t.Context(), process.Listens(address)))
	}
}

// wantHeld checks that a server holds each accepted mail once, and no other. It may
// have put headers of its own in front.
func wantHeld(t *testing.T, held []string, mails []Mail, results []Result, accepted int) {
	t.Helper()
	if len(held) != accepted {
		t.Errorf("the server holds %d mails, want %d", len(held), accepted)
	}
	lines := func(text string) string { return strings.TrimSpace(strings.ReplaceAll(text, "\r\n", "\n")) }
	for i, mail := range mails {
		sent := lines(string(mail.Data))
		isHeld := slices.ContainsFunc(held, func(copied string) bool { return strings.HasSuffix(lines(copied), sent) })
		if isHeld != (results[i].Status == Accepted) {
			t.Errorf("mail %d is %v (%s), but held is %v", i, results[i].Status, results[i].Words(), isHeld)
		}
	}
}

func get(t *testing.T, url string) []byte {
	t.Helper()
	response, err := http.Get(url)
	testenv.Must(t, err)
	defer response.Body.Close()
	body, err := io.ReadAll(response.Body)
	testenv.Must(t, err)
	return body
}

func TestAgainstMailpit(t *testing.T) {
	t.Parallel()
	mailpit, err := install.Mailpit.Get(t.Context())
	testenv.Must(t, err)
	folder, address, web := certificateFolder(t), freeAddress(t), freeAddress(t)
	mailpit.Env = append(mailpit.Env, "MP_SMTP_AUTH=news:secret")
	run(t, mailpit.Command(context.WithoutCancel(t.Context()), "--smtp", address, "--listen", web,
		"--database", filepath.Join(folder, "mail.db"), "--smtp-disable-rdns", "--disable-version-check",
		"--smtp-tls-cert", filepath.Join(folder, "cert.pem"), "--smtp-tls-key", filepath.Join(folder, "key.pem"),
		"--smtp-require-starttls", "--smtp-allowed-recipients", "^reader"), folder, address, web)

	wantResult(t, connect(t, "smtp://news:guess@"+address).Send(mailTo("reader@example.org"), nil), Refused, "535")
	mails := numbered(10)
	mails[4] = mailTo("gone@example.org")
	results := sendAll(connect(t, "smtp://news:secret@"+address), mails)
	wantResult(t, results[4], Refused, "550")

	var list struct{ Messages []struct{ ID string } }
	testenv.Must(t, json.Unmarshal(get(t, "http://"+web+"/api/v1/messages"), &list))
	var held []string
	for _, message := range list.Messages {
		held = append(held, string(get(t, "http://"+web+"/api/v1/message/"+message.ID+"/raw")))
	}
	wantHeld(t, held, mails, results, len(mails)-1)
}
