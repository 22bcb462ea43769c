package main

import (
	"context"
	"fmt"
	"net/http"
	"net/url"
	"regexp"
	"strings"
	"testing"

	"postlane/internal/testenv"
	"postlane/internal/testenv/browser"
	"postlane/internal/testenv/feedtest"
	"postlane/internal/testenv/programs"
	"postlane/internal/testenv/relay"
	"postlane/internal/testenv/sample"
)

// notPages answer with data, or with a mail for a frame.
var notPages = regexp.MustCompile(`(\.json|\.csv|/preview|/sample|/count)$`)

// examples say where a route is looked at, in each state that changes its page.
// Any other route is opened with 1 for its parameters, so a new page is checked
// too, and fails the test until it has something to show.
//
// Campaign 1 was sent, and 2 is a draft in blocks.
var examples = map[string]string{
	"/admin/automations/{id}":                         "1 2",
	"/admin/automations/{id}/add":                     "1 1?type=mail",
	"/admin/automations/{id}/start":                   "2",
	"/admin/automations/{id}/mails/{key}":             "1,greeting",
	"/admin/automations/{id}/steps/{key}":             "1,rest 1,interest 1,keen 1,new?type=wait_until 1,new?type=set_field",
	"/admin/campaigns/{id}":                           "1 $paused $feed",
	"/admin/campaigns/{id}/edit":                      "2 $tested",
	"/admin/campaigns/{id}/review":                    "2",
	"/admin/campaigns/{id}/ab-test":                   "$tested",
	"/admin/campaigns/{id}/feed":                      "$feed",
	"/admin/campaigns/{id}/readers":                   "1?who=opened",
	"/admin/campaigns/{id}/versions/{version}/edit":   "$tested,B",
	"/admin/campaigns/{id}/versions/{version}/review": "$tested,B",
	"/admin/contacts/fields/{name}":                   "orders",
	"/admin/designs/new":                              "? ?design=sale",
	"/admin/imports/{id}":                             "1 2",
	"/admin/settings/brand/{id}":                      "2",
	"/admin/settings/languages/new":                   "?language=sv",
	"/admin/settings/languages/{language}":            "fr",
	"/admin/settings/layouts/{id}":                    "4",
	"/admin/settings/system-mails/{mail}":             "reset",
	"/admin/settings/team/{id}":                       "2",
}

func TestEveryAdminPageIsAccessible(t *testing.T) {
	t.Parallel()
	_, _, routes := wired(t)
	s, b := programs.Start(t, "POSTLANE_RATE=off", feedtest.AllowLoopback), browser.New(t)
	b.Open(s.URL + "/sign-in")
	b.Fill("[name=email]", programs.AdminEmail)
	b.Fill("[name=password]", programs.AdminPassword)
	b.Follow("main form button")
	ids := fillEveryPage(t, s, b)

	for _, r := range routes {
		if r.method != http.MethodGet || !strings.HasPrefix(r.pattern, "/admin") || notPages.MatchString(r.pattern) {
			continue
		}
		for _, path := range r.paths(ids.Replace(examples[r.pattern])) {
			if status := b.Open(s.URL + path); status != http.StatusOK {
				t.Errorf("%s answers %d: give it data in fillEveryPage, or an entry in examples", path, status)
				continue
			}
			b.CheckAccessibility()
			b.Screenshot(strings.ReplaceAll(path[1:], "/", "-"))
		}
	}
	checkWhatClicksShow(b, s.URL)
}

func checkWhatClicksShow(b *browser.Browser, site string) {
	b.Open(site + "/admin/settings/languages/new") // A form with an error.
	b.CheckAccessibility()

	b.Open(site + "/admin/automations/1")
	b.Click("form[action$='/1/delete'] button")
	b.WaitText("#confirm[open]", "Delete")
	b.CheckAccessibility()

	b.Open(site + "/admin/campaigns/2/edit")
	for _, block := range []string{"card", "social", "image"} {
		b.Click("[data-add=" + block + "]")
		b.CheckAccessibility()
	}
	browser.Eval[bool](b, `!document.querySelector("#library").showModal()`)
	b.CheckAccessibility()
}

// paths puts each example, such as "1,greeting?type=mail", into the route.
func (r route) paths(examples string) (paths []string) {
	for example := range strings.FieldsSeq(examples) {
		values, query, _ := strings.Cut(example, "?")
		path := r.pattern
		for value := range strings.FieldsFuncSeq(values, func(r rune) bool { return r == ',' }) {
			path = strings.Replace(path, parameter.FindString(path), value, 1)
		}
		paths = append(paths, strings.TrimSuffix(path+"?"+query, "?"))
	}
	if paths == nil {
		return []string{parameter.ReplaceAllString(r.pattern, "1")}
	}
	return paths
}

// fillEveryPage adds to the sample shop what it lacks, and returns the ids that examples name.
func fillEveryPage(t *testing.T, s *programs.Stack, b *browser.Browser) *strings.Replacer {
	t.Helper()
	call := func(route, body string) string {
		t.Helper()
		var made struct{ ID int64 }
		method, path, _ := strings.Cut(route, " ")
		testenv.Must(t, s.API.Do(t.Context(), method, path, strings.NewReader(body), &made))
		return fmt.Sprint(made.ID)
	}
	submit := func(path, query string) {
		t.Helper()
		form, err := url.ParseQuery(query)
		testenv.Must(t, err)
		if !browser.Eval[bool](b, fmt.Sprintf(`fetch(%q, {method: "POST", body: new URLSearchParams(%q)}).then(({ ok }) => ok)`, path, form.Encode())) {
			t.Fatalf("%s refuses %s", path, query)
		}
	}

	submit("/admin/settings/webhooks/new", "url="+s.URL+"/no-hook&events=mail.failed")
	submit("/admin/settings/team", "email=editor@example.org&role=editor")
	submit("/admin/settings/sending/keys", "domain=example.com&selector=news")
	submit("/admin/settings/bounces/providers/brevo/on", "")
	shop := sample.Shop{API: s.API, People: 12, Mail: func(_ context.Context, to string) (string, error) {
		return s.Relay.WaitFor(t, to, 1)[0].Parse(t).HTML, nil
	}}
	s.Relay.Set(relay.Faults{Answer: relay.Recipients(map[string]string{
		"customer11@example.org": "550 5.1.1 No such user", "customer12@example.org": "550 5.7.1 Not wanted here", "full@example.org": "452 4.2.2 Mailbox full",
	})})
	testenv.Must(t, shop.Fill(t.Context()))

	submit("/admin/imports/new", "list_id=1&pasted=email,born%0Anew@example.org,01/02/1990%0Ano address,")
	submit("/admin/designs", "kind=design&name=Plain&format=markdown&body=Hello")
	submit("/admin/lists/1", "ids=2&change=unsubscribe&list_id=1")
	call("POST /layouts", `{"name": "Plain", "html": "<html><body>{{ content }}</body></html>"}`)
	call("POST /brands", `{"name": "Second shop", "from": "shop@example.org"}`)
	call("POST /automations", `{"name": "Cart", "list_id": 1, "trigger": {"type": "event", "name": "cart"}, "steps": [{"type": "mail", "subject": "Hi", "body": "Hi"}]}`)
	call("POST /lists/1/contacts", `{"email": "full@example.org"}`)
	const letter = `"subject": "Hello", "list_ids": [1], "format": "markdown", "body": "Hello", "track": true`
	paused := call("POST /campaigns", `{`+letter+`}`)
	call("POST /campaigns/"+paused+"/send", "")
	call("POST /campaigns/"+paused+"/pause", "")
	feed := call("POST /feeds", `{"url": "`+s.URL+`/archive/feed.xml", "list_ids": [1]}`)
	call("POST /feeds/"+feed+"/start", "")
	tested := call("POST /campaigns", `{`+letter+`, "ab_test": {"varies": "content", "versions": [{"subject": "Hi", "format": "markdown", "body": "Hi"}]}}`)
	return strings.NewReplacer("$paused", paused, "$feed", feed, "$tested", tested)
}
