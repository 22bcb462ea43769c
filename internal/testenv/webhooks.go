package testenv

import (
	"testing"

	"postlane/internal/platform/db"
)

// Listen adds a webhook for some events, and returns a function that gives its
// calls so far. Each is its type and its data, with the shortest names first.
func Listen(tb testing.TB, q db.Querier, events ...string) (heard func() []string) {
	tb.Helper()
	var id int64
	Must(tb, q.QueryRow(tb.Context(), `
		INSERT INTO webhook_endpoints (url, secret, events) VALUES ('https://example.com/hook', 'unused', $1) RETURNING id`, events).Scan(&id))
	return func() (calls []string) {
		tb.Helper()
		Must(tb, q.QueryRow(tb.Context(), `
			SELECT ARRAY(SELECT event || ' ' || (payload::jsonb -> 'data')::text FROM webhook_calls WHERE endpoint_id = $1 ORDER BY id)`, id).Scan(&calls))
		return calls
	}
}
