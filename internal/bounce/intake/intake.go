// Package intake acts on bounces and complaints, from the API, an IMAP mailbox or
// a provider's notifications.
//
// A report counts only if it names a mail in the ledger, by our signed reference
// or by the relay's id. What follows from it applies to the address that the
// ledger has, never to one that the report names. So a forged report can do no
// more than its author could by unsubscribing. The one exception is a provider's
// word that a contact has left: its calls have a password, and need not name a mail.
package intake

import (
	"bytes"
	"cmp"
	"context"
	"slices"
	"strings"

	"github.com/jackc/pgx/v5"

	"postlane/internal/bounce"
	"postlane/internal/platform/db"
	"postlane/internal/platform/email"
	"postlane/internal/platform/problem"
	"postlane/internal/platform/token"
	"postlane/internal/sending/delivery"
	"postlane/internal/writing/plaintext"
)

// Inbox takes reports. It is safe for concurrent use, and a report that arrives
// twice counts once.
type Inbox struct {
	db     db.Querier
	signer *token.Signer
}

// New returns an Inbox that knows the mails whose references signer made.
func New(q db.Querier, signer *token.Signer) *Inbox { return &Inbox{db: q, signer: signer} }

// Outcome is what a report turned out to say.
type Outcome struct {
	Kind      bounce.Kind
	Recipient string
	Matched   bool // whether it answers a mail of ours
}

// Receive takes a returned mail from the API.
func (in *Inbox) Receive(ctx context.Context, raw []byte) (Outcome, error) {
	if len(bytes.TrimSpace(raw)) == 0 {
		return Outcome{}, problem.Invalid("", "bounce.empty")
	}
	return in.Take(ctx, bounce.API, bounce.Read(raw))
}

// Take matches a report to its mail, and applies what follows from it.
func (in *Inbox) Take(ctx context.Context, source bounce.Source, report bounce.Report) (Outcome, error) {
	if len(report.Notices) == 0 {
		return Outcome{Kind: bounce.None}, nil
	}
	mail, err := in.find(ctx, report.IDs)
	if err != nil {
		return Outcome{}, err
	}
	first := report.Notices[0]
	if first.Kind == bounce.Unsubscribed {
		return Outcome{Kind: first.Kind, Matched: mail.ID != 0}, in.unsubscribe(ctx, source, mail, first.Recipient)
	}
	if mail.ID == 0 {
		return Outcome{Kind: first.Kind, Recipient: first.Recipient.String()}, nil
	}
	to, _ := email.Parse(mail.To) // Zero once the person is erased.
	notice := noticeFor(to, report.Notices)
	switch notice.Kind {
	case bounce.Delayed:
	case bounce.Delivered:
		err = pgx.BeginFunc(ctx, in.db, func(tx pgx.Tx) error { return delivery.MarkDelivered(ctx, tx, mail.ID) })
	default:
		err = in.apply(ctx, source, mail, to, notice)
	}
	return Outcome{Kind: notice.Kind, Recipient: cmp.Or(to, notice.Recipient).String(), Matched: true}, err
}

// find returns the mail that one of the ids names, or a zero Row.
func (in *Inbox) find(ctx context.Context, ids []string) (delivery.Row, error) {
	for _, id := range ids {
		if id == "" || len(id) > maxIDLength || !plaintext.IsStorable(id) {
			continue
		}
		local, _, _ := strings.Cut(id, "@")
		mail, err := delivery.ByReference(ctx, in.db, in.signer, local)
		// Amazon SES replies with the local part of its Message-ID, others with all of it.
		for _, relayID := range slices.Compact([]string{local, id}) {
			if problem.Is(err, problem.KindNotFound) {
				mail, err = delivery.ByRelayID(ctx, in.db, relayID)
			}
		}
		if !problem.Is(err, problem.KindNotFound) {
			return mail, err
		}
	}
	return delivery.Row{}, nil
}

// maxIDLength is the longest line of a mail (RFC 5322, section 2.1.1).
const maxIDLength = 998

// noticeFor picks what a report says about the address that we wrote to.
func noticeFor(to email.Address, notices []bounce.Notice) bounce.Notice {
	for _, notice := range notices {
		if notice.Recipient.IsZero() || notice.Recipient.Key() == to.Key() {
			return notice
		}
	}
	// The mail was passed on. One dead member does not make a team's alias dead, and
	// a stale forward may sit beside a mailbox that works.
	notice := notices[0]
	if notice.Kind == bounce.Hard && !to.IsZero() {
		notice.Kind = bounce.Soft
	}
	return notice
}
