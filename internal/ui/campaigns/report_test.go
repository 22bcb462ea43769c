package campaigns_test

import (
	"net/url"
	"strings"
	"testing"
	"time"

	"postlane/internal/access/staff"
	"postlane/internal/audience/history"
	"postlane/internal/audience/segment"
	"postlane/internal/bounce"
	"postlane/internal/campaign"
	"postlane/internal/sending/delivery"
	"postlane/internal/sending/presence"
	"postlane/internal/sending/status"
	"postlane/internal/testenv"
	"postlane/internal/testenv/browser"
	"postlane/internal/testenv/campaigntest"
)

const (
	yesLink = "https://example.com/rsvp?who={{ email }}&answer=yes"
	noLink  = "https://example.com/rsvp?who={{ email }}&answer=no"
)

// finish sends a tracked invitation to a whole list, and returns its mails.
func finish(f campaigntest.Fixture, name string, list int64) (int64, []delivery.Mail) {
	draft := campaigntest.Draft(name, list)
	draft.Track, draft.Variants[0].Body = true, "[Yes]("+yesLink+") [No]("+noLink+") [Map](https://example.com/map)"
	id := f.Send(draft)
	mails := f.Deliver(id, 100_000)
	f.Drain(f.Worker.Finish)
	return id, mails
}

func TestEveryLinkHasItsRowAndEachFigureItsPeople(t *testing.T) {
	s, f := setUp(t)
	id, mails := finish(f, "Party", f.List("News", 10))
	f.Visit(mails[:3], yesLink, time.Now())
	f.Visit(mails[3:4], noLink, time.Now())
	f.Visit(mails[4:5], "", time.Now())
	_, err := segment.Leave(t.Context(), f.DB, mails[5].ContactID, f.Get(id).Audience, history.Cause{Source: history.ByLink, CampaignID: id})
	testenv.Must(t, err)
	for i, kind := range map[int]bounce.Kind{6: bounce.Soft, 7: bounce.Complaint} {
		_, err := bounce.Add(t.Context(), f.DB, bounce.Record{MailID: mails[i].ID, CampaignID: id, SentAt: time.Now(), Kind: kind, AddressKey: mails[i].To})
		testenv.Must(t, err)
	}
	viewer := s.As(staff.Viewer)

	viewer.Get(path(id, "")).Want(200, yesLink, noLink, "https://example.com/map", "3 readers", "No clicks", "/readers?who=bounced")
	s.As(staff.Editor).Get(path(id, "/links.csv")).Want(200, yesLink+",3,3", noLink+",1,1", "https://example.com/map,0,0")
	s.As(staff.Editor).Post(path(id, "/export")).Want(200, ",1,1,"+yesLink, ",1,1,"+noLink)
	for query, want := range map[string][]delivery.Mail{
		"who=opened": mails[:5], "who=clicked": mails[:4], "who=clicked&link=" + url.QueryEscape(noLink): mails[3:4],
		"who=unsubscribed": mails[5:6], "who=bounced": mails[6:7], "who=complained": mails[7:8],
	} {
		page := viewer.Get(path(id, "/readers?"+query))
		for _, mail := range want {
			page.Want(200, ">"+mail.To+"<")
		}
		if got := strings.Count(page.Body, "/admin/contacts/"); got != len(want) {
			t.Errorf("%s lists %d people, want %d", query, got, len(want))
		}
	}
	viewer.Get(path(id, "/readers?who=anybody")).Want(404)
}

func TestReportComparesWithEarlierCampaignsToTheSameReaders(t *testing.T) {
	s, f := setUp(t)
	list := f.List("News", 10)
	for name, opened := range map[string]int{"January": 2, "February": 5} {
		_, mails := finish(f, name, list)
		f.Visit(mails[:opened], "", time.Now())
	}
	finish(f, "For the staff", f.List("Staff", 3))
	f.Deliver(f.Send(campaigntest.Draft("Untracked", list)), 10)
	id, _ := finish(f, "March", list)
	finish(f, "April", list)

	s.As(staff.Viewer).Get(path(id, "")).Want(200, "usually 35%", "January", "February").Without("For the staff", "Untracked", "April")
}

func TestOneComplaintInTenThousand(t *testing.T) {
	s, f := setUp(t)
	id, mails := finish(f, "Spring", f.List("News", 1))
	f.Exec(`INSERT INTO delivery_tallies (stream_id, at, priority, writer, sent) VALUES ($1, now(), 0, 0, 9999)`, id)
	_, err := bounce.Add(t.Context(), f.DB, bounce.Record{MailID: mails[0].ID, CampaignID: id, SentAt: time.Now(), Kind: bounce.Complaint})
	testenv.Must(t, err)

	s.As(staff.Viewer).Get(path(id, "")).Want(200, "0.01%")
}

func TestCampaignOfAMomentHasNoChart(t *testing.T) {
	s, f := setUp(t)
	id, _ := finish(f, "Spring", f.List("News", 3))
	f.Exec(`UPDATE campaigns SET ended_at = started_at + interval '300 milliseconds'`)
	s.As(staff.Viewer).Get(path(id, "")).Want(200, "Finished in").Without(`class="chart"`)

	f.Exec(`UPDATE campaigns SET ended_at = started_at + interval '1 minute'`)
	s.As(staff.Viewer).Get(path(id, "")).Want(200, " 100,25 100,100")
}

// schedule returns a campaign that is due in an hour.
func schedule(t *testing.T, f campaigntest.Fixture, draft campaign.Draft) int64 {
	t.Helper()
	id := f.Create(draft)
	_, err := f.Launcher.Schedule(t.Context(), f.DB, staff.Operator(), id, campaign.AnyRevision, time.Now().Add(time.Hour).UTC(), time.Now())
	testenv.Must(t, err)
	return id
}

func TestCampaignThatPausedBeforeItsStartIsNotCountedAsSent(t *testing.T) {
	s, f := setUp(t)
	schedule(t, f, campaigntest.Draft("Spring", f.List("News", 3)))
	_, err := f.Worker.StartDue(t.Context(), time.Now().Add(4*time.Hour))
	testenv.Must(t, err)

	s.As(staff.Admin).Get("/admin").Want(200, "Waits for your approval", "Campaigns sent</span><strong>0<")
}

func TestBrowserFollowsAScheduledCampaignToItsEnd(t *testing.T) {
	s, f := setUp(t)
	draft, b := campaigntest.Draft("Spring", f.List("News", 4)), signedIn(t, s)
	draft.Track = true
	runToItsEnd := func(id int64) {
		f.Exec(`UPDATE campaigns SET scheduled_at = now() - interval '1 second' WHERE id = $1`, id)
		f.Drain(f.Worker.StartDue)
		f.Drain(f.Worker.FanOut)
		f.Visit(f.Deliver(id, 4)[:1], "", time.Now())
		f.Drain(f.Worker.Finish)
	}

	id := schedule(t, f, draft)
	b.Open(s.URL + path(id, ""))
	runToItsEnd(id)
	b.WaitText("#figures", "25%")
	b.WaitText("#controls", "Export CSV")
	b.WaitText("#resend", "New subject")

	id = schedule(t, f, draft)
	b.Open(s.URL + "/admin/campaigns")
	runToItsEnd(id)
	b.WaitText("#campaigns tbody tr:first-child", "Finished")
}

func TestBrowserShowsTheRelaysFaultOnTheReport(t *testing.T) {
	s, f := setUp(t)
	s.Admin.Banner = status.NewMonitor(s.DB, s.Config).Banner
	id, b := f.Send(campaigntest.Draft("Spring", f.List("News", 300))), signedIn(t, s)
	report := func(relay presence.Relay) {
		mailer := presence.Self(presence.Mailer)
		relay.Name, mailer.ID = s.Config.Relays[0].Name, 1
		mailer.Report.Relays = []presence.Relay{relay}
		_, err := presence.Beat(t.Context(), s.DB, mailer)
		testenv.Must(t, err)
		f.Exec(`UPDATE processes SET seen_at = now() + interval '5 minutes'`) // Alive for the rest of the test.
	}
	report(presence.Relay{Connections: 3})
	b.Open(s.URL + path(id, ""))
	b.WaitText("#outlook", "to go")

	report(presence.Relay{Since: time.Now().Add(-time.Minute), Fault: "421 4.3.2 Shutting down"})
	b.WaitText("#banner", "421 4.3.2 Shutting down")
	b.WaitText("#outlook", "Stopped")
	if outlook := b.Text("#outlook"); strings.Contains(outlook, "to go") || strings.Contains(outlook, "Expected end") {
		t.Errorf("while sending is stopped, the report says %q", outlook)
	}
	b.Open(b.Location())
	b.WaitText("#banner", "421 4.3.2 Shutting down")

	report(presence.Relay{Connections: 3})
	b.WaitText("#outlook", "to go")
	b.WaitText("main:has(#banner:empty)", "Spring")
}

// readOverADay lets a share of the readers open and click, most of them soon after the start.
func readOverADay(f campaigntest.Fixture, id int64, mails []delivery.Mail, percent int) {
	f.Exec(`UPDATE campaigns SET started_at = started_at - (5 - id) * interval '7 days', ended_at = ended_at - (5 - id) * interval '7 days' + '4 minutes' WHERE id = $1`, id)
	start, step := f.Get(id).StartedAt, len(mails)*percent/100/10
	for i := range 10 {
		at, some := start.Add(time.Duration(i*i)*14*time.Minute), mails[i*step:][:step]
		f.Visit(some, "", at)
		f.Visit(some[:step/5], []string{yesLink, yesLink, noLink}[i%3], at)
	}
}

func TestBrowserReadsTheResultsAndResends(t *testing.T) {
	s, f := setUp(t)
	list, b := f.List("Tea letter", 500), signedIn(t, s)
	var id int64
	for i, name := range []string{"Winter teas", "A new kettle", "The spring tasting"} {
		var mails []delivery.Mail
		id, mails = finish(f, name, list)
		readOverADay(f, id, mails, 20+10*i)
	}

	b.Open(s.URL + path(id, ""))
	b.WaitText("#figures", "usually 25%")
	if top := browser.Eval[string](b, `document.querySelector("#activity .chart rect:last-child title").textContent`); !strings.HasSuffix(top, "· 200 · 40") {
		t.Errorf("the chart ends at %q", top)
	}
	b.Screenshot("results")
	b.Follow("#links .bars a")
	b.WaitText("main", "answer=yes")
	b.Screenshot("results-readers")

	b.Open(s.URL + path(id, ""))
	b.Fill("#subject", "Last places at the tasting")
	b.Press("Review the resend")
	b.WaitText("#audience", "300 recipients")
	b.Screenshot("resend-review")
	s.As(staff.Editor).Post(path(id, "/resend"), "subject", "From a stale tab").Want(200, "has a resend already")
	b.Press("Edit")
	b.Fill("#name", "Second chance")
	b.Screenshot("resend-editor")
	b.Press("Review and send")
	b.WaitText("#audience", "300 recipients")
	b.Open(s.URL + "/admin/campaigns")
	b.Screenshot("campaigns-compared")
}
