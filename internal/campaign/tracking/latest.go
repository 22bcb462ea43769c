package tracking

import (
	"context"
	"fmt"
	"time"

	"github.com/jackc/pgx/v5"

	"postlane/internal/platform/db"
)

// Latest returns when each of these contacts last opened a stream's mail, or
// last clicked in it. Those who never did are left out.
func Latest(ctx context.Context, q db.Querier, streamID int64, contactIDs []int64, clicks bool) (map[int64]time.Time, error) {
	latest := map[int64]time.Time{}
	var id int64
	var at time.Time
	rows, _ := q.Query(ctx, `
		SELECT contact_id, max(last_at) FROM activity
		WHERE campaign_id = $1 AND contact_id = ANY ($2) AND (url <> '') = $3 GROUP BY 1`, streamID, contactIDs, clicks)
	_, err := pgx.ForEachRow(rows, []any{&id, &at}, func() error {
		latest[id] = at
		return nil
	})
	if err != nil {
		return nil, fmt.Errorf("read the activity of stream %d: %w", streamID, err)
	}
	return latest, nil
}
