package campaign_test

import (
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"postlane/internal/access/staff"
	"postlane/internal/campaign"
	"postlane/internal/platform/problem"
	"postlane/internal/testenv"
	"postlane/internal/testenv/campaigntest"
	"postlane/internal/testenv/expect"
	"postlane/internal/writing/document"
)

func TestUnfitCampaignIsRefusedAndStaysADraft(t *testing.T) {
	f := setUp(t)
	list, empty := f.List("News", 2), f.List("Empty", 0)
	for name, c := range map[string]struct {
		spoil       func(*campaign.Draft)
		field, says string
	}{
		"no subject":    {func(d *campaign.Draft) { d.Variants[0].Subject = " " }, "subject", "subject"},
		"no body":       {func(d *campaign.Draft) { d.Variants[0].Body = "\n" }, "body", "empty"},
		"unknown field": {func(d *campaign.Draft) { d.Variants[0].Body = "Hi\n\n{{ frist_name }}" }, "body", "frist_name"},
		"open tag":      {func(d *campaign.Draft) { d.Variants[0].Body = "Hi\n\n{% if email %}" }, "body", "3"},
		"bad sender":    {func(d *campaign.Draft) { d.From = "shop.example.com" }, "from", "shop.example.com"},
		"bad reply-to":  {func(d *campaign.Draft) { d.ReplyTo = "help@" }, "reply_to", "help@"},
		"no audience":   {func(d *campaign.Draft) { d.Audience.ListIDs = nil }, "list_ids", "at least one"},
		"unknown list":  {func(d *campaign.Draft) { d.Audience.ListIDs = []int64{list, 99} }, "list_ids", "99"},
		"nobody":        {func(d *campaign.Draft) { d.Audience.ListIDs = []int64{empty} }, "list_ids", "Nobody"},
		"bad translation": {func(d *campaign.Draft) {
			d.Variants = append(d.Variants, document.Variant{Language: "fr", Subject: "{{ prenom }}", Body: "Salut"})
		}, "subject.1", "prenom"},
	} {
		draft := campaigntest.Draft(name, list)
		c.spoil(&draft)
		id := f.Create(draft)
		_, err := f.Launcher.Send(t.Context(), f.DB, staff.Operator(), id, campaign.AnyRevision, time.Now())
		if p, ok := problem.As(err); !ok || p.Field != c.field || !strings.Contains(p.Error(), c.says) {
			t.Errorf("%s: got %#v (%v), want a problem in %s that says %q", name, p, err, c.field, c.says)
		}
		wantStatus(t, f, id, campaign.Drafting)
	}
}

func TestRealRelayNeedsAnAddressThatReadersReach(t *testing.T) {
	const realRelay = "POSTLANE_SMTP_URL=smtp://relay.example.com:587" // Never dialled.
	f := setUp(t, realRelay)
	id := f.Create(campaigntest.Draft("Spring", f.List("News", 1)))
	_, err := f.Launcher.Send(t.Context(), f.DB, staff.Operator(), id, campaign.AnyRevision, time.Now())
	wantProblem(t, err, "", "campaign.links_unreachable")
	if !strings.Contains(err.Error(), "http://localhost:8080") {
		t.Errorf("the refusal does not name the address: %v", err)
	}
	public := campaign.Launcher{Config: testenv.Config(t, realRelay, "POSTLANE_BASE_URL=https://news.example.com")}
	applied(t)(public.Send(t.Context(), f.DB, staff.Operator(), id, campaign.AnyRevision, time.Now()))
}

func TestManyClicksSendOnce(t *testing.T) {
	f := setUp(t)
	id := f.Create(campaigntest.Draft("", f.List("News", 3)))
	var starts atomic.Int32
	var clicks sync.WaitGroup
	for range 8 {
		clicks.Go(func() {
			changed, err := f.Launcher.Send(t.Context(), f.DB, staff.Operator(), id, 1, time.Now())
			if err != nil {
				t.Error(err)
			}
			if changed {
				starts.Add(1)
			}
		})
	}
	clicks.Wait()
	f.Drain(f.Worker.FanOut)
	if total := f.Counts(id).Total(); starts.Load() != 1 || total != 3 {
		t.Errorf("%d starts made %d mails", starts.Load(), total)
	}
	if name := f.Get(id).Name; name != "News for {{ first_name }}" {
		t.Errorf("a campaign without a name is called %q", name)
	}
}

func TestOnlyTheReviewedRevisionIsSent(t *testing.T) {
	f := setUp(t)
	list := f.List("News", 1)
	reviewed := f.Get(f.Create(campaigntest.Draft("Spring", list)))
	_, err := campaign.Update(t.Context(), f.DB, reviewed.ID, reviewed.Revision, campaigntest.Draft("Half-written", list))
	testenv.Must(t, err)
	_, err = f.Launcher.Send(t.Context(), f.DB, staff.Operator(), reviewed.ID, reviewed.Revision, time.Now())
	wantProblem(t, err, "", "campaign.changed_since_review")
	wantStatus(t, f, reviewed.ID, campaign.Drafting)
}

func TestEachTransitionFromEachStatus(t *testing.T) {
	f := setUp(t)
	ctx, list, now := t.Context(), f.List("News", 1), time.Now()
	const refused = campaign.Status("refused")
	from := []campaign.Status{campaign.Drafting, campaign.Scheduled, campaign.Sending, campaign.Paused, campaign.Cancelled, campaign.Finished}
	for name, c := range map[string]struct {
		apply func(id int64) (bool, error)
		to    []campaign.Status
	}{
		"send": {func(id int64) (bool, error) {
			return f.Launcher.Send(ctx, f.DB, staff.Operator(), id, campaign.AnyRevision, now)
		},
			[]campaign.Status{campaign.Sending, campaign.Sending, campaign.Sending, refused, refused, campaign.Finished}},
		"pause": {func(id int64) (bool, error) { return campaign.Pause(ctx, f.DB, staff.Operator(), id) },
			[]campaign.Status{refused, refused, campaign.Paused, campaign.Paused, refused, refused}},
		"resume": {func(id int64) (bool, error) { return f.Launcher.Resume(ctx, f.DB, staff.Operator(), id, now) },
			[]campaign.Status{refused, refused, campaign.Sending, campaign.Sending, refused, campaign.Finished}},
		"cancel": {func(id int64) (bool, error) { return campaign.Cancel(ctx, f.DB, staff.Operator(), id) },
			[]campaign.Status{refused, campaign.Cancelled, campaign.Cancelled, campaign.Cancelled, campaign.Cancelled, refused}},
		"unschedule": {func(id int64) (bool, error) { return campaign.Unschedule(ctx, f.DB, staff.Operator(), id) },
			[]campaign.Status{campaign.Drafting, campaign.Drafting, refused, refused, refused, refused}},
	} {
		for i, status := range from {
			id := f.Create(campaigntest.Draft(name, list))
			f.Exec(`UPDATE campaigns SET status = $2, started_at = CASE WHEN $3 THEN now() END WHERE id = $1`, id, status, i > 1)
			changed, err := c.apply(id)
			got := f.Get(id).Status
			if changed != (got != status) {
				t.Errorf("%s from %s to %s reports changed = %v", name, status, got, changed)
			}
			if p, ok := problem.As(err); ok && got == status && p.ID == "campaign.refused_"+string(status) {
				got, err = refused, nil
			}
			if got != c.to[i] || err != nil {
				t.Errorf("%s from %s: %s, %v; want %s", name, status, got, err, c.to[i])
			}
		}
		_, err := c.apply(9999)
		wantProblem(t, err, "", "campaign.not_found")
	}
}

func TestPausedCampaignIsCorrectedButKeepsItsAudience(t *testing.T) {
	f := setUp(t)
	list := f.List("News", 2)
	id := f.Send(campaigntest.Draft("Spring", list))
	correction := campaigntest.Draft("Spring", f.List("Others", 1))
	correction.Variants[0].Body, correction.Track = "Corrected", true
	_, err := campaign.Correct(t.Context(), f.DB, staff.Operator(), id, 1, correction, false)
	wantProblem(t, err, "", "campaign.refused_sending")

	applied(t)(campaign.Pause(t.Context(), f.DB, staff.Operator(), id))
	_, err = campaign.Update(t.Context(), f.DB, id, 1, correction)
	wantProblem(t, err, "", "campaign.refused_paused")
	corrected, err := campaign.Correct(t.Context(), f.DB, staff.Operator(), id, 1, correction, false)
	testenv.Must(t, err)
	if corrected.Revision != 2 || corrected.Variants[0].Body != "Corrected" || corrected.Audience.ListIDs[0] != list || corrected.Track {
		t.Errorf("corrected to %+v", corrected)
	}
	correction.Variants[0].Body = "{{ typo }}"
	_, err = campaign.Correct(t.Context(), f.DB, staff.Operator(), id, 2, correction, false)
	wantProblem(t, err, "body", "render.unknown_field")
}

func TestCorrectedSubjectKeepsTheUTMTags(t *testing.T) {
	f := setUp(t)
	d := campaigntest.Draft("Spring", f.List("News", 2))
	d.UTM, d.Variants[0].Subject = true, "Sprnig sale"
	id := f.Send(d)
	applied(t)(campaign.Pause(t.Context(), f.DB, staff.Operator(), id))

	unchanged := expect.OK(campaign.Correct(t.Context(), f.DB, staff.Operator(), id, 1, f.Get(id).Draft, false))
	d.Variants[0].Subject = "Spring sale"
	corrected := expect.OK(campaign.Correct(t.Context(), f.DB, staff.Operator(), id, unchanged.Revision, d, false))

	expect.Equal(t, "the revision after saving no change", unchanged.Revision, 1)
	expect.Equal(t, "utm_campaign", corrected.Tags().Campaign, "sprnig-sale")
}
