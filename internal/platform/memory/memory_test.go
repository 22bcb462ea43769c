package memory

import (
	"bytes"
	"context"
	"errors"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"testing/iotest"
	"testing/synctest"
	"time"

	"pgregory.net/rapid"
)

// hold takes a share until the test ends.
func hold(t *testing.T, b *Budget, bytes int64) context.Context {
	t.Helper()
	ctx := b.Begin(t.Context(), 0)
	if err := Need(ctx, bytes); err != nil {
		t.Fatalf("no share of %d bytes: %v", bytes, err)
	}
	return ctx
}

func TestAllWorkEndsWithinTheBudget(t *testing.T) {
	size := rapid.OneOf(rapid.Int64Range(1, Ordinary), rapid.Int64Range(1, Huge), rapid.SampledFrom([]int64{Ordinary, Heavy, Huge}))
	rapid.Check(t, func(t *rapid.T) {
		works := rapid.SliceOfN(rapid.SliceOfN(size, 1, 3), 1, 80).Draw(t, "the needs of each work")
		rapid.SyncTest(t, func(t *rapid.T) {
			budget := NewBudget()
			var taken atomic.Int64
			var all sync.WaitGroup
			for _, needs := range works {
				all.Go(func() {
					ctx := budget.Begin(t.Context(), time.Hour)
					defer Release(ctx)
					for i, bytes := range needs {
						if err := Need(ctx, bytes); err != nil {
							t.Errorf("work never got its share: %v", err)
						}
						if i == 0 {
							defer taken.Add(-bytes)
							if now := taken.Add(bytes); now > 272<<20 {
								t.Errorf("%d MB are taken", now>>20)
							}
						}
						time.Sleep(time.Second)
					}
				})
			}
			all.Wait()
		})
	})
}

func TestExcessWaitsAndIsThenRefused(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		budget, start := NewBudget(), time.Now()
		first := hold(t, budget, Huge)
		site := budget.Handler(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			if errors.Is(Need(r.Context(), Huge), ErrBusy) {
				w.WriteHeader(http.StatusServiceUnavailable)
			}
		}))
		ask := func() *httptest.ResponseRecorder {
			answer := httptest.NewRecorder()
			site.ServeHTTP(answer, httptest.NewRequestWithContext(t.Context(), http.MethodGet, "/", nil))
			return answer
		}

		refused := ask()
		if refused.Code != 503 || refused.Header().Get("Retry-After") != "5" || time.Since(start) != 10*time.Second {
			t.Errorf("got %d with %v after %s", refused.Code, refused.Header(), time.Since(start))
		}

		time.AfterFunc(3*time.Second, func() { Release(first) })
		if served := ask(); served.Code != 200 || time.Since(start) != 13*time.Second {
			t.Errorf("got %d after %s", served.Code, time.Since(start))
		}
	})
}

func TestSmallerWorkNeverWaitsForLarger(t *testing.T) {
	budget := NewBudget()
	for _, bytes := range []int64{Huge, Heavy, Heavy} {
		hold(t, budget, bytes)
	}
	for range 16 {
		hold(t, budget, Ordinary)
	}
	for _, size := range []int{500, 150 << 10} {
		if _, err := Receive(budget.Begin(t.Context(), 0), bytes.NewReader(make([]byte, size)), Light); err != nil {
			t.Errorf("a reset of %d bytes: %v", size, err)
		}
	}
	if _, err := Receive(budget.Begin(t.Context(), 0), bytes.NewReader(make([]byte, 1<<20)), Light); !errors.Is(err, ErrBusy) {
		t.Errorf("a large message, with the budget spent: %v", err)
	}
}

func TestBodiesArriveWhole(t *testing.T) {
	for _, size := range []int{0, 1, smallBody - 1, smallBody, smallBody + 1, 3<<20 + 7} {
		sent := bytes.Repeat([]byte("0123456789a"), size/11+1)[:size]
		body, err := Receive(t.Context(), iotest.HalfReader(bytes.NewReader(sent)), Light)
		if err != nil {
			t.Fatal(err)
		}
		if got, err := body.Bytes(); err != nil || !bytes.Equal(got, sent) {
			t.Errorf("of %d bytes, %d arrived: %v", size, len(got), err)
		}
		cut := io.MultiReader(bytes.NewReader(sent), iotest.ErrReader(io.ErrUnexpectedEOF))
		if _, err := Receive(t.Context(), cut, Light); !errors.Is(err, ErrCut) {
			t.Errorf("cut after %d bytes: %v", size, err)
		}
	}
}

// stalledClient reads nothing of an answer until it is told to.
type stalledClient struct {
	*httptest.ResponseRecorder
	reads chan struct{}
}

func (c stalledClient) Write(p []byte) (int, error) {
	<-c.reads
	return c.ResponseRecorder.Write(p)
}

func TestAClientThatStopsReadingHoldsNoShare(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		budget, page := NewBudget(), strings.Repeat("A large page. ", smallAnswer)
		site := budget.Handler(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			_ = Need(r.Context(), Huge)
			_, _ = io.WriteString(w, page)
		}))
		client := stalledClient{httptest.NewRecorder(), make(chan struct{})}
		go site.ServeHTTP(client, httptest.NewRequestWithContext(t.Context(), http.MethodGet, "/", nil))
		synctest.Wait()

		hold(t, budget, Huge)

		close(client.reads)
		if synctest.Wait(); client.Body.String() != page {
			t.Errorf("the client got %d bytes of %d", client.Body.Len(), len(page))
		}
	})
}
