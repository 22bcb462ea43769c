package config

import (
	"cmp"
	"errors"
	"net"
	"strings"
)

// Mailbox is an IMAP folder. Its server and login are written as a relay's are.
type Mailbox struct {
	Server Server
	Folder string
}

// UnmarshalText reads imaps://user:password@host/FOLDER or imap://…, with a
// relay's options.
func (m *Mailbox) UnmarshalText(text []byte) error {
	malformed := errors.New("write imaps://user:password@host/INBOX, with special characters percent-encoded " +
		"(@ as %40, / as %2F) and no options but tls=off, tls=on and auth=xoauth2")
	u, ok := parseURL(string(text), "imap", "imaps")
	if !ok || u.User.Username() == "" {
		return malformed
	}
	m.Folder = cmp.Or(strings.Trim(u.Path, "/"), "INBOX")
	port := map[string]string{"imap": "143", "imaps": "993"}[u.Scheme]
	u.Host = net.JoinHostPort(u.Hostname(), cmp.Or(u.Port(), port))
	u.Scheme, u.Path = strings.Replace(u.Scheme, "imap", "smtp", 1), ""
	if m.Server.UnmarshalText([]byte(u.String())) != nil || m.Server.Share || m.Server.Catcher {
		return malformed
	}
	return nil
}

// IsSet reports whether there is a mailbox to read.
func (m Mailbox) IsSet() bool { return m.Server.Host != "" }

// String leaves the password out.
func (m Mailbox) String() string { return m.Server.User + " · " + m.Server.Addr() + " · " + m.Folder }
