// Package archive shows newsletters as web pages: a reader's own copy, and each
// brand's public archive with its feed and sitemap.
package archive

import (
	"cmp"

	"postlane/internal/audience/contact"
	"postlane/internal/campaign/newsletter"
	"postlane/internal/campaign/newsletter/post"
	"postlane/internal/page"
	"postlane/internal/platform/db"
	"postlane/internal/platform/link"
	"postlane/internal/platform/locale"
)

const (
	feedPath    = post.ArchivePath + "/feed.xml"
	sitemapPath = "/sitemap.xml"
)

type handlers struct {
	db          db.Querier
	links       link.Builder
	newsletters *newsletter.Composer
}

// Mount adds the pages to the site.
func Mount(site *page.Site, q db.Querier, links link.Builder, newsletters *newsletter.Composer) {
	h := handlers{db: q, links: links, newsletters: newsletters}
	site.ForEachBrand("/view", post.ArchivePath, sitemapPath)
	site.Get("/view/{token}", h.view, page.Heavy)
	site.Get(newsletter.TestViewPath+"{token}", h.viewTest, page.Heavy)

	pages := newCache(post.Publisher{DB: q, Newsletters: newsletters})
	site.Get(post.ArchivePath, pages.serve("text/html", h.frontPage), page.Light)
	site.Get(post.ArchivePath+"/{slug}", pages.serve("text/html", h.postPage), page.Light)
	site.Get(feedPath, pages.serve("application/rss+xml", h.feed), page.Light)
	site.Get(sitemapPath, pages.serve("application/xml", h.sitemap), page.Light)
	site.Get("/robots.txt", pages.serve("text/plain", h.robots), page.Light)
}

// visit is all that an archive's page may depend on, beside what is stored.
type visit struct {
	branding int64 // The version of the brands and of the texts.
	brandID  int64
	path     string
	offset   int
	lang     locale.Lang // Of the page around the posts.
	asked    locale.Lang // By the address, if it does. It may be one that only posts have.
}

func visitOf(r *page.Request) (visit, error) {
	branding, err := r.Branding() // It settles r.Lang too.
	if err != nil {
		return visit{}, err
	}
	asked, _ := contact.ParseLanguage(r.Field("lang")) // Nonsense asks for none.
	return visit{branding: branding.Version, brandID: r.BrandID(), path: r.URL.Path, offset: r.Offset(pageSize), lang: r.Lang, asked: asked}, nil
}

// reads is the language in which the visitor wants posts.
func (v visit) reads() locale.Lang {
	return cmp.Or(v.asked, v.lang)
}

// inLanguage makes an address ask for a language, unless that is empty.
func inLanguage(address string, lang locale.Lang) string {
	if lang == "" {
		return address
	}
	return address + "?lang=" + string(lang)
}
