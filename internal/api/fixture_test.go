package api

import (
	"encoding/json"
	"fmt"
	"net/http"
	"reflect"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/danielgtaylor/huma/v2"
	"github.com/go-chi/chi/v5"

	"postlane/internal/access/staff"
	"postlane/internal/audience/confirmation"
	"postlane/internal/bounce/intake"
	"postlane/internal/campaign/newsletter"
	"postlane/internal/campaign/tracking"
	"postlane/internal/sending/delivery"
	"postlane/internal/testenv"
	"postlane/internal/testenv/site"
	"postlane/internal/transactional"
	"postlane/internal/writing/content"
)

// client calls the API as curl does by default: every body is called a form.
type client struct {
	testing.TB
	site      *site.Site
	http      *site.Client
	composer  delivery.Composer
	described *server // Only for its routes and schemas.
}

func newClient(tb testing.TB, settings ...string) client {
	tb.Helper()
	if t, ok := tb.(*testing.T); ok {
		t.Parallel()
	}
	return newSerialClient(tb, settings...)
}

func newSerialClient(tb testing.TB, settings ...string) client {
	tb.Helper()
	s := site.New(tb, settings...)
	library := content.NewLibrary(s.Links)
	services := Services{
		Pool: s.DB, Config: s.Config, Log: s.Log, Keys: staff.NewKeys(s.DB),
		Intake: transactional.NewIntake(s.DB), Templates: transactional.NewRenderer(s.DB, library), Inbox: intake.New(s.DB, testenv.Signer()),
		Newsletters: newsletter.NewComposer(s.DB, s.Config, s.Links, testenv.Signer()), Confirmations: confirmation.NewSender(s.DB, s.Config.Rate),
		Library: library,
	}
	testenv.Must(tb, Mount(s.Public, services))
	composer := transactional.NewComposer(s.DB, s.Config.From, library, tracking.NewLinks(s.Links, testenv.Signer()))
	return client{TB: tb, site: s, composer: composer, described: newServer(services)}.with(staff.Scopes()...)
}

// with returns a client that has a new key.
func (c client) with(scopes ...staff.Scope) client {
	c.Helper()
	key := staff.NewKey{Name: fmt.Sprint(scopes), Scopes: scopes, Priority: staff.DefaultPriority}
	secret, err := staff.CreateKey(c.Context(), c.site.DB, staff.Actor{Kind: "server"}, key)
	testenv.Must(c, err)
	c.http = c.site.Visitor()
	c.http.Header.Set("Authorization", "Bearer "+secret)
	return c
}

func (c client) do(route, body string) site.Response {
	c.Helper()
	method, path, _ := strings.Cut(route, " ")
	return c.http.Do(method, prefix+path, "application/x-www-form-urlencoded", strings.NewReader(body))
}

// want makes a call, and ends the test unless the answer has the status and
// all that the JSON in part has.
func (c client) want(route, body string, status int, part string) site.Response {
	c.Helper()
	answer := c.do(route, body)
	var got, want any
	if part != "" {
		testenv.Must(c, json.Unmarshal([]byte(part), &want))
		_ = json.Unmarshal([]byte(answer.Body), &got) // Reported below.
	}
	if answer.Status != status || !holds(got, want) {
		c.Fatalf("%s %.200s\n got %d %.2000s\nwant %d %s", route, body, answer.Status, answer.Body, status, part)
	}
	if kind := answer.Header.Get("Content-Type"); status >= http.StatusBadRequest && kind != "application/problem+json" {
		c.Fatalf("%s: an error came as %s", route, kind)
	}
	if status < http.StatusBadRequest {
		c.wantAsDocumented(route, answer)
	}
	return answer
}

// wantAsDocumented holds an answer against the OpenAPI document, as a generated client would.
func (c client) wantAsDocumented(route string, answer site.Response) {
	c.Helper()
	route, _, _ = strings.Cut(route, "?")
	method, path, _ := strings.Cut(route, " ")
	s := c.described
	pattern := s.router.Find(chi.NewRouteContext(), method, path)
	op := s.operations[slices.IndexFunc(s.operations, func(op *huma.Operation) bool { return op.Method == method && op.Path == pattern })]
	if response := op.Responses[strconv.Itoa(answer.Status)]; response == nil {
		c.Errorf("%s: the status %d is not documented", route, answer.Status)
	} else if body := response.Content[jsonType]; body != nil {
		var got any
		testenv.Must(c, json.Unmarshal([]byte(answer.Body), &got))
		var result huma.ValidateResult
		huma.Validate(s.huma.OpenAPI().Components.Schemas, body.Schema, huma.NewPathBuffer(nil, 0), huma.ModeReadFromServer, got, &result)
		if len(result.Errors) > 0 {
			c.Errorf("%s: the answer is not as documented: %.300v", route, result.Errors[0])
		}
	}
}

func holds(got, want any) bool {
	switch want := want.(type) {
	case map[string]any:
		object, ok := got.(map[string]any)
		for name, value := range want {
			ok = ok && holds(object[name], value)
		}
		return ok
	case []any:
		items, ok := got.([]any)
		for i, item := range want {
			ok = ok && len(items) == len(want) && holds(items[i], item)
		}
		return ok && len(items) == len(want)
	}
	return reflect.DeepEqual(got, want)
}

// firstMail returns the first stored message as the mailer would send it.
func (c client) firstMail() []byte {
	c.Helper()
	return c.mail(1)
}

func (c client) mail(id int64) []byte {
	c.Helper()
	mails, err := delivery.Claim(c.Context(), c.site.DB, testenv.Signer(), 1, []int64{id})
	testenv.Must(c, err)
	drafts, err := c.composer.Compose(c.Context(), mails)
	testenv.Must(c, err)
	data, err := drafts[0].Write(nil)
	testenv.Must(c, err)
	return data
}

func (c client) wantAudit(entries ...string) {
	c.Helper()
	var got []string
	err := c.site.DB.QueryRow(c.Context(), `SELECT ARRAY(SELECT action FROM audit_log WHERE actor_kind = 'key' ORDER BY id)`).Scan(&got)
	testenv.Must(c, err)
	if !slices.Equal(got, entries) {
		c.Errorf("the audit log has %v, want %v", got, entries)
	}
}
