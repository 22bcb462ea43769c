package api

import (
	"cmp"
	"errors"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
	"time"

	"postlane/internal/platform/problem"
	"postlane/internal/testenv/budget"
)

func TestOversizedBodiesAreRefusedInLittleMemory(t *testing.T) {
	c := newSerialClient(t)
	c.draft()
	endless := func(start, piece string) io.Reader {
		return io.MultiReader(strings.NewReader(start), budget.Endless(piece))
	}
	crowd := func(field string, count int) io.Reader {
		return strings.NewReader(`{"` + field + `": [{}` + strings.Repeat(",{}", count) + "]}")
	}
	nested := strings.Repeat(`{"":`, 5000) + "1" + strings.Repeat("}", 5000)
	for _, big := range []struct {
		what, path string
		body       io.Reader
		megabytes  uint64
	}{
		{"a long message", "/messages", endless(`{"text": "`, "a"), 96},
		{"a message of many values", "/messages", crowd("attachments", 1_500_000), 32},
		{"a long campaign", "/campaigns", endless(`{"body": "`, "a"), 48},
		{"a campaign of many values", "/campaigns", crowd("translations", 300_000), 32},
		{"a campaign of nested values", "/campaigns", strings.NewReader(`{"name": [` + strings.Repeat(nested+",", 50) + "1]}"), 32},
		{"a message to a long name", "/messages", strings.NewReader(`{"to": "` + strings.Repeat("a ", 2<<20) + `<ana@example.org>"}`), 32},
		{"a long list", "/lists", endless(`{"name": "`, "a"), 16},
		{"an attachment", "/campaigns/1/attachments?name=a.txt", endless("", "a"), 32},
		{"a returned mail", "/bounces", endless("Subject: a\r\n\r\n", "a\r\n"), 16},
		{"an import", "/lists/1/imports", endless("email\n", "ana@example.org\n"), 16},
	} {
		request := httptest.NewRequestWithContext(t.Context(), http.MethodPost, c.site.URL+prefix+big.path, big.body)
		request.Header = c.http.Header
		answer := httptest.NewRecorder()
		budget.Within(t, big.megabytes, big.what, func() { c.site.Public.ServeHTTP(answer, request) })
		// huma answers 400 for whatever its decoder refuses.
		if answer.Code != http.StatusRequestEntityTooLarge && !strings.Contains(answer.Body.String(), "more than 100000 values") {
			t.Errorf("%s: got %d %.300s", big.what, answer.Code, answer.Body)
		}
	}
}

func TestEndlessLanguageIsRefusedInLittleMemory(t *testing.T) {
	given := newMessage{To: addresses{"ana@example.org"}, Language: strings.Repeat("en-", 1<<20)}
	budget.Within(t, 1, "a long language", func() {
		if err := given.item(1, time.Now()).Refusal; !problem.Is(err, problem.KindInvalid) {
			t.Errorf("got %v", err)
		}
	})
}

func TestCommasInTextAreNoValues(t *testing.T) {
	newClient(t).want("POST /messages", `{"to": "ana@example.org", "subject": "s", "text": "`+strings.Repeat("{[,", 200_000)+`"}`, 202, "")
}

func FuzzMessage(f *testing.F) {
	f.Add([]byte(`{"to": "Ana <ana@example.org>", "data": {"a": [1, {"b": null}]}, "attachments": [{"content": "YQ=="}], "expires_in": 5}`))
	f.Add([]byte(`{"to": ["a@example.org"], "cc": "b@example.org", "headers": {"X-A": "é"}, "metadata": {"a": 1}, "send_at": "2030-01-01T00:00:00Z"}`))
	f.Fuzz(func(t *testing.T, body []byte) {
		var given newMessage
		err := decodeJSON(body, &given)
		if err == nil {
			if len(given.fingerprint()) == 0 {
				t.Errorf("%q has no fingerprint", body)
			}
			err = cmp.Or(given.item(1, time.Now()).Refusal, given.Headers.Check())
		}
		_, notJSON := errors.AsType[notJSONError](err)
		if _, isProblem := problem.As(err); err != nil && !isProblem && !notJSON {
			t.Errorf("%q would be answered as a fault of ours: %v", body, err)
		}
	})
}
