package mailed_test

import (
	"bytes"
	"image"
	"image/gif"
	"image/png"
	"net/http"
	"regexp"
	"strings"
	"testing"
	"time"

	"postlane/internal/audience/contact"
	"postlane/internal/audience/history"
	"postlane/internal/campaign"
	"postlane/internal/campaign/tracking"
	"postlane/internal/platform/email"
	"postlane/internal/platform/link"
	"postlane/internal/public/mailed"
	"postlane/internal/testenv"
	"postlane/internal/testenv/site"
	"postlane/internal/writing/content"
	"postlane/internal/writing/render"
)

func start(t *testing.T) (*site.Site, tracking.Links, *tracking.Recorder) {
	s := site.New(t)
	links, recorder := tracking.NewLinks(s.Links, testenv.Signer()), tracking.NewRecorder(s.DB)
	mailed.Mount(s.Public, s.DB, links, recorder)
	return s, links, recorder
}

// trackedLink returns the link that a reader gets for an href.
func trackedLink(t *testing.T, links tracking.Links, reader link.Recipient, href string) string {
	t.Helper()
	template, err := render.Compile(render.Source{
		Format: render.HTML, Body: `<a href="` + href + `">Go</a>`,
		SignLink: func(destination, name string) string { return links.Sign(reader.CampaignID, destination, name) },
	})
	testenv.Must(t, err)
	mail, err := template.Preview(render.Reader{Fields: render.Fields{"email": "ana+news@example.com"}, Tracking: links.For(reader)})
	testenv.Must(t, err)
	return regexp.MustCompile(`href="(.*?)"`).FindStringSubmatch(mail.HTML)[1]
}

func TestTrackedLinkLeadsExactlyWhereTheLinkDid(t *testing.T) {
	s, links, _ := start(t)
	s.DB.Close() // A redirect needs no database.
	for href, want := range map[string]string{
		"https://example.org/p?size=2&amp;tone=red":   "https://example.org/p?size=2&tone=red",
		"https://example.org/p?e={{ email }}#top":     "https://example.org/p?e=ana%2Bnews%40example.com#top",
		"https://example.org/a//b/../%2F?q=a+b&copy=": "https://example.org/a//b/../%2F?q=a+b&copy=",
		"https://example.org/café?\n x":               "https://example.org/caf%c3%a9? x",
	} {
		// Mail services add parameters of their own. The client does not follow a link off the site.
		answer := s.Visitor().Get(trackedLink(t, links, link.Recipient{CampaignID: 1, ContactID: 1}, href) + "?utm=1&url=https://other.example")
		if got := answer.Want(http.StatusFound).Header.Get("Location"); got != want {
			t.Errorf("%s leads to %s, want %s", href, got, want)
		}
	}
}

func TestLinkWithAnotherDestinationLeadsNowhere(t *testing.T) {
	s, links, _ := start(t)
	reader := link.Recipient{CampaignID: 1, ContactID: 1}
	ours, theirs := trackedLink(t, links, reader, "https://example.org/"), trackedLink(t, links, reader, "https://other.example/")
	forged := theirs[:strings.LastIndex(theirs, "/")] + ours[strings.LastIndex(ours, "/"):]
	for _, address := range []string{forged, ours[:len(ours)-1], "/c/", "/c/https://other.example/", "/o/abc"} {
		s.Visitor().Get(address).Want(http.StatusNotFound, "This link is damaged")
	}
}

func TestPeopleAreCountedAndScannersAreNot(t *testing.T) {
	ctx := t.Context()
	s, links, recorder := start(t)
	c, err := campaign.Create(ctx, s.DB, campaign.Draft{})
	testenv.Must(t, err)
	address, err := email.Parse("ana+news@example.com")
	testenv.Must(t, err)
	ana, err := contact.Create(ctx, s.DB, address, contact.Profile{}, nil, history.Cause{Source: history.ByStaff})
	testenv.Must(t, err)
	reader := link.Recipient{CampaignID: c.ID, ContactID: ana.ID}
	click := trackedLink(t, links, reader, "https://example.org/p?e={{ email }}")

	scanner, person := s.Visitor(), s.Visitor()
	person.Header.Set("User-Agent", testenv.Firefox)
	person.Do(http.MethodHead, click, "", nil).Want(http.StatusFound)
	for _, client := range []*site.Client{scanner, person} {
		client.Get(click).Want(http.StatusFound)
		if _, err := gif.Decode(strings.NewReader(client.Get(links.For(reader).PixelURL).Want(http.StatusOK).Body)); err != nil {
			t.Errorf("the pixel: %v", err)
		}
	}
	_, err = recorder.Count(ctx, time.Now().Add(time.Minute))
	testenv.Must(t, err)
	totals, err := tracking.Totals(ctx, s.DB, []int64{c.ID})
	testenv.Must(t, err)
	clicked, err := tracking.LinkCounts(ctx, s.DB, c.ID)
	testenv.Must(t, err)
	if summary := totals[c.ID]; summary.Opens != 1 || summary.Clicks != 1 || clicked[0].URL != "https://example.org/p?e={{ email }}" {
		t.Errorf("the summary is %+v with %+v, want one open, and one click that does not name her", summary, clicked)
	}
}

func TestUploadIsServedAsTheImageThatItIs(t *testing.T) {
	s, _, _ := start(t)
	var data bytes.Buffer
	testenv.Must(t, png.Encode(&data, image.NewGray(image.Rect(0, 0, 4, 3))))
	saved, err := content.SaveImage(t.Context(), s.DB, "page.html", data.Bytes())
	testenv.Must(t, err)
	answer := s.Visitor().Get(saved.Path).Want(http.StatusOK)
	if answer.Body != data.String() || answer.Header.Get("Content-Type") != "image/png" || !strings.Contains(answer.Header.Get("Cache-Control"), "immutable") {
		t.Errorf("the image comes with %v", answer.Header)
	}
	s.Visitor().Get("/uploads/sample-mug-520x520.jpg").Want(http.StatusOK)
	s.Visitor().Get("/uploads/0.png").Want(http.StatusNotFound)
}
