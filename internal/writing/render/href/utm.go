package href

import (
	"net/url"
	"slices"
	"strings"
)

// UTM tells a site's analytics which mail a visitor came from. Empty tags are
// left out, so the zero value adds none.
type UTM struct{ Source, Medium, Campaign, Content string }

// AddTo puts the tags at the end of an address's query, except those that it has already.
func (u UTM) AddTo(address string) string {
	if u == (UTM{}) {
		return address
	}
	page, _, _ := strings.Cut(address, "#")
	fragment := address[len(page):]
	_, query, _ := strings.Cut(page, "?")
	given := strings.Split(strings.ToLower(query), "&")
	for _, tag := range [][2]string{{"utm_source=", u.Source}, {"utm_medium=", u.Medium}, {"utm_campaign=", u.Campaign}, {"utm_content=", u.Content}} {
		if tag[1] == "" || slices.ContainsFunc(given, func(pair string) bool { return strings.HasPrefix(pair, tag[0]) }) {
			continue
		}
		if !strings.Contains(page, "?") {
			page += "?"
		} else if !strings.HasSuffix(page, "?") && !strings.HasSuffix(page, "&") {
			page += "&"
		}
		page += tag[0] + url.QueryEscape(tag[1])
	}
	return page + fragment
}
