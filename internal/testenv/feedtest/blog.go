// Package feedtest serves a feed on loopback.
package feedtest

import (
	"fmt"
	"hash/crc32"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync"
	"testing"
	"time"
)

// AllowLoopback is the setting with which Postlane may fetch a Blog.
const AllowLoopback = "POSTLANE_WEBHOOKS_ALLOW_PRIVATE=true"

// Item is an entry of the feed. Empty parts are left out.
type Item struct {
	ID, Link, Title, HTML string
	Date                  time.Time
}

// Post returns an item that has every part.
func Post(title string, date time.Time) Item {
	slug := strings.ReplaceAll(strings.ToLower(title), " ", "-")
	return Item{ID: "id-" + slug, Link: "https://blog.example.org/" + slug + "/", Title: title, HTML: "<p>All about " + title + ".</p>", Date: date}
}

// Blog serves an RSS feed, with an ETag.
type Blog struct {
	URL string

	mu          sync.Mutex
	status      int
	body        string
	notModified int
}

// Start serves the items until the test ends.
func Start(tb testing.TB, items ...Item) *Blog {
	b := &Blog{}
	b.Publish(items...)
	server := httptest.NewServer(b)
	tb.Cleanup(server.Close)
	b.URL = server.URL + "/feed.xml"
	return b
}

// Publish replaces the feed's items.
func (b *Blog) Publish(items ...Item) {
	var body strings.Builder
	body.WriteString(`<?xml version="1.0"?><rss version="2.0"><channel><title>The tea blog</title>`)
	for _, it := range items {
		date := ""
		if !it.Date.IsZero() {
			date = it.Date.Format(time.RFC1123Z)
		}
		body.WriteString("<item>")
		for _, part := range [][2]string{{`guid isPermaLink="false"`, it.ID}, {"link", it.Link}, {"title", it.Title}, {"description", it.HTML}, {"pubDate", date}} {
			if part[1] != "" {
				fmt.Fprintf(&body, "<%s><![CDATA[%s]]></%s>", part[0], part[1], strings.Fields(part[0])[0])
			}
		}
		body.WriteString("</item>")
	}
	b.Answer(http.StatusOK, body.String()+"</channel></rss>")
}

// Answer serves anything in the feed's place.
func (b *Blog) Answer(status int, body string) {
	b.mu.Lock()
	defer b.mu.Unlock()
	b.status, b.body = status, body
}

// NotModified counts the conditional requests that needed no body.
func (b *Blog) NotModified() int {
	b.mu.Lock()
	defer b.mu.Unlock()
	return b.notModified
}

func (b *Blog) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	b.mu.Lock()
	defer b.mu.Unlock()
	etag := fmt.Sprintf(`"%x"`, crc32.ChecksumIEEE([]byte(b.body)))
	if b.status == http.StatusOK && r.Header.Get("If-None-Match") == etag {
		b.notModified++
		w.WriteHeader(http.StatusNotModified)
		return
	}
	w.Header().Set("ETag", etag)
	w.WriteHeader(b.status)
	_, _ = w.Write([]byte(b.body))
}
