package mailed_test

import (
	"net/http"
	"regexp"
	"syscall"
	"testing"

	"postlane/internal/campaign/tracking"
	"postlane/internal/testenv"
	"postlane/internal/testenv/programs"
)

func TestClickInASentMailIsCountedThoughTheWebAppCrashes(t *testing.T) {
	s, ctx := programs.Start(t, "POSTLANE_RATE=off"), t.Context()
	id, err := s.API.CreateCampaign(ctx, programs.Draft{
		Name: "Spring", Subject: "Hi", ListIDs: []int64{s.List(1)}, Track: true,
		Format: "html", Body: `<a href="https://example.org/p?size=2&amp;tone=red">Go</a>`,
	})
	testenv.Must(t, err)
	s.Control(id, "send")
	link := regexp.MustCompile(`http\S+/c/[\w/-]+`).FindString(s.Relay.Wait(t, 1)[0].Parse(t).HTML)

	request, err := http.NewRequestWithContext(ctx, http.MethodGet, link, nil)
	testenv.Must(t, err)
	request.Header.Set("User-Agent", testenv.Firefox)
	answer, err := http.DefaultTransport.RoundTrip(request) // Unlike a client, it follows no redirect.
	testenv.Must(t, err)
	testenv.Must(t, answer.Body.Close())
	_ = s.Web.Stop(syscall.SIGKILL) // It reports the signal.
	testenv.Must(t, s.Web.Start(ctx))

	const want = "https://example.org/p?size=2&tone=red"
	var links []tracking.LinkCount
	testenv.Eventually(t, "the click", func() bool {
		links, err = tracking.LinkCounts(ctx, s.DB, id)
		return err == nil && len(links) > 0 && links[0].Clicks == 1
	})
	if answer.Header.Get("Location") != want || len(links) != 1 || links[0].URL != want {
		t.Errorf("the link leads to %q, and the report has %+v", answer.Header.Get("Location"), links)
	}
}
