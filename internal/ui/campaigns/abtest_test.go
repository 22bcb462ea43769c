package campaigns_test

import (
	"fmt"
	"testing"
	"time"

	"postlane/internal/access/staff"
	"postlane/internal/campaign"
	"postlane/internal/testenv/campaigntest"
)

func TestBrowserTestsSubjectsAndPicksTheWinner(t *testing.T) {
	s, f := setUp(t)
	id, b := f.Create(campaigntest.Draft("Spring", f.List("News", 1000))), signedIn(t, s)
	b.Open(s.URL + path(id, "/review"))
	b.Press("A/B test")
	b.Fill(`[name="B:subject"]`, "Fourteen new teas")
	b.Fill(`[name="D:subject"]`, "For {{ frist_name }}")
	b.Screenshot("abtest")
	b.Press("Save and review")
	b.WaitText("#checks", "Version C")
	b.Press("Fix it")
	b.Fill(`[name="C:subject"]`, "{{ first_name }}, which will you try?")
	b.Press("Save and review")
	b.Press("Version C")
	b.WaitText("[data-part=subject]", "Reader, which will you try?")
	b.WaitText("#audience", "3 subjects go to 30% of the readers")
	b.Screenshot("abtest-review")
	b.Click("#send button")
	b.Follow("#confirm [value=yes]")

	f.Drain(f.Worker.FanOut)
	mails := f.Deliver(id, 1000)
	f.Drain(f.Worker.Decide)
	for version, clicks := range []int{4, 9, 5} {
		f.Visit(campaigntest.OfVersion(mails, int64(version))[:4*clicks], "", time.Now())
		f.Visit(campaigntest.OfVersion(mails, int64(version))[:clicks], "https://example.com/teas", time.Now())
	}
	b.Open(b.Location())
	b.WaitText("#verdict", "B has the highest click rate. With so few readers, the difference may be chance.")
	b.WaitText("#counts", "Waiting for the winner 700")
	b.Screenshot("abtest-report")
	b.Click(`#versions [value=B]`)
	b.Follow("#confirm [value=yes]")
	b.WaitText("#versions", "B was picked by hand")
	b.WaitText("#details", "Fourteen new teas")
}

func TestBrowserWritesAVersionOfTheContent(t *testing.T) {
	s, f := setUp(t)
	id, b := f.Create(campaigntest.Draft("Spring", f.List("News", 10))), signedIn(t, s)
	b.Open(s.URL + path(id, "/ab-test?varies=content"))
	b.Press("Add a version")
	b.Fill("#subject", "Short and sweet")
	b.Fill("#body", "The other mail")
	b.WaitText("#save-state", "Saved")
	b.Screenshot("abtest-editor")
	b.Press("All versions")
	b.Screenshot("abtest-content")
	b.Press("Edit A")
	b.Fill("#body", "The first mail")
	b.Press("Review and send")

	c := f.Get(id)
	if a, b := c.Variants[0], c.Version(1).Variants[0]; a.Body != "The first mail" || b.Body != "The other mail" || b.Subject != "Short and sweet" ||
		c.Name != "Spring" || len(c.Audience.ListIDs) != 1 || !c.Track {
		t.Errorf("the campaign is %+v, with %+v", c.Draft, c.AB)
	}
}

func TestTestFormRefusesMistakesAndStaleTabs(t *testing.T) {
	s, f := setUp(t)
	id, editor := f.Create(campaigntest.Draft("Spring", f.List("News", 10))), s.As(staff.Editor)
	save := func(revision int, share string, fields ...string) []string {
		return append(fields, "revision", fmt.Sprint(revision), "varies", "sender", "share", share, "metric", "clicked", "wait", "0")
	}
	editor.Post(path(id, "/ab-test"), save(1, "30")...).Want(422, "needs a second version")
	editor.Post(path(id, "/ab-test"), save(1, "101", "B:from", "bo@example.com")...).Want(422, "from 1 to 100", "bo@example.com")
	editor.Post(path(id, "/ab-test"), save(1, "30", "B:from", "bo@example.com")...).Want(200, "2 senders write to 30%", "You pick the winner")
	editor.Post(path(id, "/ab-test"), save(1, "30", "B:from", "cy@example.com")...).Want(409, "cy@example.com")
	editor.Post(path(id, "/versions/B/edit"), "revision", "2", "subject", "Other", "body", "Other").Want(422)
	editor.Get(path(id, "/versions/C/preview")).Want(422)
	if c := f.Get(id); c.Track || c.Version(1).From != "bo@example.com" {
		t.Errorf("the campaign is %+v, with %+v", c.Draft, c.AB)
	}

	editor.Post(path(id, "/send"), "revision", "2").Want(200)
	editor.Post(path(id, "/pause")).Want(200)
	editor.Post(path(id, "/ab-test"), "revision", "2", "correcting", "on").Want(409, "only the texts")
	editor.Post(path(id, "/ab-test"), "revision", "2", "correcting", "on", "B:from", "cy@example.com").Want(200, "The correction is saved")
	if c := f.Get(id); c.Version(1).From != "cy@example.com" || c.AB.Varies != campaign.Sender {
		t.Errorf("after the correction, the test is %+v", c.AB)
	}
	wantAudit(t, s, staff.Sent, staff.Paused, staff.Changed)
}
