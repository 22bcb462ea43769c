package importer

import (
	"context"
	"errors"
	"fmt"
	"runtime/debug"
	"time"

	"github.com/jackc/pgx/v5"

	"postlane/internal/audience/contact"
	"postlane/internal/platform/db"
	"postlane/internal/platform/memory"
	"postlane/internal/platform/ops"
	"postlane/internal/platform/problem"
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
	id, starts, err := claim(ctx, q, now, `status = 'running'`)
	if err != nil || id == 0 {
		return false, err
	}
	if starts > maxStarts {
		return true, end(ctx, q, id, Running, Failed, problem.Conflict("import.gave_up"))
	}
	err = runImport(ctx, q, id)
	if _, isProblem := problem.As(err); isProblem {
		return true, end(ctx, q, id, Running, Failed, err)
	} else if err != nil && !errors.Is(err, errTakenOver) {
		return true, fmt.Errorf("run import %d: %w", id, err)
	}
	return true, nil
}

// claim leases the oldest import that meets a condition, and counts that as a
// start. The id is 0 if there is none.
func claim(ctx context.Context, q db.Querier, now time.Time, condition string) (id, starts int64, err error) {
	err = q.QueryRow(ctx, `
		UPDATE imports SET starts = starts + 1, leased_until = $2
		WHERE id = (SELECT id FROM imports WHERE `+condition+` AND leased_until < $1 ORDER BY id LIMIT 1 FOR UPDATE SKIP LOCKED)
		RETURNING id, starts`, now, now.Add(lease)).Scan(&id, &starts)
	if err != nil && !errors.Is(err, pgx.ErrNoRows) {
		return 0, 0, fmt.Errorf("claim an import: %w", err)
	}
	return id, starts, nil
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
	if r.Status != Running {
		return errTakenOver
	}
	batches, err := newSpool()
	if err != nil {
		return err
	}
	defer batches.close()
	var readers []*reader
	err = withFile(ctx, q, id, func(path string) (err error) {
		readers, err = r.check(ctx, path, batches)
		return err
	})
	if err != nil {
		return err
	}
	memory.Release(ctx) // Only reading a workbook takes much.
	if err := r.apply(ctx, readers, batches); err != nil {
		return err
	}
	if err := contact.Analyze(ctx, q, r.Added); err != nil {
		return err
	}
	var nobody error
	if r.Rejected == r.Rows {
		nobody = problem.Invalid("file", "import.only_rejected")
	}
	return end(ctx, q, id, Running, Done, nobody)
}

// found records how many rows the survey has found so far, and renews the lease.
func (r *run) found(ctx context.Context, rows int64) error {
	tag, err := r.db.Exec(ctx, `
		UPDATE imports SET total_rows = greatest(total_rows, $4), leased_until = $5 WHERE id = $1 AND status = $2 AND revision = $3`,
		r.ID, r.Status, r.revision, rows, time.Now().Add(lease))
	if err != nil {
		return fmt.Errorf("record progress: %w", err)
	}
	if tag.RowsAffected() == 0 {
		return errTakenOver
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
