package render

import (
	"html"
	"regexp"
	"strings"
	"time"

	"postlane/internal/writing/blocks"
	"postlane/internal/writing/render/liquid"
	"postlane/internal/writing/render/marker"
)

// FeedFields lists the fields that the mail of a feed has. Those of one post are the newest's.
func FeedFields() []string {
	return []string{"post_title", "post_summary", "post_url", "feed_title", "posts"}
}

// markerLike is what would pass for the marker of a reader's value.
var markerLike = regexp.MustCompile(marker.Start + `(.\d)`)

// feed returns the posts as they may join the author's text, or nil.
func (s Source) feed() *blocks.Feed {
	if s.Design.Feed == nil {
		return nil
	}
	given := s.Design.Feed.OrSample(s.Language)
	feed := blocks.Feed{Title: given.Title}
	for _, post := range given.Posts {
		for _, text := range []*string{&post.Title, &post.URL, &post.Summary, &post.HTML, &post.Image} {
			*text = markerLike.ReplaceAllString(*text, strings.ToUpper(marker.Start)+"$1")
		}
		feed.Posts = append(feed.Posts, post)
	}
	return &feed
}

// addFeed gives a program the FeedFields. In the body, {{ posts }} by itself shows them all.
func (s Source) addFeed(constants Fields, body *liquid.Part) {
	feed := s.feed()
	if feed == nil {
		return
	}
	var posts []any
	var shown []string
	for _, p := range feed.Posts {
		post := Fields{"title": p.Title, "url": p.URL, "summary": p.Summary, "html": p.HTML, "image": p.Image, "author": p.Author}
		if !p.Date.IsZero() {
			post["date"] = p.Date.Format(time.RFC3339)
		}
		posts, shown = append(posts, post), append(shown, showPost(p, s.Format))
	}
	newest := feed.Posts[0]
	constants["post_title"], constants["post_summary"], constants["post_url"] = newest.Title, newest.Summary, newest.URL
	constants["feed_title"], constants["posts"] = feed.Title, posts
	body.Slots = append(body.Slots, liquid.Slot{Name: "posts", Text: strings.Join(shown, "\n\n")})
}

// showPost has no styles, and leaves the look to the layout.
func showPost(p blocks.Post, format Format) string {
	if format == Text {
		return strings.TrimSpace(p.Title + "\n" + p.Summary + "\n" + p.URL)
	}
	title := html.EscapeString(p.Title)
	if p.URL != "" {
		title = `<a href="` + html.EscapeString(p.URL) + `">` + title + `</a>`
	}
	return "<h2>" + title + "</h2><p>" + html.EscapeString(p.Summary) + "</p>"
}

// postLinks are the same for every reader, so they may be tracked even where a loop writes them.
func (s Source) postLinks() (links []string) {
	if feed := s.feed(); feed != nil {
		for _, post := range feed.Posts {
			if post.URL != "" {
				links = append(links, post.URL)
			}
		}
	}
	return links
}
