// Package servers starts real mail servers for one test.
package servers

import (
	"context"
	"os"
	"os/exec"
	"path/filepath"
	"testing"

	"postlane/internal/testenv"
	"postlane/internal/testenv/install"
	"postlane/internal/testenv/process"
	"postlane/internal/testenv/relay"
)

// StartMailpit runs a Mailpit that wants TLS and the login news:secret, and takes
// only recipients that begin with "reader". It returns its two addresses.
func StartMailpit(t *testing.T) (address, web string) {
	t.Helper()
	mailpit, err := install.Mailpit.Get(t.Context())
	testenv.Must(t, err)
	folder, address, web := certificateFolder(t), freeAddress(t), freeAddress(t)
	mailpit.Env = append(mailpit.Env, "MP_SMTP_AUTH=news:secret")
	run(t, mailpit.Command(context.WithoutCancel(t.Context()), "--smtp", address, "--listen", web,
		"--database", filepath.Join(folder, "mail.db"), "--smtp-disable-rdns", "--disable-version-check",
		"--smtp-tls-cert", filepath.Join(folder, "cert.pem"), "--smtp-tls-key", filepath.Join(folder, "key.pem"),
		"--smtp-require-starttls", "--smtp-allowed-recipients", "^reader"), folder, address, web)
	return address, web
}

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
