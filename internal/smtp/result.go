package smtp

import (
	"strconv"
	"strings"

	"postlane/internal/writing/plaintext"
)

// Status is how a Send ended.
type Status int

// The zero value is no status, so that an empty Result never passes for Accepted.
const (
	Accepted    Status = iota + 1
	Refused            // By a reply, or by us because the relay's extensions rule the mail out.
	Interrupted        // No proper reply came, and the relay cannot have the mail.
	Unanswered         // No reply came after the body: the relay may have the mail.
)

func (s Status) String() string {
	return [...]string{"none", "accepted", "refused", "interrupted", "unanswered"}[s]
}

// Stage is the step of the conversation at which a Send ended.
type Stage string

// The stages, in the order of a conversation.
const (
	StageConnect   Stage = "connect"
	StageGreeting  Stage = "greeting"
	StageTLS       Stage = "tls"
	StageLogin     Stage = "login"
	StageSender    Stage = "sender"
	StageRecipient Stage = "recipient"
	StageData      Stage = "data"
	StageBody      Stage = "body"
)

// InEnvelope reports whether the stage is MAIL or RCPT.
func (s Stage) InEnvelope() bool { return s == StageSender || s == StageRecipient }

// InTransaction reports whether the relay had heard of the mail by this stage.
func (s Stage) InTransaction() bool { return s.InEnvelope() || s == StageData || s == StageBody }

// Result is the outcome of one Send.
type Result struct {
	Status   Status
	Stage    Stage
	Code     int    // the reply code, or 0 when the relay gave none
	Enhanced string // the enhanced code (RFC 3463), when the reply has one
	Text     string // the rest of the reply, or what went wrong without one
	About    Scope  // of a refusal

	// RelayID is the relay's name for an accepted mail, when that name replaces
	// our Message-ID and so is the one that bounces quote.
	RelayID string
}

// resultOf describes a reply.
func resultOf(status Status, stage Stage, r reply) Result {
	text := string(r.text)
	enhanced := EnhancedCode(text)
	result := Result{Status: status, Stage: stage, Code: r.code, Enhanced: enhanced, Text: strings.TrimSpace(text[len(enhanced):])}
	if status == Refused {
		result.About = scopeOf(result)
	}
	return result
}

// refusal describes a reply that ends a mail transaction early.
func refusal(stage Stage, r reply) Result {
	if r.code < 400 { // A positive reply out of turn: the two sides are out of step.
		return resultOf(Interrupted, stage, r)
	}
	return resultOf(Refused, stage, r)
}

// Permanent reports whether the relay says that trying again is of no use.
func (r Result) Permanent() bool { return r.Status == Refused && r.Code/100 != 4 }

// Repeats reports whether this is the same kind of answer as one whose Words began
// with earlier. Only codes are compared, since texts hold ids.
func (r Result) Repeats(earlier string) bool {
	if r.Code == 0 {
		return earlier != "" && strings.HasPrefix(r.Words(), earlier)
	}
	return strings.HasPrefix(earlier, strings.TrimSpace(strconv.Itoa(r.Code)+" "+r.Enhanced))
}

// Words gives the relay's reply, or the network error, as one line that is safe
// to store and to log.
func (r Result) Words() string {
	words := r.Enhanced + " " + r.Text
	if r.Code != 0 {
		words = strconv.Itoa(r.Code) + " " + words
	}
	return plaintext.OneLine(words)
}
