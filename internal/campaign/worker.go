package campaign

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/jackc/pgx/v5"

	"postlane/internal/platform/db"
	"postlane/internal/platform/ops"
	"postlane/internal/platform/problem"
	"postlane/internal/sending/delivery"
)

// Worker is the background work on campaigns. All that it knows is in the
// database, so it can be killed at any point, and run in several processes.
type Worker struct {
	DB       db.Querier
	Launcher Launcher
}

// Jobs returns the work to run for as long as the web app does.
func (w Worker) Jobs(listener *db.Listener) []ops.Job {
	return []ops.Job{
		{Name: "start scheduled campaigns", Every: time.Second, Step: w.StartDue},
		{Name: "fan out campaigns", Every: time.Second, Wake: listener.On(Topic), Step: w.FanOut},
		{Name: "finish campaigns", Every: 200 * time.Millisecond, Step: w.Finish},
		{Name: "decide A/B tests", Every: time.Second, Step: w.Decide},
		{Name: "pause refused campaigns", Every: 500 * time.Millisecond, Step: w.PauseRefused},
		{Name: "clear cancelled campaigns", Every: time.Second, Wake: listener.On(Topic), Step: w.Clear},
	}
}

// MaxLateness is how late a scheduled campaign still starts by itself. After
// that its news may be stale, and a person decides.
const MaxLateness = 2 * time.Hour

// StartDue starts the scheduled campaign that has been due for longest.
func (w Worker) StartDue(ctx context.Context, now time.Time) (more bool, err error) {
	due, err := collect(ctx, w.DB, `WHERE status = 'scheduled' AND scheduled_at <= $1 ORDER BY scheduled_at, id LIMIT 1`, now)
	if err != nil || len(due) == 0 {
		return false, err
	}
	c := due[0]
	hold := func(reason Reason, detail string) (bool, error) {
		return change(ctx, w.DB, selfPause+` WHERE id = $3 AND status = 'scheduled' AND scheduled_at = $4`, reason, detail, c.ID, c.ScheduledAt)
	}
	if now.Sub(c.ScheduledAt) > MaxLateness {
		return hold(Overdue, "")
	}
	started, err := w.Launcher.start(ctx, w.DB, c.ID, c.Revision, transition{
		from: []Status{Scheduled},
		set:  `status = 'sending', started_at = $4`,
		and:  `scheduled_at <= $4`,
		done: []Status{Sending, Finished},
	}, now)
	if refusal, ok := problem.As(err); ok {
		return hold(Unsendable, refusal.Error())
	}
	return started, err
}

// Finish ends each campaign whose fan-out is complete and whose mails are all final.
func (w Worker) Finish(ctx context.Context, _ time.Time) (more bool, err error) {
	ids, err := idsWhere(ctx, w.DB, `status = 'sending' AND fanned_out AND held = 0`)
	if err != nil || len(ids) == 0 {
		return false, err
	}
	counts, err := delivery.Tallies(ctx, w.DB, ids...)
	for _, id := range ids {
		if err == nil && counts[id].Open() == 0 {
			err = changeIfNoMailIsOpen(ctx, w.DB, id, `status = 'finished', ended_at = now(), notice_due = `+standsAlone+` WHERE id = $1 AND status = 'sending'`)
		}
	}
	return false, err
}

// PauseRefused pauses the campaigns whose streams a mailer has stopped, so that admins are told.
func (w Worker) PauseRefused(ctx context.Context, _ time.Time) (more bool, err error) {
	refusals, err := delivery.Refusals(ctx, w.DB)
	for _, refused := range refusals {
		err = errors.Join(err, PauseItself(ctx, w.DB, refused.StreamID, RelayRefused, refused.Words))
	}
	return false, err
}

// Clear marks one batch of each cancelled campaign's waiting mail as skipped.
func (w Worker) Clear(ctx context.Context, _ time.Time) (more bool, err error) {
	const batch = 5000
	ids, err := idsWhere(ctx, w.DB, `clearing`)
	if err != nil {
		return false, err
	}
	for _, id := range ids {
		skipped, err := delivery.SkipStream(ctx, w.DB, id, batch)
		if err != nil {
			return false, err
		}
		if skipped == batch {
			more = true
			continue
		}
		if _, err := w.DB.Exec(ctx, `DELETE FROM ab_held WHERE campaign_id = $1`, id); err != nil {
			return false, fmt.Errorf("drop the held readers of campaign %d: %w", id, err)
		}
		if err := changeIfNoMailIsOpen(ctx, w.DB, id, `clearing = false WHERE id = $1`); err != nil {
			return false, err
		}
	}
	return more, nil
}

// changeIfNoMailIsOpen changes a campaign if none of its mails is open, and announces it if that
// finishes it. It counts under the lock that Reopen takes too, so a retry cannot slip in between.
func changeIfNoMailIsOpen(ctx context.Context, q db.Querier, id int64, clauses string) error {
	return pgx.BeginFunc(ctx, q, func(tx pgx.Tx) error {
		if err := lock(ctx, tx, id); err != nil {
			return err
		}
		counts, err := delivery.Tallies(ctx, tx, id)
		if err != nil || counts[id].Open() > 0 {
			return err
		}
		if changed, err := change(ctx, tx, clauses, id); err != nil || !changed {
			return err
		}
		return announceFinished(ctx, tx, id, counts[id])
	})
}

func idsWhere(ctx context.Context, q db.Querier, condition string) ([]int64, error) {
	rows, _ := q.Query(ctx, `SELECT id FROM campaigns WHERE `+condition)
	ids, err := pgx.CollectRows(rows, pgx.RowTo[int64])
	if err != nil {
		return nil, fmt.Errorf("find campaigns: %w", err)
	}
	return ids, nil
}
