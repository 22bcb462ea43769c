package campaign_test

import (
	"math/rand/v2"
	"testing"
	"time"

	"postlane/internal/access/staff"
	"postlane/internal/campaign"
	"postlane/internal/testenv"
	"postlane/internal/testenv/campaigntest"
)

func utc(t *testing.T, text string) time.Time {
	t.Helper()
	at, err := time.Parse(campaign.WallClock, text)
	testenv.Must(t, err)
	return at
}

func TestLocalTime(t *testing.T) {
	for _, c := range []struct{ wall, zone, want string }{
		{"2027-03-27T09:00", "Europe/Berlin", "2027-03-27T08:00"},
		{"2027-03-29T09:00", "Europe/Berlin", "2027-03-29T07:00"},
		{"2027-03-28T03:00", "Europe/Berlin", "2027-03-28T01:00"},
		{"2027-06-01T09:00", "Asia/Kathmandu", "2027-06-01T03:15"},
		{"2027-06-01T09:00", "UTC", "2027-06-01T09:00"},
		// These occur twice.
		{"2027-10-31T02:30", "Europe/Berlin", "2027-10-31T00:30"},
		{"2027-11-07T01:30", "America/New_York", "2027-11-07T05:30"},
		{"2027-04-04T01:45", "Australia/Lord_Howe", "2027-04-03T14:45"},
	} {
		if got, err := campaign.LocalTime(c.wall, c.zone); err != nil || !got.Equal(utc(t, c.want)) {
			t.Errorf("%s in %s is %v, %v; want %s UTC", c.wall, c.zone, got.UTC(), err, c.want)
		}
	}
	for _, c := range []struct{ wall, zone, field, id string }{
		{"2027-03-28T02:30", "Europe/Berlin", "at", "campaign.time_skipped"},
		{"2027-03-14T02:00", "America/New_York", "at", "campaign.time_skipped"},
		{"2027-02-30T09:00", "UTC", "at", "campaign.malformed_time"},
		{"2027-02-03T9:00", "UTC", "at", "campaign.malformed_time"},
		{"2027-06-01T09:00", "Europe/Atlantis", "zone", "campaign.unknown_zone"},
		{"2027-06-01T09:00", "Local", "zone", "campaign.unknown_zone"},
		{"2027-06-01T09:00", "", "zone", "campaign.unknown_zone"},
	} {
		_, err := campaign.LocalTime(c.wall, c.zone)
		wantProblem(t, err, c.field, c.id)
	}
}

func TestLocalTimeFindsEveryInstantThatAClockShows(t *testing.T) {
	random := rand.New(rand.NewPCG(2027, 3))
	for _, name := range []string{"Europe/Berlin", "Europe/Dublin", "America/Santiago", "Australia/Lord_Howe", "Africa/Casablanca"} {
		zone, err := time.LoadLocation(name)
		testenv.Must(t, err)
		for range 200 {
			changed, _ := utc(t, "2020-06-01T00:00").AddDate(0, 0, random.IntN(1500)).In(zone).ZoneBounds()
			instant := changed.Add(time.Duration(random.IntN(360)-180) * time.Minute)
			wall := instant.Format(campaign.WallClock)
			got, err := campaign.LocalTime(wall, name)
			if err != nil || got.Format(campaign.WallClock) != wall || got.After(instant) {
				t.Fatalf("%s in %s is %v, %v; the clocks show it at %v", wall, name, got, err, instant)
			}
		}
	}
}

// scheduled returns a campaign that was set on 20 March for 29 March, 09:00 in
// Berlin, where summer time starts in between.
func scheduled(t *testing.T) (campaigntest.Fixture, int64) {
	t.Helper()
	f := setUp(t)
	id := f.Create(campaigntest.Draft("Spring", f.List("News", 2)))
	at, err := campaign.LocalTime("2027-03-29T09:00", "Europe/Berlin")
	testenv.Must(t, err)
	_, err = f.Launcher.Schedule(t.Context(), f.DB, staff.Operator(), id, campaign.AnyRevision, at, at.Add(time.Minute))
	wantProblem(t, err, "at", "campaign.time_past")
	applied(t)(f.Launcher.Schedule(t.Context(), f.DB, staff.Operator(), id, campaign.AnyRevision, at, utc(t, "2027-03-20T12:00")))
	return f, id
}

func TestScheduleHoldsAcrossSummerTime(t *testing.T) {
	f, id := scheduled(t)
	stepAt(t, utc(t, "2027-03-29T06:59"), f.Worker.StartDue)
	if shown := wantStatus(t, f, id, campaign.Scheduled).ScheduledLocally().Format("15:04 MST"); shown != "09:00 CEST" {
		t.Errorf("it is shown as %s", shown)
	}
	stepAt(t, utc(t, "2027-03-29T07:00"), f.Worker.StartDue)
	wantStatus(t, f, id, campaign.Sending)
}

func TestTenMinutesLateSendsOnce(t *testing.T) {
	f, id := scheduled(t)
	for range 2 {
		stepAt(t, utc(t, "2027-03-29T07:10"), f.Worker.StartDue)
		f.Drain(f.Worker.FanOut)
	}
	wantStatus(t, f, id, campaign.Sending)
	if total := f.Counts(id).Total(); total != 2 {
		t.Errorf("%d mails for 2 readers", total)
	}
}

func TestTwoDaysLateWaitsForApproval(t *testing.T) {
	f, id := scheduled(t)
	late := utc(t, "2027-03-31T07:00")
	stepAt(t, late, f.Worker.StartDue)
	f.Drain(f.Worker.FanOut)
	if c := wantStatus(t, f, id, campaign.Paused); c.Pause.Reason != campaign.Overdue || f.Counts(id).Total() != 0 {
		t.Fatalf("paused for %+v with %+v", c.Pause, f.Counts(id))
	}
	applied(t)(f.Launcher.Resume(t.Context(), f.DB, staff.Operator(), id, late))
	f.Drain(f.Worker.FanOut)
	if total := f.Counts(id).Total(); total != 2 {
		t.Errorf("%d mails after the approval", total)
	}
}

func TestScheduledCampaignThatBecameUnfitSaysWhy(t *testing.T) {
	f, id := scheduled(t)
	f.Exec(`DELETE FROM contacts`)
	stepAt(t, utc(t, "2027-03-29T07:00"), f.Worker.StartDue)
	if c := wantStatus(t, f, id, campaign.Paused); c.Pause.Reason != campaign.Unsendable || c.Pause.Detail == "" {
		t.Errorf("paused for %+v", c.Pause)
	}
	applied(t)(campaign.Unschedule(t.Context(), f.DB, staff.Operator(), id))
	wantStatus(t, f, id, campaign.Drafting)
}
