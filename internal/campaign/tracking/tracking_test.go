package tracking_test

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"reflect"
	"strings"
	"testing"
	"time"

	"pgregory.net/rapid"

	"postlane/internal/access/staff"
	"postlane/internal/audience/contact"
	"postlane/internal/audience/history"
	"postlane/internal/campaign"
	"postlane/internal/campaign/tracking"
	"postlane/internal/platform/db"
	"postlane/internal/platform/email"
	"postlane/internal/platform/link"
	"postlane/internal/platform/token"
	"postlane/internal/testenv"
)

const site = "http://localhost:8080"

func TestOnlyALinkAsItWasSignedIsRead(t *testing.T) {
	builder := testenv.Links(testenv.Config(t))
	links, others := tracking.NewLinks(builder, testenv.Signer()), tracking.NewLinks(builder, token.NewSigner([]byte("other")))
	rapid.Check(t, func(t *rapid.T) {
		reader := link.Recipient{CampaignID: rapid.Int64Range(1, 1<<40).Draw(t, "campaign"), ContactID: rapid.Int64Min(1).Draw(t, "contact")}
		destination := "https://example.org/" + rapid.StringN(0, 200, 1000).Draw(t, "path")
		start := strings.TrimPrefix(links.For(reader).ClickURL, site+tracking.ClickPath)
		path := start + links.Sign(reader.CampaignID, destination, destination)
		if click, ok := links.ReadClick(path); !ok || click != (tracking.Click{Reader: visit(reader, "", 0).Reader, Destination: destination, URL: destination}) {
			t.Fatalf("%s reads as %+v", path, click)
		}

		at := rapid.IntRange(0, len(path)-1).Draw(t, "position")
		changed := path[:at] + rapid.StringMatching(`[a-z0-9/_-]{0,2}`).Draw(t, "replacement") + path[at+1:]
		for _, forged := range []string{
			changed,
			start + links.Sign(reader.CampaignID+1, destination, destination),
			start + others.Sign(reader.CampaignID, destination, destination),
		} {
			if _, ok := links.ReadClick(forged); ok && forged != path {
				t.Fatalf("%s passes for %s", forged, path)
			}
		}
	})
	if signed := links.Sign(1, "https://example.org/"+strings.Repeat("x", 2000), ""); signed != "" {
		t.Error("a link that Outlook would cut is tracked")
	}
}

func TestEvidentMachinesAreToldFromPeople(t *testing.T) {
	const browser = "Mozilla/5.0 (Windows NT 10.0; Win64; x64) AppleWebKit/537.36 (KHTML, like Gecko) Chrome/140.0 Safari/537.36"
	isMachine := func(method, agent, purpose string) bool {
		request := httptest.NewRequestWithContext(t.Context(), method, "/", nil)
		request.Header.Set("User-Agent", agent)
		request.Header.Set("Sec-Purpose", purpose)
		return tracking.IsMachine(request)
	}
	for agent, want := range map[string]bool{
		browser: false,
		"Mozilla/5.0 (Linux; Android 13; CUBOT KingKong 9) Mobile Safari/537.36":                    false,
		"Mozilla/5.0 (Windows NT 5.1; rv:11.0) Gecko Firefox/11.0 (via ggpht.com GoogleImageProxy)": false,
		"Mozilla/4.0 (compatible; ms-office; MSOffice 16)":                                          false,
		"": true, "Mozilla/5.0": true, "curl/8.5.0": true, "python-requests/2.32": true, "Slackbot-LinkExpanding 1.0": true,
		"Mozilla/5.0 (compatible; Googlebot/2.1)": true, "Barracuda Sentinel (EE)": true,
	} {
		if got := isMachine(http.MethodGet, agent, ""); got != want {
			t.Errorf("%q is a machine: %t", agent, got)
		}
	}
	if !isMachine(http.MethodHead, browser, "") || !isMachine(http.MethodGet, browser, "prefetch;prerender") {
		t.Error("a HEAD or a prefetch counts as a person")
	}
}

var noon = time.Date(2020, 3, 1, 12, 0, 0, 0, time.UTC)

// readers returns recipients of one new campaign.
func readers(t *testing.T, q db.Querier, count int) []link.Recipient {
	t.Helper()
	c, err := campaign.Create(t.Context(), q, campaign.Draft{})
	testenv.Must(t, err)
	var all []link.Recipient
	for i := range count {
		address, err := email.Parse(fmt.Sprintf("reader%d@example.org", i))
		testenv.Must(t, err)
		created, err := contact.Create(t.Context(), q, address, contact.Profile{}, nil, history.Cause{Source: history.ByStaff})
		testenv.Must(t, err)
		all = append(all, link.Recipient{CampaignID: c.ID, ContactID: created.ID})
	}
	return all
}

func visit(reader link.Recipient, url string, after time.Duration) tracking.Visit {
	return tracking.Visit{Reader: tracking.Reader{CampaignID: reader.CampaignID, ContactID: reader.ContactID}, URL: url, At: noon.Add(after)}
}

type report struct {
	tracking.Summary
	Links []tracking.LinkCount
}

func wantSummary(t *testing.T, q db.Querier, campaignID int64, want report) {
	t.Helper()
	totals, err := tracking.Totals(t.Context(), q, []int64{campaignID})
	testenv.Must(t, err)
	links, err := tracking.LinkCounts(t.Context(), q, campaignID)
	testenv.Must(t, err)
	if got := (report{totals[campaignID], links}); !reflect.DeepEqual(got, want) {
		t.Errorf("the summary is %+v, want %+v", got, want)
	}
}

func TestReportCountsReadersOnceAndEveryVisit(t *testing.T) {
	ctx, pool := t.Context(), testenv.DB(t)
	all := readers(t, pool, 4)
	ana, bo, cy, refuser := all[0], all[1], all[2], all[3]
	_, err := contact.Update(ctx, pool, refuser.ContactID, history.Cause{Source: history.ByStaff}, func(p *contact.Profile) { p.TrackingRefused = true })
	testenv.Must(t, err)
	gone := link.Recipient{CampaignID: ana.CampaignID, ContactID: 9999}

	testenv.Must(t, tracking.Store(ctx, pool, []tracking.Visit{
		visit(ana, "", 0), visit(ana, "", time.Second), visit(ana, "a", time.Minute), visit(ana, "a", 2*time.Minute),
		visit(bo, "a", 0), // With images blocked.
		visit(cy, "", 0), visit(refuser, "a", 0), visit(gone, "a", 0),
	}))
	testenv.Must(t, tracking.Store(ctx, pool, []tracking.Visit{visit(ana, "b", time.Hour), visit(ana, "a", time.Hour), visit(cy, "", time.Hour)}))
	want := report{tracking.Summary{Opened: 3, Opens: 5, Clicked: 2, Clicks: 5}, []tracking.LinkCount{
		{URL: "a", Readers: 2, Clicks: 4}, {URL: "b", Readers: 1, Clicks: 1},
	}}
	wantSummary(t, pool, ana.CampaignID, want)

	history, err := tracking.History(ctx, pool, ana.ContactID)
	testenv.Must(t, err)
	if len(history) != 3 || history[1].URL != "a" || history[1].Times != 3 ||
		!history[1].FirstAt.Equal(noon.Add(time.Minute)) || !history[1].LastAt.Equal(noon.Add(time.Hour)) {
		t.Errorf("her history is %+v", history)
	}

	testenv.Must(t, contact.Delete(ctx, pool, staff.Operator(), ana.ContactID))
	testenv.Must(t, contact.Delete(ctx, pool, staff.Operator(), bo.ContactID))
	for _, reader := range []link.Recipient{ana, bo, refuser} {
		if history, err := tracking.History(ctx, pool, reader.ContactID); err != nil || len(history) > 0 {
			t.Errorf("contact %d has the history %v, %v", reader.ContactID, history, err)
		}
	}
	wantSummary(t, pool, ana.CampaignID, want)
}

func TestRecorderLeavesOutASweepAndKeepsTheRestThroughAFailure(t *testing.T) {
	ctx, pool := t.Context(), testenv.DB(t)
	all := readers(t, pool, 2)
	person, gateway := all[0], all[1]
	recorder := tracking.NewRecorder(pool)
	for i, url := range []string{"", "a", "b"} {
		recorder.Add(visit(gateway, url, time.Duration(i)*100*time.Millisecond))
	}
	_, err := recorder.Count(ctx, noon.Add(250*time.Millisecond)) // In the middle of the sweep.
	testenv.Must(t, err)
	recorder.Add(visit(gateway, "c", 300*time.Millisecond))
	recorder.Add(visit(person, "a", 0))
	recorder = tracking.NewRecorder(pool) // after a crash
	_, err = pool.Exec(ctx, `ALTER TABLE pending_visits RENAME TO out_of_reach`)
	testenv.Must(t, err)
	recorder.Add(visit(person, "b", 800*time.Millisecond))
	recorder.Add(visit(person, "c", 1600*time.Millisecond))
	if _, err := recorder.Count(ctx, noon.Add(time.Minute)); err == nil {
		t.Fatal("counting without a database succeeds")
	}
	_, err = pool.Exec(ctx, `ALTER TABLE out_of_reach RENAME TO pending_visits`)
	testenv.Must(t, err)

	for range 2 {
		_, err = recorder.Count(ctx, noon.Add(time.Minute))
		testenv.Must(t, err)
	}

	wantSummary(t, pool, person.CampaignID, report{tracking.Summary{Opened: 1, Opens: 1, Clicked: 1, Clicks: 3}, []tracking.LinkCount{
		{URL: "a", Readers: 1, Clicks: 1}, {URL: "b", Readers: 1, Clicks: 1}, {URL: "c", Readers: 1, Clicks: 1},
	}})
}
