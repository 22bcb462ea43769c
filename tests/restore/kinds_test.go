package restore

import (
	"fmt"
	"io"
	"net/http"
	"net/http/cookiejar"
	"net/url"
	"strings"
	"testing"

	"postlane/internal/testenv"
	"postlane/internal/testenv/programs"
)

// A kind is something that fixtures hold from one schema on. Add one for each new
// kind of stored thing, and never change one that a fixture has.
type kind struct {
	since int
	// These make it. Each is a method, a path under /api/v1 or /admin, and a body.
	requests []string
	// A request to read it, and texts that the answer has.
	read  string
	shows []string
}

// List 1, contacts 1 to 5 and campaign 1 exist before these. Feeds, automations and
// their steps take their ids from the same sequence as campaigns. $site is the base URL.
var kinds = []kind{
	{29, []string{
		`POST /brands {"name": "Second shop", "slug": "second", "address": "2 Quay Street", "from": "shop@example.org"}`,
		`POST /lists {"name": "Customers", "brand_id": 2, "public": true}`,
	}, "/brands/2", []string{"Second shop", "2 Quay Street", "shop@example.org"}},
	{29, []string{
		`PUT /fields/born {"type": "date", "spelling": "day_first"}`,
		`POST /lists/2/contacts {"email": "old@example.net", "first_name": "Di", "fields": {"born": "02/03/1990"}, "tags": ["vip"]}`,
		`POST /lists/2/contacts {"email": "ed@example.net", "fields": {"born": "03/02/1990"}}`,
		`POST /segments {"name": "March", "rule": {"match": "all", "conditions": [{"subject": "field", "field": "born", "operator": "after", "value": "1990-02-28"}]}}`,
	}, "/contacts?segment_id=1", []string{`"born":"02/03/1990"`}},
	{29, []string{`PATCH /contacts/6 {"email": "di@example.net"}`}, "/contacts/6", []string{"di@example.net"}},
	{29, []string{
		`POST /forms {"name": "Footer", "list_ids": [2], "consent": "Send me offers", "questions": [{"field": "born", "label": "Birthday"}]}`,
	}, "/forms/1", []string{"Send me offers", "Birthday"}},
	{29, []string{`PUT /brands/2/reader-fields {"questions": [{"field": "born", "label": "Your birthday"}]}`}, "/brands/2/reader-fields", []string{"Your birthday"}},
	{29, []string{
		`POST /campaigns {"subject": "Mugs", "list_ids": [2], "format": "blocks", "track": true, "utm": true,
			"body": "{\"version\": 1, \"sections\": [{\"columns\": [{\"blocks\": [{\"type\": \"heading\", \"text\": \"New mugs\"}]}]}]}",
			"ab_test": {"varies": "subject", "versions": [{"subject": "Cups"}]}}`,
	}, "/campaigns/2", []string{"New mugs", "Cups", `"utm":true`}},
	{29, []string{`POST /campaigns/2/publish {"titles": {"en": "All about mugs"}}`}, "/campaigns/2/post", []string{"/b/second/archive/all-about-mugs"}},
	{29, []string{
		`POST /feeds {"url": "$site/b/second/archive/feed.xml", "list_ids": [2], "every": "week"}`,
		"POST /feeds/3/start", "POST /feeds/3/check", "POST /feeds/3/stop",
	}, "/feeds/3", []string{"/b/second/archive/feed.xml", `"every":"week"`}},
	{29, []string{
		`POST /automations {"name": "Cart", "list_id": 2, "trigger": {"type": "event", "name": "cart"}, "steps": [
			{"key": "hello", "type": "mail", "subject": "Your cart", "body": "{{ event.item }}"}, {"key": "rest", "type": "wait", "seconds": 300000000}]}`,
		"POST /automations/1/start", `POST /events {"email": "di@example.net", "name": "cart", "data": {"item": "Teapot"}}`,
	}, "/automations/1/runs", []string{"di@example.net", `"rest"`}},
	{29, nil, "/contacts/6/history", []string{"old@example.net", "cart"}},
	{29, []string{
		`PUT /templates/receipt {"variants": [{"subject": "First wording", "body": "{{ total }}"}]}`,
		`PUT /templates/receipt {"require_fields": true, "variants": [{"subject": "Second wording", "body": "{{ total }}"}]}`,
	}, "/templates/receipt/versions/1", []string{"First wording"}},
	{29, []string{`POST /webhooks {"url": "https://example.org/hook", "events": ["mail.delivered"], "enabled": false}`}, "/webhooks", []string{"mail.delivered"}},
	{29, []string{"POST /admin/designs kind=design&name=Plain+letter&format=markdown&body=Hello"}, "/admin/campaigns/new", []string{"Plain letter"}},
	{29, []string{"POST /admin/settings/languages/sv reader.save=Spara"}, "/admin/settings/languages/sv", []string{"Spara"}},
	{29, []string{"POST /admin/lists/2 ids=7&change=unsubscribe&list_id=2&confirmed=1"}, "/contacts/7/history", []string{`"status":"unsubscribed"`}},
	{29, []string{`POST /contacts {"email": "flo@example.net"}`, "POST /contacts/8/erase"}, "/suppressions", []string{"erased"}},
	{29, []string{"POST /admin/settings/system-mails/reset subject=Our+own+reset&body=[Choose]({{+reset_url+}})&then=overwrite"},
		"/admin/settings/system-mails/reset", []string{"Our own reset"}},
	{29, []string{`POST /signups {"email": "asked@example.net", "ip": "192.0.2.1", "list_ids": [2], "fields": {"born": "01/01/2000"}, "tags": ["fair"]}`},
		"/deliveries?kind=confirmation", []string{"asked@example.net"}},
	{29, []string{
		`POST /automations {"name": "Born in March", "list_id": 2, "trigger": {"type": "segment", "segment_id": 1}, "steps": [{"type": "add_tag", "tag": "march"}]}`,
		"POST /automations/2/start",
	}, "/automations/2", []string{`"segment_id":1`, "march"}},
	{29, []string{`POST /lists {"name": "Testers"}`, "POST /lists/3/imports " + testers()}, "/imports/2", []string{`"status":"done"`}},
	{29, []string{
		`POST /campaigns {"name": "Undecided", "subject": "Tea", "body": "Hot", "list_ids": [3], "track": true,
			"ab_test": {"varies": "subject", "share": 50, "wait_minutes": 10000, "versions": [{"subject": "Coffee"}]}}`,
		"POST /campaigns/9/send",
	}, "/campaigns/9", []string{"Coffee", `"sent":10`}},
}

func testers() string {
	lines := []string{"email"}
	for number := range 20 {
		lines = append(lines, fmt.Sprintf("tester%d@example.net", number))
	}
	return strings.Join(lines, "\n")
}

// client is both an application and a signed-in admin.
type client struct {
	*programs.Stack
	t     *testing.T
	admin *http.Client
}

func signIn(t *testing.T, s *programs.Stack) client {
	t.Helper()
	jar, err := cookiejar.New(nil)
	testenv.Must(t, err)
	c := client{s, t, &http.Client{Jar: jar}}
	c.do("POST /sign-in " + url.Values{"email": {programs.AdminEmail}, "password": {programs.AdminPassword}}.Encode())
	return c
}

func (c client) do(request string) string {
	c.t.Helper()
	method, rest, _ := strings.Cut(strings.ReplaceAll(request, "$site", c.URL), " ")
	path, body, _ := strings.Cut(rest, " ")
	mediaType := "application/x-www-form-urlencoded"
	if !strings.HasPrefix(path, "/admin") && path != "/sign-in" {
		path, mediaType = "/api/v1"+path, "application/json"
	}
	r, err := http.NewRequestWithContext(c.t.Context(), method, c.URL+path, strings.NewReader(body))
	testenv.Must(c.t, err)
	r.Header = http.Header{"Content-Type": {mediaType}, "Authorization": {"Bearer " + c.API.Key}}
	response, err := c.admin.Do(r)
	testenv.Must(c.t, err)
	defer response.Body.Close()
	answer, err := io.ReadAll(response.Body)
	if testenv.Must(c.t, err); response.StatusCode >= http.StatusBadRequest {
		c.t.Fatalf("%s answers %s: %s", request, response.Status, answer)
	}
	return string(answer)
}

func (c client) addKinds() {
	for _, k := range kinds {
		for _, request := range k.requests {
			c.do(request)
		}
		for _, text := range k.shows {
			testenv.Eventually(c.t, k.read+" shows "+text, func() bool { return strings.Contains(c.do("GET "+k.read), text) })
		}
	}
}

func (c client) checkKinds(schema int) {
	for _, k := range kinds {
		for _, text := range k.shows {
			if schema >= k.since && !strings.Contains(c.do("GET "+k.read), text) {
				c.t.Errorf("%s lacks %q", k.read, text)
			}
		}
	}
}
