package contact

import (
	"context"
	"fmt"

	"postlane/internal/platform/db"
)

// Analyze brings the planner's statistics up to date after an import of so
// many rows: PostgreSQL would do so by itself, but up to a minute later. Rows
// that are few beside those it knows of change no plan.
func Analyze(ctx context.Context, q db.Querier, imported int64) error {
	var known int64
	if err := q.QueryRow(ctx, `SELECT reltuples::bigint FROM pg_class WHERE oid = 'contacts'::regclass`).Scan(&known); err != nil {
		return fmt.Errorf("read the contacts' statistics: %w", err)
	}
	if imported <= max(BatchSize, known/4) {
		return nil
	}
	// A fifth of the usual sample is enough until PostgreSQL's own turn.
	_, err := q.Exec(ctx, `SET LOCAL default_statistics_target = 20;
		ANALYZE (SKIP_LOCKED) contacts (id), contact_keys (id), contact_search (id),
		contact_facts (id, reachable, status, language, subscribed), subscriptions, contact_events (contact_id)`)
	if err != nil {
		return fmt.Errorf("analyze contacts: %w", err)
	}
	return nil
}
