// Package mailed serves what a sent mail refers to: its images, its pixel and
// its tracked links.
package mailed

import (
	"bytes"
	"net/http"
	"time"

	"postlane/internal/campaign/tracking"
	"postlane/internal/page"
	"postlane/internal/platform/db"
	"postlane/internal/platform/problem"
	"postlane/internal/writing/content"
)

// pixel is a transparent GIF of one by one.
const pixel = "GIF89a\x01\x00\x01\x00\x80\x00\x00\x00\x00\x00\xff\xff\xff!\xf9\x04\x01\x00\x00\x00\x00,\x00\x00\x00\x00\x01\x00\x01\x00\x00\x02\x02D\x01\x00;"

// imageMemory is twice the largest stored image.
const imageMemory = 10 << 20

type handlers struct {
	db       db.Querier
	links    tracking.Links
	recorder *tracking.Recorder
}

// Mount adds the routes to the site.
func Mount(site *page.Site, q db.Querier, links tracking.Links, recorder *tracking.Recorder) {
	h := handlers{db: q, links: links, recorder: recorder}
	site.Get(tracking.ClickPath+"*", h.click, page.Light)
	site.Get(tracking.OpenPath+"{reader}", h.open, page.Light)
	site.Get(content.UploadsPath+"{file}", h.image, page.Memory(imageMemory))
}

// damaged shows no brand, since only the lost part of the link could tell whose it was.
func damaged(r *page.Request) error {
	r.HideBrand()
	return problem.NotFound("newsletter.link_damaged")
}

func (h handlers) click(r *page.Request) error {
	click, ok := h.links.ReadClick(r.PathValue("*"))
	if !ok {
		return damaged(r)
	}
	if !tracking.IsMachine(r.Request) {
		h.recorder.Add(tracking.Visit{Reader: click.Reader, URL: click.URL, At: time.Now()})
	}
	http.Redirect(r.W, r.Request, click.Destination, http.StatusFound)
	return nil
}

func (h handlers) open(r *page.Request) error {
	reader, ok := h.links.ReadOpen(r.PathValue("reader"))
	if !ok {
		return damaged(r)
	}
	if !tracking.IsMachine(r.Request) {
		h.recorder.Add(tracking.Visit{Reader: reader, At: time.Now()})
	}
	r.W.Header().Set("Content-Type", "image/gif")
	r.W.Write([]byte(pixel))
	return nil
}

func (h handlers) image(r *page.Request) error {
	r.HideBrand() // If the image is gone.
	data, mediaType, err := content.ImageData(r.Context(), h.db, r.PathValue("file"))
	if err != nil {
		return err
	}
	r.W.Header().Set("Content-Type", mediaType)
	r.W.Header().Set("Cache-Control", "public, max-age=31536000, immutable")
	http.ServeContent(r.W, r.Request, "", time.Time{}, bytes.NewReader(data))
	return nil
}
