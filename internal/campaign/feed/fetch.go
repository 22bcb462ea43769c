package feed

import (
	"bytes"
	"context"
	"errors"
	"io"
	"net/http"
	"net/url"
	"strconv"
	"time"

	"github.com/mmcdole/gofeed"
	"golang.org/x/net/html/atom"

	"postlane/internal/platform/memory"
	"postlane/internal/platform/problem"
	"postlane/internal/webhook"
	"postlane/internal/writing/plaintext"
	"postlane/internal/writing/render/dom"
)

// The limits of one fetch. The size is that of the unpacked feed.
const (
	maxFeedBytes = 10 << 20
	fetchTimeout = 20 * time.Second
	// parsedSize is how many times its own size a feed takes in memory.
	parsedSize = 8
)

// validators let a server answer that nothing has changed (RFC 9110, section 13.1).
type validators struct{ etag, lastModified string }

// reading is what one fetch found. An unchanged feed has no items.
type reading struct {
	changed    bool
	title      string
	items      []item // The newest first.
	validators validators
}

func newClient(guard webhook.Guard) *http.Client {
	return &http.Client{Timeout: fetchTimeout, Transport: guard.Transport()}
}

// fetch reads a feed. Whatever is wrong with it is a problem in the field "url".
func (s *Service) fetch(ctx context.Context, address string, known validators) (reading, error) {
	request, err := s.guard.NewGet(ctx, address)
	if err != nil {
		return reading{}, err
	}
	for name, value := range map[string]string{
		"User-Agent": "Postlane", "Accept": "application/rss+xml, application/atom+xml, application/xml;q=0.9, */*;q=0.5",
		"If-None-Match": known.etag, "If-Modified-Since": known.lastModified,
	} {
		if value != "" {
			request.Header.Set(name, value)
		}
	}
	response, err := s.client.Do(request)
	if err != nil {
		return reading{}, unreachable(err)
	}
	defer func() { _ = response.Body.Close() }()
	switch {
	case response.StatusCode == http.StatusNotModified && known != validators{}:
		return reading{validators: known}, nil
	case response.StatusCode != http.StatusOK:
		return reading{}, problem.Invalid("url", "feed.refused", "Status", strconv.Itoa(response.StatusCode)+" "+http.StatusText(response.StatusCode))
	}
	parsed, err := parse(ctx, response.Body, response.Request.URL)
	if err != nil {
		return reading{}, err
	}
	header := func(name string) string { return plaintext.Storable(response.Header.Get(name)) }
	return reading{
		changed: true, title: line(parsed.Title, maxTitle), items: itemsOf(parsed, *response.Request.URL),
		validators: validators{header("ETag"), header("Last-Modified")},
	}, nil
}

func parse(ctx context.Context, body io.Reader, address *url.URL) (*gofeed.Feed, error) {
	if err := memory.Need(ctx, parsedSize*maxFeedBytes); err != nil {
		return nil, err
	}
	data, err := io.ReadAll(io.LimitReader(body, maxFeedBytes+1))
	switch {
	case err != nil:
		return nil, unreachable(err)
	case len(data) > maxFeedBytes:
		return nil, problem.Invalid("url", "feed.too_large", "Max", strconv.Itoa(maxFeedBytes>>20))
	}
	parsed, err := gofeed.NewParser().Parse(bytes.NewReader(data))
	switch {
	case errors.Is(err, gofeed.ErrFeedTypeNotDetected):
		return nil, notAFeed(string(data), address)
	case err != nil:
		return nil, problem.Invalid("url", "feed.malformed", "Cause", cause(err))
	}
	return parsed, nil
}

// notAFeed is the problem of a web page. Its argument "Feed" is the first feed that the page names, if any.
func notAFeed(page string, address *url.URL) error {
	for token := range dom.Tokens(page) {
		if !token.Opens(atom.Link) {
			continue
		}
		link := token.Attributes()
		kind := link.Get("type")
		if named, err := address.Parse(link.Get("href")); err == nil && (kind == "application/rss+xml" || kind == "application/atom+xml") {
			return problem.Invalid("url", "feed.not_a_feed", "Feed", named.String())
		}
	}
	return problem.Invalid("url", "feed.not_a_feed")
}

func unreachable(err error) error {
	return problem.Invalid("url", "feed.unreachable", "Cause", cause(err))
}

// cause leaves out the URL, which may hold a secret.
func cause(err error) string {
	if urlErr, ok := errors.AsType[*url.Error](err); ok {
		err = urlErr.Err
	}
	return line(err.Error(), 300)
}
