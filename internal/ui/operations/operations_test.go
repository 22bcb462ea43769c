package operations_test

import (
	"fmt"
	"testing"
	"time"

	"postlane/internal/access/staff"
	"postlane/internal/bounce"
	"postlane/internal/campaign"
	"postlane/internal/sending/delivery"
	"postlane/internal/sending/presence"
	"postlane/internal/sending/status"
	"postlane/internal/testenv"
	"postlane/internal/testenv/browser"
	"postlane/internal/testenv/campaigntest"
	"postlane/internal/testenv/site"
	"postlane/internal/ui/operations"
)

// start serves the pages over a campaign whose mails 1 to 3 were sent, 4 and 5
// refused, 6 deferred, and 7 has no mailbox.
func start(t *testing.T) (*site.Site, campaigntest.Fixture, int64) {
	t.Helper()
	s := site.New(t, "POSTLANE_SMTP_URL_2=smtp://spare.example.com?catcher=on", "POSTLANE_RATE_2=14/s,50000/day")
	monitor := status.NewMonitor(s.DB, s.Config)
	s.Admin.Banner = monitor.Banner
	operations.Mount(s.Admin, s.DB, monitor)
	f := campaigntest.New(t, s.DB, s.Config)
	id := f.Send(campaigntest.Draft("Spring news", f.List("Readers", 9)))
	f.Deliver(id, 3)
	f.Record(f.Claim(id, 2), delivery.Result{Outcome: delivery.OutcomeFailed, Reason: delivery.Refused, Reply: "550 5.7.1 <b>Blocked</b> by policy", Relay: "spare.example.com:587"})
	f.Record(f.Claim(id, 1), delivery.Result{Outcome: delivery.OutcomeDeferred, Reply: "451 4.7.1 Try again later", Wait: time.Hour})
	f.Record(f.Claim(id, 1), delivery.Result{Outcome: delivery.OutcomeFailed, Reason: delivery.NoMailbox, Reply: "550 5.1.1 User unknown"})
	return s, f, id
}

func TestLogIsSearchableAndShowsTheRelaysWords(t *testing.T) {
	s, _, id := start(t)
	viewer := s.As(staff.Viewer)
	viewer.Get("/admin/deliveries?q=READER4@list1.example.org").Want(200, "Spring news", "&lt;b&gt;Blocked", "spare.example.com:587").Without("reader5@")
	viewer.Get("/admin/deliveries?q=again+later").Want(200, "reader6@", "Retrying").Without("reader4@")
	viewer.Get(fmt.Sprintf("/admin/deliveries?campaign=%d&state=sent", id)).Want(200, "reader3@").Without("reader4@")
	viewer.Get("/admin/deliveries?q=nobody@example.org").Want(200, "No mail matches")
	viewer.Get("/admin/deliveries/6").Want(200, "451 4.7.1 Try again later", "Next attempt")
	viewer.Get("/admin/deliveries/4").Want(200, "Refused by the relay").Without("/retry")
	viewer.Get("/admin/deliveries/99").Want(404)
}

// addReceipt schedules mail 10, as an application would.
func addReceipt(t *testing.T, s *site.Site) {
	t.Helper()
	_, err := staff.CreateKey(t.Context(), s.DB, staff.Operator(), staff.NewKey{Name: "Web shop", Scopes: []staff.Scope{staff.ScopeSend}})
	testenv.Must(t, err)
	_, err = delivery.Add(t.Context(), s.DB, delivery.Entry{Kind: delivery.Message, To: s.Config.From.Address, Subject: "Your order", Labels: delivery.Labels{
		KeyID: 1, Sender: "orders@example.com", Template: "receipt", Tags: []string{"order", "r&d"},
		Metadata: []byte(`{"order": 1042, "note": "<b>gift</b>"}`), SendAt: time.Now().Add(3 * time.Hour),
	}})
	testenv.Must(t, err)
}

func TestLogFiltersByDayTagTemplateAndKey(t *testing.T) {
	s, f, _ := start(t)
	addReceipt(t, s)
	f.Exec(`UPDATE deliveries SET created_at = '2026-03-29 23:59+00' WHERE id <= 2`)
	viewer := s.As(staff.Viewer)
	for _, query := range []string{"tag=r%26d", "template=receipt", "key=1", "metadata=order%3D1042", "state=scheduled"} {
		viewer.Get("/admin/deliveries?"+query).Want(200, "Your order", "?tag=r%26d").Without("reader")
	}
	viewer.Get("/admin/deliveries?since=2026-03-29&until=2026-03-29").Want(200, "reader1@", "reader2@").Without("reader3@", "Your order")
	viewer.Get("/admin/deliveries?since=2026-03-30").Want(200, "reader3@").Without("reader2@")
	viewer.Get("/admin/deliveries?since=29.3.").Want(422, "2027-03-29")
	viewer.Get("/admin/deliveries/10").Want(200, "Scheduled for", "orders@example.com", ">receipt<", "Web shop", "&lt;b&gt;gift")
}

func TestFailuresAreRetriedByOneByGroupOrAllAndReopenTheCampaign(t *testing.T) {
	s, f, id := start(t)
	f.Exec(`UPDATE campaigns SET status = 'finished'`)
	editor := s.As(staff.Editor)
	editor.Get("/admin/failures").Want(200, "Refused by the relay", "No such mailbox", "Try these 2 mails again?")
	editor.Post("/admin/deliveries/4/retry").Want(200, "1 mail waits again.")
	editor.Post("/admin/deliveries/1/retry").Want(409, "cannot be tried again")
	editor.Post("/admin/failures/retry", "reason", "refused", "code", "550 5.7.1").Want(200, "1 mail waits again.", "No such mailbox")
	editor.Post("/admin/failures/retry").Want(200, "0 mails wait again.").Without("Retry all")
	editor.Post("/admin/deliveries/7/retry").Want(200, "1 mail waits again.") // Its address is not suppressed.
	if counts := f.Counts(id); counts.Waiting != 5 || counts.Sent != 3 || f.Get(id).Status != campaign.Sending {
		t.Errorf("the campaign is %s with %+v", f.Get(id).Status, counts)
	}
}

func TestOneCampaignsFailuresAreRetriedAlone(t *testing.T) {
	s, f, earlier := start(t)
	id := f.Send(campaigntest.Draft("Summer", f.List("Others", 2)))
	f.Record(f.Claim(id, 2), delivery.Result{Outcome: delivery.OutcomeFailed, Reason: delivery.Refused, Reply: "550 5.7.1 No"})
	editor := s.As(staff.Editor)
	editor.Post("/admin/campaigns/none/retry").Want(404)
	editor.Post(fmt.Sprintf("/admin/campaigns/%d/retry", id))
	if own, others := f.Counts(id), f.Counts(earlier); own.Waiting != 2 || others.Failed != 3 {
		t.Errorf("the campaign has %+v, and the earlier one %+v", own, others)
	}
}

func TestStaffCancelAWaitingMailAndGiveUpACampaignsRest(t *testing.T) {
	s, f, id := start(t)
	editor := s.As(staff.Editor)
	editor.Get("/admin/deliveries/8").Want(200, "Cancel this mail", "data-live")
	editor.Post("/admin/deliveries/8/cancel").Want(200, "Cancelled before it was sent").Without("Cancel this mail", "data-live", "done already")
	editor.Post("/admin/deliveries/8/cancel").Want(200, "Cancelled before it was sent", "done already")
	editor.Post("/admin/deliveries/1/cancel").Want(409, "no longer waits")

	f.Exec(`UPDATE campaigns SET status = 'paused'`)
	editor.Post(fmt.Sprintf("/admin/campaigns/%d/give-up", id))
	editor.Get("/admin/deliveries/6").Want(200, "Given up by staff", "451 4.7.1 Try again later", "/retry")
	if counts := f.Counts(id); counts != (delivery.Counts{Sent: 3, Failed: 5, Skipped: 1}) || f.Get(id).Status != campaign.Finished {
		t.Errorf("the campaign is %s with %+v", f.Get(id).Status, counts)
	}
	editor.Post(fmt.Sprintf("/admin/campaigns/%d/give-up", id)).Want(409)
}

func TestLogMarksAMailThatCameBack(t *testing.T) {
	s, f, id := start(t)
	for _, kind := range []bounce.Kind{bounce.Soft, bounce.Hard} {
		_, err := bounce.Add(t.Context(), s.DB, bounce.Record{MailID: 2, CampaignID: id, SentAt: time.Now(), Kind: kind, Source: bounce.API})
		testenv.Must(t, err)
	}
	s.As(staff.Viewer).Get("/admin/deliveries?state=sent").Want(200, "Hard bounce").Without("Soft bounce")
	if counts, err := bounce.Count(t.Context(), f.DB, id); err != nil || counts != (bounce.Counts{Hard: 1}) {
		t.Errorf("it counts as %+v (%v)", counts, err)
	}
}

func TestOperatorsPagesInABrowser(t *testing.T) {
	s, f, _ := start(t)
	addReceipt(t, s)
	b := browser.New(t)
	b.SetCookie(s.URL, s.As(staff.Admin).Cookie)
	b.Open(s.URL + "/admin/deliveries")
	b.WaitText("#banner", "No mailer is running")
	b.Screenshot("deliveries")
	b.Open(s.URL + "/admin/deliveries/4")
	b.Screenshot("delivery")
	testenv.Must(t, delivery.MarkDelivered(t.Context(), s.DB, 1))
	b.Open(s.URL + "/admin/deliveries/1")
	b.WaitText(".notice.good", "Delivered on")
	b.Screenshot("delivery-delivered")
	b.Open(s.URL + "/admin/deliveries/10")
	b.Screenshot("delivery-scheduled")
	b.Follow(".facts a.badge")
	b.WaitText("details[open]", "Template")
	b.Screenshot("deliveries-by-tag")
	b.Open(s.URL + "/admin/failures")
	b.Screenshot("failures")
	b.Follow("tbody a")
	b.WaitText("tbody", "reader5@")

	b.Open(s.URL + "/admin/status")
	mailer := presence.Self(presence.Mailer)
	mailer.Host, mailer.Report = "mail-1", presence.Report{Version: "1.0.0", Prefetch: 3, Relays: []presence.Relay{
		{Name: "spare.example.com:587", Connections: 3},
		{Name: s.Config.Relays[0].Name, Since: time.Now().Add(-3 * time.Minute), Fault: "535 5.7.8 Authentication failed"},
	}}
	_, err := presence.Beat(t.Context(), s.DB, mailer)
	testenv.Must(t, err)
	f.Exec(`UPDATE processes SET seen_at = now() + interval '5 minutes'`) // Alive for the rest of the test.
	b.WaitText("#live", "535 5.7.8 Authentication failed")
	if banner := browser.Eval[string](b, `document.getElementById("banner").textContent`); banner != "" {
		t.Errorf("the status page repeats its notice in the banner: %q", banner)
	}
	b.Screenshot("status")

	f.Exec(`DELETE FROM sessions`)
	b.WaitText("#stale", "This page cannot update")
	b.WaitText("#stale", "You are signed out")
	b.Screenshot("status-stale")
}
