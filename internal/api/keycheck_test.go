package api

import (
	"context"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/jackc/pgx/v5"

	"postlane/internal/access/staff"
	"postlane/internal/platform/db"
	"postlane/internal/testenv"
)

// slowQueries counts the queries that run at once.
type slowQueries struct {
	db.Querier
	running    atomic.Int64
	overlapped atomic.Bool
}

func (s *slowQueries) Query(ctx context.Context, sql string, args ...any) (pgx.Rows, error) {
	if s.running.Add(1) > 1 {
		s.overlapped.Store(true)
	}
	defer s.running.Add(-1)
	time.Sleep(20 * time.Millisecond)
	return s.Querier.Query(ctx, sql, args...)
}

func TestCrowdWithOneKeyTakesOneConnection(t *testing.T) {
	t.Parallel()
	q := &slowQueries{Querier: testenv.DB(t)}
	secret, err := staff.CreateKey(t.Context(), q.Querier, staff.Operator(), staff.NewKey{Name: "Shop", Scopes: staff.Scopes()})
	testenv.Must(t, err)
	keys := staff.NewKeys(q)

	var crowd sync.WaitGroup
	for range 50 {
		crowd.Go(func() {
			if key, err := keys.Check(t.Context(), secret); key.Name != "Shop" {
				t.Errorf("got %+v, %v", key, err)
			}
		})
	}
	crowd.Wait()

	if q.overlapped.Load() {
		t.Error("the key was looked up on several connections at once")
	}
}
