package archive

import (
	"cmp"
	"html/template"
	"net/url"
	"slices"
	"strconv"
	"time"

	"golang.org/x/text/language"
	"golang.org/x/text/language/display"

	"postlane/internal/audience/contact"
	"postlane/internal/campaign/newsletter/post"
	"postlane/internal/page"
	"postlane/internal/platform/db"
	"postlane/internal/platform/locale"
	"postlane/internal/platform/problem"
	"postlane/internal/writing/content"
)

const (
	pageSize  = 19 // One leading post, and six rows of three.
	morePosts = 3  // Under a post.
)

// entry is a post in the visitor's language.
type entry struct {
	post.Summary
	Post post.Post
	Link string // It keeps the language that the visitor asked for.
}

// Direction is that of the post's writing.
func (e entry) Direction() string {
	direction, _, _ := e.Language.Direction()
	return direction
}

// ownLanguage is what the post's canonical address asks for: nothing for its first language.
func (e entry) ownLanguage() locale.Lang {
	if e.Language == e.Post.Summaries[0].Language {
		return ""
	}
	return e.Language
}

func entryOf(r *page.Request, v visit, p post.Post) entry {
	e := entry{Summary: p.Summary(v.reads()), Post: p, Link: inLanguage(r.Path(p.Path()), v.asked)}
	e.Title = cmp.Or(e.Title, r.Date(p.PublishedAt)) // A subject may be nothing but fields.
	return e
}

// latest returns posts in the visitor's language, and dates them in the installation's time zone.
func (h handlers) latest(r *page.Request, v visit, offset, limit int) (entries []entry, err error) {
	if r.Zone, err = db.TimeZone(r.Context(), h.db); err != nil {
		return nil, err
	}
	posts, err := post.Latest(r.Context(), h.db, v.brandID, offset, limit)
	for _, p := range posts {
		entries = append(entries, entryOf(r, v, p))
	}
	return entries, err
}

// siteView is what every page of the archive shows.
type siteView struct {
	Brand           content.Brand
	BrandStylesheet string
	HomeLink        string
	FeedLink        string
	Lists           []contact.List // To sign up to.
	Reads           locale.Lang    // What a sign-up's mail should be in.
	Title, Abstract string
	// These addresses are absolute.
	Canonical, Picture string
}

func (h handlers) site(r *page.Request, v visit) (siteView, error) {
	lists, err := contact.PublicLists(r.Context(), h.db)
	brand := r.Brand()
	view := siteView{
		Brand: brand, BrandStylesheet: r.BrandStylesheet(),
		Lists: contact.OfBrand(lists, v.brandID), Reads: v.reads(),
		HomeLink: inLanguage(r.Path(post.ArchivePath), v.asked), FeedLink: inLanguage(r.Path(feedPath), v.reads()),
		Title: brand.Name, Abstract: brand.Description,
	}
	if brand.LogoPath != "" {
		view.Picture = h.links.URL(brand.LogoPath)
	}
	return view, err
}

// address makes the path of a brand's page absolute.
func (h handlers) address(brand content.Brand, path string) string {
	return brand.Links(h.links).URL(path)
}

type frontView struct {
	siteView
	Entries      []entry
	Newer, Older string // Empty if there is no such page.
}

func (h handlers) frontPage(r *page.Request, v visit) ([]byte, error) {
	entries, err := h.latest(r, v, v.offset, pageSize+1)
	if err != nil {
		return nil, err
	}
	if len(entries) == 0 && v.offset > 0 {
		return nil, problem.NotFound("page.not_found")
	}
	view := frontView{Entries: entries[:min(len(entries), pageSize)]}
	if view.siteView, err = h.site(r, v); err != nil {
		return nil, err
	}
	number := v.offset/pageSize + 1
	view.Canonical = h.address(r.Brand(), frontPath(number, ""))
	if number > 1 {
		view.Newer = r.Path(frontPath(number-1, v.asked))
	}
	if len(entries) > pageSize {
		view.Older = r.Path(frontPath(number+1, v.asked))
	}
	if len(entries) > 0 {
		view.Picture = cmp.Or(entries[0].Picture, view.Picture)
	}
	return r.HTML("archive/front", "archive-page", view)
}

func frontPath(number int, lang locale.Lang) string {
	query := url.Values{}
	if number > 1 {
		query.Set("page", strconv.Itoa(number))
	}
	if lang != "" {
		query.Set("lang", string(lang))
	}
	return (&url.URL{Path: post.ArchivePath, RawQuery: query.Encode()}).String()
}

type postView struct {
	siteView
	Entry        entry
	HTML         template.HTML
	Stylesheet   template.CSS
	Translations []translation // Empty for a post in one language.
	More         []entry
	Article      article
}

type translation struct {
	Language  locale.Lang
	Name, URL string
}

// article describes a post to search engines, as https://schema.org/BlogPosting.
type article struct {
	Context     string       `json:"@context"`
	Type        string       `json:"@type"`
	URL         string       `json:"url"`
	Headline    string       `json:"headline"`
	Description string       `json:"description,omitempty"`
	Image       string       `json:"image,omitempty"`
	Language    locale.Lang  `json:"inLanguage"`
	Published   string       `json:"datePublished"`
	Modified    string       `json:"dateModified"`
	Author      organization `json:"author"`
}

type organization struct {
	Type string `json:"@type"`
	Name string `json:"name"`
	URL  string `json:"url"`
}

// postPage answers at each address that a post has had, and names the present one as canonical.
func (h handlers) postPage(r *page.Request, v visit) ([]byte, error) {
	slug, _ := url.PathUnescape(r.PathValue("slug")) // The router leaves unusual escapes in. Nonsense finds nothing.
	p, err := post.Find(r.Context(), h.db, v.brandID, slug)
	if err != nil {
		return nil, err
	}
	body, err := p.Body(r.Context(), h.db, v.reads())
	if err != nil {
		return nil, err
	}
	more, err := h.latest(r, v, 0, morePosts+1)
	if err != nil {
		return nil, err
	}
	more = slices.DeleteFunc(more, func(e entry) bool { return e.Post.CampaignID == p.CampaignID })
	e, brand := entryOf(r, v, p), r.Brand()
	view := postView{Entry: e, HTML: template.HTML(body.HTML), Stylesheet: template.CSS(body.Stylesheet), More: more[:min(len(more), morePosts)]}
	if view.siteView, err = h.site(r, v); err != nil {
		return nil, err
	}
	view.Title, view.Abstract, view.Picture = e.Title, e.Excerpt, cmp.Or(e.Picture, view.Picture)
	view.Canonical = inLanguage(h.address(brand, p.Path()), e.ownLanguage())
	if len(p.Summaries) > 1 {
		for _, s := range p.Summaries {
			view.Translations = append(view.Translations,
				translation{s.Language, cmp.Or(display.Self.Name(language.Make(string(s.Language))), string(s.Language)), inLanguage(h.address(brand, p.Path()), s.Language)})
		}
	}
	view.Article = article{
		Context: "https://schema.org", Type: "BlogPosting", URL: view.Canonical, Headline: e.Title, Description: e.Excerpt, Image: e.Picture,
		Language: e.Language, Published: p.PublishedAt.UTC().Format(time.RFC3339), Modified: p.UpdatedAt.UTC().Format(time.RFC3339),
		Author: organization{"Organization", brand.Name, h.address(brand, post.ArchivePath)},
	}
	return r.HTML("archive/post", "archive-page", view)
}
