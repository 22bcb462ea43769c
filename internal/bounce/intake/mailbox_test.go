package intake_test

import (
	"bytes"
	"crypto/tls"
	"errors"
	"fmt"
	"io"
	"log"
	"net"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/emersion/go-imap/v2"
	"github.com/emersion/go-imap/v2/imapclient"
	"github.com/emersion/go-imap/v2/imapserver"
	"github.com/emersion/go-imap/v2/imapserver/imapmemserver"
	"github.com/emersion/go-sasl"

	"postlane/internal/audience/suppression"
	"postlane/internal/bounce"
	"postlane/internal/bounce/intake"
	"postlane/internal/platform/config"
	"postlane/internal/testenv"
	"postlane/internal/testenv/relay"
	"postlane/internal/testenv/tokens"
)

// imapServer has the user "news", with the password "secret" and the token "access-2".
type imapServer struct {
	t                *testing.T
	user             *imapmemserver.User
	plain, encrypted string // its addresses
}

func startIMAP(t *testing.T) imapServer {
	t.Helper()
	s := imapServer{t: t, user: imapmemserver.NewUser("news", "secret")}
	testenv.Must(t, s.user.Create("INBOX", nil))
	accounts := imapmemserver.New()
	accounts.AddUser(s.user)
	server := imapserver.New(&imapserver.Options{
		NewSession: func(*imapserver.Conn) (imapserver.Session, *imapserver.GreetingData, error) {
			return oauthSession{accounts.NewSession()}, nil, nil
		},
		TLSConfig:    relay.Certificate().ServerConfig(),
		InsecureAuth: true,
		Logger:       log.New(io.Discard, "", 0),
	})
	t.Cleanup(func() { _ = server.Close() })
	plain, err := net.Listen("tcp", "127.0.0.1:0")
	testenv.Must(t, err)
	encrypted, err := tls.Listen("tcp", "127.0.0.1:0", relay.Certificate().ServerConfig())
	testenv.Must(t, err)
	for _, listener := range []net.Listener{plain, encrypted} {
		go func() { _ = server.Serve(listener) }()
	}
	s.plain, s.encrypted = plain.Addr().String(), encrypted.Addr().String()
	return s
}

type oauthSession struct{ imapserver.Session }

func (oauthSession) AuthenticateMechanisms() []string { return []string{"XOAUTH2"} }

func (s oauthSession) Authenticate(string) (sasl.Server, error) { return s, nil }

// Next refuses as Gmail does: with a challenge, which the client must answer.
func (s oauthSession) Next(response []byte) (challenge []byte, done bool, err error) {
	switch string(response) {
	case "user=news\x01auth=Bearer access-2\x01\x01":
		return nil, true, s.Login("news", "secret")
	case "":
		return nil, true, imapserver.ErrAuthFailed
	}
	return []byte(`{"status":"401"}`), false, nil
}

func (s imapServer) deliver(raw []byte, options imap.AppendOptions) {
	s.t.Helper()
	_, err := s.user.Append("INBOX", bytes.NewReader(raw), &options)
	testenv.Must(s.t, err)
}

// flags lists the flags of every mail in the inbox.
func (s imapServer) flags() string {
	s.t.Helper()
	client, err := imapclient.DialInsecure(s.plain, nil)
	testenv.Must(s.t, err)
	defer client.Close()
	testenv.Must(s.t, client.Login("news", "secret").Wait())
	_, err = client.Select("INBOX", nil).Wait()
	testenv.Must(s.t, err)
	mails, err := client.Fetch(imap.SeqSet{{Start: 1}}, &imap.FetchOptions{Flags: true}).Collect()
	testenv.Must(s.t, err)
	var all []string
	for _, mail := range mails {
		all = append(all, fmt.Sprint(mail.Flags))
	}
	return strings.Join(all, " ")
}

func (f fixture) mailbox(url string, client config.OAuth) (*intake.Mailbox, config.Mailbox) {
	f.t.Helper()
	var settings config.Mailbox
	testenv.Must(f.t, settings.UnmarshalText([]byte(url)))
	mailbox := f.Mailbox(settings, client)
	mailbox.Roots = relay.Certificate().Roots()
	return mailbox, settings
}

func (f fixture) visit(mailbox *intake.Mailbox) (more bool) {
	f.t.Helper()
	more, err := mailbox.Visit(f.t.Context(), time.Now())
	testenv.Must(f.t, err)
	return more
}

func (f fixture) hardBounce(to string) []byte {
	return returned(to, noSuchUser, naming(f.send(to, "")))
}

func TestMailboxYieldsReportsAndLeavesRepliesUntouched(t *testing.T) {
	f, server := start(t), startIMAP(t)
	reply := "From: bo@example.org\r\nIn-Reply-To: <" + f.send("bo@example.org", "") + "@example.com>\r\n"
	server.deliver(f.hardBounce("old@example.org"), imap.AppendOptions{Time: time.Now().AddDate(0, -2, 0)})
	server.deliver([]byte(reply+"\r\nThank you! My old address could not be delivered to.\r\n"), imap.AppendOptions{})
	server.deliver([]byte(reply+"Auto-Submitted: auto-replied\r\n\r\nI am away.\r\n"), imap.AppendOptions{})
	server.deliver(returned("friend@example.org", noSuchUser, "Message-ID: <private@example.com>"), imap.AppendOptions{})
	server.deliver(append(f.hardBounce("ana@example.org"), make([]byte, 2*bounce.ReadSize)...), imap.AppendOptions{})
	server.deliver(complaint(f.send("cy@example.org", "")), imap.AppendOptions{Flags: []imap.Flag{imap.FlagSeen}})

	mailbox, _ := f.mailbox("imaps://news:secret@"+server.encrypted, config.OAuth{})
	f.visit(mailbox)
	f.wantSuppressed("ana@example.org", suppression.Bounced)
	f.wantSuppressed("cy@example.org", suppression.Complained)
	for _, spared := range []string{"old@example.org", "bo@example.org", "friend@example.org"} {
		f.wantSuppressed(spared)
	}
	if got, want := server.flags(), `[] [] [] [] [\seen] [\seen]`; !strings.EqualFold(got, want) {
		t.Errorf("the mails have the flags %s, want %s", got, want)
	}
}

func TestMailboxIsReadOnFromWhereItStopped(t *testing.T) {
	f, server := start(t), startIMAP(t)
	mailbox, _ := f.mailbox("imap://news:secret@"+server.plain+"/INBOX?tls=on", config.OAuth{})
	f.visit(mailbox)
	for range 500 {
		server.deliver([]byte("From: bo@example.org\r\n\r\nHello\r\n"), imap.AppendOptions{})
	}
	server.deliver(f.hardBounce("ana@example.org"), imap.AppendOptions{})
	if got := []bool{f.visit(mailbox), f.visit(mailbox)}; !slices.Equal(got, []bool{true, false}) {
		t.Errorf("the visits found more to do: %v", got)
	}
	f.wantSuppressed("ana@example.org", suppression.Bounced)

	f.exec(`DELETE FROM bounces`)
	f.visit(mailbox)
	if again, err := bounce.Recent(t.Context(), f.db, 0, 10); err != nil || len(again) > 0 {
		t.Errorf("the newest mail was read again: %v (%v)", again, err)
	}

	// A folder that is made anew numbers its mail from 1 again.
	testenv.Must(t, errors.Join(server.user.Delete("INBOX"), server.user.Create("INBOX", nil)))
	server.deliver(f.hardBounce("cy@example.org"), imap.AppendOptions{})
	f.visit(mailbox)
	f.wantSuppressed("cy@example.org", suppression.Bounced)
}

func TestMailboxSaysWhyItFails(t *testing.T) {
	f, server := start(t), startIMAP(t)
	for url, want := range map[string]string{
		"imaps://news:wrong@" + server.encrypted:          "log in",
		"imap://news:secret@" + server.plain + "/Returns": "open the folder Returns",
		"imaps://news:secret@" + server.plain:             "TLS",
		"imap://news@" + server.plain + "?auth=xoauth2":   "OAuth token",
	} {
		mailbox, settings := f.mailbox(url, config.OAuth{})
		_, visitErr := mailbox.Visit(t.Context(), time.Now())
		state, err := intake.StateOf(t.Context(), f.db, settings)
		if visitErr == nil || err != nil || !strings.Contains(state.Error, want) {
			t.Errorf("%s: the state has %q (%v), want %q", url, state.Error, err, want)
		}
	}
}

func TestMailboxLogsInWithXOAUTH2(t *testing.T) {
	f, server := start(t), startIMAP(t)
	server.deliver(f.hardBounce("ana@example.org"), imap.AppendOptions{})
	mailbox, settings := f.mailbox("imaps://news@"+server.encrypted+"?auth=xoauth2", tokens.Start(t).Client)
	if _, err := mailbox.Visit(t.Context(), time.Now()); err == nil {
		t.Fatal("the first token, which the server does not know, was accepted")
	}
	f.visit(mailbox)
	f.wantSuppressed("ana@example.org", suppression.Bounced)
	if state, err := intake.StateOf(t.Context(), f.db, settings); err != nil || state.Error != "" {
		t.Errorf("the error stays: %q (%v)", state.Error, err)
	}
}
