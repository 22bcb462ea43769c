package relay

import (
	"cmp"
	"crypto/tls"
	"net"
	"strconv"
	"strings"
)

// session is the relay's side of one connection.
type session struct {
	wire
	encrypted, loggedIn bool
	hasSender           bool
	mail                Mail
	mails               int
}

func serve(server *Server, conn net.Conn) {
	s := session{wire: wire{server: server, conn: conn}}
	if server.options.Security == ImplicitTLS {
		s.encrypt()
	}
	s.reply(AtGreeting, "220 relay.example.com ESMTP")
	for {
		line := s.readLine()
		if s.ended {
			return
		}
		verb, argument, _ := strings.Cut(line, " ")
		s.obey(strings.ToUpper(verb), argument)
	}
}

func (s *session) obey(verb, argument string) {
	switch verb {
	case "EHLO", "HELO":
		s.mail.Hello = argument
		s.reset()
		s.reply(AtHello, s.extensions())
	case "STARTTLS":
		if s.reply(AtStartTLS, "220 2.0.0 Go ahead") {
			s.flush()
			s.encrypt()
		}
	case "AUTH":
		s.login(argument)
	case "MAIL":
		s.takeSender(argument)
	case "RCPT":
		s.takeRecipient(argument)
	case "DATA":
		s.takeBody()
	case "RSET":
		s.reset()
		s.say(okay)
	case "NOOP":
		s.say(okay)
	case "QUIT":
		s.say("221 2.0.0 Bye")
		s.end()
	default:
		s.say("500 5.5.2 Unknown command")
	}
}

const okay = "250 2.0.0 Ok"

// reply gives the scripted answer to a step, or else the usual one, and reports
// whether the step succeeded.
func (s *session) reply(step Step, usual string) bool {
	script := s.server.script.Load()
	answer := cmp.Or(script.answer(step, s.mail, s.mails), usual)
	switch answer {
	case Hang:
		s.end()
		<-script.replaced
		return false
	case Drop:
		s.keep(step)
		s.end()
		return false
	}
	s.say(answer)
	if strings.HasPrefix(answer, "421") {
		s.end()
	}
	succeeded := answer[0] == '2' || answer[0] == '3'
	if succeeded {
		s.keep(step)
	}
	return succeeded
}

// keep records the mail once its body is in, before the client can hear of it.
func (s *session) keep(step Step) {
	if step == AtBody {
		s.mails++
		s.server.record(s.mail)
	}
}

func (s *session) reset() { s.mail, s.hasSender = Mail{Hello: s.mail.Hello}, false }

func (s *session) encrypt() {
	s.conn, s.encrypted = tls.Server(s.conn, Certificate().ServerConfig()), true
}

func (s *session) extensions() string {
	options := s.server.options
	offers := []string{"relay.example.com", "8BITMIME"}
	if !options.NoPipelining {
		offers = append(offers, "PIPELINING")
	}
	if !options.NoSMTPUTF8 {
		offers = append(offers, "SMTPUTF8")
	}
	if options.MaxSize > 0 {
		offers = append(offers, "SIZE "+strconv.Itoa(options.MaxSize))
	}
	if options.Security == StartTLS && !s.encrypted {
		offers = append(offers, "STARTTLS")
	} else if options.User != "" {
		offers = append(offers, "AUTH "+cmp.Or(options.Mechanisms, "PLAIN LOGIN"))
	}
	return "250-" + strings.Join(offers, "\r\n250-") + "\r\n250 ENHANCEDSTATUSCODES"
}

func (s *session) takeSender(argument string) {
	switch {
	case s.server.options.User != "" && !s.loggedIn:
		s.say("530 5.7.0 Authentication required")
	case s.hasSender:
		s.say("503 5.5.1 Nested MAIL command")
	default:
		s.mail.From, s.mail.Parameters = splitPath(argument)
		s.hasSender = s.reply(AtMail, okay)
	}
}

func (s *session) takeRecipient(argument string) {
	switch {
	case !s.hasSender:
		s.say("503 5.5.1 Need MAIL first")
	case s.mail.To != "":
		s.say("452 4.5.3 One recipient at a time")
	default:
		s.mail.To, _ = splitPath(argument)
		if !s.reply(AtRcpt, okay) {
			s.mail.To = ""
		}
	}
}

func (s *session) takeBody() {
	if s.mail.To == "" {
		s.say("554 5.5.1 No valid recipients")
		return
	}
	if !s.reply(AtData, "354 Go ahead") {
		return
	}
	if s.mail.Data = s.readBody(); !s.ended {
		s.mail.Encrypted = s.encrypted
		s.reply(AtBody, okay)
	}
	s.reset()
}

// splitPath takes apart an argument such as "FROM:<ana@example.com> SMTPUTF8".
func splitPath(argument string) (address, parameters string) {
	_, rest, _ := strings.Cut(argument, "<")
	end := max(0, strings.LastIndexByte(rest, '>'))
	return rest[:end], strings.TrimLeft(rest[end:], "> ")
}
