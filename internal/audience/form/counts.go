package form

import (
	"context"
	"fmt"
	"maps"
	"sync"
	"time"

	"github.com/jackc/pgx/v5"

	"postlane/internal/platform/db"
)

// Counts says how a form does.
type Counts struct {
	Views         int64 `json:"views" doc:"Of the hosted page and the frame. Pasted HTML is shown without asking Postlane."`
	Signups       int64 `json:"signups"`
	Confirmations int64 `json:"confirmations" doc:"A sign-up that needs no confirmation counts here too."`
}

// Count adds to a form's counts, if there is such a form.
func Count(ctx context.Context, q db.Querier, id int64, more Counts, now time.Time) error {
	if id == 0 {
		return nil
	}
	_, err := q.Exec(ctx, `
		INSERT INTO form_days AS old (form_id, day, views, signups, confirmations)
		SELECT id, $2, $3, $4, $5 FROM forms WHERE id = $1 FOR KEY SHARE
		ON CONFLICT (form_id, day) DO UPDATE SET views = old.views + $3, signups = old.signups + $4, confirmations = old.confirmations + $5`,
		id, now.UTC(), more.Views, more.Signups, more.Confirmations)
	if err != nil {
		return fmt.Errorf("count for form %d: %w", id, err)
	}
	return nil
}

// CountsSince returns each form's counts from a day on. The zero time takes all.
func CountsSince(ctx context.Context, q db.Querier, day time.Time) (map[int64]Counts, error) {
	counts := map[int64]Counts{}
	var id int64
	var c Counts
	rows, _ := q.Query(ctx, `SELECT form_id, sum(views), sum(signups), sum(confirmations) FROM form_days WHERE day >= $1 GROUP BY 1`, day.UTC())
	_, err := pgx.ForEachRow(rows, []any{&id, &c.Views, &c.Signups, &c.Confirmations}, func() error {
		counts[id] = c
		return nil
	})
	if err != nil {
		return nil, fmt.Errorf("read the forms' counts: %w", err)
	}
	return counts, nil
}

// Views gathers views in memory, so that a form on a busy site costs the
// database no write for each. The zero value is ready for use.
type Views struct {
	mu     sync.Mutex
	byForm map[int64]int64
}

// Add counts views of a form.
func (v *Views) Add(id, views int64) {
	v.mu.Lock()
	defer v.mu.Unlock()
	if v.byForm == nil {
		v.byForm = map[int64]int64{}
	}
	v.byForm[id] += views
}

// Store writes what has gathered. What it cannot write waits for the next call.
func (v *Views) Store(ctx context.Context, q db.Querier, now time.Time) error {
	v.mu.Lock()
	gathered := maps.Clone(v.byForm)
	v.mu.Unlock()
	for id, views := range gathered {
		if views == 0 {
			continue
		}
		if err := Count(ctx, q, id, Counts{Views: views}, now); err != nil {
			return err
		}
		v.Add(id, -views)
	}
	return nil
}
