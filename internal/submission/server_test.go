package submission

import (
	"crypto/tls"
	"errors"
	"io"
	"net"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"github.com/emersion/go-sasl"
	"github.com/emersion/go-smtp"
	"github.com/jackc/pgx/v5/pgxpool"

	"postlane/internal/access/staff"
	"postlane/internal/campaign/tracking"
	"postlane/internal/platform/config"
	"postlane/internal/platform/email"
	"postlane/internal/platform/memory"
	"postlane/internal/sending/delivery"
	"postlane/internal/testenv"
	"postlane/internal/testenv/budget"
	"postlane/internal/testenv/expect"
	"postlane/internal/testenv/relay"
	"postlane/internal/transactional"
	"postlane/internal/writing/content"
)

const hello = "From: shop@example.com\r\nSubject: Hello\r\n\r\nHi\r\n"

type fixture struct {
	*testing.T
	pool    *pgxpool.Pool
	cfg     config.Config
	address string
}

// afar makes a loopback listener seem to be on a public port, and each client on another host.
type afar struct {
	net.Listener
	port int
}

func (a afar) Addr() net.Addr { return &net.TCPAddr{Port: a.port} }

type connFromAfar struct{ net.Conn }

func (a afar) Accept() (net.Conn, error) {
	conn, err := a.Listener.Accept()
	return connFromAfar{conn}, err
}

func (connFromAfar) RemoteAddr() net.Addr { return &net.TCPAddr{IP: net.IPv4(203, 0, 113, 9)} }

// onLoopback in place of a public port leaves the listener as it is.
const onLoopback = 0

func start(t *testing.T, publicPort int) fixture {
	t.Helper()
	t.Parallel()
	return startSerial(t, publicPort)
}

func startSerial(t *testing.T, publicPort int) fixture {
	t.Helper()
	cert, key := filepath.Join(t.TempDir(), "cert.pem"), filepath.Join(t.TempDir(), "key.pem")
	testenv.Must(t, errors.Join(os.WriteFile(cert, relay.Certificate().CertPEM, 0o600), os.WriteFile(key, relay.Certificate().KeyPEM, 0o600)))
	f := fixture{T: t, pool: testenv.DB(t), cfg: testenv.Config(t, "POSTLANE_SUBMISSION_TLS_CERT="+cert, "POSTLANE_SUBMISSION_TLS_KEY="+key)}
	f.cfg.SubmissionListen = "127.0.0.1:0"
	server, err := Listen(t.Context(), f.cfg, staff.NewKeys(f.pool), transactional.NewIntake(f.pool), memory.NewBudget(), testenv.Log(t))
	testenv.Must(t, err)
	if f.address = server.listener.Addr().String(); publicPort != onLoopback {
		server.listener = afar{server.listener, publicPort}
	}
	var serving sync.WaitGroup
	serving.Go(func() {
		if err := server.Serve(t.Context()); err != nil {
			t.Error(err)
		}
	})
	t.Cleanup(serving.Wait)
	return f
}

func (f fixture) key(priority int, scope staff.Scope) string {
	f.Helper()
	key := staff.NewKey{Name: testenv.UniqueName("site "), Scopes: []staff.Scope{scope}, Priority: priority}
	secret, err := staff.CreateKey(f.Context(), f.pool, staff.Actor{Kind: "server"}, key)
	testenv.Must(f, err)
	return secret
}

func (f fixture) dial() *smtp.Client {
	f.Helper()
	client, err := smtp.Dial(f.address)
	testenv.Must(f, err)
	f.Cleanup(func() { _ = client.Close() })
	return client
}

func (f fixture) signIn(priority int) *smtp.Client {
	f.Helper()
	client := f.dial()
	testenv.Must(f, client.Auth(sasl.NewLoginClient("anything", f.key(priority, staff.ScopeSend))))
	return client
}

// queued returns the ledger's mails, and the mailer's drafts of them.
func (f fixture) queued() ([]delivery.Mail, []delivery.Draft) {
	f.Helper()
	mails, err := delivery.Claim(f.Context(), f.pool, testenv.Signer(), 1, []int64{1, 2, 3, 4, 5})
	testenv.Must(f, err)
	drafts, err := transactional.NewComposer(f.pool, f.cfg.From, content.NewLibrary(testenv.Links(f.cfg)), tracking.Links{}).Compose(f.Context(), mails)
	testenv.Must(f, err)
	return mails, drafts
}

func (f fixture) wantReply(err error, code int) {
	f.Helper()
	if reply, ok := errors.AsType[*smtp.SMTPError](err); !ok || reply.Code != code {
		f.Errorf("got %v, want the reply %d", err, code)
	}
}

func TestMailGoesIntactToEveryRecipientOnce(t *testing.T) {
	f := start(t, onLoopback)
	const header = "from:   Shop <shop@example.com>\r\nTo: ana@example.org\r\nCc: bo@example.org,\r\n\tANA@example.org\r\n" +
		"Subject: =?iso-8859-1?q?Re=E7u?=\r\nMessage-ID: <1@example.com>\r\nDate: Mon, 1 Mar 2027 09:00:00 +0100\r\n"
	body := "\r\n{{ café }}\r\n.\r\n..dots\r\nBcc: only text\r\n" + strings.Repeat("long ", 1000) + "\r\n"
	testenv.Must(t, f.signIn(2).SendMail("bounces@example.com",
		[]string{"ana@example.org", "bo@example.org", "ANA@example.org", "cy@example.org"},
		strings.NewReader(header+"BCC: cy@example.org\r\nX-Postlane-Id: other\r\n"+body)))

	mails, drafts := f.queued()
	if len(mails) != 3 {
		t.Fatalf("got %d mails, want 3", len(mails))
	}
	for i, draft := range drafts {
		data, err := draft.Write(nil)
		if want := "X-Postlane-Id: " + mails[i].Reference + "\r\n" + header + body; err != nil || string(data) != want || draft.From != "bounces@example.com" {
			t.Errorf("from %s: %.400q, %v", draft.From, data, err)
		}
	}
	if row, _ := delivery.Get(t.Context(), f.pool, 1); row.Subject != "Reçu" {
		t.Errorf("the log has the subject %q", row.Subject)
	}
}

func TestPriorityComesFromTheHeaderOrElseTheKey(t *testing.T) {
	f := start(t, onLoopback)
	client := f.signIn(3)
	testenv.Must(t, client.SendMail("", []string{"p3@example.org"}, strings.NewReader(hello)))
	testenv.Must(t, client.SendMail("", []string{"p0@example.org"}, strings.NewReader("x-postlane-priority: 0\r\n"+hello)))
	mails, drafts := f.queued()
	for i, mail := range mails {
		data, _ := drafts[i].Write(nil)
		if int(mail.Priority) != int(mail.To[1]-'0') || drafts[i].From != "news@example.com" || strings.Contains(string(data), "priority") {
			t.Errorf("%s has the priority %d: %s", mail.To, mail.Priority, data)
		}
	}
	if len(mails) != 2 {
		t.Errorf("got %d mails", len(mails))
	}
}

func TestTagsAndMetadataGoToTheLogAndNotToTheReader(t *testing.T) {
	f := start(t, onLoopback)
	client := f.signIn(2)
	send := func(header string) error {
		return client.SendMail("", []string{"ana@example.org"}, strings.NewReader(header+"\r\n"+hello))
	}
	for _, bad := range []string{"Metadata: order=1", `Metadata: {"a": 1`, `Metadata: {"a": "\ud800"}`, "Tag: caf\xe9"} {
		f.wantReply(send("X-Postlane-"+bad), 554)
	}

	testenv.Must(t, send("X-Postlane-Tag: order\r\nx-postlane-tag: =?utf-8?q?re=C3=A7u?=\r\nX-Postlane-Metadata: {\"order\":\r\n 1042}"))

	row, err := delivery.Get(t.Context(), f.pool, 1)
	if err != nil || strings.Join(row.Tags, " ") != "order reçu" || string(row.Metadata) != `{"order": 1042}` {
		t.Errorf("the log has %q and %s, %v", row.Tags, row.Metadata, err)
	}
	_, drafts := f.queued()
	if data, _ := drafts[0].Write(nil); strings.Contains(string(data), "order") || strings.Contains(string(data), "re=C3") {
		t.Errorf("the reader gets %s", data)
	}
}

func TestNothingIsRelayedWithoutAKeyThatMaySend(t *testing.T) {
	f := start(t, onLoopback)
	client := f.dial()
	f.wantReply(client.Mail("shop@example.com", nil), 530)
	f.wantReply(client.Auth(sasl.NewPlainClient("", "shop", "pl_wrong")), 535)
	f.wantReply(client.Auth(sasl.NewPlainClient("", "shop", f.key(2, staff.ScopeRead))), 535)
	f.wantReply(client.Mail("shop@example.com", nil), 530)
	f.wantReply(client.Rcpt("ana@example.org", nil), 502)

	client = f.signIn(2)
	expect.OK(staff.RevokeKey(t.Context(), f.pool, staff.Actor{Kind: "server"}, 2))
	testenv.Eventually(t, "the open connection is refused", func() bool {
		testenv.Must(t, client.Reset())
		return client.Mail("shop@example.com", nil) != nil
	})
}

func TestAnotherHostSignsInOnlyOverTLS(t *testing.T) {
	f := start(t, 587)
	login := sasl.NewPlainClient("", "shop", f.key(2, staff.ScopeSend))
	plain := f.dial()
	if offered, _ := plain.Extension("AUTH"); offered {
		t.Error("AUTH is offered in clear")
	}
	f.wantReply(plain.Auth(login), 538)

	secure, err := smtp.DialStartTLS(f.address, &tls.Config{RootCAs: relay.Certificate().Roots()})
	testenv.Must(t, err)
	defer secure.Close()
	testenv.Must(t, secure.Auth(login))
	testenv.Must(t, secure.SendMail("shop@example.com", []string{"ana@example.org"}, strings.NewReader(hello)))
}

func TestPort465SpeaksTLSFromTheStart(t *testing.T) {
	f := start(t, 465)
	client, err := smtp.DialTLS(f.address, &tls.Config{RootCAs: relay.Certificate().Roots()})
	testenv.Must(t, err)
	defer client.Close()
	testenv.Must(t, client.Auth(sasl.NewPlainClient("", "shop", f.key(2, staff.ScopeSend))))
	if offered, _ := client.Extension("STARTTLS"); offered {
		t.Error("STARTTLS is offered inside TLS")
	}
	testenv.Must(t, client.SendMail("shop@example.com", []string{"ana@example.org"}, strings.NewReader(hello)))
	if mails, _ := f.queued(); len(mails) != 1 {
		t.Errorf("got %d mails, want 1", len(mails))
	}
}

func TestBadMailIsRefusedAndTheConnectionGoesOn(t *testing.T) {
	f := start(t, onLoopback)
	client, ana := f.signIn(2), []string{"ana@example.org"}
	f.wantReply(client.Mail("shop@example.com", &smtp.MailOptions{Size: transactional.MaxBytes + 1}), 552)
	f.wantReply(client.SendMail("shop@example.com", []string{"ana@example"}, strings.NewReader(hello)), 553)
	testenv.Must(t, client.Reset())
	f.wantReply(client.SendMail("shop@example.com", ana, strings.NewReader("Hello, no header here\r\n")), 554)
	f.wantReply(client.SendMail("shop@example.com", ana, strings.NewReader("X-Postlane-Priority: high\r\n"+hello)), 554)
	f.wantReply(client.SendMail("shop@example.com", ana, strings.NewReader(strings.Repeat("X-Pad: a\r\n", maxHeaderBytes/9)+hello)), 552)
	line := strings.Repeat("a", 998) + "\r\n"
	f.wantReply(client.SendMail("shop@example.com", ana, strings.NewReader(hello+strings.Repeat(line, transactional.MaxBytes/len(line)+1))), 552)
	if mails, _ := f.queued(); len(mails) != 0 {
		t.Errorf("%d were stored", len(mails))
	}

	// This one ends its connection, perhaps before the reply is read.
	if f.signIn(2).SendMail("shop@example.com", ana, strings.NewReader(hello+strings.Repeat("a", maxLineBytes+1)+"\r\n")) == nil {
		t.Error("a line past the limit was taken")
	}

	_, err := f.pool.Exec(t.Context(), `ALTER TABLE messages RENAME TO away`)
	testenv.Must(t, err)
	f.wantReply(client.SendMail("shop@example.com", ana, strings.NewReader(hello)), 451)
}

func TestMailIsMeasuredWithItsLineEndsMended(t *testing.T) {
	f := start(t, onLoopback)
	session := &session{intake: transactional.NewIntake(f.pool), budget: memory.NewBudget()}
	session.from, _ = email.Parse("shop@example.com")
	testenv.Must(t, session.Rcpt("ana@example.org", nil))
	f.wantReply(session.Data(strings.NewReader(hello+strings.Repeat("\n", transactional.MaxBytes/2))), 552)
}

func TestEndlessMailIsRefusedInLittleMemory(t *testing.T) {
	client := startSerial(t, onLoopback).signIn(2)
	mail := io.MultiReader(strings.NewReader(hello), io.LimitReader(budget.Endless(strings.Repeat("a", 998)+"\r\n"), 3*transactional.MaxBytes))
	budget.Within(t, 96, "a mail of three times the limit", func() {
		fixture{T: t}.wantReply(client.SendMail("shop@example.com", []string{"ana@example.org"}, mail), 552)
	})
}
