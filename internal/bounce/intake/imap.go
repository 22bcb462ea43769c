package intake

import (
	"context"
	"crypto/tls"
	"fmt"
	"net"
	"time"

	"github.com/emersion/go-imap/v2"
	"github.com/emersion/go-imap/v2/imapclient"

	"postlane/internal/bounce"
	"postlane/internal/platform/config"
)

// folder is an open IMAP folder. Its connection ends with the context that opened it.
type folder struct {
	client *imapclient.Client
	// validity changes when the server gives out its UIDs anew (RFC 9051, section 2.3.1.1).
	validity uint32
}

func (m *Mailbox) open(ctx context.Context) (*folder, error) {
	server := m.settings.Server
	conn, err := new(net.Dialer).DialContext(ctx, "tcp", server.Addr())
	if err != nil {
		return nil, err
	}
	context.AfterFunc(ctx, func() { _ = conn.Close() })

	var client *imapclient.Client
	encryption := &tls.Config{ServerName: server.Host, RootCAs: m.Roots, MinVersion: tls.VersionTLS12}
	switch server.Security {
	case config.ImplicitTLS:
		client = imapclient.New(tls.Client(conn, encryption), nil)
	case config.StartTLS:
		if client, err = imapclient.NewStartTLS(conn, &imapclient.Options{TLSConfig: encryption}); err != nil {
			return nil, fmt.Errorf("start TLS: %w", err)
		}
	case config.Plain:
		client = imapclient.New(conn, nil)
	}
	if err := client.WaitGreeting(); err != nil {
		return nil, fmt.Errorf("wait for the greeting: %w", err)
	}
	if err := m.logIn(ctx, client); err != nil {
		return nil, fmt.Errorf("log in: %w", err)
	}
	selected, err := client.Select(m.settings.Folder, nil).Wait()
	if err != nil {
		return nil, fmt.Errorf("open the folder %s: %w", m.settings.Folder, err)
	}
	return &folder{client: client, validity: selected.UIDValidity}, nil
}

func (m *Mailbox) logIn(ctx context.Context, client *imapclient.Client) error {
	server := m.settings.Server
	if !server.OAuth {
		return client.Login(server.User, server.Password).Wait()
	}
	accessToken, err := m.tokens.Token(ctx)
	if err != nil {
		return err
	}
	if err = client.Authenticate(xoauth2{server.User, accessToken}); err != nil {
		m.tokens.Discard()
	}
	return err
}

// xoauth2 is the SASL mechanism of Gmail and Microsoft 365, which go-imap lacks.
type xoauth2 struct{ user, accessToken string }

func (x xoauth2) Start() (string, []byte, error) {
	return "XOAUTH2", []byte("user=" + x.user + "\x01auth=Bearer " + x.accessToken + "\x01\x01"), nil
}

// Next answers the challenge that precedes a refusal, which then follows.
func (xoauth2) Next([]byte) ([]byte, error) { return []byte{}, nil }

// after lists the mails above a UID that arrived since a day.
func (f *folder) after(last imap.UID, since time.Time) ([]imap.UID, error) {
	var above imap.UIDSet
	above.AddRange(last+1, 0)
	found, err := f.client.UIDSearch(&imap.SearchCriteria{UID: []imap.UIDSet{above}, Since: since}, nil).Wait()
	if err != nil {
		return nil, fmt.Errorf("search for new mail: %w", err)
	}
	var uids []imap.UID
	for _, uid := range found.AllUIDs() {
		// "n:*" always includes the newest mail, even one below n (RFC 9051, section 6.4.9).
		if uid > last {
			uids = append(uids, uid)
		}
	}
	return uids, nil
}

// peek returns the start of each mail that still exists, without marking it as read.
func (f *folder) peek(uids []imap.UID) (map[imap.UID][]byte, error) {
	start := &imap.FetchItemBodySection{Peek: true, Partial: &imap.SectionPartial{Size: bounce.ReadSize}}
	fetched, err := f.client.Fetch(imap.UIDSetNum(uids...), &imap.FetchOptions{
		UID: true, BodySection: []*imap.FetchItemBodySection{start},
	}).Collect()
	if err != nil {
		return nil, fmt.Errorf("fetch new mail: %w", err)
	}
	mails := map[imap.UID][]byte{}
	for _, mail := range fetched {
		for _, section := range mail.BodySection {
			mails[mail.UID] = section.Bytes
		}
	}
	return mails, nil
}

func (f *folder) markRead(uids []imap.UID) error {
	if len(uids) == 0 {
		return nil
	}
	seen := &imap.StoreFlags{Op: imap.StoreFlagsAdd, Silent: true, Flags: []imap.Flag{imap.FlagSeen}}
	if err := f.client.Store(imap.UIDSetNum(uids...), seen, nil).Close(); err != nil {
		return fmt.Errorf("mark reports as read: %w", err)
	}
	return nil
}

func (f *folder) close() { _ = f.client.Logout().Wait() }
