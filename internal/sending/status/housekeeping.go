package status

import (
	"context"
	"time"

	"postlane/internal/platform/db"
	"postlane/internal/platform/ops"
	"postlane/internal/sending/delivery"
)

// Housekeeping returns the jobs that keep the ledger small. A retention of
// zero days keeps every row.
func Housekeeping(q db.Querier, retentionDays int) []ops.Job {
	jobs := []ops.Job{{Name: "compact the tallies", Every: time.Minute, Step: func(ctx context.Context, _ time.Time) (bool, error) {
		return false, delivery.CompactTallies(ctx, q)
	}}}
	if retentionDays == 0 {
		return jobs
	}
	return append(jobs, ops.Job{Name: "retention", Every: time.Hour, Step: func(ctx context.Context, now time.Time) (bool, error) {
		pruned, err := delivery.Prune(ctx, q, now.AddDate(0, 0, -retentionDays))
		return pruned > 0, err
	}})
}
