package campaign_test

import (
	"slices"
	"strings"
	"testing"
	"time"

	"postlane/internal/access/staff"
	"postlane/internal/campaign"
	"postlane/internal/sending/delivery"
	"postlane/internal/testenv"
	"postlane/internal/testenv/campaigntest"
)

func wantCalls(t *testing.T, got []string, want ...string) {
	t.Helper()
	if !slices.Equal(got, want) {
		t.Errorf("the calls are\n%s\nwant\n%s", strings.Join(got, "\n"), strings.Join(want, "\n"))
	}
}

func TestWebhooksHearOfTheFirstOpenAndTheFirstClickOnEachLink(t *testing.T) {
	f := setUp(t)
	heard, other := testenv.Listen(t, f.DB, "mail.opened", "mail.clicked"), testenv.Listen(t, f.DB, "mail.failed")
	mails := f.Deliver(f.Send(campaigntest.Draft("Spring", f.List("News", 3))), 3)
	f.Exec(`UPDATE contacts SET tracking_refused = true WHERE id = 3`)

	for range 2 {
		f.Visit(mails[:1], "", time.Now())
		f.Visit(mails, "https://example.org/tea", time.Now())
	}

	const first = `"kind": "newsletter", "email": "reader1@list1.example.org", "mail_id": 1, "contact_id": 1, "campaign_id": 1}`
	const second = `"kind": "newsletter", "email": "reader2@list1.example.org", "mail_id": 2, "contact_id": 2, "campaign_id": 1}`
	const clicked = `mail.clicked {"url": "https://example.org/tea", `
	wantCalls(t, heard(), `mail.opened {`+first, clicked+first, `mail.opened {`+second, clicked+second)
	wantCalls(t, other())
}

func TestWebhooksHearOnceThatACampaignHasFinishedAndNotOfACancelledOne(t *testing.T) {
	f := setUp(t)
	heard, list := testenv.Listen(t, f.DB, "campaign.finished"), f.List("News", 3)
	spring, summer, autumn := f.Send(campaigntest.Draft("Spring", list)), f.Send(campaigntest.Draft("Summer", list)), f.Send(campaigntest.Draft("Autumn", list))
	f.Deliver(spring, 2)
	f.Drain(f.Worker.Finish)
	wantCalls(t, heard())

	f.Record(f.Claim(spring, 1), delivery.Result{Outcome: delivery.OutcomeFailed, Reason: delivery.Refused})
	f.Drain(f.Worker.Finish)
	testenv.Must(t, campaign.PauseItself(t.Context(), f.DB, summer, campaign.RelayRefused, "550 No"))
	_, err := campaign.GiveUp(t.Context(), f.DB, staff.Operator(), summer)
	testenv.Must(t, err)
	_, err = campaign.Cancel(t.Context(), f.DB, staff.Operator(), autumn)
	testenv.Must(t, err)
	f.Drain(f.Worker.Clear)
	f.Drain(f.Worker.Finish)

	wantCalls(t, heard(),
		`campaign.finished {"name": "Spring", "sent": 2, "failed": 1, "skipped": 0, "campaign_id": 1}`,
		`campaign.finished {"name": "Summer", "sent": 0, "failed": 3, "skipped": 0, "campaign_id": 2}`)
}
