package feed

import (
	"cmp"
	"crypto/sha256"
	"html"
	"net/url"
	"slices"
	"strings"
	"time"

	"github.com/mmcdole/gofeed"

	"postlane/internal/writing/blocks"
	"postlane/internal/writing/plaintext"
)

// Limits on what is taken from a feed. Texts are in characters.
const (
	maxItems   = 1000
	maxTitle   = 200
	maxSummary = 300
)

// item is an entry of a feed. Its HTML is cleaned only if it is mailed.
type item struct {
	*gofeed.Item
	date time.Time // Zero if it has none.
	base *url.URL  // Of its relative links.
	// keys identify the item. It counts as seen if any one of them has been, so a blog can
	// change either its id or its link without a second mail.
	keys [][]byte
}

// itemsOf returns a feed's items, the newest first.
func itemsOf(feed *gofeed.Feed, address url.URL) []item {
	address.User, address.RawQuery = nil, "" // They may be secrets, and links would inherit them.
	items, uses := make([]item, len(feed.Items)), map[string]int{}
	for i, entry := range feed.Items {
		items[i] = item{Item: entry, base: &address}
		// A placeholder such as 9999-12-31 can overflow in UTC, and JSON has no such years.
		if date := cmp.Or(entry.PublishedParsed, entry.UpdatedParsed); date != nil && date.Year() > 1 && date.Year() < 9999 {
			items[i].date = *date
		}
		if link, err := address.Parse(strings.TrimSpace(entry.Link)); err == nil && entry.Link != "" {
			items[i].base = link
		}
		for _, name := range items[i].names() {
			uses[name]++
		}
	}
	for i := range items {
		items[i].keys = items[i].keysAmong(uses)
	}
	if !slices.ContainsFunc(items, func(it item) bool { return it.date.IsZero() }) {
		slices.SortStableFunc(items, func(a, b item) int { return b.date.Compare(a.date) })
	}
	return items[:min(len(items), maxItems)]
}

// names are the ways to know an item again. The last outlives a move to another site.
func (it item) names() (names []string) {
	if it.GUID != "" {
		names = append(names, "id "+it.GUID)
	}
	if it.Link != "" {
		names = append(names, "link "+it.base.String())
	}
	if it.Title != "" && !it.date.IsZero() {
		names = append(names, "title "+it.date.UTC().Format(time.RFC3339)+it.Title)
	}
	return names
}

// keysAmong leaves out the names that several items share, as a podcast's
// episodes may share one link. An item that is left without any goes by its words.
func (it item) keysAmong(uses map[string]int) (keys [][]byte) {
	names := slices.DeleteFunc(it.names(), func(name string) bool { return uses[name] > 1 })
	if len(names) == 0 {
		names = []string{"words " + it.Title + it.Description + it.Content}
	}
	for _, name := range names {
		sum := sha256.Sum256([]byte(name))
		keys = append(keys, sum[:16])
	}
	return keys
}

func (it item) post() blocks.Post {
	whole := clean(cmp.Or(it.Content, it.Description), it.base)
	summary := cmp.Or(clean(it.Description, it.base).text, whole.text)
	post := blocks.Post{
		Title: cmp.Or(line(it.Title, maxTitle), line(summary, 80), it.base.Host), Summary: line(summary, maxSummary),
		HTML: whole.html, Image: whole.image, Date: it.date.UTC(),
	}
	if it.Link != "" {
		post.URL = webAddress(it.base, "")
	}
	if it.Image != nil && it.Image.URL != "" {
		post.Image = cmp.Or(webAddress(it.base, it.Image.URL), post.Image)
	}
	if len(it.Authors) > 0 {
		post.Author = line(it.Authors[0].Name, maxTitle)
	}
	return post
}

// line makes one line of a text. Many feeds escape their titles twice.
func line(text string, length int) string {
	return plaintext.Excerpt(strings.Join(strings.Fields(plaintext.OneLine(plaintext.Storable(html.UnescapeString(text)))), " "), length)
}

// webAddress makes a reference absolute, and gives "" unless it leads to the web.
func webAddress(base *url.URL, reference string) string {
	const maxLength = 2000
	address, err := base.Parse(strings.TrimSpace(reference))
	if err != nil || address.Scheme != "http" && address.Scheme != "https" || len(address.String()) > maxLength {
		return ""
	}
	return address.String()
}
