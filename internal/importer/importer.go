// Package importer puts the people in a file on a list.
//
// An upload is stored in the database with a Plan, which says what each column
// means. Once it is started, a background job reads the whole file, so that one
// that cannot be read changes nothing. It then stores the people in batches,
// each in one short transaction with the import's counts, and resumes from
// those counts after a restart. The file is deleted when the import ends.
package importer

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/jackc/pgx/v5"

	"postlane/internal/contact"
	"postlane/internal/db"
	"postlane/internal/problem"
)

// State is where an import stands.
type State string

// The states of an import.
const (
	Previewing State = "preview"
	Running    State = "running"
	Done       State = "done"
	Failed     State = "failed"
)

// Target is the list that a file goes into. Without a ListID it is a new list
// of that name, which is created only when the import starts.
type Target struct {
	ListID   int64
	ListName string
}

// Import is one file on its way into a list.
type Import struct {
	ID int64
	Target
	Name      string
	Status    State
	Plan      Plan
	Problem   *problem.Problem // why it failed, or is done without anybody
	CreatedAt time.Time
	ActionID  int64 // by which it is undone; 0 until its first people are stored
	// Total is the rows found so far until the first are stored, and then all.
	Total int64
	Counts
}

// Counts says what became of the rows that have been dealt with.
type Counts struct {
	Rows     int64 // the sum of the next four
	Added    int64 // new to the list
	Updated  int64
	Repeated int64 // an address that came earlier in the file
	Rejected int64

	// Of those added or updated, who will get no campaigns:
	MarkedOut int64 // the file says so
	KeptOut   int64 // they had opted out or bounced here
}

const selectImports = `
	SELECT i.id, coalesce(list_id, 0), coalesce(lists.name, new_list), i.name, status, plan, problem, i.created_at, coalesce(action_id, 0), total_rows,
	       done_rows, added, updated, repeated, rejected, marked_out, kept_out
	FROM imports i LEFT JOIN lists ON lists.id = list_id `

// Get returns one import.
func Get(ctx context.Context, q db.Querier, id int64) (Import, error) {
	rows, _ := q.Query(ctx, selectImports+`WHERE i.id = $1`, id)
	found, err := pgx.CollectOneRow(rows, pgx.RowToStructByPos[Import])
	if errors.Is(err, pgx.ErrNoRows) {
		return Import{}, problem.NotFound("import.not_found")
	} else if err != nil {
		return Import{}, fmt.Errorf("read import %d: %w", id, err)
	}
	return found, nil
}

// List returns imports, newest first.
func List(ctx context.Context, q db.Querier, offset, limit int) ([]Import, error) {
	rows, _ := q.Query(ctx, selectImports+`ORDER BY i.id DESC OFFSET $1 LIMIT $2`, offset, limit)
	found, err := pgx.CollectRows(rows, pgx.RowToStructByPos[Import])
	if err != nil {
		return nil, fmt.Errorf("list imports: %w", err)
	}
	return found, nil
}

// Start runs a previewed import by the given plan, and reports whether it did:
// a second start changes nothing.
func Start(ctx context.Context, q db.Querier, id int64, plan Plan) (started bool, err error) {
	if err := plan.check(); err != nil {
		return false, err
	}
	err = pgx.BeginFunc(ctx, q, func(tx pgx.Tx) error {
		var into Target
		err := tx.QueryRow(ctx, `
			UPDATE imports SET status = 'running', plan = $2 WHERE id = $1 AND status = 'preview'
			RETURNING coalesce(list_id, 0), new_list`, id, plan.withoutSamples()).Scan(&into.ListID, &into.ListName)
		if err != nil {
			return err
		}
		if into.ListID == 0 {
			if err := createList(ctx, tx, id, into.ListName); err != nil {
				return err
			}
		}
		return db.Notify(ctx, tx, Topic)
	})
	if errors.Is(err, pgx.ErrNoRows) {
		return false, nil
	} else if err != nil {
		return false, fmt.Errorf("start import %d: %w", id, err)
	}
	return true, nil
}

func createList(ctx context.Context, tx pgx.Tx, importID int64, name string) error {
	list, err := contact.CreateList(ctx, tx, contact.ListSettings{Name: name})
	if err != nil {
		return err
	}
	_, err = tx.Exec(ctx, `UPDATE imports SET list_id = $2 WHERE id = $1`, importID, list.ID)
	return err
}

// Cancel discards a preview, or stops a running import after the batch in hand.
func Cancel(ctx context.Context, q db.Querier, id int64) error {
	if _, err := q.Exec(ctx, `DELETE FROM imports WHERE id = $1 AND status = 'preview'`, id); err != nil {
		return fmt.Errorf("discard import %d: %w", id, err)
	}
	return end(ctx, q, id, Failed, problem.Conflict("import.stopped"))
}

// end finishes a running import, and deletes its file. Reason is a problem, or nil.
func end(ctx context.Context, q db.Querier, id int64, state State, reason error) error {
	why, _ := problem.As(reason)
	_, err := q.Exec(ctx, `
		WITH ended AS (UPDATE imports SET status = $2, problem = $3 WHERE id = $1 AND status = 'running' RETURNING id)
		DELETE FROM import_chunks WHERE import_id IN (SELECT id FROM ended)`, id, state, why)
	if err != nil {
		return fmt.Errorf("end import %d: %w", id, err)
	}
	return nil
}
