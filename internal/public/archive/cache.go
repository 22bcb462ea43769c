package archive

import (
	"bytes"
	"compress/gzip"
	"context"
	"crypto/sha256"
	"fmt"
	"net/http"
	"strconv"
	"strings"
	"sync"
	"time"

	"postlane/internal/campaign/newsletter/post"
	"postlane/internal/page"
	"postlane/internal/platform/db"
	"postlane/internal/platform/memory"
)

// maxCached bounds the bytes of all pages that one process keeps.
const maxCached = 16 << 20

// cache keeps finished pages until the archive changes. Each request asks
// whether it has, so a withdrawn post is gone at once, but a crowd shares that
// query. Pages are built one at a time.
type cache struct {
	publisher post.Publisher
	version   *db.Shared[time.Time]
	caughtUp  time.Time // The version whose posts are all rendered. Only readVersion uses it.
	building  chan struct{}

	mu    sync.RWMutex
	pages map[visit]*cachedPage
	bytes int
}

type cachedPage struct {
	version       time.Time
	tag           string
	plain, zipped []byte
}

func (p *cachedPage) size() int { return len(p.plain) + len(p.zipped) }

// builder writes a page that depends only on the visit.
type builder func(*page.Request, visit) ([]byte, error)

func newCache(publisher post.Publisher) *cache {
	c := &cache{publisher: publisher, building: make(chan struct{}, 1), pages: map[visit]*cachedPage{}}
	c.version = db.NewShared(c.readVersion)
	return c
}

func (c *cache) readVersion(ctx context.Context) (time.Time, error) {
	version, err := post.ChangedAt(ctx, c.publisher.DB)
	if err != nil || version.Equal(c.caughtUp) {
		return version, err
	}
	if err := c.publisher.CatchUp(ctx); err != nil {
		return version, err
	}
	c.caughtUp = version
	return version, nil
}

func (c *cache) serve(mediaType string, build builder) page.Handler {
	return func(r *page.Request) error {
		version, err := c.version.Get(r.Context())
		if err != nil {
			return err
		}
		v, err := visitOf(r)
		if err != nil {
			return err
		}
		found := c.get(v, version)
		if found == nil {
			if found, err = c.build(r, v, version, build); err != nil {
				return err
			}
		}
		memory.Release(r.Context()) // Rendering a new post took some.
		found.send(r, mediaType)
		return nil
	}
}

func (c *cache) get(v visit, version time.Time) *cachedPage {
	c.mu.RLock()
	defer c.mu.RUnlock()
	if found := c.pages[v]; found != nil && !found.version.Before(version) {
		return found
	}
	return nil
}

func (c *cache) build(r *page.Request, v visit, version time.Time, build builder) (*cachedPage, error) {
	select {
	case c.building <- struct{}{}:
		defer func() { <-c.building }()
	case <-r.Context().Done():
		return nil, r.Context().Err()
	}
	if found := c.get(v, version); found != nil {
		return found, nil
	}
	body, err := build(r, v)
	if err != nil {
		return nil, err
	}
	var zipped bytes.Buffer
	zipper := gzip.NewWriter(&zipped)
	_, _ = zipper.Write(body) // A buffer takes everything.
	_ = zipper.Close()
	sum := sha256.Sum256(body)
	built := &cachedPage{version: version, tag: fmt.Sprintf(`W/"%x"`, sum[:12]), plain: bytes.Clone(body), zipped: bytes.Clone(zipped.Bytes())}
	c.put(v, built)
	return built, nil
}

// put makes room by dropping pages at random. A popular one is soon back.
func (c *cache) put(v visit, built *cachedPage) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.bytes += built.size()
	for key, old := range c.pages {
		if c.bytes > maxCached || key == v || old.version.Before(built.version) {
			c.bytes -= old.size()
			delete(c.pages, key)
		}
	}
	c.pages[v] = built
}

func (p *cachedPage) send(r *page.Request, mediaType string) {
	r.AllowMailContent()
	header, body := r.W.Header(), p.plain
	if strings.Contains(r.Header.Get("Accept-Encoding"), "gzip") {
		header.Set("Content-Encoding", "gzip")
		body = p.zipped
	}
	header.Set("Content-Type", mediaType+"; charset=utf-8")
	header.Set("Content-Length", strconv.Itoa(len(body)))
	header.Set("Cache-Control", "no-cache") // Keep it, but ask before using it.
	header.Set("Vary", "Accept-Encoding, Accept-Language, Cookie")
	header.Set("ETag", p.tag)
	r.Header.Del("Range")
	http.ServeContent(r.W, r.Request, "", p.version, bytes.NewReader(body))
}
