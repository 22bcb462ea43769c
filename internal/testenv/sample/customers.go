package sample

import (
	"context"
	"fmt"
	"html"
	"math/rand/v2"
	"net/http"
	"net/url"
	"regexp"
	"strings"
	"time"
)

func address(number int) string { return fmt.Sprintf("customer%d@example.org", number+1) }

// customers returns a CSV file of people who joined over three months. Its dates
// of consent are named as Mailchimp names them, so that the import takes them.
func customers(count int, now time.Time) string {
	random := rand.New(rand.NewPCG(1, 1)) //nolint:gosec // Every run shows the same shop.
	pick := func(choices ...string) string { return choices[random.IntN(len(choices))] }
	var file strings.Builder
	file.WriteString("email,first_name,last_name,city,orders,tags,OPTIN_TIME,CONFIRM_TIME\n")
	for number := range count {
		joined := now.UTC().Add(-time.Duration(random.Float64() * 90 * 24 * float64(time.Hour))).Format(time.DateTime)
		fmt.Fprintf(&file, "%s,%s,Sample,%s,%d,%s,%s,%[6]s\n", address(number),
			pick("Ana", "Bo", "Chloé", "Dmitri", "Émile", "Fatou", "Grace", "Hiro", "Inès", "Jonas", "Zoé"),
			pick("Lyon", "Porto", "Leeds", "Dakar", "Osaka", "Montréal"), random.IntN(8), pick("", "", "market", "workshop"), joined)
	}
	return file.String()
}

// readCampaign has nearly half of the customers open their mail, some of those
// click, and one unsubscribe.
func (s Shop) readCampaign(ctx context.Context) error {
	opens := s.People * 46 / 100
	for number := range opens {
		if err := s.read(ctx, address(number), number%4 == 0, min(number/4%5, number/4%7)); err != nil {
			return err
		}
	}
	unsubscribe, err := s.links(ctx, address(opens-1), "/unsubscribe/")
	if err != nil {
		return err
	}
	_, err = s.PostForm(ctx, unsubscribe[0], url.Values{"List-Unsubscribe": {"One-Click"}})
	return err
}

// read opens somebody's latest mail, or clicks one of its links.
func (s Shop) read(ctx context.Context, address string, clicks bool, link int) error {
	prefix := "/o/"
	if clicks {
		prefix = "/c/"
	}
	paths, err := s.links(ctx, address, prefix)
	if err != nil {
		return err
	}
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, s.URL+paths[link%len(paths)], nil)
	if err != nil {
		return err
	}
	request.Header.Set("User-Agent", "Mozilla/5.0 Firefox/140.0") // A program's visits are not counted.
	response, err := http.DefaultTransport.RoundTrip(request)     // A client would follow the redirect.
	if err != nil {
		return err
	}
	return response.Body.Close()
}

// links returns the paths with a prefix to which somebody's latest mail points.
func (s Shop) links(ctx context.Context, address, prefix string) (paths []string, err error) {
	body, err := s.Mail(ctx, address)
	if err != nil {
		return nil, err
	}
	for _, link := range regexp.MustCompile(`"`+regexp.QuoteMeta(s.URL)+`(`+prefix+`[^"]+)"`).FindAllStringSubmatch(body, -1) {
		paths = append(paths, html.UnescapeString(link[1]))
	}
	if paths == nil {
		return nil, fmt.Errorf("the mail to %s has no link to %s", address, prefix)
	}
	return paths, nil
}
