package smtp

import (
	"bufio"
	"bytes"
	"io"
	"net/textproto"
	"strings"
	"testing"
	"unicode/utf8"
)

func judge(stage Stage, wire string) (Result, error) {
	answer, err := readReply(bufio.NewReader(strings.NewReader(wire)), nil)
	if err != nil {
		return Result{}, err
	}
	return refusal(stage, answer), nil
}

func TestWordsHintAtAScope(t *testing.T) {
	const sender, recipient, body = StageSender, StageRecipient, StageBody
	for want, replies := range map[Scope]map[string]Stage{
		NoMailbox: {
			"550 5.1.1 <quota@example.org>: Recipient address rejected: User unknown": recipient,
			"550 5.1.1 The email account that you tried to reach does not exist":      recipient,
			"551 5.1.6 The user has moved":                                            recipient,
			"556 5.1.10 Recipient address has null MX":                                recipient,
			"550 No such user":       recipient,
			"450 4.1.1 User unknown": recipient,
		},
		Mailbox: {
			"550 5.2.1 The email account that you tried to reach is disabled": recipient,
			"552 5.2.2 Quota exceeded":                                        recipient,
			"552 Mailbox quota exceeded":                                      body,
			"553 5.1.3 Bad recipient address syntax":                          recipient,
			"452 4.2.2 Over quota":                                            recipient,
			"450 4.2.1 This user is receiving mail too quickly, rate limited": recipient,
		},
		Greylisting: {
			"450 4.2.0 Greylisted":                            recipient,
			"451 4.7.1 Please try later":                      body,
			"451 4.7.1 Service unavailable - try again later": body,
		},
		Unknown: {
			"550 5.7.1 <spam@example.org>: Access denied":         recipient,
			"550 5.4.1 Recipient address rejected: Access denied": recipient,
			"554 Transaction failed: Illegal address":             body,
			"550 5.1.100 Some code that only looks familiar":      recipient,
			"550 5.1.1 Who is it?":                                sender,
			"451 4.3.0 Try again later":                           sender,
		},
		Sender: {
			"450 4.1.8 <news@example.com>: Sender address rejected: Domain not found":      recipient,
			"550 5.1.1 <news@example.com>: Sender address rejected: User unknown":          recipient,
			"553 5.1.8 Domain of sender does not exist":                                    recipient,
			"554 Message rejected: Email address is not verified.":                         body,
			"550 The from address does not match a verified Sender Identity":               body,
			"554 5.2.0 STOREDRV.Submission.Exception:SendAsDeniedException":                body,
			"554 5.2.252 SendAsDenied; a@example.com not allowed to send as b@example.com": body,
			"550 5.7.515 Access denied, the authentication level is not met":               body,
		},
		Content: {
			"552 5.3.4 Message size exceeds fixed limit": body,
			"552 Message size limit exceeded":            body,
			"554 5.7.1 Rejected as spam":                 body,
			"554 Message rejected: contains a virus":     body,
		},
		Connection: {"452 4.5.3 Too many recipients in this session": recipient},
		Account: {
			"550 5.4.5 Daily user sending limit exceeded":                                  body,
			"554 5.2.0 STOREDRV.Submission.Exception:OutboundSpamException":                body,
			"554 5.2.2 mailbox full; STOREDRV.Submission.Exception:QuotaExceededException": body,
			"550 5.1.8 Access denied, bad outbound sender":                                 body,
			"432 4.3.2 Concurrent connections limit exceeded":                              body,
			"454 Throttling failure: Maximum sending rate exceeded":                        body,
			"554 Message rejected: Sending paused for this account":                        body,
			"451 Authentication failed: Maximum credits exceeded":                          sender,
			"525 5.7.1 Unauthorized IP address":                                            recipient,
			"502 5.7.0 Your SMTP account is not yet activated":                             recipient,
			"554 5.7.1 <ana@example.org>: Relay access denied":                             recipient,
			"451 4.7.500 Server busy. Please try again later":                              recipient,
			"530 5.7.0 Must issue a STARTTLS command first":                                sender,
			"452 4.3.1 Insufficient system storage":                                        body,
			"421 4.3.2 Shutting down":                                                      recipient,
		},
	} {
		for reply, stage := range replies {
			got, err := judge(stage, reply+"\r\n")
			if err != nil || got.About != want || got.Words() != reply || got.Permanent() != (reply[0] == '5') {
				t.Errorf("%q at %s is %+v (%v), want the scope %d", reply, stage, got, err, want)
			}
		}
	}
}

func TestRelayIDIsKeptOnlyWhenItReplacesOurs(t *testing.T) {
	const amazon = "0102019400aabbcc-11111111-2222-3333-4444-555555555555-000000"
	for text, want := range map[string]string{
		"Ok " + amazon: amazon,
		"OK: queued as <2027.1@relay.example.com>": "2027.1@relay.example.com",
		"OK: queued as <ourref@example.com>":       "",
		"Ok: queued as 4XyZ12":                     "",
		"OK <ourref@example.com>":                  "",
	} {
		if got := relayID(text, "ourref"); got != want {
			t.Errorf("%q gives %q, want %q", text, got, want)
		}
	}
}

func FuzzReply(f *testing.F) {
	f.Add("550-5.1.1 No\r\n550 5.1.1 such \xff\x00user\r\n")
	f.Add("250\r\n")
	f.Add("451 " + strings.Repeat("é", 5000) + "\r\n")
	f.Fuzz(func(t *testing.T, wire string) {
		result, err := judge(StageRecipient, wire)
		if err != nil {
			return
		}
		words := result.Words()
		if result.Status == 0 || result.Status == Accepted {
			t.Errorf("a refusal is %v", result.Status)
		}
		if !utf8.ValidString(words) || strings.ContainsAny(words, "\x00\r\n") || utf8.RuneCountInString(words) > maxReplyText+5 {
			t.Errorf("unfit words: %q", words)
		}
	})
}

// The standard library's reader must get the body back, and find nothing after it.
func FuzzBody(f *testing.F) {
	f.Add(".\r\n..\r\nQUIT\r\n")
	f.Add("one\n.\r\nMAIL FROM:<x@example.com>")
	f.Add("")
	f.Fuzz(func(t *testing.T, data string) {
		wire := bufio.NewReader(bytes.NewReader(appendBody(nil, []byte(data))))
		got, err := textproto.NewReader(wire).ReadDotBytes()
		if rest, _ := io.ReadAll(wire); len(rest) > 0 {
			t.Fatalf("%q would be read as commands", rest)
		}
		lines := strings.ReplaceAll(data, "\r\n", "\n")
		wellFormed := strings.HasSuffix(data, "\r\n") && !strings.ContainsAny(strings.ReplaceAll(data, "\r\n", ""), "\r\n")
		if wellFormed && (err != nil || string(got) != lines) {
			t.Errorf("got %q (%v), want %q", got, err, lines)
		}
	})
}
