package archive

import (
	"cmp"
	"encoding/xml"
	"fmt"
	"html"
	"time"

	"postlane/internal/campaign/newsletter/post"
	"postlane/internal/page"
	"postlane/internal/platform/locale"
)

const (
	feedLength = 20
	// Once a feed has this many bytes of whole posts, the older ones get their excerpts.
	feedBytes = 256 << 10
	// A sitemap may have 50,000 addresses. Crawlers find older posts through the front page.
	sitemapLength = 5000
)

// rss is an RSS 2.0 document.
type rss struct {
	Version     string      `xml:"version,attr"`
	Atom        string      `xml:"xmlns:atom,attr"`
	Title       string      `xml:"channel>title"`
	Self        atomLink    `xml:"channel>atom:link"`
	Link        string      `xml:"channel>link"`
	Description string      `xml:"channel>description"`
	Language    locale.Lang `xml:"channel>language,omitempty"`
	Items       []item      `xml:"channel>item"`
}

type atomLink struct {
	Rel  string `xml:"rel,attr"`
	Href string `xml:"href,attr"`
}

type item struct {
	Title       string `xml:"title"`
	Link        string `xml:"link"`
	GUID        string `xml:"guid"`
	Date        string `xml:"pubDate"`
	Description string `xml:"description"`
}

func (h handlers) feed(r *page.Request, v visit) ([]byte, error) {
	entries, err := h.latest(r, v, 0, feedLength)
	if err != nil {
		return nil, err
	}
	brand := r.Brand()
	feed := rss{
		Version: "2.0", Atom: "http://www.w3.org/2005/Atom", Title: brand.Name, Link: h.address(brand, post.ArchivePath),
		Self:        atomLink{"self", inLanguage(h.address(brand, feedPath), v.asked)},
		Description: cmp.Or(brand.Description, r.T("archive.title")),
	}
	written := 0
	for _, e := range entries {
		body := post.Body{HTML: html.EscapeString(e.Excerpt)}
		if written < feedBytes {
			if body, err = e.Post.Body(r.Context(), h.db, e.Language); err != nil {
				return nil, err
			}
		}
		written += len(body.HTML)
		feed.Language = cmp.Or(feed.Language, e.Language)
		feed.Items = append(feed.Items, item{
			Title: e.Title, Link: inLanguage(h.address(brand, e.Post.Path()), e.Language), GUID: h.address(brand, e.Post.PermanentPath()),
			Date: e.Post.PublishedAt.UTC().Format(time.RFC1123Z), Description: body.HTML,
		})
	}
	return asXML(feed)
}

// urlSet is a sitemap, as https://www.sitemaps.org/protocol.html has it.
type urlSet struct {
	XMLName xml.Name   `xml:"http://www.sitemaps.org/schemas/sitemap/0.9 urlset"`
	Pages   []location `xml:"url"`
}

type location struct {
	URL      string `xml:"loc"`
	Modified string `xml:"lastmod,omitempty"`
}

func (h handlers) sitemap(r *page.Request, v visit) ([]byte, error) {
	posts, err := post.Latest(r.Context(), h.db, v.brandID, 0, sitemapLength)
	if err != nil {
		return nil, err
	}
	brand := r.Brand()
	set := urlSet{Pages: []location{{URL: h.address(brand, post.ArchivePath)}}}
	for _, p := range posts {
		for _, s := range p.Summaries {
			address := inLanguage(h.address(brand, p.Path()), entry{Summary: s, Post: p}.ownLanguage())
			set.Pages = append(set.Pages, location{address, p.UpdatedAt.UTC().Format(time.RFC3339)})
		}
	}
	return asXML(set)
}

// robots names only the first brand's sitemap, since anybody can read it.
func (h handlers) robots(*page.Request, visit) ([]byte, error) {
	return []byte("User-agent: *\nDisallow:\n\nSitemap: " + h.links.URL(sitemapPath) + "\n"), nil
}

func asXML[Document rss | urlSet](document Document) ([]byte, error) {
	text, err := xml.Marshal(document)
	if err != nil {
		return nil, fmt.Errorf("write XML: %w", err)
	}
	return append([]byte(xml.Header), text...), nil
}
