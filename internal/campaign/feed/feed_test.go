package feed_test

import (
	"fmt"
	"net/http"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"postlane/internal/access/staff"
	"postlane/internal/audience/segment"
	"postlane/internal/campaign"
	"postlane/internal/campaign/feed"
	"postlane/internal/campaign/newsletter"
	"postlane/internal/platform/config"
	"postlane/internal/testenv"
	"postlane/internal/testenv/campaigntest"
	"postlane/internal/testenv/expect"
	"postlane/internal/testenv/feedtest"
	"postlane/internal/testenv/relay"
	"postlane/internal/writing/document"
	"postlane/internal/writing/render"
)

// fixture is a feed of a blog, with a clock that starts on a Friday at noon.
type fixture struct {
	campaigntest.Fixture
	t     *testing.T
	cfg   config.Config
	feeds *feed.Service
	blog  *feedtest.Blog
	id    int64
	now   time.Time
}

var (
	friday = time.Date(2027, 3, 5, 12, 0, 0, 0, time.UTC)
	monday = time.Date(2027, 3, 8, 7, 0, 0, 0, time.UTC)
	old    = feedtest.Post("Old news", friday.AddDate(0, 0, -1))
)

func prepare(t *testing.T, every feed.Period, items ...feedtest.Item) *fixture {
	t.Helper()
	f := &fixture{t: t, cfg: testenv.Config(t, feedtest.AllowLoopback), blog: feedtest.Start(t, items...), now: friday}
	f.Fixture = campaigntest.New(t, testenv.DB(t), f.cfg)
	f.feeds = feed.NewService(f.DB, f.cfg)
	settings := feed.Settings{URL: f.blog.URL, Schedule: feed.Schedule{Every: every, Day: 1, Clock: "07:00", Zone: "utc"}}
	created, err := f.feeds.Create(t.Context(), settings, segment.Audience{ListIDs: []int64{f.List("News", 1)}}, "en")
	testenv.Must(t, err)
	f.id = created.ID
	return f
}

func (f *fixture) start() *fixture {
	f.t.Helper()
	_, err := f.feeds.Start(f.t.Context(), staff.Operator(), f.id, campaign.AnyRevision, f.now)
	testenv.Must(f.t, err)
	f.wait(0)
	return f
}

// wait lets time pass, and then does the work that is due.
func (f *fixture) wait(d time.Duration) {
	f.t.Helper()
	f.now = f.now.Add(d)
	_, err := f.feeds.CheckDue(f.t.Context(), f.now)
	testenv.Must(f.t, err)
}

func (f *fixture) publish(items ...feedtest.Item) {
	f.t.Helper()
	f.blog.Publish(items...)
	f.wait(feed.CheckEvery)
}

func (f *fixture) feed() feed.Feed {
	found, err := feed.Get(f.t.Context(), f.DB, f.id)
	testenv.Must(f.t, err)
	return found
}

func (f *fixture) issues() (issues []campaign.Campaign) {
	listed, err := campaign.List(f.t.Context(), f.DB, campaign.Filter{FeedID: f.id})
	testenv.Must(f.t, err)
	for _, c := range slices.Backward(listed) {
		issues = append(issues, f.Get(c.ID))
	}
	return issues
}

// wantIssues takes the titles in each mail so far, joined by "+".
func (f *fixture) wantIssues(want ...string) {
	f.t.Helper()
	var got []string
	for _, c := range f.issues() {
		var titles []string
		for _, post := range c.Posts.Posts {
			titles = append(titles, post.Title)
		}
		got = append(got, strings.Join(titles, "+"))
	}
	if !slices.Equal(got, want) {
		f.t.Fatalf("the feed has made %q, want %q", got, want)
	}
}

func (f *fixture) edit(change func(*campaign.Draft)) {
	c := f.Get(f.id)
	change(&c.Draft)
	_, err := campaign.Update(f.t.Context(), f.DB, f.id, c.Revision, c.Draft)
	testenv.Must(f.t, err)
}

// mail sends the first issue, and returns what its reader gets.
func (f *fixture) mail() relay.Message {
	f.t.Helper()
	_, err := f.Worker.StartDue(f.t.Context(), f.now)
	testenv.Must(f.t, err)
	f.Drain(f.Worker.FanOut)
	newsletters := newsletter.NewComposer(f.DB, f.cfg, testenv.Links(f.cfg), testenv.Signer())
	drafts, err := newsletters.Compose(f.t.Context(), f.Claim(f.issues()[0].ID, 1))
	if err != nil || len(drafts) != 1 {
		f.t.Fatalf("the issue paused with %+v (%v)", f.issues()[0].Pause, err)
	}
	wire, err := drafts[0].Write(nil)
	testenv.Must(f.t, err)
	return relay.Mail{Data: wire}.Parse(f.t)
}

func TestFirstLookSendsNothingAndANewPostGoesOnce(t *testing.T) {
	var items []feedtest.Item
	for i := range 50 {
		items = append(items, feedtest.Post(fmt.Sprint("Old ", i), friday.Add(-time.Duration(i)*time.Hour)))
	}
	items[3].Date, items[4].Date = time.Time{}, friday.AddDate(1, 0, 0)
	f := prepare(t, feed.EachPost, items...).start()
	f.wait(feed.CheckEvery)
	f.wantIssues()
	if f.blog.NotModified() != 1 {
		t.Errorf("%d requests were conditional, want 1", f.blog.NotModified())
	}

	f.publish(append(items, feedtest.Post("Sencha", f.now))...)
	f.wait(feed.CheckEvery)

	f.wantIssues("Sencha")
	mail := f.mail()
	expect.Contains(t, mail.Subject+"|"+mail.Text, "Sencha|", "All about Sencha.", "https://blog.example.org/sencha/", "/unsubscribe/")
}

func TestFeedRunsBeforeItsFirstSubscriber(t *testing.T) {
	f := prepare(t, feed.EachPost, old)
	f.edit(func(d *campaign.Draft) { d.Audience.ListIDs = []int64{f.List("New", 0)} })
	f.start()

	f.publish(feedtest.Post("Sencha", f.now), old)
	_, err := f.Worker.StartDue(t.Context(), f.now)
	testenv.Must(t, err)
	f.Drain(f.Worker.FanOut)
	f.Drain(f.Worker.Finish)
	f.publish(feedtest.Post("Matcha", f.now), old)

	f.wantIssues("Sencha", "Matcha")
	if first := f.issues()[0]; first.Status != campaign.Finished {
		t.Errorf("the issue for nobody is %s, with %+v", first.Status, first.Pause)
	}
}

func TestChangedItemIsNotSentAgain(t *testing.T) {
	a, b := feedtest.Post("A", friday), feedtest.Post("B", friday)
	f := prepare(t, feed.EachPost, a, b).start()
	for _, change := range []func(){
		func() { a.Title = "A, revised" },
		func() { a.Date = f.now },
		func() { a, b = b, a },
		func() { a.ID = "another" },
		func() { a.Link, a.Title = "https://blog.example.org/renamed", "Renamed" },
		func() { a.ID, a.Link = "moved", "https://example.net/moved" },
	} {
		change()
		f.publish(a, b)
	}
	f.publish(b)
	f.publish(a, b, feedtest.Post("From the archives", friday.AddDate(-1, 0, 0)))
	f.wantIssues()
}

func TestItemsThatShareALinkOrHaveNothingElseAreToldApart(t *testing.T) {
	episode := func(title string) feedtest.Item {
		return feedtest.Item{ID: title, Title: title, Link: "https://example.org/podcast"}
	}
	f := prepare(t, feed.EachPost, episode("One")).start()
	f.publish(episode("Two"), episode("One"))
	f.publish(feedtest.Item{Title: "Bare"}, feedtest.Item{Title: "Bare"}, episode("Two"), episode("One"))
	f.publish(feedtest.Item{Title: "Bare"})
	f.wantIssues("Two", "Bare")
}

func TestManyPostsAtOnceShareAMail(t *testing.T) {
	f := prepare(t, feed.EachPost).start()
	post := func(title string) feedtest.Item {
		return feedtest.Post(title, f.now.Add(time.Duration(title[0])*time.Second))
	}
	f.publish(post("A"), post("B"))
	f.publish(post("F"), post("E"), post("D"), post("C"))
	f.wantIssues("A", "B", "F+E+D+C")
}

func TestFaultSendsNothingLosesNothingAndIsShown(t *testing.T) {
	f := prepare(t, feed.EachPost, old).start()
	for id, answer := range map[string]func(){
		"feed.refused":    func() { f.blog.Answer(http.StatusBadGateway, "") },
		"feed.not_a_feed": func() { f.blog.Answer(http.StatusOK, "<!doctype html><html><p>Maintenance") },
		"feed.malformed":  func() { f.blog.Answer(http.StatusOK, `<rss version="2.0"><channel><item><title>Cut o`) },
		"feed.too_large":  func() { f.blog.Answer(http.StatusOK, strings.Repeat(" ", 10<<20+1)) },
	} {
		answer()
		f.wait(feed.CheckEvery)
		if got := f.feed(); got.Fault == nil || got.Fault.ID != id || !got.FailingSince.Equal(friday.Add(feed.CheckEvery)) {
			t.Errorf("want %s, got %v since %s", id, got.Fault, got.FailingSince)
		}
	}
	f.wantIssues()

	f.publish(feedtest.Post("Meanwhile", friday.Add(time.Minute)), old)
	if f.wantIssues("Meanwhile"); f.feed().Fault != nil {
		t.Errorf("the fault stays: %v", f.feed().Fault)
	}
}

func TestPostThatComesBeforeADelayedFirstLookIsSent(t *testing.T) {
	f := prepare(t, feed.EachPost, old)
	f.blog.Answer(http.StatusBadGateway, "")
	f.start().publish(feedtest.Post("Meanwhile", friday.Add(time.Minute)), old)
	f.wantIssues("Meanwhile")
}

func TestWeeklyDigestGoesOnceWithTwoProcessesAndARestart(t *testing.T) {
	f := prepare(t, feed.Weekly, old).start()
	f.publish(feedtest.Post("Gone by Monday", f.now))
	f.blog.Publish(feedtest.Post("Just in time", monday))
	f.wantIssues()

	// A process took the feed at 07:00, and died.
	f.Exec(`UPDATE feeds SET lease_until = $1`, monday.Add(time.Minute))
	f.now = monday.Add(time.Minute)
	var processes sync.WaitGroup
	for range 2 {
		other := feed.NewService(f.DB, f.cfg)
		processes.Go(func() {
			_, err := other.Check(t.Context(), f.id, f.now)
			testenv.Must(t, err)
		})
	}
	f.wait(0)
	processes.Wait()
	f.wait(7 * 24 * time.Hour)

	f.wantIssues("Just in time+Gone by Monday")
	if at, next := f.issues()[0].ScheduledAt, f.feed().DueAt; !at.Equal(monday) || !next.Equal(monday.AddDate(0, 0, 14)) {
		t.Errorf("it is scheduled for %s, and the next for %s", at, next)
	}
}

func TestMailAfterALongDowntimeWaitsForAPerson(t *testing.T) {
	f := prepare(t, feed.EachPost).start()
	f.blog.Publish(feedtest.Post("Perhaps sent before the backup was restored", f.now))
	f.wait(24 * time.Hour)
	_, err := f.Worker.StartDue(t.Context(), f.now)
	testenv.Must(t, err)
	if c := f.issues()[0]; c.Status != campaign.Paused || c.Pause.Reason != campaign.Overdue {
		t.Errorf("the issue is %s", c.Status)
	}
}

func TestStoppedFeedCatchesUpAndANewURLStartsAfresh(t *testing.T) {
	f, ctx, by := prepare(t, feed.EachPost).start(), t.Context(), staff.Operator()
	_, err := campaign.Update(ctx, f.DB, f.id, f.Get(f.id).Revision, f.Get(f.id).Draft)
	expect.Problem(t, err, "campaign.refused_recurring")
	_, err = f.feeds.Stop(ctx, by, f.id)
	testenv.Must(t, err)
	_, err = f.Launcher.Send(ctx, f.DB, by, f.id, campaign.AnyRevision, f.now)
	expect.Problem(t, err, "feed.template_not_sent")
	f.publish(feedtest.Post("While stopped", f.now))
	f.wantIssues()
	f.start().wantIssues("While stopped")

	settings, moved := f.feed().Settings, feedtest.Post("Already there", f.now.Add(-time.Minute))
	f.blog = feedtest.Start(t, moved)
	settings.URL, settings.AsDraft = f.blog.URL, true
	testenv.Must(t, f.feeds.Change(ctx, by, f.id, settings, f.now))
	f.wait(0)
	f.publish(feedtest.Post("At the new place", f.now), moved)

	if f.wantIssues("While stopped", "At the new place"); f.issues()[1].Status != campaign.Drafting {
		t.Errorf("the second issue is %s", f.issues()[1].Status)
	}
}

func TestPostsHTMLIsMadeFitForMail(t *testing.T) {
	f := prepare(t, feed.EachPost)
	f.edit(func(d *campaign.Draft) {
		d.UTM, d.Variants[0].Body = true, strings.Replace(d.Variants[0].Body, `"posts"`, `"posts","show":"full"`, 1)
	})
	post := feedtest.Post("Tea", f.now)
	post.Title = "Tea &amp; {{ email }} {{ <b>}}"
	post.HTML = `<p style="color:red" onclick="x()">See <a href="../shop?a=1">the shop</a>, <a href="javascript:x()">this</a> {% if %} zqxv0z
		<script>alert(1)</script><img src="/wide.jpg" width="3000" height="2000"><img src="plain.png"><img src="/p.gif" width="1"><img src="/e.png" alt="🍵"></div></td>`
	f.start().publish(post)

	mail := f.mail()
	expect.Contains(t, mail.Subject, "Tea & {{ email }} {{ <b>}}")
	expect.Contains(t, mail.HTML, `href="https://blog.example.org/shop?a=1&amp;utm_source=newsletter&amp;utm_medium=email&amp;utm_campaign=tea"`,
		`src="https://blog.example.org/wide.jpg" alt="" width="536" style="max-width:100%;height:auto`, `src="https://blog.example.org/tea/plain.png" alt="" width="536"`, "🍵")
	expect.Lacks(t, mail.HTML, "script", "alert", "onclick", "color:red", "3000", "p.gif", "<b>")
	expect.Contains(t, mail.Text, "{{ email }}", "{% if %} ZQXv0z")
}

func TestAtomFeedInAnotherEncodingServesATemplateInLiquid(t *testing.T) {
	for format, body := range map[render.Format]string{
		render.Markdown: "{{ feed_title }}\n\n{{ posts }}",
		render.Text:     "{{ feed_title }}\n\n{{ posts }}",
		render.HTML:     `{{ feed_title }} {% for post in posts %}<a href="{{ post.url }}">{{ post.title }}</a> {{ post.summary }}{% endfor %}`,
	} {
		f := prepare(t, feed.EachPost)
		f.edit(func(d *campaign.Draft) { d.Document = document.Of(document.Variant{Subject: "New", Body: "No post"}) })
		_, err := f.feeds.Start(t.Context(), staff.Operator(), f.id, campaign.AnyRevision, f.now)
		expect.Problem(t, err, "feed.shows_no_posts")
		f.edit(func(d *campaign.Draft) { d.UTM, d.Variants[0].Format, d.Variants[0].Body = true, format, body })
		f.start().blog.Answer(http.StatusOK, `<?xml version="1.0" encoding="ISO-8859-1"?><feed xmlns="http://www.w3.org/2005/Atom"><title>Le blog</title>
			<entry><id>1</id><title>Th`+"\xe9"+` *vert*</title><link href="/green"/><summary type="html">&lt;p&gt;One&lt;/p&gt;&lt;p&gt;two&lt;/p&gt;</summary></entry></feed>`)
		f.wait(feed.CheckEvery)

		expect.Contains(t, f.mail().Text, "Le blog", "Thé *vert*", "One two", strings.TrimSuffix(f.blog.URL, "feed.xml")+"green?utm_source=newsletter")
	}
}

// The address is that of the test's own server, and is refused before any request.
func TestPrivateAddressIsRefusedUnlessAllowed(t *testing.T) {
	settings := feed.Settings{URL: feedtest.Start(t).URL, Schedule: feed.NewSchedule("UTC")}
	_, err := feed.NewService(testenv.DB(t), testenv.Config(t)).Create(t.Context(), settings, segment.Audience{}, "en")
	expect.Problem(t, err, "webhook.private_url")
}

func TestABlogsAddressLeadsToTheFeedThatItNames(t *testing.T) {
	f, home := prepare(t, feed.EachPost, old), feedtest.Start(t)
	create := func(head string) (feed.Feed, error) {
		home.Answer(http.StatusOK, "<!doctype html><title>Blog</title>"+head)
		settings := f.feed().Settings
		settings.URL = home.URL
		return f.feeds.Create(t.Context(), settings, segment.Audience{}, "en")
	}
	named := func(href string) string {
		return `<link rel="alternate" type="application/rss+xml" href="` + href + `">`
	}

	created, err := create(named(strings.TrimPrefix(f.blog.URL, "http:")))
	if err != nil || created.URL != f.blog.URL {
		t.Errorf("the feed is at %q: %v", created.URL, err)
	}
	for _, head := range []string{"", named("/itself")} {
		_, err = create(head)
		expect.Problem(t, err, "feed.not_a_feed")
	}
}

func TestMailOfTheOwnArchiveDoesNotBecomeItsNextPost(t *testing.T) {
	f := prepare(t, feed.EachPost)
	f.edit(func(d *campaign.Draft) { d.InArchive = true })
	f.start()
	var items []feedtest.Item
	for i, path := range []string{"/archive/essay", "/b/tea-club/archive/essay", "/blog/archive/essay"} {
		item := feedtest.Post(fmt.Sprint("Essay ", i), f.now.Add(time.Duration(i)*time.Minute))
		item.Link = f.cfg.BaseURL.String() + path
		items = append(items, item)
	}

	f.publish(items...)

	var archived []bool
	for _, issue := range f.issues() {
		archived = append(archived, issue.InArchive)
	}
	if want := []bool{false, false, true}; !slices.Equal(archived, want) {
		t.Errorf("in the archive: %v, want %v", archived, want)
	}
	review, err := campaign.Launcher{Config: f.cfg}.Review(t.Context(), f.DB, f.Get(f.id))
	testenv.Must(t, err)
	if len(review.Advice) != 0 {
		t.Errorf("the newest post is a blog's, yet the review says %v", review.Advice)
	}
	f.publish(items[0])
	review, err = campaign.Launcher{Config: f.cfg}.Review(t.Context(), f.DB, f.Get(f.id))
	testenv.Must(t, err)
	expect.Contains(t, fmt.Sprint(review.Advice), "in your public archive already")
}
