package delivery

import (
	"context"
	"fmt"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgtype/zeronull"

	"postlane/internal/platform/db"
)

// Visits is what the recipient of a tracked message did. A stream's are in package tracking.
type Visits struct {
	OpenedAt, ClickedAt time.Time // The first of each, or zero.
	ClickedLinks        []int64   // Checksums, since a link can hold a secret.
}

// SaveVisits stores the Visits of each mail.
func SaveVisits(ctx context.Context, q db.Querier, byMail map[int64]Visits) error {
	var batch pgx.Batch
	for id, v := range byMail {
		batch.Queue(`UPDATE deliveries SET opened_at = $2, clicked_at = $3, clicked_links = $4 WHERE id = $1 AND address <> ''`,
			id, v.OpenedAt, zeronull.Timestamptz(v.ClickedAt), v.ClickedLinks)
	}
	if err := q.SendBatch(ctx, &batch).Close(); err != nil {
		return fmt.Errorf("store the visits of %d messages: %w", len(byMail), err)
	}
	return nil
}
