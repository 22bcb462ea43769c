package automation

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/jackc/pgx/v5"

	"postlane/internal/audience/suppression"
	"postlane/internal/campaign"
	"postlane/internal/platform/db"
	"postlane/internal/platform/ops"
	"postlane/internal/platform/problem"
)

// Worker is the background work on automations. All that it knows is in the
// database, so it can be killed at any point, and run in several processes.
type Worker struct{ DB db.Querier }

// Jobs returns the work to run for as long as the web app does. They poll, since
// a notification from each event would make their commits wait for each other.
func (w Worker) Jobs() []ops.Job {
	return []ops.Job{
		{Name: "advance automations", Every: 250 * time.Millisecond, Step: w.Advance},
		{Name: "watch the segments and dates of automations", Every: 30 * time.Second, Timeout: 10 * time.Minute, Step: w.Watch},
	}
}

// taskKind says which table holds the work.
type taskKind int

const (
	triggeredRuns taskKind = iota // First, so that they never wait behind massRuns.
	endedMails
	massRuns
	rechecks
	backlogs
	unlistedBacklogs
)

// task is one batch of work at a place of an automation.
type task struct {
	place int64
	kind  taskKind
}

// Advance does one batch of each task that is due.
func (w Worker) Advance(ctx context.Context, now time.Time) (more bool, err error) {
	all, err := listStarted(ctx, w.DB)
	if err != nil || len(all) == 0 {
		return false, err
	}
	zone, err := db.TimeZone(ctx, w.DB)
	if err != nil {
		return false, err
	}
	now = now.In(zone)
	owners := map[int64]Automation{}
	for _, a := range all {
		for _, place := range a.places() {
			owners[place] = a
		}
	}
	tasks, err := w.dueTasks(ctx, owners, now)
	for _, t := range tasks {
		a := owners[t.place]
		moved, failure := w.do(ctx, a, t, now)
		if _, broken := problem.As(failure); broken { // It would fail in the same way for ever.
			failure = pause(ctx, w.DB, a.ID, Broken)
		}
		more, err = more || moved, errors.Join(err, failure)
	}
	paused, failure := campaign.PausedAutomations(ctx, w.DB)
	all = slices.DeleteFunc(all, func(a Automation) bool { return a.Status != Live || !slices.Contains(paused, a.ID) })
	return more, errors.Join(err, failure, pauseWithTheirMails(ctx, w.DB, all))
}

// dueTasks finds the places that have work. That costs one index lookup for each
// place, however many people wait there.
func (w Worker) dueTasks(ctx context.Context, owners map[int64]Automation, now time.Time) ([]task, error) {
	var places, all, watched []int64
	var cutoffs []time.Time
	for place, a := range owners {
		if a.Status == Live {
			places, cutoffs = append(places, place), append(cutoffs, a.cutoff(place, now))
		}
		if place == a.entrance {
			all = append(all, a.ID)
		}
		if place == a.entrance && a.Trigger.Type == OnSegment {
			watched = append(watched, a.ID)
		}
	}
	var tasks []task
	err := byIndex(ctx, w.DB, func(tx pgx.Tx) error {
		var t task
		rows, _ := tx.Query(ctx, `
			WITH p AS (SELECT * FROM unnest($1::bigint[], $2::timestamptz[]) p (place, cutoff))
			SELECT place, source FROM p, (VALUES (false, $4::int), (true, $5::int)) m (mass, source), LATERAL (
				SELECT FROM automation_runs r WHERE (r.place, state, r.mass) = (p.place, 'waiting', m.mass) AND arrived_at <= cutoff LIMIT 1) due
			UNION ALL
			SELECT place, $6::int FROM p, LATERAL (SELECT FROM automation_mailed WHERE step_id = place LIMIT 1) due
			UNION ALL
			SELECT entrance, $7::int FROM automations, LATERAL (SELECT FROM automation_rechecks WHERE automation_id = id LIMIT 1) due WHERE id = ANY ($3)
			UNION ALL
			SELECT entrance, CASE WHEN `+isUnlisted+` THEN $10::int ELSE $9::int END
			FROM automations, LATERAL (SELECT contact_ids FROM automation_backlogs WHERE automation_id = id LIMIT 1) due WHERE id = ANY ($8)
			ORDER BY 2, 1`, places, cutoffs, watched, triggeredRuns, massRuns, endedMails, rechecks, all, backlogs, unlistedBacklogs)
		_, err := pgx.ForEachRow(rows, []any{&t.place, &t.kind}, func() error {
			tasks = append(tasks, t)
			return nil
		})
		return err
	})
	if err != nil {
		return nil, fmt.Errorf("look for due runs: %w", err)
	}
	return tasks, nil
}

// byIndex runs a transaction whose queries must use indexes. The tables of runs fill
// and empty in seconds, so their statistics are often stale, and the planner would choose a scan.
func byIndex(ctx context.Context, q db.Querier, work func(pgx.Tx) error) error {
	return pgx.BeginFunc(ctx, q, func(tx pgx.Tx) error {
		_, err := tx.Exec(ctx, `SET LOCAL enable_seqscan = off; SET LOCAL enable_bitmapscan = off;
			SET LOCAL enable_hashjoin = off; SET LOCAL enable_mergejoin = off; SET LOCAL plan_cache_mode = force_generic_plan`)
		if err != nil {
			return fmt.Errorf("begin a batch of runs: %w", err)
		}
		return work(tx)
	})
}

// do does one task, unless another process has locked the automation.
func (w Worker) do(ctx context.Context, loaded Automation, t task, now time.Time) (moved bool, err error) {
	work := func(tx pgx.Tx) error {
		found, err := collect(ctx, tx, `WHERE id = $1 AND (revision, status) = ($2, $3) FOR NO KEY UPDATE SKIP LOCKED`, loaded.ID, loaded.Revision, loaded.Status)
		switch {
		case err != nil || len(found) == 0:
		case t.kind == rechecks:
			moved, err = found[0].recheck(ctx, tx, now)
		case t.kind == unlistedBacklogs:
			moved, err = true, found[0].listBacklog(ctx, tx)
		case t.kind == backlogs:
			moved, err = true, found[0].admitBacklog(ctx, tx, now)
		default:
			moved, err = newBatch(tx, found[0], now).advance(ctx, t)
		}
		return err
	}
	if t.kind == unlistedBacklogs { // It needs a scan.
		err = pgx.BeginFunc(ctx, w.DB, work)
		return moved, err
	}
	err = byIndex(ctx, w.DB, func(tx pgx.Tx) error {
		if step := loaded.Steps.byID(t.place); step != nil {
			// To avoid a deadlock, take the contacts' lock before locking runs, as every change to contacts does.
			if _, changes := step.change(); changes {
				return suppression.Exclusively(ctx, tx, work)
			}
		}
		return work(tx)
	})
	return moved, err
}
