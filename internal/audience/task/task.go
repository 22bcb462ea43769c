// Package task sees a change to many contacts through to its end. Such a change
// commits a batch at a time, so that sign-ups get their turn. It is stored before
// it begins, and if its process stops or loses the database, Resume finishes it.
package task

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/jackc/pgx/v5"

	"postlane/internal/platform/db"
	"postlane/internal/platform/problem"
)

// Lease is how long a task must show no sign of life before Resume takes it.
const Lease = 10 * time.Second

// Task is a pointer to a struct, which is stored as JSON.
type Task interface {
	// Kind names the struct in the database.
	Kind() string
	// Do must be safe to repeat. It may save its progress with a batch. A problem
	// ends the task, and any other error leaves it to Resume.
	Do(ctx context.Context, q db.Querier, save Save) error
}

// Save stores the task as it now stands.
type Save func(pgx.Tx) error

// Run does a task, even if its caller tires of waiting. Begin, unless nil, is
// the first step, and the task is stored only together with it.
func Run(ctx context.Context, q db.Querier, t Task, begin func(pgx.Tx) error) error {
	ctx = context.WithoutCancel(ctx)
	var id int64
	err := pgx.BeginFunc(ctx, q, func(tx pgx.Tx) error {
		if begin != nil {
			if err := begin(tx); err != nil {
				return err
			}
		}
		return tx.QueryRow(ctx, `INSERT INTO tasks (kind, state) VALUES ($1, $2) RETURNING id`, t.Kind(), t).Scan(&id)
	})
	if err != nil {
		return err
	}
	return finish(ctx, q, id, t)
}

// Resume finishes the oldest task that was cut off, and reports whether there
// was one. Blanks has a new value of each kind.
func Resume(ctx context.Context, q db.Querier, blanks ...Task) (found bool, err error) {
	var id int64
	var kind string
	var state []byte
	err = q.QueryRow(ctx, `
		UPDATE tasks SET alive_at = now()
		WHERE id = (SELECT id FROM tasks WHERE alive_at < now() - $1::interval ORDER BY id LIMIT 1 FOR UPDATE SKIP LOCKED)
		RETURNING id, kind, state`, Lease).Scan(&id, &kind, &state)
	if errors.Is(err, pgx.ErrNoRows) {
		return false, nil
	} else if err != nil {
		return false, fmt.Errorf("look for an unfinished task: %w", err)
	}
	i := slices.IndexFunc(blanks, func(t Task) bool { return t.Kind() == kind })
	if i < 0 {
		return true, fmt.Errorf("task %d has the unknown kind %q", id, kind)
	}
	if err := json.Unmarshal(state, blanks[i]); err != nil {
		return true, fmt.Errorf("read task %d: %w", id, err)
	}
	return true, finish(ctx, q, id, blanks[i])
}

func finish(ctx context.Context, q db.Querier, id int64, t Task) error {
	if _, isHidden := q.(pgx.Tx); !isHidden { // Nobody else sees a task inside a transaction.
		running, stop := context.WithCancel(ctx)
		defer stop()
		go keepAlive(running, q, id)
	}
	err := t.Do(ctx, q, func(tx pgx.Tx) error {
		_, err := tx.Exec(ctx, `UPDATE tasks SET state = $2 WHERE id = $1`, id, t)
		return err
	})
	if _, isProblem := problem.As(err); err != nil && !isProblem {
		return fmt.Errorf("task %d: %w", id, err)
	}
	if _, err := q.Exec(ctx, `DELETE FROM tasks WHERE id = $1`, id); err != nil {
		return fmt.Errorf("end task %d: %w", id, err)
	}
	return err
}

func keepAlive(ctx context.Context, q db.Querier, id int64) {
	for {
		select {
		case <-ctx.Done():
			return
		case <-time.After(Lease / 5):
			// If this keeps failing, the task is at worst done twice.
			_, _ = q.Exec(ctx, `UPDATE tasks SET alive_at = now() WHERE id = $1`, id)
		}
	}
}
