// Package confirmtest stands in for the mailer where a test needs the links in
// confirmation mails.
package confirmtest

import (
	"regexp"
	"testing"

	"github.com/jackc/pgx/v5"

	"postlane/internal/audience/confirmation"
	"postlane/internal/sending/delivery"
	"postlane/internal/testenv"
	"postlane/internal/testenv/relay"
	"postlane/internal/testenv/site"
	"postlane/internal/writing/content"
)

// Mail is a composed mail. Link is the one with a secret, if it has one.
type Mail struct{ To, Subject, Text, HTML, Link string }

var secretLink = regexp.MustCompile(`http\S+/(confirm|my-data|reset-password)/[\w-]+`)

// Take composes the confirmations that wait, and records them as sent.
func Take(tb testing.TB, s *site.Site) []Mail {
	tb.Helper()
	return TakeKind(tb, s, delivery.Confirmation, confirmation.NewComposer(s.DB, s.Config, s.Links, content.NewLibrary(s.Links)))
}

// TakeKind is Take for any kind of mail.
func TakeKind(tb testing.TB, s *site.Site, kind delivery.Kind, composer delivery.Composer) (taken []Mail) {
	tb.Helper()
	const mailerID = 1
	ctx := tb.Context()
	rows, _ := s.DB.Query(ctx, `SELECT id FROM deliveries WHERE kind = $1`, kind)
	ids, err := pgx.CollectRows(rows, pgx.RowTo[int64])
	testenv.Must(tb, err)
	mails, err := delivery.Claim(ctx, s.DB, testenv.Signer(), mailerID, ids)
	testenv.Must(tb, err)
	drafts, err := composer.Compose(ctx, mails)
	testenv.Must(tb, err)
	for i, draft := range drafts {
		raw, err := draft.Write(nil)
		testenv.Must(tb, err)
		mail := relay.Mail{Data: raw}.Parse(tb)
		taken = append(taken, Mail{To: mails[i].To, Subject: mail.Subject, Text: mail.Text, HTML: mail.HTML, Link: secretLink.FindString(mail.Text)})
		testenv.Must(tb, delivery.Record(ctx, s.DB, mailerID, []delivery.Result{{Mail: mails[i], Outcome: delivery.OutcomeSent}}))
	}
	return taken
}

// TakeOne is Take, and ends the test unless exactly one mail waited.
func TakeOne(tb testing.TB, s *site.Site) Mail {
	tb.Helper()
	mails := Take(tb, s)
	if len(mails) != 1 {
		tb.Fatalf("want one confirmation mail, got %+v", mails)
	}
	return mails[0]
}
