package archive

import (
	"encoding/xml"
	"fmt"
	"time"

	"postlane/internal/page"
)

// rss is an RSS 2.0 document.
type rss struct {
	Version     string `xml:"version,attr"`
	Title       string `xml:"channel>title"`
	Link        string `xml:"channel>link"`
	Description string `xml:"channel>description"`
	Items       []item `xml:"channel>item"`
}

type item struct {
	Title       string `xml:"title"`
	Link        string `xml:"link"`
	GUID        string `xml:"guid"`
	Date        string `xml:"pubDate"`
	Description string `xml:"description"`
}

func (h handlers) feed(r *page.Request) error {
	issues, _, err := h.issues(r, 0)
	if err != nil {
		return err
	}
	feed := rss{Version: "2.0", Title: r.Brand().Name, Link: h.links.URL("/archive"), Description: r.T("campaign.archive_title")}
	for _, i := range issues {
		address := h.links.URL(i.Path)
		feed.Items = append(feed.Items, item{
			Title: i.Subject, Link: address + "?lang=" + string(i.Language), GUID: address,
			Date: i.Date.UTC().Format(time.RFC1123Z), Description: i.HTML,
		})
	}
	document, err := xml.Marshal(feed)
	if err != nil {
		return fmt.Errorf("write the feed: %w", err)
	}
	r.W.Header().Set("Content-Type", "application/rss+xml; charset=utf-8")
	r.W.Write(append([]byte(xml.Header), document...))
	return nil
}
