package submission

import (
	"context"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"strings"
	"time"
	"unicode"

	"github.com/emersion/go-smtp"

	"postlane/internal/access/staff"
	"postlane/internal/platform/email"
	"postlane/internal/platform/memory"
	"postlane/internal/platform/problem"
	"postlane/internal/transactional"
)

const (
	storeTimeout = 30 * time.Second
	// Few sites try again after a 4xx, so a mail waits for memory longer than a request does.
	memoryPatience = time.Minute
)

// session is one client's conversation.
type session struct {
	keys   *staff.Keys
	intake *transactional.Intake
	budget *memory.Budget
	log    *slog.Logger
	sender email.Address // For a mail with the empty sender, "<>".

	private bool // Nobody else can read the connection.
	secret  string
	key     staff.Key

	from email.Address
	to   []email.Address
}

func (s *session) Mail(from string, _ *smtp.MailOptions) error {
	if s.secret == "" {
		return errSignInFirst
	}
	// A site may keep its connection for days, and the key be revoked meanwhile.
	if err := s.signIn(s.secret); err != nil {
		return err
	}
	s.Reset()
	if from == "" {
		return nil
	}
	var err error
	if s.from, err = email.Parse(from); err != nil {
		return refusal(553, smtp.EnhancedCode{5, 1, 7}, err)
	}
	return nil
}

func (s *session) Rcpt(to string, _ *smtp.RcptOptions) error {
	address, err := email.Parse(to)
	if err != nil {
		return refusal(553, smtp.EnhancedCode{5, 1, 3}, err)
	}
	s.to = append(s.to, address)
	return nil
}

func (s *session) Data(r io.Reader) error {
	ids, err := s.accept(r)
	if err != nil {
		return s.reply(err)
	}
	// go-smtp takes a reply of our own wording only as an error.
	return &smtp.SMTPError{Code: 250, EnhancedCode: smtp.EnhancedCode{2, 0, 0}, Message: fmt.Sprintf("OK: queued as %d", ids[0])}
}

func (s *session) accept(r io.Reader) ([]int64, error) {
	ctx, cancel := context.WithTimeout(context.Background(), clientTimeout+memoryPatience+storeTimeout)
	defer cancel()
	ctx = s.budget.Begin(ctx, memoryPatience)
	defer memory.Release(ctx)
	body, err := memory.Receive(ctx, r, memory.Light)
	if err != nil {
		return nil, err
	}
	data, err := body.Bytes()
	if err != nil {
		return nil, err
	}
	message, err := readMessage(data, s.from, s.key.Priority, time.Now())
	if err != nil {
		return nil, err
	}
	message.Recipients, message.KeyID = s.to, s.key.ID
	return s.intake.Accept(ctx, message, nil)
}

func (s *session) Reset() { s.from, s.to = s.sender, nil }

func (s *session) Logout() error { return nil }

// reply refuses for good what the client can mend, and asks it to come back
// after a fault of ours.
func (s *session) reply(err error) error {
	if reply, ok := errors.AsType[*smtp.SMTPError](err); ok {
		return reply
	}
	switch {
	case errors.Is(err, smtp.ErrTooLongLine):
		return &smtp.SMTPError{Code: 500, EnhancedCode: smtp.EnhancedCode{5, 6, 0}, Message: "A line of the mail is longer than 1 MB"}
	case errors.Is(err, memory.ErrCut):
		return &smtp.SMTPError{Code: 451, EnhancedCode: smtp.EnhancedCode{4, 4, 2}, Message: "The mail did not arrive whole; try again"}
	case errors.Is(err, memory.ErrBusy):
		return &smtp.SMTPError{Code: 452, EnhancedCode: smtp.EnhancedCode{4, 3, 1}, Message: "Too much mail is arriving at once; try again"}
	case problem.Is(err, problem.KindTooLarge):
		return refusal(552, smtp.EnhancedCode{5, 3, 4}, err)
	}
	if _, mendable := problem.As(err); mendable {
		return refusal(554, smtp.EnhancedCode{5, 6, 0}, err)
	}
	s.log.Error("SMTP submission failed", "error", err)
	return &smtp.SMTPError{Code: 451, EnhancedCode: smtp.EnhancedCode{4, 3, 0}, Message: "Postlane cannot store mail just now; try again later"}
}

// refusal keeps to one line of printable ASCII (RFC 5321, section 4.2).
func refusal(code int, enhanced smtp.EnhancedCode, cause error) error {
	text := strings.Map(func(r rune) rune {
		switch {
		case unicode.Is(unicode.Quotation_Mark, r) && r != '\'':
			return '"'
		case r < ' ' || r > '~':
			return '?'
		}
		return r
	}, cause.Error())
	return &smtp.SMTPError{Code: code, EnhancedCode: enhanced, Message: text}
}
