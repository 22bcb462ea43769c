package queue

import (
	"context"
	"net"
	"sync"
	"time"

	amqp "github.com/rabbitmq/amqp091-go"
)

const (
	dialTimeout = 10 * time.Second
	heartbeat   = 8 * time.Second
)

// session is one connection with one channel, on which the queues exist.
type session struct {
	socket  *corkedConn
	conn    *amqp.Connection
	channel *amqp.Channel
	broker  Broker // It names the queues in use.
	// unanswered holds the declarations under way, by the name of their set.
	unanswered map[string]chan error
}

func (b Broker) openAt(ctx context.Context, url, purpose string) (*session, error) {
	ctx, cancel := context.WithTimeout(ctx, dialTimeout)
	defer cancel()
	s := &session{socket: &corkedConn{}, unanswered: map[string]chan error{}}
	stopWatching := func() bool { return false }
	defer func() { stopWatching() }()
	var err error
	s.conn, err = amqp.DialConfig(url, amqp.Config{
		Heartbeat: heartbeat, Locale: "en_US",
		Properties: amqp.Table{"connection_name": "postlane " + purpose},
		Dial: func(network, address string) (_ net.Conn, err error) {
			if s.socket.Conn, err = new(net.Dialer).DialContext(ctx, network, address); err != nil {
				return nil, err
			}
			stopWatching = s.cutWhenDone(ctx)
			return s.socket, nil
		},
	})
	if err == nil {
		s.broker, err = s.firstWholeSet(b)
	}
	if err == nil {
		s.channel, err = s.conn.Channel()
	}
	if err != nil {
		s.cut()
		return nil, err
	}
	return s, nil
}

// cutWhenDone makes the library's calls end with ctx. They ignore it, and
// block during a broker alarm.
func (s *session) cutWhenDone(ctx context.Context) (stop func() bool) {
	return context.AfterFunc(ctx, s.cut)
}

func (s *session) cut() {
	if s.socket.Conn != nil {
		_ = s.socket.Close()
	}
}

// close waits briefly for the broker to take in what was sent.
func (s *session) close() {
	defer time.AfterFunc(2*time.Second, s.cut).Stop()
	_ = s.channel.Close()
	_ = s.conn.Close()
	s.cut()
}

// corkedConn can gather writes. The library makes a system call for each
// message, which costs it and the broker more than the message does.
type corkedConn struct {
	net.Conn
	mu       sync.Mutex
	corked   bool
	gathered []byte
}

func (c *corkedConn) Write(p []byte) (int, error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if !c.corked {
		return c.Conn.Write(p)
	}
	c.gathered = append(c.gathered, p...)
	return len(p), nil
}

// inOneWrite runs calls that wait for no answer, and sends them together.
func (c *corkedConn) inOneWrite(calls func() error) error {
	c.mu.Lock()
	c.corked = true
	c.mu.Unlock()
	callErr := calls()
	c.mu.Lock()
	defer c.mu.Unlock()
	_, err := c.Conn.Write(c.gathered)
	c.corked, c.gathered = false, c.gathered[:0]
	if callErr != nil {
		return callErr
	}
	return err
}
