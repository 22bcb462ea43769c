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
	f.List("Tea letter", 3)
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
	b.Screenshot("feed-review")
	b.Click("#send button")
	b.Follow("#confirm [value=yes]")
	b.Press("Look now")
	b.WaitText("#issues", "None yet")

	blog.Publish(feedtest.Post("Cold brewing", time.Now()), earlier)
	b.Press("Look now")
	b.WaitText("#issues", "The tea blog · Cold brewing")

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
