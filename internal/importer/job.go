package importer

import (
	"context"
	"errors"
	"fmt"
	"runtime/debug"
	"time"

	"github.com/jackc/pgx/v5"

	"postlane/internal/contact"
	"postlane/internal/db"
	"postlane/internal/history"
	"postlane/internal/ops"
	"postlane/internal/problem"
)

// Topic is where a new import wakes the job.
const Topic = "imports"

const (
	// lease is how long other processes leave an import alone. It only saves
	// work: two that run the same import still store each batch once.
	lease = 15 * time.Second
	// maxStarts ends an import that crashes its process before any progress.
	maxStarts = 5
)

// errTakenOver ends a run whose import was cancelled or has moved on without it.
var errTakenOver = errors.New("the import is no longer this run's")

// Job runs the started imports, oldest first.
func Job(q db.Querier, wake <-chan struct{}) ops.Job {
	return ops.Job{
		Name: "imports", Every: 2 * time.Second, Wake: wake, Timeout: 15 * time.Minute,
		Step: func(ctx context.Context, now time.Time) (bool, error) { return RunNext(ctx, q, now) },
	}
}

// RunNext takes one import to its end, and reports whether there was one.
func RunNext(ctx context.Context, q db.Querier, now time.Time) (found bool, err error) {
	var id, starts int64
	err = q.QueryRow(ctx, `
		UPDATE imports SET starts = starts + 1, leased_until = $2
		WHERE id = (SELECT id FROM imports WHERE status = 'running' AND leased_until < $1 ORDER BY id LIMIT 1 FOR UPDATE SKIP LOCKED)
		RETURNING id, starts`, now, now.Add(lease)).Scan(&id, &starts)
	if errors.Is(err, pgx.ErrNoRows) {
		return false, nil
	} else if err != nil {
		return false, fmt.Errorf("claim an import: %w", err)
	}
	if starts > maxStarts {
		return true, end(ctx, q, id, Failed, problem.Conflict("import.gave_up"))
	}
	err = runImport(ctx, q, id)
	if _, isProblem := problem.As(err); isProblem {
		return true, end(ctx, q, id, Failed, err)
	} else if err != nil && !errors.Is(err, errTakenOver) {
		return true, fmt.Errorf("run import %d: %w", id, err)
	}
	return true, nil
}

// run is one process's go at an import.
type run struct {
	Import
	db db.Querier
}

func runImport(ctx context.Context, q db.Querier, id int64) (err error) {
	defer survive(&err)
	r := &run{db: q}
	if r.Import, err = Get(ctx, q, id); err != nil {
		return err
	}
	batches, err := newSpool()
	if err != nil {
		return err
	}
	defer batches.close()
	if err := withFile(ctx, q, id, func(path string) error { return r.check(ctx, path, batches) }); err != nil {
		return err
	}
	if err := r.beginAction(ctx); err != nil {
		return err
	}
	if err := r.apply(ctx, batches); err != nil {
		return err
	}
	if err := contact.Analyze(ctx, q, r.Added); err != nil {
		return err
	}
	var nobody error
	if r.Rejected == r.Rows {
		nobody = problem.Invalid("file", "import.only_rejected")
	}
	return end(ctx, q, id, Done, nobody)
}

// beginAction gives the import the action by which it can be undone, unless an
// earlier run has.
func (r *run) beginAction(ctx context.Context) error {
	if r.ActionID != 0 {
		return nil
	}
	id, err := history.BeginAction(ctx, r.db, history.Import, r.ListName, r.Name)
	if err != nil {
		return err
	}
	err = r.db.QueryRow(ctx, `UPDATE imports SET action_id = coalesce(action_id, $2) WHERE id = $1 RETURNING action_id`, r.ID, id).Scan(&r.ActionID)
	if err != nil {
		return fmt.Errorf("record the import's action: %w", err)
	}
	return nil
}

// survive turns a panic into an error: no file is worth the process, which
// also answers password resets.
func survive(err *error) {
	if cause := recover(); cause != nil {
		*err = fmt.Errorf("panic: %v\n%s", cause, debug.Stack())
	}
}
