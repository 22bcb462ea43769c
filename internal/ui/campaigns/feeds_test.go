package campaigns_test

import (
	"net/http"
	"testing"
	"time"

	"postlane/internal/access/staff"
	"postlane/internal/testenv/feedtest"
)

func TestBrowserMakesACampaignOfAFeed(t *testing.T) {
	s, f := setUp(t, feedtest.AllowLoopback)
	f.List("Tea letter", 0)
	earlier := feedtest.Post("The first flush", time.Now().Add(-time.Hour))
	blog, b := feedtest.Start(t, earlier), signedIn(t, s)
	b.Open(s.URL + "/admin/campaigns")
	b.Press("From a feed")
	b.Fill("#url", blog.URL)
	b.Click(`[name=every][value=week]`)
	b.Screenshot("feed-form")
	b.Click(`[name=every][value=post]`)
	b.Press("Design the mail")
	b.WaitText("[data-add=posts]", "Posts")
	b.Screenshot("feed-editor")
	b.Press("Review and start")
	b.WaitText("[data-part=subject]", "The first flush")
	b.WaitText("#audience", "Nobody is subscribed yet")
	b.Screenshot("feed-review")
	b.Click("#send button")
	b.Follow("#confirm [value=yes]")
	b.Press("Look now")
	b.WaitText("#issues", "None yet")
	b.WaitText("main", "has no new post")

	blog.Publish(feedtest.Post("Cold brewing", time.Now()), earlier)
	b.Press("Look now")
	b.WaitText("#issues", "The tea blog · Cold brewing")
	b.WaitText("main", "has 1 new post")

	f.Drain(f.Worker.StartDue)
	f.Drain(f.Worker.FanOut)
	f.Drain(f.Worker.Finish)
	s.As(staff.Viewer).Get(path(2, "")).Want(200, "Cold brewing").Without("Paused", "NaN", "Gathering")

	blog.Answer(http.StatusNotFound, "")
	b.Press("Look now")
	b.WaitText("#feed", "404 Not Found")
	b.Screenshot("feed")
	viewer := s.As(staff.Viewer)
	viewer.Get("/admin").Want(200, "The tea blog").Without("Failing")
	f.Exec(`UPDATE feeds SET failing_since = now() - interval '1 hour'`)
	viewer.Get("/admin").Want(200, "Failing", "404 Not Found")
	b.Open(s.URL + "/admin/campaigns")
	b.Screenshot("feeds")
}

func TestFeedsActionsTwiceFromAStaleTabAndWithTheBlogDown(t *testing.T) {
	s, f := setUp(t, feedtest.AllowLoopback)
	f.List("Tea letter", 3)
	blog, editor := feedtest.Start(t, feedtest.Post("The first flush", time.Now().Add(-time.Hour))), s.As(staff.Editor)
	const feed = "/admin/campaigns/1/feed"
	form := func(every string, more ...string) []string {
		return append(more, "url", blog.URL, "every", every, "weekday", "1", "time", "07:00", "zone", "UTC")
	}
	editor.Post("/admin/campaigns/new/feed", form("post")...).Want(200)
	shown := editor.Get(feed).Hidden("shown")

	editor.Post(feed+"/start", "revision", "1").Want(200, "is running")
	editor.Post(feed+"/start", "revision", "1").Want(200, "done already")
	blog.Answer(http.StatusNotFound, "")
	editor.Post(feed+"/check").Want(200, "404 Not Found").Without("no new post")
	editor.Post(feed, form("week", "shown", shown)...).Want(200, "A weekly digest · Monday")
	editor.Post(feed, form("week", "shown", shown)...).Want(200, "Nothing has changed")
	editor.Post(feed, form("day", "shown", shown)...).Want(409, "Someone has changed")
	editor.Post(feed, form("week", "url", blog.URL+"?other")...).Want(422, "404 Not Found")
	editor.Post(feed+"/stop").Want(200, "A weekly digest").Without("done already")
	editor.Post(feed+"/stop").Want(200, "done already")
	editor.Post(feed+"/check").Want(409, "is not running")
	editor.Get("/admin/campaigns/1/preview").Want(200, "The first flush")
}
