// Package submission takes mail from applications by SMTP (RFC 6409), so that
// a site needs no change beyond its SMTP settings. The password is an API key.
package submission

import (
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"log/slog"
	"net"
	"time"

	"github.com/emersion/go-smtp"
	"golang.org/x/net/netutil"

	"postlane/internal/access/staff"
	"postlane/internal/platform/config"
	"postlane/internal/platform/memory"
	"postlane/internal/transactional"
)

const (
	maxConnections = 200
	// The wait for a command, or for a whole message (RFC 5321, section 4.5.3.2.7).
	clientTimeout = 5 * time.Minute
	// A line should end within 998 bytes, but sites put whole pages on one.
	maxLineBytes = 1 << 20
	// How long a stop waits for clients to finish their mail and leave.
	stopGrace = 3 * time.Second
	// On this port, TLS starts at once and not by STARTTLS (RFC 8314, section 3.3).
	implicitTLSPort = 465
)

// Server is a listening SMTP server.
type Server struct {
	listener net.Listener
	smtp     *smtp.Server
}

// Listen opens the configured address. Serve then answers on it.
func Listen(ctx context.Context, cfg config.Config, keys *staff.Keys, intake *transactional.Intake, budget *memory.Budget, log *slog.Logger) (*Server, error) {
	server := smtp.NewServer(smtp.BackendFunc(func(conn *smtp.Conn) (smtp.Session, error) {
		_, encrypted := conn.TLSConnectionState()
		private := encrypted || isLoopback(conn.Conn().RemoteAddr())
		return &session{keys: keys, intake: intake, budget: budget, log: log, sender: cfg.From.Address, private: private}, nil
	}))
	server.Domain = cfg.BaseURL.Hostname()
	server.MaxRecipients = transactional.MaxRecipients
	server.MaxMessageBytes = transactional.MaxBytes
	server.MaxLineLength = maxLineBytes
	server.ReadTimeout, server.WriteTimeout = clientTimeout, clientTimeout
	server.EnableSMTPUTF8 = true
	server.AllowInsecureAuth = true // Each session decides, by where its client is.
	server.ErrorLog = slog.NewLogLogger(log.Handler(), slog.LevelDebug)

	if cfg.SubmissionCertFile != "" {
		// Read at each handshake, so that a renewed certificate needs no restart.
		load := func(*tls.ClientHelloInfo) (*tls.Certificate, error) {
			certificate, err := tls.LoadX509KeyPair(cfg.SubmissionCertFile, cfg.SubmissionKeyFile)
			return &certificate, err
		}
		if _, err := load(nil); err != nil {
			return nil, fmt.Errorf("POSTLANE_SUBMISSION_TLS_CERT and POSTLANE_SUBMISSION_TLS_KEY: %w", err)
		}
		server.TLSConfig = &tls.Config{GetCertificate: load, MinVersion: tls.VersionTLS12}
	}

	listener, err := new(net.ListenConfig).Listen(ctx, "tcp", cfg.SubmissionListen)
	if err != nil {
		return nil, fmt.Errorf("POSTLANE_SUBMISSION_LISTEN: %w", err)
	}
	if server.TLSConfig == nil && !isLoopback(listener.Addr()) {
		log.WarnContext(ctx, "SMTP submission has no certificate, so only clients on this host can sign in: set POSTLANE_SUBMISSION_TLS_CERT")
	}
	return &Server{listener: listener, smtp: server}, nil
}

// Serve answers clients until ctx ends.
func (s *Server) Serve(ctx context.Context) error {
	listener := netutil.LimitListener(s.listener, maxConnections)
	if address, _ := listener.Addr().(*net.TCPAddr); address.Port == implicitTLSPort && s.smtp.TLSConfig != nil {
		listener = tls.NewListener(listener, s.smtp.TLSConfig)
	}
	defer context.AfterFunc(ctx, func() { _ = listener.Close() })()
	if err := s.smtp.Serve(listener); !errors.Is(err, net.ErrClosed) {
		return fmt.Errorf("accept SMTP submissions: %w", err)
	}
	grace, cancel := context.WithTimeout(context.WithoutCancel(ctx), stopGrace)
	defer cancel()
	// A client that is cut off has no reply to its mail, and sends it again.
	_ = s.smtp.Shutdown(grace)
	return nil
}

func isLoopback(address net.Addr) bool {
	tcp, ok := address.(*net.TCPAddr)
	return ok && tcp.IP.IsLoopback()
}
