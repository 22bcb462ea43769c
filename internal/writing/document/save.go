package document

import (
	"context"
	"fmt"

	"github.com/jackc/pgx/v5"

	"postlane/internal/platform/db"
	"postlane/internal/platform/problem"
)

// Edit says where a save comes from.
type Edit struct {
	Revision int    // The last one that the editor has heard of.
	Page     string // A random name of the open editor, or empty.
	Number   int    // Grows with each save from that page.
}

// ChangedMeanwhile is the answer to a save that started from an old revision.
func ChangedMeanwhile() error {
	return &problem.Problem{Kind: problem.KindConflict, Field: "revision", ID: "document.changed_meanwhile"}
}

// Save runs write in a transaction. Write stores the document with this key if
// it is still at the given revision, and returns the new one.
//
// When the answer to a save is lost, the page does not hear of the revision that
// it made. Its next save then continues from that one, so that nobody is told of
// a conflict with themselves.
func Save(ctx context.Context, q db.Querier, key string, edit Edit, write func(tx pgx.Tx, revision int) (int, error)) (revision int, err error) {
	err = pgx.BeginFunc(ctx, q, func(tx pgx.Tx) error {
		// The upsert locks the row, so that a save waits for the one before it.
		var last Edit
		err := tx.QueryRow(ctx, `
			INSERT INTO last_saves (document) VALUES ($1) ON CONFLICT (document) DO UPDATE SET document = $1
			RETURNING revision, page, number`, key).Scan(&last.Revision, &last.Page, &last.Number)
		if err != nil {
			return fmt.Errorf("read the last save of %s: %w", key, err)
		}
		if edit.Page != "" && edit.Page == last.Page && edit.Number > last.Number {
			edit.Revision = max(edit.Revision, last.Revision)
		}
		if revision, err = write(tx, edit.Revision); err != nil {
			return err
		}
		_, err = tx.Exec(ctx, `UPDATE last_saves SET revision = $2, page = $3, number = $4::bigint WHERE document = $1`, key, revision, edit.Page, edit.Number)
		if err != nil {
			return fmt.Errorf("note the save of %s: %w", key, err)
		}
		return nil
	})
	return revision, err
}
