package api

import (
	"encoding/json"
	"html"
	"io"
	"net/http"
	"net/http/httptest"
	"regexp"
	"slices"
	"strings"
	"testing"
	"testing/iotest"

	"github.com/go-chi/chi/v5"

	"postlane/internal/access/staff"
	"postlane/internal/testenv"
	"postlane/internal/testenv/browser"
)

type openAPI struct {
	Paths map[string]map[string]struct {
		OperationID string
		Security    []map[string][]staff.Scope
	}
}

func (c client) document() (d openAPI) {
	c.Helper()
	testenv.Must(c, json.Unmarshal([]byte(c.site.Visitor().Get(prefix+"/openapi.json").Want(http.StatusOK).Body), &d))
	return d
}

func TestEveryRouteIsDocumentedAndNeedsItsScope(t *testing.T) {
	c := newClient(t)
	paths := c.document().Paths
	keys := map[staff.Scope]client{}
	for _, scope := range staff.Scopes() {
		keys[scope] = c.with(scope)
	}
	stranger := c.with(staff.ScopeRead)
	stranger.http.Header.Set("Authorization", "Bearer pl_wrong")
	walked := 0
	testenv.Must(t, chi.Walk(c.site.Public.Router, func(method, route string, _ http.Handler, _ ...func(http.Handler) http.Handler) error {
		path, isCall := strings.CutPrefix(route, prefix)
		if !isCall || path == "/openapi.json" {
			return nil
		}
		walked++
		call := method + " " + regexp.MustCompile(`\{\w+\}`).ReplaceAllString(path, "1")
		stranger.want(call, "{}", http.StatusUnauthorized, `{"status": 401}`)
		for scope, key := range keys {
			documented := slices.ContainsFunc(paths[path][strings.ToLower(method)].Security,
				func(way map[string][]staff.Scope) bool { return way[keyScheme][0] == scope })
			status := key.do(call, "{}").Status
			if (status != http.StatusForbidden) != documented || status >= http.StatusInternalServerError {
				t.Errorf("%s with the scope %s: status %d, documented as allowed: %t", call, scope, status, documented)
			}
			if scope == staff.ScopeRead && documented != (method == http.MethodGet) {
				t.Errorf("%s: allowed to a reading key: %t", call, documented)
			}
		}
		return nil
	}))
	if walked < 40 {
		t.Errorf("walked only %d calls", walked)
	}
}

func TestErrorsAreProblemsThatNameTheCause(t *testing.T) {
	c := newClient(t)
	for _, bad := range []struct {
		route, body string
		status      int
		says        string
	}{
		{"GET /nothing", "", 404, "no call"},
		{"PUT /messages", "", 405, "method"},
		{"GET /lists/x", "", 422, "path.id"},
		{"GET /lists/7", "", 404, "list"},
		{"GET /lists?limit=1001", "", 422, "query.limit"},
		{"GET /contacts?list=1", "", 422, "query.list"},
		{"GET /contacts?email=50%off@example.org", "", 422, "%25"},
		{"GET /contacts?tag=a;b", "", 422, "%3B"},
		{"GET /contacts?tag=a&tag=b", "", 422, "more than once"},
		{"GET /contacts?email=", "", 422, "email is empty"},
		{"GET /contacts?external_id=&limit=1", "", 422, "external_id is empty"},
		{"POST /campaigns/1/schedule", `{"at": "9999-12-31T23:00:00-05:00"}`, 422, "100 years"},
		{"GET /contacts?list_id=7", "", 404, "list"},
		{"POST /contacts", `{"email": "a@example.org", "fields": {"pets": ["cat"]}}`, 422, "fields.pets"},
		{"GET /templates/a%00b", "", 422, "zero byte"},
		{"POST /lists", "", 400, "required"},
		{"POST /lists", "name=News", 400, "not JSON"},
		{"POST /lists", `{"name": "caf` + "\xe9" + `"}`, 400, "UTF-8"},
		{"POST /lists", `{"name": "a"} {}`, 400, "after top-level value"},
		{"POST /lists", `{"name": 7}`, 422, "name: expected string"},
		{"POST /lists", `{"name": "a", "pubic": true}`, 422, "pubic"},
		{"POST /lists", `{"name": "` + strings.Repeat("a", maxJSONBytes) + `"}`, 413, "too large"},
		{"POST /lists", strings.Repeat("[", 500_000), 400, "depth"},
		{"POST /messages", "", 400, "not JSON"},
		{"POST /messages", `[]`, 422, "“body”"},
		{"POST /messages", `{"to": 7}`, 422, "“to”"},
		{"POST /messages", `{"to": "a@example.org, b@example.org", "subject": "s", "text": "t"}`, 422, "body.to"},
		{"POST /messages", `{"to": "a@example.org", "subject": "s", "body": "t"}`, 422, "body"},
		{"POST /messages", `{"to": "a@example.org", "subject": "s"}`, 422, "no body"},
		{"POST /messages", `{"to": "a@example.org", "subject": "s", "text": "t", "priority": -1}`, 422, "priority"},
		{"POST /messages", `{"to": "a@example.org", "subject": "s", "text": "t", "reply_to": "x"}`, 422, "body.reply_to"},
		{"POST /messages", `{"to": "a@example.org", "subject": "s", "text": "t", "expires_at": "soon"}`, 422, "RFC 3339"},
		{"POST /messages", `{"to": "a@example.org", "subject": "s", "text": "t", "expires_in": 0}`, 422, "expires_in"},
		{"POST /messages", `{"to": "a@example.org", "subject": "s", "text": "{{ a }}", "data": {"a": 1}}`, 422, "as they are"},
		{"POST /messages", `{"to": "a@example.org", "template": "t", "text": "t"}`, 422, "either"},
		{"POST /messages", `{"to": "a@example.org", "template": "none"}`, 422, "no template named “none”"},
		{"POST /messages", `{"to": "a@example.org", "to": "b@example.org"}`, 400, "duplicate"},
		{"POST /messages", `{"attachments": [{"name": "a", "content": "100%"}]}`, 422, "“attachments[0].content” must be a file in base64"},
		{"POST /bounces", "", 422, "returned mail"},
	} {
		c.want(bad.route, bad.body, bad.status, "").Want(bad.status, bad.says)
	}
	c.want("POST /lists", `{"Name": "a"}`, 422, `{"detail": "The field “Name” is unknown."}`)
	if allowed := c.do("PUT /lists/1", "").Header.Values("Allow"); !slices.Equal(allowed, []string{"GET", "PATCH", "DELETE"}) {
		t.Errorf("a list allows %v", allowed)
	}
	c.want("GET /lists", "", 200, `{"items": []}`)
	c.want("GET /deliveries", "", 200, `{"items": []}`)
}

func TestProblemRepeatsNoInputAndSpeaksFrench(t *testing.T) {
	c := newClient(t)
	c.want("POST /contacts", `{"first_name": "hush"}`, 422, "").Without("hush")
	c.want("POST /contacts", `{"first_name": "hush"`, 400, "").Without("hush")
	c.http.Header.Set("Accept-Language", "fr-CA, en;q=0.5")
	c.want("POST /messages", `{"to": "a@example.org", "text": "t"}`, 422,
		`{"detail": "L’objet est manquant.", "errors": [{"location": "body.subject"}]}`)
}

func TestOversizedBodyIsRefusedUnread(t *testing.T) {
	c := newClient(t)
	request := httptest.NewRequestWithContext(t.Context(), http.MethodPost, c.site.URL+prefix+"/messages", iotest.ErrReader(io.ErrNoProgress))
	request.Header, request.ContentLength = c.http.Header, maxMessageBytes+1
	answer := httptest.NewRecorder()
	if c.site.Public.ServeHTTP(answer, request); answer.Code != http.StatusRequestEntityTooLarge {
		t.Errorf("got %d %s", answer.Code, answer.Body)
	}
}

func TestReferencePageShowsEveryCall(t *testing.T) {
	c := newClient(t)
	page := c.site.Visitor().Get("/api/docs").Want(http.StatusOK, "counts.sent", "items[].email", "Idempotency-Key", "--data-binary @FILE",
		"/suppressions/bo@example.org", "/attachments?name=programme.pdf")
	for _, calls := range c.document().Paths {
		for _, call := range calls {
			page.Want(http.StatusOK, `id="`+call.OperationID+`"`)
		}
	}
	b := browser.New(t)
	b.Open(c.site.URL + "/api/docs?lang=fr")
	b.Click("#send-message summary")
	b.WaitText("#send-message pre", c.site.URL+"/api/v1/messages")
	b.Screenshot("api-reference")
}

func TestReferenceExamplesAreValidRequests(t *testing.T) {
	c := newClient(t)
	c.draft()
	c.want("POST /lists/1/contacts", `{"email": "stays@example.org"}`, 200, "")
	examples := regexp.MustCompile(`curl -X (\w+) \S+/api/v1(\S+) [^<]*?-d '(.*)'</pre>`).
		FindAllStringSubmatch(html.UnescapeString(c.site.Visitor().Get("/api/docs").Body), -1)
	for _, example := range examples {
		if strings.HasPrefix(example[2], "/feeds") { // These would fetch the example's URL.
			continue
		}
		// Some find their thing made, or changed, by an earlier one.
		if answer := c.do(example[1]+" "+example[2], example[3]); answer.Status >= 300 && answer.Status != http.StatusConflict {
			t.Errorf("%s: %s", example[0], answer.Body)
		}
	}
	if len(examples) < 14 {
		t.Errorf("found only %d examples", len(examples))
	}
}
