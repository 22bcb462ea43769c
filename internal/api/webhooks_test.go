package api

import (
	"encoding/json"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync/atomic"
	"testing"

	standardwebhooks "github.com/standard-webhooks/standard-webhooks/libraries/go"

	"postlane/internal/access/staff"
	"postlane/internal/testenv"
	"postlane/internal/testenv/site"
)

func secretIn(t *testing.T, answer site.Response) string {
	t.Helper()
	var shown webhookState
	testenv.Must(t, json.Unmarshal([]byte(answer.Body), &shown))
	return shown.Secret
}

func TestWebhookIsMadeTestedChangedAndDeleted(t *testing.T) {
	c := newClient(t, "POSTLANE_WEBHOOKS_ALLOW_PRIVATE=true").with(staff.ScopeWebhooks)
	var secret atomic.Pointer[string]
	application := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		if signer, err := standardwebhooks.NewWebhook(*secret.Load()); err != nil || signer.Verify(body, r.Header) != nil {
			w.WriteHeader(http.StatusUnauthorized)
		}
	}))
	defer application.Close()
	hook := `{"url": "` + application.URL + `/hook?token=hush", "events": ["mail.opened", "mail.failed"]}`

	secret.Store(new(secretIn(t, c.want("POST /webhooks", hook, 201, `{"id": 1, "enabled": true, "events": ["mail.opened", "mail.failed"]}`))))
	c.want("POST /webhooks", hook, 409, `{"detail": "A webhook with this address gets mail.opened already."}`)
	c.want("POST /webhooks/1/test", "", 200, `{"accepted": true, "status": 200}`)
	replaced := secretIn(t, c.want("POST /webhooks/1/secret", "", 200, ""))
	c.want("POST /webhooks/1/test", "", 200, `{"accepted": false, "outcome": "401 Unauthorized"}`)
	secret.Store(&replaced)
	c.want("POST /webhooks/1/test", "", 200, `{"accepted": true}`)

	c.want("PATCH /webhooks/1", `{"enabled": false}`, 200, `{"enabled": false, "events": ["mail.opened", "mail.failed"], "secret": null}`)
	c.want("PATCH /webhooks/1", `{"events": ["campaign.finished"]}`, 200, `{"enabled": false, "events": ["campaign.finished"]}`)
	c.want("GET /webhooks", "", 200, `{"items": [{"url": "`+application.URL+`/hook?token=hush", "secret": null}]}`)
	if read := c.with(staff.ScopeRead).want("GET /webhooks/1", "", 200, `{"id": 1, "secret": null}`); strings.Contains(read.Body, "hush") {
		t.Errorf("a key that only reads sees %s", read.Body)
	}
	c.want("DELETE /webhooks/1", "", 204, "")
	c.want("DELETE /webhooks/1", "", 404, "")
	c.wantAudit("created", "changed", "changed", "changed", "deleted")
}

func TestBadWebhookIsRefusedByItsField(t *testing.T) {
	c := newClient(t)
	for body, location := range map[string]string{
		`{"url": "http://127.0.0.1/hook", "events": ["mail.sent"]}`:                  "body.url",
		`{"url": "example.org", "events": ["mail.sent"]}`:                            "body.url",
		`{"url": "https://example.org", "events": []}`:                               "body.events",
		`{"url": "https://example.org", "events": ["mail.sent", "mail.deliverred"]}`: "body.events[1]",
	} {
		c.want("POST /webhooks", body, 422, `{"errors": [{"location": "`+location+`"}]}`)
	}
	c.want("GET /webhooks", "", 200, `{"items": []}`)
}
