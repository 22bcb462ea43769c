// Package relay is a scripted SMTP server on loopback, for tests and benchmarks.
//
// It records what it accepts, and Set makes it misbehave in the ways that real
// relays do. It speaks SMTP itself because a well-behaved server library can
// neither hang nor drop a connection on cue, and because a benchmark's sink has
// to cost next to nothing.
package relay

import (
	"cmp"
	"fmt"
	"net"
	"net/url"
	"slices"
	"sync"
	"sync/atomic"
	"time"
)

// Security is the encryption that a Server offers.
type Security int

// The zero value offers none.
const (
	Plain Security = iota
	StartTLS
	ImplicitTLS
)

// Options are the traits of a Server that never change. The zero value is a
// relay without login or TLS that offers PIPELINING, 8BITMIME and SMTPUTF8.
type Options struct {
	Addr     string // default: a free port on 127.0.0.1
	Security Security

	// With a User, mail needs a login. For XOAUTH2, Password is the access token.
	User, Password string
	Mechanisms     string // default "PLAIN LOGIN"

	NoPipelining bool
	NoSMTPUTF8   bool
	MaxSize      int // advertised as SIZE when not zero

	// RoundTrip delays each group of replies, as distance would.
	RoundTrip time.Duration

	// Sink receives each accepted mail in place of the record that Mails reads.
	// It is called concurrently, and Data is valid only during the call.
	Sink func(Mail)
}

// Server is a running relay.
type Server struct {
	options  Options
	listener net.Listener
	script   atomic.Pointer[script]
	running  sync.WaitGroup

	accepted, dials, roundTrips atomic.Int64

	mu     sync.Mutex
	open   map[net.Conn]struct{}
	closed bool
	mails  []Mail
}

// Listen starts a relay. Tests call Start instead.
func Listen(options Options) (*Server, error) {
	listener, err := net.Listen("tcp", cmp.Or(options.Addr, "127.0.0.1:0"))
	if err != nil {
		return nil, fmt.Errorf("start the test relay: %w", err)
	}
	s := &Server{options: options, listener: listener, open: map[net.Conn]struct{}{}}
	s.script.Store(&script{replaced: make(chan struct{})})
	s.running.Go(s.accept)
	return s, nil
}

// Close stops the relay and waits for its connections to end.
func (s *Server) Close() {
	s.mu.Lock()
	s.closed = true
	s.mu.Unlock()
	_ = s.listener.Close()
	s.Set(Faults{Down: true})
	s.running.Wait()
}

// Addr is the relay's host and port.
func (s *Server) Addr() string { return s.listener.Addr().String() }

// URL is the value of POSTLANE_SMTP_URL that reaches this relay, as a mail catcher.
func (s *Server) URL() string {
	address := url.URL{Scheme: "smtp", Host: s.Addr(), RawQuery: "catcher=on"}
	if s.options.Security == ImplicitTLS {
		address.Scheme = "smtps"
	}
	if s.options.User != "" {
		address.User = url.UserPassword(s.options.User, s.options.Password)
	}
	return address.String()
}

// Count is the number of mails accepted so far, with or without a Sink.
func (s *Server) Count() int { return int(s.accepted.Load()) }

// Dials is the number of connections made so far.
func (s *Server) Dials() int { return int(s.dials.Load()) }

// RoundTrips is the number of times that the relay has answered and then waited.
func (s *Server) RoundTrips() int { return int(s.roundTrips.Load()) }

// Open is the number of connections that are open now.
func (s *Server) Open() int {
	s.mu.Lock()
	defer s.mu.Unlock()
	return len(s.open)
}

// Mails returns the accepted mails, oldest first.
func (s *Server) Mails() []Mail {
	s.mu.Lock()
	defer s.mu.Unlock()
	return slices.Clip(s.mails)
}

// Disconnect closes every open connection without a word.
func (s *Server) Disconnect() {
	s.mu.Lock()
	defer s.mu.Unlock()
	for conn := range s.open {
		_ = conn.Close()
	}
}

func (s *Server) accept() {
	for {
		conn, err := s.listener.Accept()
		if err != nil {
			return
		}
		s.dials.Add(1)
		if !s.admit(conn) {
			_ = conn.Close()
			continue
		}
		s.running.Go(func() {
			serve(s, conn)
			_ = conn.Close()
			s.mu.Lock()
			defer s.mu.Unlock()
			delete(s.open, conn)
		})
	}
}

// admit turns connections away while the relay is down. The port stays bound,
// since another test could take it otherwise.
func (s *Server) admit(conn net.Conn) bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.closed || s.script.Load().Down {
		return false
	}
	s.open[conn] = struct{}{}
	return true
}

func (s *Server) record(mail Mail) {
	defer s.accepted.Add(1)
	if s.options.Sink != nil {
		mail.At = time.Now()
		s.options.Sink(mail)
		return
	}
	mail.Data = slices.Clone(mail.Data)
	s.mu.Lock()
	defer s.mu.Unlock()
	mail.At = time.Now()
	s.mails = append(s.mails, mail)
}
