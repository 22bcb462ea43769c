package automation

import (
	"context"
	"fmt"
	"time"

	"github.com/jackc/pgx/v5"

	"postlane/internal/access/staff"
	"postlane/internal/audience/contact"
	"postlane/internal/campaign"
	"postlane/internal/platform/db"
	"postlane/internal/platform/problem"
)

// Editor changes automations as one member or key, and audits that. It applies
// the rules of sending, which depend on the configuration.
type Editor struct {
	Launcher campaign.Launcher
	By       staff.Actor
}

func (e Editor) audit(ctx context.Context, tx pgx.Tx, action staff.Action, a Automation) error {
	return staff.Audit(ctx, tx, e.By, action, "automation.audit_noun", a.Name)
}

// Create stores a draft, which may be unfinished.
func (e Editor) Create(ctx context.Context, q db.Querier, plan Plan) (a Automation, err error) {
	err = pgx.BeginFunc(ctx, q, func(tx pgx.Tx) error {
		var id int64
		if err := tx.QueryRow(ctx, `INSERT INTO automations DEFAULT VALUES RETURNING id`).Scan(&id); err != nil {
			return fmt.Errorf("create an automation: %w", err)
		}
		if a, err = e.Edit(ctx, tx, id, func(p *Plan) error { *p = plan; return nil }); err != nil {
			return err
		}
		return e.audit(ctx, tx, staff.Created, a)
	})
	return a, err
}

// Edit lets change edit the plan as it stands at that moment. A live automation
// must stay free of faults; any other may be unfinished.
//
// No run is touched. People stay at their steps, those at a deleted step go on
// after it, and those who have finished stay finished.
func (e Editor) Edit(ctx context.Context, q db.Querier, id int64, change func(*Plan) error) (a Automation, err error) {
	err = pgx.BeginFunc(ctx, q, func(tx pgx.Tx) error {
		if a, err = lock(ctx, tx, id); err != nil {
			return err
		}
		if err := a.loadMails(ctx, tx); err != nil {
			return err
		}
		before := a.Plan
		a.Steps = a.Steps.clone()
		if err := change(&a.Plan); err != nil {
			return err
		}
		if err := e.save(ctx, tx, &a, before); err != nil {
			return err
		}
		a, err = Get(ctx, tx, id)
		return err
	})
	return a, err
}

func (e Editor) save(ctx context.Context, tx pgx.Tx, a *Automation, before Plan) error {
	a.Steps = a.Steps.clone() // They may be the caller's own.
	if err := a.tidy(); err != nil {
		return err
	}
	if a.Status != Draft && a.ListID != before.ListID { // The unsubscribe links of its sent mail leave that list.
		return problem.Invalid("list_id", "automation.list_is_fixed")
	}
	list, err := contact.GetList(ctx, tx, a.ListID)
	if a.BrandID = list.BrandID; err != nil {
		return notFoundAsInvalid(err, "list_id", "automation.no_list")
	}
	if err := assignIDs(ctx, tx, &a.Steps, &before.Steps); err != nil {
		return err
	}
	if a.Status == Live {
		if err := e.check(ctx, tx, *a); err != nil {
			return err
		}
	}
	if err := a.store(ctx, tx, a.noteDeletedSteps(&before.Steps)); err != nil || a.Status == Draft {
		return err
	}
	if a.Trigger != before.Trigger {
		if err := a.startWatching(ctx, tx, time.Now()); err != nil {
			return err
		}
	}
	if a.Status == Live {
		if err := campaign.OpenAutomated(ctx, tx, a.ID, campaign.Drafting); err != nil {
			return err
		}
	}
	return e.audit(ctx, tx, staff.Changed, *a)
}

func (a Automation) store(ctx context.Context, tx pgx.Tx, deletedMails []int64) error {
	_, err := tx.Exec(ctx, `
		UPDATE automations SET revision = revision + 1, updated_at = now(), name = $2, list_id = $3, starts_on = $4,
			repeat_after = make_interval(days => $5), stop_on_event = $6, exit_segment_id = $7, mailing = $8, steps = $9, forwards = $10
		WHERE id = $1`,
		a.ID, a.Name, a.ListID, a.Trigger, a.repeatAfter(), a.StopOnEvent, a.ExitSegmentID, a.Mailing, append(Steps{}, a.Steps...), a.forwards)
	if err != nil {
		return fmt.Errorf("store automation %d: %w", a.ID, err)
	}
	for _, n := range a.Steps.Nodes() {
		if n.Type == SendMail {
			if err := campaign.SaveAutomated(ctx, tx, a.Campaign(*n.Step)); err != nil {
				return n.locate(err)
			}
		}
	}
	return campaign.DropAutomated(ctx, tx, deletedMails)
}

// Delete removes an automation with all its runs, and cancels its waiting mail.
// The links in mail that it has sent keep working.
func (e Editor) Delete(ctx context.Context, q db.Querier, id int64) error {
	return pgx.BeginFunc(ctx, q, func(tx pgx.Tx) error {
		a, err := lock(ctx, tx, id)
		if err != nil {
			return err
		}
		_, err = tx.Exec(ctx, `
			WITH runs AS (DELETE FROM automation_runs WHERE place = ANY ($2)),
				members AS (DELETE FROM automation_members WHERE automation_id = $1),
				rechecks AS (DELETE FROM automation_rechecks WHERE automation_id = $1),
				backlogs AS (DELETE FROM automation_backlogs WHERE automation_id = $1)
			UPDATE automations SET status = 'deleted', starts_on = '{}', steps = '[]', forwards = '{}' WHERE id = $1`, id, a.places())
		if err != nil {
			return fmt.Errorf("delete automation %d: %w", id, err)
		}
		if err := campaign.DropAutomated(ctx, tx, a.places()); err != nil {
			return err
		}
		return e.audit(ctx, tx, staff.Deleted, a)
	})
}

// places lists where its runs can be: before the first step, at a step, or at a deleted one.
func (a Automation) places() []int64 {
	places := []int64{a.entrance}
	for _, n := range a.Steps.Nodes() {
		places = append(places, n.ID)
	}
	for deleted := range a.forwards {
		places = append(places, deleted)
	}
	return places
}
