package main

import (
	"bytes"
	"context"
	"fmt"
	"image"
	"image/jpeg"
	"io"
	"math/rand/v2"
	"net/http"
	"strings"
	"sync/atomic"
	"time"

	"golang.org/x/sync/errgroup"
	pacing "golang.org/x/time/rate"
)

const (
	archivedPosts = 200
	archiveRate   = 2000 // Requests a second.
	crowd         = 100  // Visitors at once.
	crowdTime     = 4 * time.Second
)

// archive sends a crowd to the archive of a second brand.
func (b *bench) archive(ctx context.Context) error {
	return b.withPostlane(ctx, setup{}, fullSpeed(), func(p *postlane, s *sink) error {
		if err := p.addMembers(ctx); err != nil {
			return err
		}
		front, picture, err := p.fillArchive(ctx)
		if err != nil {
			return err
		}
		if err := p.restart(ctx); err != nil { // So that the peak of memory is the crowd's.
			return err
		}
		var posts []string
		for number := range archivedPosts {
			posts = append(posts, fmt.Sprintf("%s/issue-%d", front, number))
		}
		feed := []string{front + "/feed.xml"}
		for _, c := range []crowdOf{
			{"the archive's front page", atLeast(archiveRate), "gzip", []string{front}},
			{fmt.Sprintf("any of %d posts", archivedPosts), atLeast(archiveRate), "gzip", posts},
			{"the feed", atLeast(archiveRate), "gzip", feed},
			{"the feed, uncompressed", atLeast(archiveRate), "identity", feed},
		} {
			if err := b.timeCrowd(ctx, p, c, atMost(150)); err != nil {
				return err
			}
		}
		if err := b.timeResetsInCrowd(ctx, p, s, []string{front, posts[0], feed[0]}); err != nil {
			return err
		}
		return b.timeCrowd(ctx, p, crowdOf{"a post's picture", target{}, "identity", []string{picture}}, target{})
	})
}

// crowdOf is what a crowd asks for, and how often that should be answered.
type crowdOf struct {
	what      string
	goal      target
	encoding  string
	addresses []string
}

func (b *bench) timeCrowd(ctx context.Context, p *postlane, c crowdOf, memoryGoal target) error {
	perSecond, size, err := visitInCrowd(ctx, c.addresses, c.encoding, pacing.Inf)
	if err != nil {
		return err
	}
	peak, err := peakMemory([]int{p.web.PID()})
	b.report.add(fmt.Sprintf("%s (%d KB), %d visitors at once", c.what, size/1000, crowd), "requests/s", c.goal, perSecond)
	b.report.add("web's peak memory so far", "MB", memoryGoal, peak)
	return err
}

func (b *bench) timeResetsInCrowd(ctx context.Context, p *postlane, s *sink, addresses []string) error {
	var perSecond float64
	resets, err := p.resetsDuring(ctx, s, 50*time.Millisecond, func() (err error) {
		perSecond, _, err = visitInCrowd(ctx, addresses, "gzip", archiveRate)
		return err
	})
	if err != nil {
		return err
	}
	b.report.addLatency(fmt.Sprintf("a reset during %.0f such requests a second, median", perSecond), atMost(20), resets, 50)
	b.report.addLatency("a reset meanwhile, slowest", atMost(250), resets, 100)
	return nil
}

// fillArchive publishes posts of about 10 KB, and returns the addresses of the front page and of their picture.
func (p *postlane) fillArchive(ctx context.Context) (front, picture string, err error) {
	var brand, list, campaign, photo struct {
		ID  int64
		URL string
	}
	if err := p.Do(ctx, http.MethodPost, "/brands", map[string]string{"name": "Town news", "from": "town@example.org"}, &brand); err != nil {
		return "", "", err
	}
	if err := p.Do(ctx, http.MethodPost, "/lists", map[string]any{"name": "Weekly", "public": true, "brand_id": brand.ID}, &list); err != nil {
		return "", "", err
	}
	if err := p.Do(ctx, http.MethodPost, "/images", grainyPhoto(), &photo); err != nil {
		return "", "", err
	}
	for number := range archivedPosts {
		body := fmt.Sprintf("Hello {{ first_name }},\n\n![The square](%s)\n\n%s", photo.URL, prose(rand.New(rand.NewPCG(1, uint64(number)))))
		draft := map[string]any{"subject": fmt.Sprint("Issue ", number), "body": body, "list_ids": []int64{list.ID}}
		if err := p.Do(ctx, http.MethodPost, "/campaigns", draft, &campaign); err != nil {
			return "", "", err
		}
		if err := p.Do(ctx, http.MethodPost, fmt.Sprintf("/campaigns/%d/publish", campaign.ID), nil, nil); err != nil {
			return "", "", err
		}
	}
	return brand.URL + "archive", photo.URL, nil
}

// prose is made of random words, so that it compresses no better than real text.
func prose(random *rand.Rand) string {
	var text strings.Builder
	for word := 1; text.Len() < 10_000; word++ {
		fmt.Fprintf(&text, "%x ", random.IntN(3000)*2654435761%(1<<22))
		if word%80 == 0 {
			text.WriteString("\n\n")
		}
	}
	return text.String()
}

func grainyPhoto() io.Reader {
	photo, file := image.NewGray(image.Rect(0, 0, 1200, 600)), &bytes.Buffer{}
	for i := range photo.Pix {
		photo.Pix[i] = byte(100 + rand.IntN(24))
	}
	_ = jpeg.Encode(file, photo, nil) // A buffer takes everything.
	return file
}

// visitInCrowd asks for the addresses in turn, no faster than pace, and returns the rate and an answer's mean size.
func visitInCrowd(ctx context.Context, addresses []string, encoding string, pace pacing.Limit) (perSecond float64, size int64, err error) {
	browser := &http.Client{Transport: &http.Transport{MaxIdleConnsPerHost: crowd}}
	defer browser.CloseIdleConnections()
	var visits, received atomic.Int64
	var visitors errgroup.Group
	limiter, start := pacing.NewLimiter(pace, crowd), time.Now()
	for range crowd {
		visitors.Go(func() error {
			for time.Since(start) < crowdTime {
				if err := limiter.Wait(ctx); err != nil {
					return err
				}
				size, err := visit(ctx, browser, addresses[int(visits.Add(1))%len(addresses)], encoding)
				if err != nil {
					return err
				}
				received.Add(size)
			}
			return nil
		})
	}
	err = visitors.Wait()
	return float64(visits.Load()) / time.Since(start).Seconds(), received.Load() / visits.Load(), err
}

func visit(ctx context.Context, browser *http.Client, address, encoding string) (size int64, err error) {
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, address, nil)
	if err != nil {
		return 0, err
	}
	request.Header.Set("Accept-Encoding", encoding)
	response, err := browser.Do(request)
	if err != nil {
		return 0, err
	}
	defer response.Body.Close()
	if response.StatusCode != http.StatusOK {
		return 0, fmt.Errorf("GET %s: status %d", address, response.StatusCode)
	}
	return io.Copy(io.Discard, response.Body)
}
