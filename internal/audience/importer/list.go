package importer

import (
	"context"
	"fmt"

	"github.com/jackc/pgx/v5"

	"postlane/internal/platform/db"
)

// Named is an import and the name of its file.
type Named struct {
	ID   int64
	Name string
}

// RunningInto returns the imports that are filling a list.
func RunningInto(ctx context.Context, q db.Querier, listID int64) ([]Named, error) {
	rows, _ := q.Query(ctx, `SELECT id, name FROM imports WHERE list_id = $1 AND status = 'running' ORDER BY id`, listID)
	running, err := pgx.CollectRows(rows, pgx.RowToStructByPos[Named])
	if err != nil {
		return nil, fmt.Errorf("look for running imports: %w", err)
	}
	return running, nil
}

// OutliveList keeps the imports that have ended when their list is deleted,
// under its name. Those that never started go with it.
func OutliveList(ctx context.Context, q db.Querier, listID int64, listName string) error {
	_, err := q.Exec(ctx, `UPDATE imports SET list_id = NULL, new_list = $2 WHERE list_id = $1 AND status IN ('done', 'failed')`, listID, listName)
	if err != nil {
		return fmt.Errorf("keep a list's imports: %w", err)
	}
	return nil
}
