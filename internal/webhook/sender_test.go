package webhook

import (
	"context"
	"encoding/json"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/jackc/pgx/v5/pgxpool"
	standardwebhooks "github.com/standard-webhooks/standard-webhooks/libraries/go"

	"postlane/internal/access/staff"
	"postlane/internal/platform/email"
	"postlane/internal/testenv"
)

var onLoopback = Guard{AllowPrivate: true}

// receiver is an endpoint that verifies signatures as an application would.
type receiver struct {
	id     int64
	secret string
	status atomic.Int64
	mu     sync.Mutex
	ids    []string
	bodies []string
}

func newReceiver(t *testing.T, pool *pgxpool.Pool, events ...Type) *receiver {
	t.Helper()
	r := &receiver{}
	r.status.Store(http.StatusNoContent)
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, post *http.Request) {
		r.mu.Lock()
		defer r.mu.Unlock()
		body, _ := io.ReadAll(post.Body)
		verifier, _ := standardwebhooks.NewWebhook(r.secret)
		if err := verifier.Verify(body, post.Header); err != nil {
			t.Errorf("signature: %v", err)
		}
		r.ids, r.bodies = append(r.ids, post.Header.Get("webhook-id")), append(r.bodies, string(body))
		w.Header().Set("Location", "/elsewhere")
		w.WriteHeader(int(r.status.Load()))
	}))
	t.Cleanup(server.Close)
	var err error
	r.id, r.secret, err = Create(t.Context(), pool, staff.Operator(), onLoopback, Endpoint{URL: server.URL, Events: events, Enabled: true})
	testenv.Must(t, err)
	return r
}

func (r *receiver) count() int {
	r.mu.Lock()
	defer r.mu.Unlock()
	return len(r.ids)
}

func drainAt(t *testing.T, pool *pgxpool.Pool, r *receiver, now time.Time) Call {
	t.Helper()
	testenv.Must(t, NewSender(pool, onLoopback).drain(t.Context(), r.id, func() time.Time { return now }))
	return logOf(t, pool, r.id)[0]
}

func logOf(t *testing.T, pool *pgxpool.Pool, endpointID int64) []Call {
	t.Helper()
	calls, err := Log(t.Context(), pool, endpointID, LogFilter{}, 1000)
	testenv.Must(t, err)
	return calls
}

func runSender(t *testing.T, pool *pgxpool.Pool) {
	t.Helper()
	var running sync.WaitGroup
	running.Go(func() { NewSender(pool, onLoopback).Run(t.Context(), testenv.Log(t)) })
	t.Cleanup(running.Wait)
}

func TestEachEndpointGetsItsEventsOnceFromTwoSenders(t *testing.T) {
	t.Parallel()
	pool := testenv.DB(t)
	mails, people := newReceiver(t, pool, Sent, Failed), newReceiver(t, pool, Unsubscribed)
	events := []Event{{Type: Unsubscribed, Email: "d'arc@example.com", ListID: 4}, {Type: Bounced}}
	for id := range int64(100) {
		events = append(events, Event{Type: Sent, MailID: id + 1})
	}
	testenv.Must(t, Record(t.Context(), pool, events...))
	runSender(t, pool)
	runSender(t, pool)
	testenv.Eventually(t, "every call is delivered", func() bool {
		var owed bool
		testenv.Must(t, pool.QueryRow(t.Context(), `SELECT bool_or(state <> 'delivered') FROM webhook_calls`).Scan(&owed))
		return !owed
	})
	if mails.count() != 100 || people.count() != 1 {
		t.Fatalf("got %d and %d calls, want 100 and 1", mails.count(), people.count())
	}
	var got struct {
		Type      string
		Timestamp time.Time
		Data      json.RawMessage
	}
	testenv.Must(t, json.Unmarshal([]byte(people.bodies[0]), &got))
	if got.Type != "contact.unsubscribed" || got.Timestamp.IsZero() || string(got.Data) != `{"email":"d'arc@example.com","list_id":4}` {
		t.Errorf("payload: %s", people.bodies[0])
	}
}

func TestSlowEndpointDelaysNoOther(t *testing.T) {
	t.Parallel()
	pool := testenv.DB(t)
	slow, quick := newReceiver(t, pool, Sent), newReceiver(t, pool, Sent)
	slow.mu.Lock()
	defer slow.mu.Unlock()
	runSender(t, pool)
	for want := 1; want <= 2; want++ {
		testenv.Must(t, Record(t.Context(), pool, Event{Type: Sent}))
		testenv.Eventually(t, "the quick endpoint is called", func() bool { return quick.count() == want })
	}
	if first := logOf(t, pool, slow.id)[1]; first.Attempts != 0 {
		t.Errorf("the quick endpoint waited until the slow one had timed out: %+v", first)
	}
}

func TestRefusedCallIsRetriedOnScheduleThenGivenUp(t *testing.T) {
	t.Parallel()
	pool := testenv.DB(t)
	r := newReceiver(t, pool, Failed)
	r.status.Store(http.StatusFound) // Not followed: that would show as a further call.
	testenv.Must(t, Record(t.Context(), pool, Event{Type: Failed}))
	now := time.Now().Add(time.Minute)
	for i, delay := range retryDelays {
		drainAt(t, pool, r, now)
		now = now.Add(delay)
		if call := drainAt(t, pool, r, now.Add(-time.Second)); call.Attempts != i+1 || call.State != Waiting || r.count() != i+1 {
			t.Fatalf("just before retry %d: %+v, %d calls", i+1, call, r.count())
		}
	}
	if all, err := List(t.Context(), pool); err != nil || !all[0].Failing {
		t.Errorf("the list does not show the failures: %+v, %v", all, err)
	}
	call := drainAt(t, pool, r, now)
	if call.State != GivenUp || call.Outcome != "302 Found" {
		t.Fatalf("after the last retry: %+v", call)
	}

	r.status.Store(http.StatusOK)
	testenv.Must(t, Retry(t.Context(), pool, r.id, call.ID, now))
	if call := drainAt(t, pool, r, now); call.State != Delivered || r.ids[0] != r.ids[10] {
		t.Errorf("after a retry by hand: %+v, ids %v", call, r.ids)
	}
}

func TestAttemptsByHandDoNotUseUpTheSchedule(t *testing.T) {
	t.Parallel()
	pool := testenv.DB(t)
	r := newReceiver(t, pool, Failed)
	r.status.Store(http.StatusInternalServerError)
	testenv.Must(t, Record(t.Context(), pool, Event{Type: Failed}))
	now := time.Now().Add(time.Minute).Truncate(time.Second)
	call := drainAt(t, pool, r, now)

	for range 12 {
		testenv.Must(t, Retry(t.Context(), pool, r.id, call.ID, now))
		call = drainAt(t, pool, r, now)
	}

	if call.State != Waiting || call.Attempts != 13 || call.DueAt.Sub(now) != 5*time.Minute {
		t.Errorf("a minute after the event: %+v, want its next attempt in five minutes", call)
	}
}

func TestGoneTurnsTheEndpointOff(t *testing.T) {
	t.Parallel()
	pool := testenv.DB(t)
	r := newReceiver(t, pool, Sent)
	r.status.Store(http.StatusGone)
	testenv.Must(t, Record(t.Context(), pool, Event{Type: Sent}))
	drainAt(t, pool, r, time.Now().Add(time.Minute))
	testenv.Must(t, Record(t.Context(), pool, Event{Type: Sent}))
	drainAt(t, pool, r, time.Now().Add(time.Hour))
	if calls := logOf(t, pool, r.id); len(calls) != 1 || r.count() != 1 {
		t.Errorf("got %d logged and %d made calls, want 1 and 1", len(calls), r.count())
	}
}

func TestOutcomeDoesNotRepeatTheURL(t *testing.T) {
	ended, cancel := context.WithCancel(t.Context())
	cancel()
	server := httptest.NewServer(http.NotFoundHandler())
	defer server.Close()
	answer := request{URL: server.URL + "/?token=hush", Secret: newSecret()}.post(ended, newClient(onLoopback), time.Now())
	if answer.Accepted() || answer.Outcome == "" || strings.Contains(answer.Outcome, "hush") {
		t.Errorf("got %+v", answer)
	}
}

func TestRolledBackErasedAndOldEventsAreGone(t *testing.T) {
	t.Parallel()
	pool, ctx := testenv.DB(t), t.Context()
	r := newReceiver(t, pool, Sent)
	tx, err := pool.Begin(ctx)
	testenv.Must(t, err)
	testenv.Must(t, Record(ctx, tx, Event{Type: Sent, Email: "cy@example.com"}))
	testenv.Must(t, tx.Rollback(ctx))
	testenv.Must(t, Record(ctx, pool, Event{Type: Sent, Email: "Ana@example.com"}, Event{Type: Sent, Email: "bo@example.com"}))
	ana, _ := email.Parse("ana@EXAMPLE.com")
	testenv.Must(t, Forget(ctx, pool, ana))

	_, err = Prune(ctx, pool, time.Now().Add(LogKept-time.Hour))
	testenv.Must(t, err)
	if calls := logOf(t, pool, r.id); len(calls) != 1 || !strings.Contains(calls[0].Payload, "bo@") {
		t.Fatalf("got %+v, want only the call about bo", calls)
	}
	_, err = Prune(ctx, pool, time.Now().Add(LogKept+time.Hour))
	testenv.Must(t, err)
	if calls := logOf(t, pool, r.id); len(calls) != 0 {
		t.Errorf("got %+v, want an empty log", calls)
	}
}
