package intake

import (
	"context"
	"crypto/x509"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/emersion/go-imap/v2"

	"postlane/internal/bounce"
	"postlane/internal/platform/config"
	"postlane/internal/platform/db"
	"postlane/internal/smtp/oauth"
	"postlane/internal/writing/plaintext"
)

const (
	// VisitTimeout bounds one Visit's talk with the server.
	VisitTimeout = 2 * time.Minute

	mailsPerVisit = 500
	mailsPerFetch = 20
	// lookBack spares a first visit the years of mail in a mailbox that people use.
	lookBack = 30 * 24 * time.Hour

	mailboxSetting = "bounce_mailbox"
)

// Mailbox reads reports from an IMAP folder that people may use too. It marks as
// read the reports that answer a mail of ours, and changes nothing else. Its
// place is kept in the database, so a report that someone opened first still counts.
type Mailbox struct {
	// Roots are the trusted certificate authorities; nil means the system's.
	Roots *x509.CertPool

	inbox    *Inbox
	settings config.Mailbox
	tokens   *oauth.Source
}

// Mailbox does not connect. The OAuth client serves a server that asks for XOAUTH2.
func (in *Inbox) Mailbox(settings config.Mailbox, client config.OAuth) *Mailbox {
	return &Mailbox{inbox: in, settings: settings, tokens: oauth.NewSource(client, db.Secrets{DB: in.db})}
}

// MailboxState is how far a mailbox has been read, and how the last visit went.
type MailboxState struct {
	Mailbox   string    `json:"mailbox"`
	Validity  uint32    `json:"uid_validity"`
	LastUID   imap.UID  `json:"last_uid"`
	VisitedAt time.Time `json:"visited_at"` // zero before the first visit
	Error     string    `json:"error"`
}

// StateOf returns the state of a mailbox. Another mailbox's state does not carry over.
func StateOf(ctx context.Context, q db.Querier, mailbox config.Mailbox) (MailboxState, error) {
	state, err := db.Setting(ctx, q, mailboxSetting, MailboxState{})
	if state.Mailbox != mailbox.String() {
		state = MailboxState{Mailbox: mailbox.String()}
	}
	return state, err
}

// Visit takes the reports that arrived since the last one, and says whether more
// are waiting. Two programs may visit at once.
func (m *Mailbox) Visit(ctx context.Context, now time.Time) (more bool, err error) {
	state, err := StateOf(ctx, m.inbox.db, m.settings)
	if err != nil {
		return false, err
	}
	more, err = m.readNew(ctx, &state, now)
	state.VisitedAt, state.Error = now, ""
	if err != nil {
		state.Error = fmt.Sprintf("%.500s", plaintext.OneLine(err.Error()))
	}
	return more, errors.Join(err, db.SaveSetting(ctx, m.inbox.db, mailboxSetting, state))
}

// readNew moves the state past each group of mails that it has dealt with.
func (m *Mailbox) readNew(ctx context.Context, state *MailboxState, now time.Time) (more bool, err error) {
	ctx, cancel := context.WithTimeout(ctx, VisitTimeout)
	defer cancel()
	folder, err := m.open(ctx)
	if err != nil {
		return false, err
	}
	defer folder.close()
	if state.Validity != folder.validity {
		state.Validity, state.LastUID = folder.validity, 0
	}
	var since time.Time
	if state.LastUID == 0 {
		since = now.Add(-lookBack)
	}
	uids, err := folder.after(state.LastUID, since)
	if err != nil {
		return false, err
	}
	for group := range slices.Chunk(uids[:min(len(uids), mailsPerVisit)], mailsPerFetch) {
		ours, err := m.take(ctx, folder, group)
		if err != nil {
			return false, err
		}
		// The reports are recorded even if the folder turns out to be read-only.
		state.LastUID = slices.Max(group)
		if err := folder.markRead(ours); err != nil {
			return false, err
		}
	}
	return len(uids) > mailsPerVisit, nil
}

// take returns those of the mails that answer one of ours.
func (m *Mailbox) take(ctx context.Context, folder *folder, uids []imap.UID) (ours []imap.UID, err error) {
	mails, err := folder.peek(uids)
	if err != nil {
		return nil, err
	}
	for _, uid := range uids {
		outcome, err := m.inbox.Take(ctx, bounce.Mailbox, bounce.Read(mails[uid]))
		if err != nil {
			return nil, err
		}
		if outcome.Matched {
			ours = append(ours, uid)
		}
	}
	return ours, nil
}
