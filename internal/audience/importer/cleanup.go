package importer

import (
	"context"
	"fmt"
	"time"

	"postlane/internal/platform/db"
	"postlane/internal/platform/email"
	"postlane/internal/platform/problem"
)

// How long the parts of an import that hold people's data are kept.
const (
	PreviewLifetime    = 24 * time.Hour
	RejectionsLifetime = 30 * 24 * time.Hour
)

// Prune deletes forgotten previews and old rejected rows.
func Prune(ctx context.Context, q db.Querier, now time.Time) error {
	_, err := q.Exec(ctx, `
		WITH previews AS (DELETE FROM imports WHERE status = 'preview' AND created_at < $1)
		DELETE FROM import_rejections
		WHERE import_id = ANY (ARRAY(SELECT id FROM imports WHERE rejected > 0 AND created_at < $2))`,
		now.Add(-PreviewLifetime), now.Add(-RejectionsLifetime))
	if err != nil {
		return fmt.Errorf("prune imports: %w", err)
	}
	return nil
}

// Forget empties the rejected rows that name an address. A file that waits in
// its preview may be packed and cannot be searched, so every such file is
// discarded. A running import skips the person, and deletes its file when it ends.
func Forget(ctx context.Context, q db.Querier, address email.Address) error {
	erased, _ := problem.As(problem.Conflict("import.erased"))
	discarded, _ := problem.As(problem.Conflict("import.discarded"))
	_, err := q.Exec(ctx, `
		WITH previews AS (
			UPDATE imports SET status = 'failed', plan = NULL, findings = NULL, encoding = NULL, problem = $3
			WHERE status = 'preview' RETURNING id
		), files AS (
			DELETE FROM import_chunks WHERE import_id IN (SELECT id FROM previews)
		)
		UPDATE import_rejections SET cells = '{}', reason = $2
		WHERE array_to_string(cells, ' ') ~* $1`,
		address.Pattern(), erased, discarded)
	if err != nil {
		return fmt.Errorf("forget an address in imports: %w", err)
	}
	return nil
}
