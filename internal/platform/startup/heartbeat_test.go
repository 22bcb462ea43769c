package startup

import (
	"strings"
	"testing"

	"postlane/internal/campaign"
	"postlane/internal/platform/locale"
	"postlane/internal/sending/presence"
	"postlane/internal/sending/status"
	"postlane/internal/testenv"
	"postlane/internal/testenv/campaigntest"
)

func TestCampaignsWaitForAnAdminAfterSixHoursOfSilence(t *testing.T) {
	pool, cfg := testenv.DB(t), testenv.Config(t)
	f := campaigntest.New(t, pool, cfg)
	id := f.Send(campaigntest.Draft("News", f.List("Readers", 1)))
	for _, c := range []struct {
		silence string
		want    campaign.Status
	}{{"0", campaign.Sending}, {"5 hours 50 minutes", campaign.Sending}, {"6 hours 1 minute", campaign.Paused}} {
		f.Exec(`UPDATE processes SET seen_at = now() - $1::text::interval`, c.silence)
		testenv.Must(t, beat(t.Context(), pool, presence.Self(presence.Mailer)))
		if got := f.Get(id).Status; got != c.want {
			t.Fatalf("after %s the campaign is %s", c.silence, got)
		}
	}
	f.Exec(`UPDATE processes SET seen_at = now() + interval '1 minute'`)
	if banner, err := status.NewMonitor(pool, cfg).Banner(t.Context(), locale.English); !strings.Contains(banner, "six hours") {
		t.Errorf("the banner says %q (%v)", banner, err)
	}
}
