package newsletter_test

import (
	"fmt"
	"regexp"
	"testing"

	"postlane/internal/access/staff"
	"postlane/internal/audience/contact"
	"postlane/internal/campaign"
	"postlane/internal/campaign/tracking"
	"postlane/internal/platform/link"
	"postlane/internal/testenv"
	"postlane/internal/testenv/campaigntest"
	"postlane/internal/testenv/expect"
)

func TestReaderGetsTheirVersionByMailAndOnTheWeb(t *testing.T) {
	other := campaign.Alternative{From: "Bo <bo@example.com>", Variants: text("Second", "Other words, [go](https://example.org)").Variants}
	for varies, b := range map[campaign.Aspect][3]string{
		campaign.Subject: {"Second", "ana@example.com", "First words"},
		campaign.Sender:  {"First", "bo@example.com", "First words"},
		campaign.Content: {"Second", "ana@example.com", "Other words"},
	} {
		f := newFixture(t)
		campaigns := campaigntest.New(t, f.db, f.cfg)
		f.list = campaigns.List("Readers", 5)
		c := f.send(f.draft(campaign.Draft{
			From: "ana@example.com", Document: text("First", "First words, [go](https://example.org)"), UTM: true,
			AB: &campaign.ABTest{Varies: varies, Share: 40, Metric: campaign.Clicked, Others: []campaign.Alternative{other}},
		}))
		campaigns.Drain(campaigns.Worker.FanOut)
		_, err := campaign.PickWinner(t.Context(), f.db, staff.Operator(), c.ID, "B")
		testenv.Must(t, err)
		campaigns.Drain(campaigns.Worker.FanOut)

		mails := campaigns.Claim(c.ID, 5)
		drafts, err := f.newsletters.Compose(t.Context(), mails)
		testenv.Must(t, err)

		if len(campaigntest.OfVersion(mails, 0)) != 1 || len(mails) != 5 {
			t.Fatalf("the mails are %+v", mails)
		}
		for i, mail := range mails {
			want := [][3]string{{"First", "ana@example.com", "First words"}, b}[mail.SourceID]
			message := f.read(drafts[i])
			view, err := f.newsletters.View(t.Context(), link.Recipient{CampaignID: c.ID, ContactID: mail.ContactID})
			testenv.Must(t, err)
			if message.Subject != want[0] || view.Subject != want[0] || drafts[i].From != want[1] {
				t.Errorf("%s %d: %q from %s, and %q on the web", varies, mail.SourceID, message.Subject, drafts[i].From, view.Subject)
			}
			expect.Contains(f, message.Text, want[2], fmt.Sprintf("utm_campaign=first&utm_content=%c", 'a'+mail.SourceID))
			expect.Contains(f, view.Text, want[2])
		}
		archived, err := f.newsletters.ForArchive(t.Context(), campaigns.Get(c.ID).AsPost())
		testenv.Must(t, err)
		expect.Contains(f, archived[0].Subject+archived[0].Text, b[0], b[2])
		expect.Lacks(f, archived[0].Text, "utm_")
	}
}

func TestTrackedLinkLeadsToTheTaggedAddress(t *testing.T) {
	f := newFixture(t)
	ana := f.subscriber("ana@example.org", contact.Profile{})
	c := f.send(f.draft(campaign.Draft{
		Name: "For the team alone", Track: true, UTM: true,
		Document: text("{{ first_name }}, l’été: 20% off!", "[A](https://example.org/p?x=1#top) [B](https://example.org/?utm_source=own)"),
	}))

	message := f.read(f.compose(c, ana)[0])

	links, paths := tracking.NewLinks(f.links, testenv.Signer()), regexp.MustCompile(`/c/(\S+)`).FindAllStringSubmatch(message.Text, -1)
	const rest = "utm_medium=email&utm_campaign=l-%C3%A9t%C3%A9-20-off"
	for i, want := range []tracking.Click{
		{Destination: "https://example.org/p?x=1&utm_source=newsletter&" + rest + "#top", URL: "https://example.org/p?x=1#top"},
		{Destination: "https://example.org/?utm_source=own&" + rest, URL: "https://example.org/?utm_source=own"},
	} {
		if click, _ := links.ReadClick(paths[i][1]); click.Destination != want.Destination || click.URL != want.URL {
			t.Errorf("link %d is %+v, want %+v", i, click, want)
		}
	}
}
