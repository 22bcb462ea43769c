package importer

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"postlane/internal/platform/db"
	"postlane/internal/platform/email"
	"postlane/internal/platform/problem"
	"postlane/internal/platform/spreadsheet"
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

// Forget empties the rejected rows that name an address. A running import skips
// the person, and deletes its file when it ends.
func Forget(ctx context.Context, q db.Querier, address email.Address) error {
	erased, _ := problem.As(problem.Conflict("import.erased"))
	_, err := q.Exec(ctx, `UPDATE import_rejections SET cells = '{}', reason = $2 WHERE array_to_string(cells, ' ') ~* $1`, address.Pattern(), erased)
	if err != nil {
		return fmt.Errorf("forget an address in imports: %w", err)
	}
	return nil
}

// DiscardPreviews deletes the files in preview that name one of the addresses, or
// cannot be read to their end. It reads them all, so call it outside any lock.
func DiscardPreviews(ctx context.Context, q db.Querier, addresses []email.Address) error {
	var ids []int64
	if err := q.QueryRow(ctx, `SELECT ARRAY(SELECT id FROM imports WHERE status = 'preview')`).Scan(&ids); err != nil {
		return fmt.Errorf("list the previews: %w", err)
	}
	for _, id := range ids {
		err := refuseIfNamed(ctx, q, id, addresses)
		if _, isProblem := problem.As(err); isProblem {
			err = end(ctx, q, id, Previewing, Failed, err)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func refuseIfNamed(ctx context.Context, q db.Querier, id int64, addresses []email.Address) error {
	preview, err := Get(ctx, q, id)
	if err != nil {
		return err
	}
	return withFile(ctx, q, id, func(path string) error {
		return spreadsheet.Walk(ctx, path, preview.Choices.Charset, func(t spreadsheet.Table) error {
			for row, err := range t.Rows() {
				if err != nil {
					return err
				}
				text := strings.Join(row.Cells, " ")
				if slices.ContainsFunc(addresses, func(address email.Address) bool { return address.IsIn(text) }) {
					return problem.Conflict("import.discarded")
				}
			}
			return nil
		})
	})
}
