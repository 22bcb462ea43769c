// Package smtp hands mail to a relay, and says what each reply means.
//
// go-mail opens the connection: greeting, TLS and login. The mail transactions
// are written here, because go-mail does not pipeline. With PIPELINING (RFC 2920)
// a mail costs two round trips, or one when its envelope travels with the body
// before it.
//
// A Send is tried again, on a new connection, only when the relay cannot have
// taken the mail. Once the body is out, silence is reported as Unanswered, and
// the caller decides.
package smtp

import (
	"cmp"
	"context"
	"crypto/tls"
	"crypto/x509"
	"errors"
	"fmt"
	"net"
	"slices"
	"strconv"
	"strings"
	"sync/atomic"
	"time"

	gomail "github.com/wneessen/go-mail/smtp"

	"postlane/internal/platform/config"
	"postlane/internal/smtp/oauth"
)

// Relay makes connections to one SMTP server. Set its fields before the first use.
type Relay struct {
	// Roots are the trusted certificate authorities; nil means the system's.
	Roots *x509.CertPool

	settings        config.Server
	address         string
	ourName         string // for EHLO; empty for our IP address
	tokens          *oauth.Source
	referenceHeader string
	demandsTLS      atomic.Bool  // a relay that we need not encrypt to has asked for it
	sessions        atomic.Int32 // how many Conns are connected
	roundTrip       atomic.Int64 // the shortest so far, or zero
}

// NewRelay does not connect. The store is used only with an OAuth refresh token.
func NewRelay(server config.Server, cfg config.Config, store oauth.Store) *Relay {
	r := &Relay{settings: server, address: server.Addr(), tokens: oauth.NewSource(cfg.OAuth, store), referenceHeader: referenceHeader(server.Host)}
	// Google's relay refuses a generic name, and strict ones a name without a dot.
	if host := cfg.BaseURL.Hostname(); strings.Contains(host, ".") && net.ParseIP(host) == nil {
		r.ourName = host
	}
	return r
}

// Conn returns a connection that is dialled by its first use. The end of ctx cuts it.
func (r *Relay) Conn(ctx context.Context) *Conn { return &Conn{relay: r, ctx: ctx} }

// Connected counts the Conns that are open.
func (r *Relay) Connected() int { return int(r.sessions.Load()) }

// RoundTrip is the shortest time that the relay has taken to answer about a mail.
func (r *Relay) RoundTrip() time.Duration { return time.Duration(r.roundTrip.Load()) }

func (r *Relay) noteRoundTrip(since time.Time) {
	if took, least := int64(time.Since(since)), r.roundTrip.Load(); least == 0 || took < least {
		r.roundTrip.CompareAndSwap(least, took)
	}
}

// open returns a session that lasts no longer than ctx, or else the reason.
func (r *Relay) open(ctx context.Context, timeouts Timeouts) (*session, Result) {
	// Keep-alives find within a minute a peer that vanished during the long wait after a body.
	dialer := net.Dialer{Timeout: timeouts.Step, KeepAliveConfig: net.KeepAliveConfig{Enable: true, Interval: 5 * time.Second, Count: 6}}
	socket, err := dialer.DialContext(ctx, "tcp", r.address)
	if err != nil {
		return nil, r.noReply(ctx, StageConnect, err)
	}
	s := &session{relay: r, ctx: ctx, socket: socket, timeouts: timeouts}
	s.unbind = context.AfterFunc(ctx, func() { _ = socket.Close() })
	if stage, err := s.handshake(); err != nil {
		s.close()
		return nil, s.failure(stage, err)
	}
	return s, Result{}
}

func (s *session) handshake() (Stage, error) {
	settings, conn := s.relay.settings, s.socket
	s.allow(s.timeouts.Step)
	if settings.Security == config.ImplicitTLS {
		encrypted := tls.Client(conn, s.relay.tlsConfig())
		if err := encrypted.HandshakeContext(s.ctx); err != nil {
			return StageTLS, err
		}
		conn = encrypted
	}
	client, err := gomail.NewClient(conn, settings.Host)
	if err != nil {
		return StageGreeting, err
	}
	s.allow(s.timeouts.Step)
	if err := client.Hello(cmp.Or(s.relay.ourName, addressLiteral(conn.LocalAddr()))); err != nil {
		return StageGreeting, err
	}
	if err := s.startTLS(client); err != nil {
		return StageTLS, err
	}
	if err := s.logIn(client); err != nil {
		return StageLogin, err
	}

	s.text = client.Text
	s.offers.pipelining, _ = client.Extension("PIPELINING")
	s.offers.eightBit, _ = client.Extension("8BITMIME")
	s.offers.utf8, _ = client.Extension("SMTPUTF8")
	_, size := client.Extension("SIZE")
	s.offers.maxSize, _ = strconv.Atoi(size)
	return "", nil
}

func (s *session) startTLS(client *gomail.Client) error {
	settings := s.relay.settings
	offered, _ := client.Extension("STARTTLS")
	offersLogin, _ := client.Extension("AUTH")
	// A local relay may insist on TLS, or keep its login for encrypted connections.
	insists := offered && (s.relay.demandsTLS.Load() || settings.User != "" && !offersLogin)
	switch {
	case settings.Security == config.ImplicitTLS, settings.Security == config.Plain && !insists:
		return nil
	case !offered:
		return errors.New("the relay does not offer STARTTLS: use smtps://, or ?tls=off on a network that you trust")
	}
	s.allow(s.timeouts.Step)
	return client.StartTLS(s.relay.tlsConfig())
}

// noteDemandForTLS reports whether a relay refused to talk in clear (RFC 3207,
// section 4; RFC 4954, section 6). Later connections then use STARTTLS.
func (r *Relay) noteDemandForTLS(result Result) bool {
	demands := r.settings.Security == config.Plain &&
		(result.Code == 538 || result.Code == 530 && strings.Contains(result.Text, "STARTTLS"))
	if demands {
		r.demandsTLS.Store(true)
	}
	return demands
}

func (r *Relay) tlsConfig() *tls.Config {
	return &tls.Config{
		ServerName: r.settings.Host,
		RootCAs:    r.Roots,
		MinVersion: tls.VersionTLS12,
		// Small first records help a browser draw sooner; here they only cost writes.
		DynamicRecordSizingDisabled: true,
	}
}

func (s *session) logIn(client *gomail.Client) error {
	if s.relay.settings.User == "" {
		return nil
	}
	_, offered := client.Extension("AUTH")
	ctx, cancel := context.WithTimeout(s.ctx, s.timeouts.Step)
	defer cancel()
	auth, err := s.relay.mechanism(ctx, strings.ToUpper(offered))
	if err != nil {
		return err
	}
	s.allow(s.timeouts.Step)
	if err = client.Auth(auth); err != nil {
		s.relay.tokens.Discard()
	}
	return err
}

func (r *Relay) mechanism(ctx context.Context, offered string) (gomail.Auth, error) {
	// The connection is by now as well protected as the operator asked for.
	const evenUnencrypted = true
	login, mechanisms := r.settings, strings.Fields(offered)
	switch {
	case len(mechanisms) == 0:
		return nil, errors.New("the relay offers no login: remove the user and password from its URL")
	case login.OAuth:
		token, err := r.tokens.Token(ctx)
		return gomail.XOAuth2Auth(login.User, token), err
	case slices.Contains(mechanisms, "PLAIN"):
		return gomail.PlainAuth("", login.User, login.Password, login.Host, evenUnencrypted), nil
	case slices.Contains(mechanisms, "LOGIN"):
		return gomail.LoginAuth(login.User, login.Password, login.Host, evenUnencrypted), nil
	case slices.Contains(mechanisms, "CRAM-MD5"):
		return gomail.CRAMMD5Auth(login.User, login.Password), nil
	}
	return nil, fmt.Errorf("the relay takes no password, only %s (for XOAUTH2, add ?auth=xoauth2 to its URL)", offered)
}

// addressLiteral names this end in EHLO when it has no domain name (RFC 5321,
// section 4.1.3).
func addressLiteral(local net.Addr) string {
	ip := local.(*net.TCPAddr).AddrPort().Addr().Unmap().WithZone("")
	if ip.Is6() {
		return "[IPv6:" + ip.String() + "]"
	}
	return "[" + ip.String() + "]"
}
