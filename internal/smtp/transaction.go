package smtp

import (
	"bytes"
	"fmt"
	"strings"
	"time"
	"unicode"

	"postlane/internal/writing/plaintext"
)

// maxKeptOutput keeps one large attachment from pinning its size on every connection.
const maxKeptOutput = 1 << 20

// send runs one mail transaction.
func (s *session) send(mail Mail, following *lookahead) Result {
	if result, ok := s.offers.admit(mail.Envelope, len(mail.Data)); !ok {
		// Only closing the connection withdraws an announced envelope.
		s.broken = s.announced != nil
		return result
	}
	s.output = s.output[:0]
	commands := s.reset()
	if s.announced == nil {
		s.output = s.offers.appendEnvelope(s.output, mail.Envelope)
	}
	s.announced = nil
	if result, ok := s.run(append(commands, command{StageSender, 2}, command{StageRecipient, 2}, command{StageData, 3})); !ok {
		return result
	}
	s.needsReset = false
	time.Sleep(time.Until(mail.BodyAfter))
	return s.finish(mail, following)
}

// offer names an envelope, and then resets the transaction.
func (s *session) offer(envelope Envelope) Result {
	if result, ok := s.offers.admit(envelope, 0); !ok {
		return result
	}
	s.output = s.output[:0]
	commands := append(s.reset(), command{StageSender, 2})
	s.output = s.offers.appendSender(s.output, envelope)
	if envelope.To != "" {
		commands, s.output = append(commands, command{StageRecipient, 2}), appendRecipient(s.output, envelope)
	}
	result, ok := s.run(append(commands, s.reset()...))
	if ok {
		s.needsReset, result = false, Result{Status: Accepted, Stage: commands[len(commands)-1].stage}
	}
	return result
}

// reset adds RSET to the output if a transaction is open, and notes that one is about to be.
func (s *session) reset() []command {
	commands := make([]command, 0, 4)
	if s.needsReset {
		commands, s.output = append(commands, command{StageSender, 2}), append(s.output, "RSET\r\n"...)
	}
	s.needsReset = true
	return commands
}

// admit refuses, in the relay's stead, a mail that its extensions rule out.
func (e extensions) admit(envelope Envelope, size int) (Result, bool) {
	switch {
	case !e.canCarry(envelope.From):
		return Result{Status: Refused, About: Sender, Stage: StageSender, Text: unfit(envelope.From)}, false
	case !e.canCarry(envelope.To):
		return Result{Status: Refused, About: Mailbox, Stage: StageRecipient, Text: unfit(envelope.To)}, false
	case e.maxSize > 0 && size > e.maxSize:
		text := fmt.Sprintf("the mail has %d bytes, and the relay takes at most %d", size, e.maxSize)
		return Result{Status: Refused, About: Content, Stage: StageData, Text: text}, false
	}
	return Result{}, true
}

func (e extensions) canCarry(address string) bool {
	return !strings.ContainsFunc(address, unicode.IsControl) && (e.utf8 || plaintext.IsASCII(address))
}

func unfit(address string) string {
	if strings.ContainsFunc(address, unicode.IsControl) {
		return fmt.Sprintf("the address %q holds a control character", address)
	}
	return fmt.Sprintf("the relay does not offer SMTPUTF8, which the address %s needs", address)
}

// command is one line that leads up to the body.
type command struct {
	stage Stage
	class int // the first digit of the reply that lets it go on
}

// appendEnvelope adds MAIL, RCPT and DATA.
func (e extensions) appendEnvelope(out []byte, envelope Envelope) []byte {
	return append(appendRecipient(e.appendSender(out, envelope), envelope), "DATA\r\n"...)
}

func appendRecipient(out []byte, envelope Envelope) []byte {
	return append(append(append(out, "RCPT TO:<"...), envelope.To...), ">\r\n"...)
}

func (e extensions) appendSender(out []byte, envelope Envelope) []byte {
	out = append(append(append(out, "MAIL FROM:<"...), envelope.From...), '>')
	if e.eightBit {
		// An announced envelope leaves before its body is known, and 7-bit text
		// is valid 8-bit text. For the same reason there is no SIZE parameter.
		out = append(out, " BODY=8BITMIME"...)
	}
	if !plaintext.IsASCII(envelope.From) || !plaintext.IsASCII(envelope.To) {
		out = append(out, " SMTPUTF8"...)
	}
	return append(out, "\r\n"...)
}

// run writes the output, and reads a reply for each command. The output is empty
// if the commands went with the last body.
func (s *session) run(commands []command) (Result, bool) {
	s.allow(s.timeouts.Step)
	unsent := s.output
	for i, command := range commands {
		group := unsent
		if !s.offers.pipelining {
			group = unsent[:bytes.IndexByte(unsent, '\n')+1]
		}
		start := time.Now()
		if _, err := s.write(group); err != nil {
			return s.failure(command.stage, err), false
		}
		unsent = unsent[len(group):]

		answer, err := s.read()
		if err != nil {
			return s.failure(command.stage, err), false
		}
		if len(group) > 0 {
			s.relay.noteRoundTrip(start)
		}
		if answer.code/100 != command.class {
			result := refusal(command.stage, answer)
			s.broken = s.broken || result.Status == Interrupted
			if s.offers.pipelining {
				s.skipReplies(len(commands) - i - 1)
			}
			return result, false
		}
	}
	return Result{}, true
}

// skipReplies reads the replies to the commands that followed a refused one.
func (s *session) skipReplies(count int) {
	for ; count > 0 && !s.broken; count-- {
		// A relay may accept DATA with no recipient (RFC 2920, section 3.1).
		// Hanging up is the one way out that cannot deliver an empty mail.
		if answer, _ := s.read(); answer.code == 354 {
			s.broken = true
		}
	}
}

// finish writes the body, and with it the following envelope if there is one.
func (s *session) finish(mail Mail, following *lookahead) Result {
	out := s.output[:0]
	if header := s.relay.referenceHeader; header != "" && mail.Reference != "" {
		out = fmt.Appendf(out, "%s: %s\r\n", header, mail.Reference)
	}
	out = appendBody(out, mail.Data)
	bodyEnd := len(out)
	if s.offers.pipelining {
		out = s.announce(out, following.envelope())
	}
	if cap(out) <= maxKeptOutput {
		s.output = out
	}

	start := time.Now()
	written, writeErr := s.write(out)
	if written < bodyEnd {
		return s.interrupted(writeErr)
	}
	s.broken = writeErr != nil
	s.allow(s.timeouts.Body)
	answer, err := s.read()
	s.announcedAt = time.Now()

	var result Result
	switch {
	case err != nil:
		result = s.failure(StageBody, err)
		result.Status = Unanswered
	case answer.positive():
		s.relay.noteRoundTrip(start)
		result = resultOf(Accepted, StageBody, answer)
		result.RelayID = relayID(result.Text, mail.Reference)
	default:
		result = refusal(StageBody, answer)
		s.broken = s.broken || result.Status == Interrupted
	}
	return result
}

func (s *session) announce(out []byte, envelope *Envelope) []byte {
	if envelope == nil {
		return out
	}
	if _, ok := s.offers.admit(*envelope, 0); !ok {
		return out
	}
	announced := *envelope
	s.announced = &announced
	return s.offers.appendEnvelope(out, announced)
}

// interrupted explains a body that could not be written to its end. Some relays
// refuse an oversized mail halfway and hang up, and then their words are waiting.
func (s *session) interrupted(cause error) Result {
	result := s.failure(StageBody, cause)
	s.allow(quitTimeout)
	if answer, err := s.read(); err == nil && answer.code >= 400 {
		return refusal(StageBody, answer)
	}
	return result
}

// appendBody adds a message with its leading dots doubled, and the line that ends
// it (RFC 5321, section 4.5.2). It copies whole runs of lines, where the
// DotWriter of net/textproto goes byte by byte.
func appendBody(out, data []byte) []byte {
	endsLine := len(data) == 0 || bytes.HasSuffix(data, []byte("\r\n"))
	if bytes.HasPrefix(data, []byte(".")) {
		out = append(out, '.')
	}
	for {
		i := bytes.Index(data, []byte("\n."))
		if i < 0 {
			break
		}
		out, data = append(append(out, data[:i+1]...), '.'), data[i+1:]
	}
	out = append(out, data...)
	if !endsLine {
		out = append(out, "\r\n"...)
	}
	return append(out, ".\r\n"...)
}
