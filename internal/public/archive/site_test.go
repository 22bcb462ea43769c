package archive_test

import (
	"encoding/xml"
	"fmt"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"testing"
	"time"

	"postlane/internal/access/staff"
	"postlane/internal/audience/contact"
	"postlane/internal/campaign"
	"postlane/internal/testenv"
	"postlane/internal/testenv/brandtest"
	"postlane/internal/testenv/campaigntest"
	"postlane/internal/testenv/expect"
	"postlane/internal/testenv/site"
	"postlane/internal/writing/content"
	"postlane/internal/writing/document"
	"postlane/internal/writing/render"
)

func written(listID int64, subject, body string) campaign.Draft {
	draft := published(listID)
	draft.Document = document.Of(document.Variant{Subject: subject, Body: body})
	return draft
}

func openList(t *testing.T, s *site.Site, settings contact.ListSettings) int64 {
	t.Helper()
	settings.Public = true
	list, err := contact.CreateList(t.Context(), s.DB, settings)
	testenv.Must(t, err)
	return list.ID
}

func TestPostTellsOtherSitesAndSearchEnginesAboutItself(t *testing.T) {
	s, f := setUp(t)
	draft := written(f.List("Board", 1), "First flush", `# First flush

Hello {{ first_name }},

<img src="https://example.org/icon.png" width="16"> It was **cold**.

![Hills](https://example.org/hills.jpg)

# Later`)
	draft.Variants = append(draft.Variants, document.Variant{Language: "ja", Subject: "新茶", Body: "寒かった。"})
	id := f.Send(draft)
	address := s.URL + "/archive/first-flush"

	page := s.Visitor().Get(fmt.Sprint("/archive/", id)).Want(200, `rel="canonical" href="`+address+`"`,
		`property="og:title" content="First flush"`, `name="description" content="It was cold."`, `og:image" content="https://example.org/hills.jpg"`,
		`"@type":"BlogPosting"`, `hreflang="ja" href="`+address+`?lang=ja"`, "日本語", "<p>Hello,</p>").Without("Board", "<form")
	if count := strings.Count(page.Body, "<h1"); count != 1 || strings.Contains(page.Body, "<h2>First flush") {
		t.Errorf("the page has %d titles:\n%s", count, page.Body)
	}
	s.Visitor().Get(address+"?lang=ja").Want(200, "寒かった", `rel="canonical" href="`+address+`?lang=ja"`)

	var sitemap struct {
		URLs []string `xml:"url>loc"`
	}
	testenv.Must(t, xml.Unmarshal([]byte(s.Visitor().Get("/sitemap.xml").Want(200).Body), &sitemap))
	if want := []string{s.URL + "/archive", address, address + "?lang=ja"}; !slices.Equal(sitemap.URLs, want) {
		t.Errorf("the sitemap has %v, want %v", sitemap.URLs, want)
	}
	s.Visitor().Get("/robots.txt").Want(200, "Sitemap: "+s.URL+"/sitemap.xml")
}

func TestEachPostHasAnAddressOfItsOwn(t *testing.T) {
	s, f := setUp(t)
	list := f.List("News", 1)
	for i, c := range []struct{ subject, slug string }{
		{"Weekly", "weekly"}, {"Weekly!", "weekly-2"}, {"1", "post-1"}, {"☕", "post-4"}, {"feed.xml", "feed-xml"}, {"春のお茶", "春のお茶"},
		{"Weekly 4", "weekly-4"}, {"Weekly", "weekly-3"}, {"Weekly", "weekly-5"}, {"Week", "week"},
	} {
		text := fmt.Sprintf("Text number %d.", i)
		f.Send(written(list, c.subject, text))

		s.Visitor().Get("/archive/"+url.PathEscape(c.slug)).Want(200, text)
	}
	s.Visitor().Get("/archive/%25zz").Want(404)
}

func TestPostRunsNothingAndPostsNowhere(t *testing.T) {
	s, f := setUp(t)
	draft := published(f.List("News", 1))
	draft.Document = document.Of(document.Variant{Format: render.HTML, Subject: `</script><i>"`, Body: `<html><head>
		<meta http-equiv="refresh" content="0;url=https://example.org"><style>@media (max-width:9px){p{color:red}}</style></head>
		<body style="background:#eeeeee" onload="steal()"><p>Kept</p><script>steal()</script><iframe src="https://example.org"></iframe>
		<form action="https://example.org"><input name="password"></form></body></html>`})

	s.Visitor().Get(fmt.Sprint("/archive/", f.Send(draft))).
		Want(200, "Kept", "background:#eeeeee", ".pub-design{@media").Without("steal", "refresh", "<iframe", "<form", "<input")
}

func TestDraftIsPublishedWithoutMailAndChangesOnlyWhenAsked(t *testing.T) {
	s, f := setUp(t)
	draft := written(f.List("News", 1), "Sprign", "First text")
	draft.InArchive = false
	id, editor, visitor := f.Create(draft), s.As(staff.Editor), s.Visitor()
	path := fmt.Sprint("/admin/campaigns/", id, "/post")
	revision := func() string { return fmt.Sprint(f.Get(id).Revision) }

	editor.Post(path, "revision", revision()).Want(200, "The post is published", "/archive/sprign")
	visitor.Get("/archive/sprign").Want(200, "First text")
	if c := f.Get(id); c.Status != campaign.Drafting || f.Counts(id).Total() != 0 {
		t.Errorf("the campaign is %s, with %+v", c.Status, f.Counts(id))
	}

	c, stale := f.Get(id), revision()
	c.Variants[0].Body = "Second text"
	_, err := campaign.Update(t.Context(), s.DB, id, c.Revision, c.Draft)
	testenv.Must(t, err)
	visitor.Get("/archive/sprign").Want(200, "First text")
	editor.Post(path, "revision", stale).Want(409, "has changed since it was published")
	editor.Post(path, "revision", revision(), "title.en", "Spring").Want(200, "/archive/spring")
	visitor.Get("/archive/sprign").Want(200, "Second text", `/archive/spring"`)

	editor.Post(path+"/withdraw").Want(200, "Not published").Without("done already")
	editor.Post(path+"/withdraw").Want(200, "done already")
	expect.OK(campaign.SetInArchive(t.Context(), s.DB, staff.Operator(), id, true)) // "Once it is sent".
	visitor.Get("/archive/spring").Want(404)
	_, err = f.Launcher.Send(t.Context(), s.DB, staff.Operator(), id, campaign.AnyRevision, time.Now())
	testenv.Must(t, err)
	visitor.Get("/archive/spring").Want(200, "Second text")
	editor.Post(path, "revision", revision(), "title.en", "After sending").Want(200)
	visitor.Get("/archive").Want(200, "After sending")
}

func TestPagesAnswerConditionalRequestsUntilTheyChange(t *testing.T) {
	s, f := setUp(t)
	id := f.Send(published(f.List("News", 1)))
	for i, path := range []string{"/archive", fmt.Sprint("/archive/", id), "/archive/feed.xml"} {
		first, byTag, byDate := s.Visitor().Get(path).Want(200), s.Visitor(), s.Visitor()
		byTag.Header.Set("If-None-Match", first.Header.Get("ETag"))
		byDate.Header.Set("If-Modified-Since", first.Header.Get("Last-Modified"))
		byTag.Get(path).Want(http.StatusNotModified)
		byDate.Get(path).Want(http.StatusNotModified)

		name := fmt.Sprint("Name ", i)
		brandtest.Change(t, s.DB, content.FirstBrand, func(b *content.Brand) { b.Name = name })

		byTag.Get(path).Want(200, name)
		byDate.Get(path).Want(200, name)
	}
	openList(t, s, contact.ListSettings{Name: "Open"})
	s.Visitor().Get("/archive").Want(200, `name="list_ids"`)
}

func TestPostIsRenderedOnce(t *testing.T) {
	s, f := setUp(t)
	page := fmt.Sprint("/archive/", f.Send(written(f.List("News", 1), "Spring", "As sent")))
	s.Visitor().Get(page).Want(200, "As sent")

	f.Exec(`UPDATE campaigns SET bodies = '{Rendered again}'; UPDATE archive_version SET changed_at = changed_at + interval '1 minute'`)

	s.Visitor().Get(page).Want(200, "As sent")
}

func TestFrontPageHasOlderPages(t *testing.T) {
	s, f := setUp(t)
	list := f.List("News", 1)
	for n := range 20 {
		f.Start(written(list, fmt.Sprintf("Issue %02d", n), "Text"))
	}
	s.Visitor().Get("/archive?utm_source=elsewhere").Want(200, "Issue 19", "Issue 01", `/archive?page=2"`).Without("Issue 00", "elsewhere")
	s.Visitor().Get("/archive?page=2").Want(200, "Issue 00", "Newer posts").Without("Issue 01", "Older posts")
	s.Visitor().Get("/archive?page=3").Want(404)
}

func TestEachBrandHasItsOwnArchive(t *testing.T) {
	s, f := setUp(t)
	tea := brandtest.Tea(t, s.DB)
	teaList := f.List("Leaves", 1)
	_, err := contact.UpdateList(t.Context(), s.DB, teaList, contact.ListSettings{Name: "Leaves", Public: true, BrandID: tea.ID})
	testenv.Must(t, err)
	f.Send(written(f.List("News", 1), "Spring", "Of the first"))
	ofTea := f.Send(written(teaList, "Spring", "Of tea"))

	for _, path := range []string{"/archive", "/archive/spring", "/archive/feed.xml"} {
		s.Visitor().Get(path).Want(200, "Of the first").Without("Tea Club", "tea-club", "Of tea", "list_ids")
		s.Visitor().Get("/b/tea-club"+path).Want(200, "Of tea", "Tea Club").Without("Postlane", "Of the first", site.BasePath+"/archive")
	}
	s.Visitor().Get(fmt.Sprint("/archive/", ofTea)).Want(404)

	brandtest.Change(t, s.DB, tea.ID, func(b *content.Brand) { b.Slug = "tea" })
	s.Visitor().Get("/b/tea-club/archive/spring").Want(200, s.URL+"/b/tea/archive/spring")
	s.Visitor().Get("/b/coffee/archive").Want(404).Without(`class="brand"`)
	s.As(staff.Admin).Get(fmt.Sprint("/b/tea/admin/campaigns/", ofTea, "/post")).Want(404)
}

func TestCampaignOfSchema13GetsItsPost(t *testing.T) {
	t.Parallel()
	pool := testenv.Upgraded(t, 13, `
		UPDATE brand SET name = 'Old Times', address = '1 Old Road';
		INSERT INTO lists (name) VALUES ('News');
		INSERT INTO campaigns (status, started_at, name, sender, reply_to, format, layout_id, variants, bodies, list_ids, segment_ids,
			exclude_list_ids, exclude_segment_ids, track, send_ahead, in_archive)
		VALUES ('finished', '2026-03-01', 'March', '', '', 'markdown', 0, '[{"language": "en", "subject": "In March"}]', '{Hi}', '{1}',
			'{}', '{}', '{}', true, false, true)`)
	s := &site.Site{DB: pool, Config: testenv.Config(t)}
	s.Links = testenv.Links(s.Config)

	p, err := publisher(s).Current(t.Context(), 1)

	testenv.Must(t, err)
	if p.Slug != "in-march" || p.BrandID != content.FirstBrand || p.PublishedAt.Year() != 2026 || p.Summaries[0].Excerpt != "Hi" {
		t.Errorf("the post is %+v", p)
	}
	brand, err := content.GetBrand(t.Context(), pool, campaigntest.New(t, pool, s.Config).Get(1).Audience.BrandID)
	testenv.Must(t, err)
	if brand.Name != "Old Times" || brand.Address != "1 Old Road" || brand.Path() != "" {
		t.Errorf("the first brand is %+v", brand)
	}
}

func TestAnExcerptLeavesOutButtons(t *testing.T) {
	s, f := setUp(t)
	draft := written(f.List("News", 1), "Tea", "It has come.\n\n[Order now](https://example.org \"button\")")

	s.Visitor().Get(fmt.Sprint("/archive/", f.Send(draft))).Want(200, "Order now", `name="description" content="It has come."`)
}

func TestAnArabicPostHasNoGapForTheReadersName(t *testing.T) {
	s, f := setUp(t)
	draft := written(f.List("News", 1), "شاي", "أهلًا {{ first_name }}،\n\nكان الجو باردًا.")
	draft.Variants[0].Language = "ar"

	s.Visitor().Get(fmt.Sprint("/archive/", f.Send(draft))).Want(200, "<p>أهلًا،</p>", `name="description" content="كان الجو باردًا."`)
}
