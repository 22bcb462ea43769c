package archive_test

import (
	"encoding/xml"
	"fmt"
	"strings"
	"testing"
	"time"

	"postlane/internal/access/staff"
	"postlane/internal/audience/confirmation"
	"postlane/internal/audience/contact"
	"postlane/internal/campaign"
	"postlane/internal/campaign/newsletter"
	"postlane/internal/campaign/newsletter/post"
	"postlane/internal/platform/email"
	"postlane/internal/platform/link"
	"postlane/internal/public/archive"
	"postlane/internal/public/subscribe"
	"postlane/internal/testenv"
	"postlane/internal/testenv/campaigntest"
	"postlane/internal/testenv/expect"
	"postlane/internal/testenv/site"
	"postlane/internal/ui/posts"
	"postlane/internal/writing/content"
	"postlane/internal/writing/document"
	"postlane/internal/writing/render"
)

func setUp(t *testing.T) (*site.Site, campaigntest.Fixture) {
	t.Helper()
	t.Parallel()
	s := site.New(t)
	archive.Mount(s.Public, s.DB, s.Links, publisher(s).Newsletters)
	posts.Mount(s.Admin, s.DB, s.Links, publisher(s))
	subscribe.Mount(s.Public, s.DB, confirmation.NewSender(s.DB, s.Config.Rate))
	return s, campaigntest.New(t, s.DB, s.Config)
}

func publisher(s *site.Site) post.Publisher {
	return post.Publisher{DB: s.DB, Newsletters: newsletter.NewComposer(s.DB, s.Config, s.Links, testenv.Signer())}
}

func published(listID int64) campaign.Draft {
	draft := campaigntest.Draft("Internal name", listID)
	draft.InArchive, draft.Track = true, true
	draft.Variants = []document.Variant{
		{Language: "en", Subject: "Tea & <Co> in spring", Preheader: "Fourteen tasted", Body: `Hi {{ last_name | default: "friend" }} {{ email }} [Shop](https://example.com/shop)`},
		{Language: "fr", Subject: "Le thé au printemps", Body: "Salut"},
	}
	return draft
}

func TestViewShowsTheReadersOwnMailOnlyWithItsSignature(t *testing.T) {
	s, f := setUp(t)
	reader := link.Recipient{CampaignID: f.Send(campaigntest.Draft("Spring", f.List("News", 2))), ContactID: 2}
	address := s.Links.View(reader)
	header := s.Visitor().Get(address).Want(200, "Bonjour, No2 Reader", s.Links.Unsubscribe(reader)).Header
	if policy := header.Get("Content-Security-Policy"); !strings.HasPrefix(policy, "sandbox") || strings.Contains(policy, "allow-scripts") || header.Get("X-Robots-Tag") != "noindex" {
		t.Errorf("the headers are %v", header)
	}
	s.Visitor().Get(address[:len(address)-2]).Want(404)
	s.Visitor().Get(strings.Replace(s.Links.Unsubscribe(reader), "/unsubscribe/", "/view/", 1)).Want(404)
}

func TestArchiveShowsOnlyWhatWasSentAndChosen(t *testing.T) {
	s, f := setUp(t)
	list, visitor := f.List("News", 1), s.Visitor()
	unsent, private := f.Create(published(list)), f.Send(campaigntest.Draft("Private", list))
	visitor.Get("/archive").Want(200, "Nothing has been published")
	for _, id := range []int64{unsent, private, 99} {
		visitor.Get(fmt.Sprint("/archive/", id)).Want(404, "not in the archive")
	}

	id := f.Send(published(list))
	page := fmt.Sprint("/archive/", id)
	visitor.Get("/archive").Want(200, "Tea &amp; &lt;Co&gt; in spring", "Fourteen tasted", "/archive/tea-co-in-spring").Without("Internal name", "News for")
	visitor.Get(page).Want(200, "Hi friend", `href="https://example.com/shop"`).Without("No1", "reader1@", "/unsubscribe/", "/o/")
	s.Visitor().Get(page+"?lang=fr").Want(200, "Salut")

	_, err := campaign.Pause(t.Context(), s.DB, staff.Operator(), id)
	testenv.Must(t, err)
	visitor.Get(page).Want(200)
	expect.OK(campaign.SetInArchive(t.Context(), s.DB, staff.Operator(), id, false))
	visitor.Get(page).Want(404)
	expect.OK(campaign.SetInArchive(t.Context(), s.DB, staff.Operator(), id, true))
	_, err = campaign.Cancel(t.Context(), s.DB, staff.Operator(), id)
	testenv.Must(t, err)
	visitor.Get(page).Want(404)
	visitor.Get("/archive").Want(200).Without("in spring")
}

func TestFeedIsRSSWithoutReadersData(t *testing.T) {
	s, f := setUp(t)
	f.Send(published(f.List("News", 1)))
	var feed struct {
		XMLName xml.Name `xml:"rss"`
		Items   []struct {
			Title       string `xml:"title"`
			Link        string `xml:"link"`
			Date        string `xml:"pubDate"`
			Description string `xml:"description"`
		} `xml:"channel>item"`
	}
	testenv.Must(t, xml.Unmarshal([]byte(s.Visitor().Get("/archive/feed.xml").Want(200).Without("reader1@").Body), &feed))
	if len(feed.Items) != 1 || feed.Items[0].Title != "Tea & <Co> in spring" || !strings.Contains(feed.Items[0].Description, "Hi friend") {
		t.Fatalf("the feed is %+v", feed)
	}
	_, err := time.Parse(time.RFC1123Z, feed.Items[0].Date)
	testenv.Must(t, err)
	s.Visitor().Get(feed.Items[0].Link).Want(200, "Hi friend")
}

func TestSentCampaignKeepsItsLayoutAndBrand(t *testing.T) {
	s, f := setUp(t)
	draft := published(f.List("News", 1))
	var err error
	draft.LayoutID, err = content.NewLibrary(s.Links).SaveLayout(t.Context(), s.DB, staff.Operator(), content.Layout{Name: "Mine", HTML: "<html><body>Frame of {{ brand_name }} {{ content }}</body></html>"})
	testenv.Must(t, err)
	id := f.Send(draft)

	f.Exec(`UPDATE layouts SET html = '<html><body>Another frame {{ content }}</body></html>' WHERE NOT built_in`)
	f.Exec(`UPDATE brands SET name = 'Renamed'; UPDATE content_version SET version = version + 1`)

	s.Visitor().Get(fmt.Sprint("/archive/", id)).Want(200, "Frame of Postlane")
	s.Visitor().Get(s.Links.View(link.Recipient{CampaignID: id, ContactID: 1})).Want(200, "Frame of Postlane")
}

func TestArchiveHasAPublicTitleAndNoDeadLinks(t *testing.T) {
	s, f := setUp(t)
	draft, visitor := published(f.List("News", 1)), s.Visitor()
	for _, c := range []struct{ subject, title, want string }{
		{"{{ first_name }}, the sale is on", "", "The sale is on"},
		{"Hello {{ first_name }}, the sale is on", "", "Hello, the sale is on"},
		{"Welcome, {{ first_name }}!", "", "Welcome!"},
		{"iced teas for {{ first_name | default: 'you' }}", "", "iced teas for you"},
		{"...and one more thing", "", "...and one more thing"},
		{"Your code, {{ first_name }}", "Spring sale", "Spring sale"},
	} {
		draft.Document = document.Of(document.Variant{Format: render.HTML, Subject: c.subject, Title: c.title, Body: `<html><head><title>Mine</title></head><body>
			<a href="{{ unsubscribe_url }}">Leave</a> <a href="{{ preferences_url }}">Choose</a> <a href="{{ view_url }}">View</a></body></html>`})
		page := fmt.Sprint("/archive/", f.Send(draft))

		visitor.Get("/archive").Want(200, `">`+c.want+"</a>")
		visitor.Get(page).Want(200, "<title>"+c.want+" · Postlane</title>", "<a>Leave</a>", `/preferences">Choose`, page+`">View`).Without(`href=""`)
	}
}

func TestWebVersionOfATestIsThatMail(t *testing.T) {
	s, f := setUp(t)
	c := f.Get(f.Create(published(f.List("News", 1))))
	c.Variants[1].Body = "Salut {{ last_name }}, pas encore enregistré"
	newsletters := newsletter.NewComposer(s.DB, s.Config, s.Links, testenv.Signer())
	_, err := newsletters.SendTest(t.Context(), c, "fr", 1, []email.Address{s.Config.From.Address})
	testenv.Must(t, err)
	var address string
	testenv.Must(t, s.DB.QueryRow(t.Context(), `SELECT substring(html FROM 'href="([^"]*/view/[^"]*)"') FROM messages`).Scan(&address))

	s.Visitor().Get(address).Want(200, "Salut No1, pas encore enregistré", "Se désabonner")

	testenv.Must(t, contact.Erase(t.Context(), s.DB, 1))
	s.Visitor().Get(address).Want(404)
}
