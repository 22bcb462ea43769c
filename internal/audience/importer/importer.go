// Package importer puts the people in a file on a list.
//
// An upload is stored in the database with a Plan, which says what each column means. A preview is a
// dry run of the plan on the whole file, to show its outcome and to find what has to be asked.
//
// Once it is started, a background job surveys the whole file, so that one that
// cannot be read changes nothing, and each field is read by the spelling of all
// its values. It then stores the people in batches, each in one short
// transaction with the import's counts, and resumes from those counts after a
// restart. The file is deleted when the import ends.
package importer

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/jackc/pgx/v5"

	"postlane/internal/platform/db"
	"postlane/internal/platform/problem"
	"postlane/internal/platform/spreadsheet"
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
	Choices   Choices
	Problem   *problem.Problem   // why it failed or cannot start, or is done without anybody
	Warnings  []*problem.Problem // the questions that nobody was there to answer
	CreatedAt time.Time
	ActionID  int64 // by which it is undone; 0 until its first people are stored
	// Total is the rows found so far until the first are stored, and then all.
	Total int64
	Counts

	// Of a preview:
	Encoding  *spreadsheet.Encoding
	Findings  *Findings // of the last dry run, if it found no Problem
	HasDryRun bool      // with the plan and the choices as they are now
	revision  int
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
	KeptOut   int64 // they had opted out, bounced or not confirmed here
}

const selectImports = `
	SELECT i.id, coalesce(list_id, 0), coalesce(lists.name, new_list), i.name, status, plan, choices, problem, warnings,
	       i.created_at, coalesce(action_id, 0), total_rows, done_rows, added, updated, repeated, rejected, marked_out, kept_out,
	       encoding, findings, findings_revision = revision, revision
	FROM imports i LEFT JOIN lists ON lists.id = list_id `

func scanImport(row pgx.CollectableRow) (i Import, err error) {
	err = row.Scan(&i.ID, &i.ListID, &i.ListName, &i.Name, &i.Status, &i.Plan, &i.Choices, &i.Problem, &i.Warnings,
		&i.CreatedAt, &i.ActionID, &i.Total, &i.Rows, &i.Added, &i.Updated, &i.Repeated, &i.Rejected, &i.MarkedOut, &i.KeptOut,
		&i.Encoding, &i.Findings, &i.HasDryRun, &i.revision)
	return i, err
}

// Get returns one import.
func Get(ctx context.Context, q db.Querier, id int64) (Import, error) {
	rows, _ := q.Query(ctx, selectImports+`WHERE i.id = $1`, id)
	found, err := pgx.CollectOneRow(rows, scanImport)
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
	found, err := pgx.CollectRows(rows, scanImport)
	if err != nil {
		return nil, fmt.Errorf("list imports: %w", err)
	}
	return found, nil
}

// Cancel discards a preview, or stops a running import after the batch in hand.
func Cancel(ctx context.Context, q db.Querier, id int64) error {
	if _, err := q.Exec(ctx, `DELETE FROM imports WHERE id = $1 AND status = 'preview'`, id); err != nil {
		return fmt.Errorf("discard import %d: %w", id, err)
	}
	return end(ctx, q, id, Running, Failed, problem.Conflict("import.stopped"))
}

// end finishes an import that is still in the state from, and deletes its file. Reason is a problem, or nil.
func end(ctx context.Context, q db.Querier, id int64, from, to State, reason error) error {
	why, _ := problem.As(reason)
	_, err := q.Exec(ctx, `
		WITH ended AS (
			UPDATE imports SET status = $3, problem = $4, findings = NULL, encoding = NULL, plan = CASE WHEN $2 = 'running' THEN plan END
			WHERE id = $1 AND status = $2 RETURNING id
		)
		DELETE FROM import_chunks WHERE import_id IN (SELECT id FROM ended)`, id, from, to, why)
	if err != nil {
		return fmt.Errorf("end import %d: %w", id, err)
	}
	return nil
}
