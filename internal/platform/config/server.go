package config

import (
	"cmp"
	"errors"
	"fmt"
	"net"
	"net/url"
	"slices"
	"strings"

	"postlane/internal/platform/email"
)

// Security is how the connection to a relay is protected.
type Security int

// The kinds of Security.
const (
	StartTLS    Security = iota // STARTTLS, or no mail.
	ImplicitTLS                 // smtps://
	Plain                       // tls=off, or a loopback host without tls=on.
)

// Server is a mail server and its login.
type Server struct {
	Host, Port     string
	User, Password string
	Security       Security
	OAuth          bool // Log in with XOAUTH2 and a token from Config.OAuth.
	Share          bool // It sends alongside the relays before it, and is no spare.
	Catcher        bool // It delivers to nobody, as Mailpit does.
}

// UnmarshalText reads smtp://user:password@host:587 or smtps://…, with the
// options tls=off, tls=on, auth=xoauth2, share=on and catcher=on.
func (r *Server) UnmarshalText(text []byte) error {
	u, ok := parseURL(string(text), "smtp", "smtps")
	if !ok || len(u.Path) > 1 || u.Fragment != "" {
		return errors.New("write smtp://user:password@host:587 or smtps://…, with special characters percent-encoded (/ as %2F, # as %23)")
	}
	*r = Server{Host: u.Hostname(), Port: cmp.Or(u.Port(), "587"), User: u.User.Username()}
	r.Password, _ = u.User.Password()
	if IsLoopback(r.Host) {
		r.Security = Plain
	}
	options, err := url.ParseQuery(u.RawQuery)
	if err != nil {
		return errors.New("write the options as ?tls=off&catcher=on")
	}
	for name, values := range options {
		switch name + "=" + strings.Join(slices.Compact(values), ",") {
		case "tls=off":
			r.Security = Plain
		case "tls=on":
			r.Security = StartTLS
		case "auth=xoauth2":
			r.OAuth = true
		case "share=on":
			r.Share = true
		case "catcher=on":
			r.Catcher = true
		default:
			return fmt.Errorf("the option %q is not one of tls=off, tls=on, auth=xoauth2, share=on and catcher=on", name)
		}
	}
	if u.Scheme == "smtps" {
		if options.Get("tls") == "off" {
			return errors.New("smtps:// always uses TLS: remove tls=off, or write smtp://")
		}
		r.Security, r.Port = ImplicitTLS, cmp.Or(u.Port(), "465")
	}
	// With scheme and port mixed up, one side would speak TLS and the other plain
	// text, which shows only as a timeout or an obscure error.
	if r.Security == StartTLS && r.Port == "465" || r.Security == ImplicitTLS && r.Port == "587" {
		return errors.New("port 465 goes with smtps://, and port 587 with smtp://, which then asks for STARTTLS")
	}
	return nil
}

// Addr is the host and port to dial.
func (r Server) Addr() string { return net.JoinHostPort(r.Host, r.Port) }

// String leaves the login out, so that a Server is safe to log.
func (r Server) String() string { return r.Addr() }

// Sender is a name and an address, as in "News <news@example.com>".
type Sender struct {
	Name    string
	Address email.Address
}

// UnmarshalText reads an address with or without a name.
func (s *Sender) UnmarshalText(text []byte) (err error) {
	s.Name, s.Address, err = email.ParseNamed(string(text))
	return err
}
