package intake_test

import (
	"bytes"
	"slices"
	"testing"

	"github.com/emersion/go-imap/v2"
	msgauth "github.com/emersion/go-msgauth/dkim"

	"postlane/internal/audience/suppression"
	"postlane/internal/sending/dkim"
	"postlane/internal/testenv"
	"postlane/internal/testenv/programs"
)

func TestSignedCampaignPausesWhenItsMailComesBackToTheMailbox(t *testing.T) {
	t.Parallel()
	mailbox := startIMAP(t)
	// The daily quota keeps the campaign from finishing first.
	s := programs.Prepare(t, "POSTLANE_RATE=20/day", "POSTLANE_BOUNCE_ADDRESS=bounces@example.com",
		"POSTLANE_IMAP_URL=imap://news:secret@"+mailbox.plain)
	key, err := dkim.Generate(t.Context(), s.DB, "example.com", "news")
	testenv.Must(t, err)
	testenv.Must(t, dkim.StartSigning(t.Context(), s.DB, key))
	s.Start()
	id := s.Send(s.List(50), "News", "Voilà, {{ first_name }}.\n\n.A line with a dot.")
	mails := s.Relay.Wait(t, 10)[:10]

	for _, mail := range mails {
		signatures, err := msgauth.VerifyWithOptions(bytes.NewReader(mail.Data), &msgauth.VerifyOptions{
			LookupTXT: func(string) ([]string, error) { return []string{key.Record().Value}, nil },
		})
		if err != nil || len(signatures) != 1 || signatures[0].Err != nil || !slices.Contains(signatures[0].HeaderKeys, "List-Unsubscribe-Post") {
			t.Fatalf("the mail to %s is not well signed: %+v (%v)", mail.To, signatures, err)
		}
		if mail.From != "bounces@example.com" {
			t.Errorf("the envelope sender is %s", mail.From)
		}
		mailbox.deliver(returned(mail.To, noSuchUser, string(mail.Data)), imap.AppendOptions{})
	}
	// The web app visits the mailbox as it starts, which spares the test half a minute.
	testenv.Must(t, s.Web.Term())
	testenv.Must(t, s.Web.Start(t.Context()))

	testenv.Eventually(t, "the campaign pauses itself", func() bool { return s.Campaign(id).Status == "paused" })
	on(t, s.DB).wantSuppressed(mails[0].To, suppression.Bounced)
}
