package smtp

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"net/textproto"
	"os"
	"syscall"
	"time"
)

const (
	// A relay may give up on a body that is slow to start, and its silence would
	// then look like a mail taken but not confirmed.
	maxAnnouncementAge = 2 * time.Second

	// writeChunk is how much must be written within one step's time, so that a
	// large mail on a slow line is not mistaken for a hung relay.
	writeChunk = 256 << 10

	quitTimeout = time.Second
)

// session is an open connection that is past the greeting, TLS and the login.
type session struct {
	relay  *Relay
	ctx    context.Context
	socket net.Conn
	unbind func() bool     // detaches the socket from ctx
	text   *textproto.Conn // reads and writes through TLS, when there is any
	offers extensions

	timeouts Timeouts

	output, replyText []byte // reused from mail to mail

	announced   *Envelope // sent with the last body; its replies are unread
	announcedAt time.Time
	needsReset  bool // a refused transaction is still open
	broken      bool
}

// extensions are the offers in a relay's EHLO reply that shape a transaction.
type extensions struct {
	pipelining, eightBit, utf8 bool
	maxSize                    int
}

func (s *session) readyFor(envelope Envelope) bool {
	if s.ctx.Err() != nil {
		return false
	}
	return s.announced == nil || *s.announced == envelope && time.Since(s.announcedAt) < maxAnnouncementAge
}

// write sends data, and returns how much of it left this process.
func (s *session) write(data []byte) (int, error) {
	written := 0
	for written < len(data) {
		s.allow(s.timeouts.Step)
		n, err := s.text.W.Write(data[written:min(len(data), written+writeChunk)])
		if err == nil {
			err = s.text.W.Flush()
		}
		if written += n - s.text.W.Buffered(); err != nil {
			return written, err
		}
	}
	return written, nil
}

// read returns the next reply, whose text is valid until the one after.
func (s *session) read() (reply, error) {
	answer, err := readReply(s.text.R, s.replyText[:0])
	s.replyText = answer.text
	if err != nil || answer.code == 421 {
		s.broken = true
	}
	return answer, err
}

func (s *session) allow(timeout time.Duration) {
	// This fails only on a closed socket, which the next read or write reports.
	_ = s.socket.SetDeadline(time.Now().Add(timeout))
}

// failure describes a step that ended without a reply.
func (s *session) failure(stage Stage, err error) Result {
	s.broken = true
	return s.relay.noReply(s.ctx, stage, err)
}

func (r *Relay) noReply(ctx context.Context, stage Stage, err error) Result {
	var refused *textproto.Error
	result := Result{Status: Interrupted, Stage: stage}
	switch {
	case ctx.Err() != nil:
		result.Text = fmt.Sprintf("stopped waiting for %s (%s)", r.address, stage)
	case errors.As(err, &refused):
		result = refusal(stage, reply{refused.Code, []byte(refused.Msg[:min(len(refused.Msg), maxReplyText)])})
	case errors.Is(err, os.ErrDeadlineExceeded):
		result.Text = fmt.Sprintf("%s did not answer in time (%s)", r.address, stage)
	case errors.Is(err, io.EOF), errors.Is(err, syscall.ECONNRESET), errors.Is(err, syscall.EPIPE):
		result.Text = fmt.Sprintf("%s closed the connection (%s)", r.address, stage)
	default:
		result.Text = fmt.Sprintf("%.*s (%s)", maxReplyText, err, stage)
	}
	return result
}

func (s *session) quit() {
	// After an announcement the relay would take QUIT for a line of the body.
	if s.broken || s.announced != nil {
		return
	}
	s.allow(quitTimeout)
	if s.text.PrintfLine("QUIT") == nil {
		_, _ = s.read()
	}
}

func (s *session) close() {
	s.unbind()
	_ = s.socket.Close()
}
