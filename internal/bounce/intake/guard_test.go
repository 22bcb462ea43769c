package intake_test

import (
	"fmt"
	"testing"

	"postlane/internal/bounce/intake"
	"postlane/internal/campaign"
	"postlane/internal/sending/delivery"
	"postlane/internal/testenv"
	"postlane/internal/writing/document"
)

// sendingCampaign returns the id of a campaign that is under way.
func (f fixture) sendingCampaign() (id int64) {
	f.t.Helper()
	created, err := campaign.Create(f.t.Context(), f.db, campaign.Draft{
		Name: "News", Document: document.Of(document.Variant{Language: "en", Subject: "News", Body: "Hello"}),
	})
	testenv.Must(f.t, err)
	f.resume(created.ID)
	return created.ID
}

func (f fixture) resume(id int64) {
	f.exec(`UPDATE campaigns SET status = 'sending', started_at = now(), pause_reason = '', pause_detail = '' WHERE id = $1`, id)
}

func (f fixture) sendNewsletters(campaignID int64, count int) []delivery.Mail {
	f.t.Helper()
	contacts, addresses := make([]int64, count), make([]string, count)
	for i := range count {
		addresses[i] = testenv.UniqueName("reader") + "@example.org"
	}
	testenv.Must(f.t, delivery.AddNewsletters(f.t.Context(), f.db, campaignID, 0, contacts, addresses))
	var ids []int64
	testenv.Must(f.t, f.db.QueryRow(f.t.Context(), `SELECT array_agg(id) FROM deliveries WHERE state = 'waiting'`).Scan(&ids))
	return f.markSent(ids, "")
}

func (f fixture) bounceAll(mails []delivery.Mail, action string) {
	for _, mail := range mails {
		f.receive(returned(fmt.Sprint(mail.To), action, naming(mail.Reference)))
	}
}

func (f fixture) wantPause(id int64, want campaign.Cause) {
	f.t.Helper()
	testenv.Must(f.t, intake.PauseEndangering(f.t.Context(), f.db))
	c, err := campaign.Get(f.t.Context(), f.db, id)
	testenv.Must(f.t, err)
	if c.Pause != want || (c.Status == campaign.Paused) != (want != campaign.Cause{}) {
		f.t.Errorf("the campaign is %s for %+v, want %+v", c.Status, c.Pause, want)
	}
}

func TestCampaignPausesAtItsBounceRateAndIsJudgedAfreshOnceResumed(t *testing.T) {
	f := start(t)
	id, other := f.sendingCampaign(), f.sendingCampaign()
	f.sendNewsletters(other, 20)
	mails := f.sendNewsletters(id, 300)
	f.bounceAll(mails[:10], noSuchUser)
	f.bounceAll(mails[10:14], blocked)
	f.bounceAll(mails[20:40], mailboxFull)
	f.wantPause(id, campaign.Cause{})
	f.bounceAll(mails[14:15], noSuchUser)
	f.wantPause(id, campaign.Cause{Reason: campaign.BounceRate, Detail: "15 / 300"})
	f.wantPause(other, campaign.Cause{})

	f.resume(id)
	f.bounceAll(mails[40:60], noSuchUser)
	later := f.sendNewsletters(id, 20)
	f.bounceAll(later[:9], noSuchUser)
	f.wantPause(id, campaign.Cause{})
	f.bounceAll(later[9:10], noSuchUser)
	f.wantPause(id, campaign.Cause{Reason: campaign.BounceRate, Detail: "10 / 20"})
}

func TestCampaignPausesAtItsComplaintRate(t *testing.T) {
	f := start(t)
	id := f.sendingCampaign()
	mails := f.sendNewsletters(id, 1200)
	for _, mail := range mails[:3] {
		f.receive(complaint(mail.Reference))
	}
	f.wantPause(id, campaign.Cause{})
	f.receive(complaint(mails[3].Reference))
	f.wantPause(id, campaign.Cause{Reason: campaign.ComplaintRate, Detail: "4 / 1200"})
}
