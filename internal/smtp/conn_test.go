package smtp

import (
	"bytes"
	"context"
	"fmt"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"pgregory.net/rapid"

	"postlane/internal/platform/config"
	"postlane/internal/testenv"
	"postlane/internal/testenv/relay"
)

func relayAt(t testing.TB, url string) *Relay {
	t.Helper()
	var settings config.Server
	if err := settings.UnmarshalText([]byte(url)); err != nil {
		t.Fatal(err)
	}
	r := NewRelay(settings, testenv.Config(t), nil)
	r.Roots = relay.Certificate().Roots()
	return r
}

func connect(t testing.TB, url string) *Conn {
	t.Helper()
	conn := relayAt(t, url).Conn(t.Context())
	t.Cleanup(conn.Close)
	return conn
}

func mailTo(to string) Mail {
	data := "From: news@example.com\r\nTo: " + to + "\r\nSubject: Hello\r\n\r\n.A line with a dot\r\n.\r\nThe end\r\n"
	return Mail{Envelope: Envelope{From: "news@example.com", To: to}, Data: []byte(data)}
}

func numbered(count int) []Mail {
	mails := make([]Mail, count)
	for i := range mails {
		mails[i] = mailTo(fmt.Sprintf("reader%d@example.org", i))
	}
	return mails
}

// sendAll sends as the mailer does, each mail announcing the one after it.
func sendAll(conn *Conn, mails []Mail) []Result {
	results := make([]Result, len(mails))
	for i, mail := range mails {
		results[i] = conn.Send(mail, func() *Envelope {
			if i+1 == len(mails) {
				return nil
			}
			return &mails[i+1].Envelope
		})
	}
	return results
}

func wantResult(t *testing.T, result Result, status Status, words string) {
	t.Helper()
	if result.Status != status || !strings.Contains(result.Words(), words) {
		t.Errorf("got %v at %s: %q; want %v with %q", result.Status, result.Stage, result.Words(), status, words)
	}
}

func wantEachOnce(t *testing.T, server *relay.Server, mails []Mail) {
	t.Helper()
	received := server.Mails()
	if len(received) != len(mails) {
		t.Fatalf("the relay has %d mails, want %d", len(received), len(mails))
	}
	for i, mail := range mails {
		if got := received[i]; got.From != mail.From || got.To != mail.To || !bytes.Equal(got.Data, mail.Data) {
			t.Errorf("mail %d went to %s as %q, want %s and %q", i, got.To, got.Data, mail.To, mail.Data)
		}
	}
}

func bothWays(t *testing.T, test func(*testing.T, *relay.Server, *Conn)) {
	t.Helper()
	for name, options := range map[string]relay.Options{"pipelined": {}, "in steps": {NoPipelining: true}} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			server := relay.Start(t, options)
			test(t, server, connect(t, server.URL()))
		})
	}
}

func TestPipelinedMailCostsOneRoundTrip(t *testing.T) {
	server := relay.Start(t, relay.Options{})
	mails := numbered(50)
	for _, result := range sendAll(connect(t, server.URL()), mails) {
		wantResult(t, result, Accepted, "250 2.0.0 Ok")
	}
	wantEachOnce(t, server, mails)
	const greetingHelloAndFirstEnvelope = 3
	if got, want := server.RoundTrips(), len(mails)+greetingHelloAndFirstEnvelope; got != want {
		t.Errorf("%d round trips, want %d", got, want)
	}
}

func TestNextIsNotCalledWithoutPipelining(t *testing.T) {
	server := relay.Start(t, relay.Options{NoPipelining: true})
	result := connect(t, server.URL()).Send(mailTo("ana@example.org"), func() *Envelope {
		t.Error("next was called")
		return nil
	})
	wantResult(t, result, Accepted, "250")
	if got := server.RoundTrips(); got != 6 {
		t.Errorf("%d round trips, want one each for the greeting, EHLO, MAIL, RCPT, DATA and the body", got)
	}
}

func TestRefusalInTheMiddleSparesItsNeighbours(t *testing.T) {
	bothWays(t, func(t *testing.T, server *relay.Server, conn *Conn) {
		mails := numbered(6)
		server.Set(relay.Faults{Answer: relay.Recipients(map[string]string{
			mails[1].To: "550 5.1.1 No such user",
			mails[2].To: "451 4.7.1 Greylisted",
			mails[4].To: "550-5.7.1 Not\r\n550 5.7.1 welcome",
		})})
		results := sendAll(conn, mails)
		wantResult(t, results[1], Refused, "550 5.1.1 No such user")
		wantResult(t, results[2], Refused, "451 4.7.1 Greylisted")
		wantResult(t, results[4], Refused, "550 5.7.1 Not welcome")
		wantEachOnce(t, server, []Mail{mails[0], mails[3], mails[5]})
		if server.Dials() != 1 {
			t.Errorf("%d connections, want 1", server.Dials())
		}
	})
}

func TestLimitOfMailsPerConnectionIsInvisible(t *testing.T) {
	bothWays(t, func(t *testing.T, server *relay.Server, conn *Conn) {
		server.Set(relay.Faults{MailsPerConnection: 3})
		mails := numbered(10)
		for _, result := range sendAll(conn, mails) {
			wantResult(t, result, Accepted, "250")
		}
		wantEachOnce(t, server, mails)
	})
}

func TestClosedIdleConnectionIsInvisible(t *testing.T) {
	bothWays(t, func(t *testing.T, server *relay.Server, conn *Conn) {
		mails := numbered(3)
		for _, mail := range mails {
			wantResult(t, conn.Send(mail, nil), Accepted, "250")
			server.Set(relay.Faults{CloseIdleAfter: time.Millisecond})
			testenv.Eventually(t, "the relay hangs up", func() bool { return server.Open() == 0 })
			server.Set(relay.Faults{})
		}
		wantEachOnce(t, server, mails)
	})
}

func TestOneTroubledReplyOnAUsedConnectionIsInvisible(t *testing.T) {
	for step, reply := range map[relay.Step]string{
		relay.AtMail: "550 That is enough",
		relay.AtRcpt: "452 4.5.3 Too many recipients in this session",
		relay.AtData: relay.Drop,
		relay.AtBody: "421 4.3.2 Shutting down",
	} {
		t.Run(string(step), func(t *testing.T) {
			bothWays(t, func(t *testing.T, server *relay.Server, conn *Conn) {
				var seen atomic.Int32
				server.Set(relay.Faults{Answer: func(at relay.Step, _ relay.Mail) string {
					if at == step && seen.Add(1) == 2 {
						return reply
					}
					return ""
				}})
				mails := numbered(4)
				for _, result := range sendAll(conn, mails) {
					wantResult(t, result, Accepted, "250")
				}
				wantEachOnce(t, server, mails)
			})
		})
	}
}

func TestLasting421IsARelayFaultAfterOneReconnection(t *testing.T) {
	server := relay.Start(t, relay.Options{})
	server.Set(relay.Faults{Answer: func(step relay.Step, _ relay.Mail) string {
		return map[relay.Step]string{relay.AtBody: "421 4.3.2 Shutting down"}[step]
	}})
	calls := 0
	result := connect(t, server.URL()).Send(mailTo("ana@example.org"), func() *Envelope { calls++; return nil })
	wantResult(t, result, Refused, "421 4.3.2 Shutting down")
	if server.Dials() != 2 || calls != 1 {
		t.Errorf("%d connections and %d calls of next, want 2 and 1", server.Dials(), calls)
	}
}

func TestSilenceAfterTheBodyIsNeverRepeated(t *testing.T) {
	bothWays(t, func(t *testing.T, server *relay.Server, conn *Conn) {
		mails := numbered(3)
		server.Set(relay.Faults{Answer: func(step relay.Step, mail relay.Mail) string {
			if step == relay.AtBody && mail.To == mails[1].To {
				return relay.Drop
			}
			return ""
		}})
		results := sendAll(conn, mails)
		wantResult(t, results[1], Unanswered, "closed the connection")
		wantResult(t, results[2], Accepted, "250")
		wantEachOnce(t, server, mails)
	})
}

func TestReplyWithoutTextIsAReply(t *testing.T) {
	server := relay.Start(t, relay.Options{})
	server.Set(relay.Faults{Answer: func(step relay.Step, _ relay.Mail) string {
		return map[relay.Step]string{relay.AtRcpt: "251", relay.AtData: "354", relay.AtBody: "250"}[step]
	}})
	wantResult(t, connect(t, server.URL()).Send(mailTo("ana@example.org"), nil), Accepted, "250")
}

func TestHangAtAnyStepTimesOutOrIsAborted(t *testing.T) {
	steps := []relay.Step{
		relay.AtGreeting, relay.AtHello, relay.AtStartTLS, relay.AtLogin,
		relay.AtMail, relay.AtRcpt, relay.AtData, relay.AtBody,
	}
	for _, step := range steps {
		t.Run(string(step), func(t *testing.T) {
			t.Parallel()
			server := relay.Start(t, relay.Options{Security: relay.StartTLS, User: "news", Password: "secret"})
			status := map[bool]Status{false: Interrupted, true: Unanswered}[step == relay.AtBody]
			ctx, cut := context.WithCancel(t.Context())
			defer cut()
			server.Set(relay.Faults{Answer: func(at relay.Step, _ relay.Mail) string {
				if at != step {
					return ""
				}
				cut()
				return relay.Hang
			}})
			wantResult(t, relayAt(t, server.URL()+"&tls=on").Conn(ctx).Send(mailTo("ana@example.org"), nil), status, "stopped waiting")

			server.Set(relay.Faults{HangAt: step})
			conn, impatient := connect(t, server.URL()+"&tls=on"), mailTo("ana@example.org")
			if impatient.Timeouts.Body = 100 * time.Millisecond; step != relay.AtBody {
				impatient.Timeouts.Step = 300 * time.Millisecond
			}
			wantResult(t, conn.Send(impatient, nil), status, "did not answer in time")

			server.Set(relay.Faults{})
			wantResult(t, conn.Send(mailTo("ana@example.org"), nil), Accepted, "250")
			wantEachOnce(t, server, []Mail{mailTo("ana@example.org")})
		})
	}
}

func TestAnnouncedMailThatIsNotSentReachesNobody(t *testing.T) {
	withdrawals := map[string]func(*Conn){
		"control":      func(c *Conn) { c.Offer(mailTo("ana@example.org").Envelope, Timeouts{}) },
		"close":        (*Conn).Close,
		"another mail": func(*Conn) {},
	}
	for name, withdraw := range withdrawals {
		t.Run(name, func(t *testing.T) {
			server := relay.Start(t, relay.Options{})
			conn, mails := connect(t, server.URL()), numbered(3)
			conn.Send(mails[0], func() *Envelope { return &mails[1].Envelope })
			withdraw(conn)
			wantResult(t, conn.Send(mails[2], nil), Accepted, "250")
			wantEachOnce(t, server, []Mail{mails[0], mails[2]})
		})
	}
}

func TestStaleAnnouncementIsNotTrusted(t *testing.T) {
	server := relay.Start(t, relay.Options{})
	conn, mails := connect(t, server.URL()), numbered(2)
	conn.Send(mails[0], func() *Envelope { return &mails[1].Envelope })
	server.Disconnect()
	conn.session.announcedAt = time.Now().Add(-maxAnnouncementAge)
	wantResult(t, conn.Send(mails[1], nil), Accepted, "250")
	wantEachOnce(t, server, mails)
}

func TestMailThatTheRelayCannotCarryIsRefusedAlone(t *testing.T) {
	server := relay.Start(t, relay.Options{NoSMTPUTF8: true, MaxSize: 1000})
	mails := numbered(7)
	mails[1].To = "zoé@example.org"
	mails[3].Data = bytes.Repeat([]byte("Too much.\r\n"), 100)
	mails[5].To = "bo@example.org>\r\nRCPT TO:<cy@example.org"
	results := sendAll(connect(t, server.URL()), mails)
	wantResult(t, results[1], Refused, "SMTPUTF8")
	wantResult(t, results[3], Refused, "at most 1000")
	wantResult(t, results[5], Refused, "control character")
	wantEachOnce(t, server, []Mail{mails[0], mails[2], mails[4], mails[6]})
}

func TestSMTPUTF8IsAskedForOnlyWhenNeeded(t *testing.T) {
	server := relay.Start(t, relay.Options{})
	sendAll(connect(t, server.URL()), []Mail{mailTo("ana@example.org"), mailTo("zoé@example.org")})
	for i, want := range []string{"BODY=8BITMIME", "BODY=8BITMIME SMTPUTF8"} {
		if got := server.Wait(t, 2)[i].Parameters; got != want {
			t.Errorf("mail %d has the parameters %q, want %q", i, got, want)
		}
	}
}

func TestLargeMailArrivesWhole(t *testing.T) {
	server := relay.Start(t, relay.Options{Security: relay.ImplicitTLS})
	mails := numbered(3)
	mails[1].Data = bytes.Repeat([]byte(".A line that starts with a dot.\r\n"), 200_000)
	sendAll(connect(t, server.URL()), mails)
	wantEachOnce(t, server, mails)
}

// Whatever the relay does, a mail is there once if it was accepted, at most once
// if it is unanswered, and otherwise not at all.
func TestResultsAgreeWithWhatTheRelayHolds(t *testing.T) {
	cfg := testenv.Config(t)
	replies := []string{"", "", "", "", "", "", relay.Drop, "421 Closing", "451 4.7.1 Later", "550 5.7.1 No"}
	lines := rapid.SliceOfN(rapid.SampledFrom([]string{".", "..", ".x", "", "text", "QUIT"}), 0, 6)
	rapid.Check(t, func(t *rapid.T) {
		server, err := relay.Listen(relay.Options{NoPipelining: rapid.Bool().Draw(t, "in steps")})
		if err != nil {
			t.Fatal(err)
		}
		defer server.Close()
		script := rapid.SliceOfN(rapid.SampledFrom(replies), 60, 60).Draw(t, "replies")
		var turn atomic.Int32
		server.Set(relay.Faults{Answer: func(relay.Step, relay.Mail) string {
			return script[int(turn.Add(1))%len(script)]
		}})
		mails := numbered(12)
		for i := range mails {
			mails[i].Data = []byte(strings.Join(lines.Draw(t, "lines"), "\r\n") + "\r\n")
		}
		var settings config.Server
		_ = settings.UnmarshalText([]byte(server.URL()))
		conn := NewRelay(settings, cfg, nil).Conn(context.Background())
		defer conn.Close()

		for i, result := range sendAll(conn, mails) {
			copies := server.MailsTo(mails[i].To)
			wanted := result.Status == Accepted || result.Status == Unanswered && len(copies) > 0
			if wanted && (len(copies) != 1 || !bytes.Equal(copies[0].Data, mails[i].Data)) || !wanted && len(copies) > 0 {
				t.Fatalf("mail %d is %v (%s), and the relay holds %v", i, result.Status, result.Words(), copies)
			}
		}
	})
}

func BenchmarkSend(b *testing.B) {
	server := relay.Start(b, relay.Options{Sink: func(relay.Mail) {}})
	conn, mail := connect(b, server.URL()), mailTo("ana@example.org")
	mail.Data = bytes.Repeat([]byte(strings.Repeat("x", 76)+"\r\n"), 180)
	next := func() *Envelope { return &mail.Envelope }
	b.ReportAllocs()
	b.SetBytes(int64(len(mail.Data)))
	for b.Loop() {
		if result := conn.Send(mail, next); result.Status != Accepted {
			b.Fatal(result.Words())
		}
	}
}

func TestOfferSendsNoMailAndLeavesTheConnectionUsable(t *testing.T) {
	bothWays(t, func(t *testing.T, server *relay.Server, conn *Conn) {
		mails := numbered(3)
		server.Set(relay.Faults{Answer: relay.Recipients(map[string]string{mails[0].To: "550 5.4.1 Access denied"})})
		wantResult(t, conn.Send(mails[0], nil), Refused, "550 5.4.1")
		wantResult(t, conn.Offer(mails[0].Envelope, Timeouts{}), Refused, "550 5.4.1")
		wantResult(t, conn.Offer(mails[1].Envelope, Timeouts{}), Accepted, "")
		wantResult(t, conn.Offer(Envelope{From: "news@example.com"}, Timeouts{}), Accepted, "")
		wantResult(t, conn.Send(mails[2], nil), Accepted, "250")
		if wantEachOnce(t, server, mails[2:]); server.Dials() != 1 {
			t.Errorf("%d connections, want 1", server.Dials())
		}
	})
}

func TestHelloNamesTheBaseURLsHostIfItIsADomain(t *testing.T) {
	for base, want := range map[string]string{
		"https://News.example.com:8443/mail": "news.example.com", "http://localhost:8080": "[127.0.0.1]", "http://192.0.2.7": "[127.0.0.1]",
	} {
		server := relay.Start(t, relay.Options{})
		cfg := testenv.Config(t, "POSTLANE_BASE_URL="+base, "POSTLANE_SMTP_URL="+server.URL())
		conn := NewRelay(cfg.Relays[0].Server, cfg, nil).Conn(t.Context())
		conn.Send(mailTo("ana@example.org"), nil)
		if got := server.Wait(t, 1)[0].Hello; got != want {
			t.Errorf("under %s it said EHLO %s", base, got)
		}
	}
}
