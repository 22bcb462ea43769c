package services

import (
	"context"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"os"
	"path/filepath"
	"syscall"

	"postlane/internal/testenv/install"
	"postlane/internal/testenv/process"
)

// Mailpit is a relay that delivers nothing and shows what it was given.
type Mailpit struct {
	SMTPURL string
	WebURL  string

	server *process.Process
}

// StartMailpit starts a Mailpit with its mail in folder. Its web interface is
// on the usual port 8025 if that is free.
func StartMailpit(ctx context.Context, folder string) (*Mailpit, error) {
	tool, err := install.Mailpit.Get(ctx)
	if err != nil {
		return nil, err
	}
	if err := os.MkdirAll(folder, 0o700); err != nil {
		return nil, err
	}
	smtpPort, err := process.FreePort()
	if err != nil {
		return nil, err
	}
	webPort := 8025
	if process.Free(process.Loopback(webPort)) != nil {
		if webPort, err = process.FreePort(); err != nil {
			return nil, err
		}
	}
	smtp, web := process.Loopback(smtpPort), process.Loopback(webPort)
	server, err := process.Start(tool.Command(context.WithoutCancel(ctx), "--smtp", smtp, "--listen", web,
		"--database", filepath.Join(folder, "mail.db"), "--max", "20000", "--smtp-disable-rdns", "--disable-version-check"),
		filepath.Join(folder, "log"))
	if err != nil {
		return nil, fmt.Errorf("start Mailpit: %w", err)
	}
	m := &Mailpit{SMTPURL: "smtp://" + smtp + "?catcher=on", WebURL: "http://" + web, server: server}
	if err := server.Await(ctx, process.Answers(m.WebURL+"/readyz")); err != nil {
		server.Kill()
		return nil, err
	}
	return m, nil
}

// Latest returns the HTML of the latest mail to an address.
func (m *Mailpit) Latest(ctx context.Context, address string) (string, error) {
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, m.WebURL+"/view/latest.html?query="+url.QueryEscape("to:"+address), nil)
	if err != nil {
		return "", err
	}
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		return "", err
	}
	defer response.Body.Close()
	body, err := io.ReadAll(response.Body)
	return string(body), err
}

// Stop shuts Mailpit down.
func (m *Mailpit) Stop() error { return m.server.Stop(syscall.SIGTERM) }
