package feed

import (
	"context"
	"net"
	"net/http"
	"testing"
	"testing/synctest"
	"time"

	"postlane/internal/platform/problem"
	"postlane/internal/webhook"
)

func TestFetchGivesUpOnASilentServer(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		ours, silent := net.Pipe()
		defer silent.Close()
		guard := webhook.Guard{AllowPrivate: true}
		s := &Service{guard: guard, client: newClient(guard)}
		s.client.Transport = &http.Transport{DialContext: func(context.Context, string, string) (net.Conn, error) { return ours, nil }}
		start := time.Now()

		_, err := s.fetch(t.Context(), "http://127.0.0.1/feed.xml", validators{})

		if fault, ok := problem.As(err); !ok || fault.ID != "feed.unreachable" || time.Since(start) != 20*time.Second {
			t.Errorf("got %v after %s", err, time.Since(start))
		}
	})
}
