package automation

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/jackc/pgx/v5"

	"postlane/internal/audience/segment"
	"postlane/internal/platform/db"
	"postlane/internal/platform/problem"
)

// Watch starts the runs that no event announces: those of a date that has come,
// and of a segment that people enter as time passes.
func (w Worker) Watch(ctx context.Context, now time.Time) (more bool, err error) {
	all, err := listStarted(ctx, w.DB)
	for _, a := range all {
		var failure error
		switch {
		case a.Trigger.Type == OnDate && a.Status == Live:
			failure = w.watchDate(ctx, a, now)
		case a.Trigger.Type == OnSegment:
			failure = w.watchSegment(ctx, a, now)
		}
		if _, broken := problem.As(failure); broken {
			failure = pause(ctx, w.DB, a.ID, Broken)
		}
		err = errors.Join(err, failure)
	}
	// Mail that ends after its automation was deleted still adds rows to automation_mailed, which no run takes.
	_, failure := w.DB.Exec(ctx, `
		DELETE FROM automation_mailed WHERE step_id = ANY (ARRAY(
			SELECT c.id FROM automations a JOIN campaigns c ON c.automation_id = a.id WHERE a.status = 'deleted'))`)
	return false, errors.Join(err, failure)
}

// startWatching notes how things stand, so that only what happens from now on starts a run.
func (a Automation) startWatching(ctx context.Context, tx pgx.Tx, now time.Time) error {
	day, err := a.lastDueDay(ctx, tx, now)
	if err != nil {
		return err
	}
	_, err = tx.Exec(ctx, `
		WITH members AS (DELETE FROM automation_members WHERE automation_id = $1 AND $3),
			rechecks AS (DELETE FROM automation_rechecks WHERE automation_id = $1),
			counted_for_another_trigger AS (DELETE FROM automation_backlogs WHERE automation_id = $1 AND `+isUnlisted+`)
		UPDATE automations SET checked_day = $2, swept_at = NULL, rule_since = NULL WHERE id = $1`, a.ID, day, a.sweptAt != nil)
	if err != nil {
		return fmt.Errorf("reset the trigger of automation %d: %w", a.ID, err)
	}
	if a.ruleSince = nil; a.Trigger.Type != OnSegment {
		return nil
	}
	if err := a.sweep(ctx, tx, now); !problem.Is(err, problem.KindNotFound) { // A paused automation may lack its segment.
		return err
	}
	return nil
}

// lastDueDay is today once the trigger's hour has come, and yesterday until then, as a midnight in UTC.
func (a Automation) lastDueDay(ctx context.Context, q db.Querier, now time.Time) (time.Time, error) {
	zone, err := db.TimeZone(ctx, q)
	if err != nil {
		return now, err
	}
	now = now.In(zone)
	day := time.Date(now.Year(), now.Month(), now.Day(), 0, 0, 0, 0, time.UTC)
	if now.Before(atHour(now, a.Trigger.Hour)) {
		day = day.AddDate(0, 0, -1)
	}
	return day, nil
}

// catchUpDays is how many days late a date still starts a run, after a pause or an
// outage. A birthday greeting that came later would look wrong.
const catchUpDays = 1

func (w Worker) watchDate(ctx context.Context, loaded Automation, now time.Time) error {
	due, err := loaded.lastDueDay(ctx, w.DB, now)
	if err != nil || !due.After(*loaded.checkedDay) {
		return err
	}
	return pgx.BeginFunc(ctx, w.DB, func(tx pgx.Tx) error {
		a, err := lock(ctx, tx, loaded.ID)
		if err != nil || a.Trigger != loaded.Trigger {
			return err
		}
		for day := due; day.After(*a.checkedDay) && !day.Before(due.AddDate(0, 0, -catchUpDays)); day = day.AddDate(0, 0, -1) {
			dated := segment.Dated(a.ListID, a.Trigger.Field, day.AddDate(0, 0, -a.Trigger.Days), a.Trigger.Yearly)
			err := dated.Each(ctx, tx, func(ids []int64) error {
				return enrol(ctx, tx, a.ID, ids, len(ids) >= massThreshold, now)
			})
			if err != nil {
				return err
			}
		}
		if _, err := tx.Exec(ctx, `UPDATE automations SET checked_day = greatest(checked_day, $2) WHERE id = $1`, a.ID, due); err != nil {
			return fmt.Errorf("note the day of automation %d: %w", a.ID, err)
		}
		return nil
	})
}
