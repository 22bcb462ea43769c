package automation

import (
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/jackc/pgx/v5"

	"postlane/internal/access/staff"
	"postlane/internal/campaign"
	"postlane/internal/platform/db"
	"postlane/internal/platform/problem"
)

// Why an automation pauses itself, besides the reasons for which one of its mails does.
const (
	Downtime campaign.Reason = "automation.pause_downtime"
	Broken   campaign.Reason = "automation.pause_broken"
)

// Start makes a draft live. People who already meet the trigger do not enter: see Enrol.
// Like Pause and Resume, it reports no change when it has been done already.
func (e Editor) Start(ctx context.Context, q db.Querier, id int64, now time.Time) (changed bool, err error) {
	return e.transition(ctx, q, id, Draft, Live, staff.Started, func(tx pgx.Tx, a Automation) error {
		if err := e.makeLive(ctx, tx, a); err != nil {
			return err
		}
		return a.startWatching(ctx, tx, now)
	})
}

// Pause holds every run where it is, and the mail that is still waiting.
func (e Editor) Pause(ctx context.Context, q db.Querier, id int64) (changed bool, err error) {
	return e.transition(ctx, q, id, Live, Paused, staff.Paused, func(tx pgx.Tx, a Automation) error { return pause(ctx, tx, a.ID, "") })
}

// Resume lets a paused automation go on. Each run then takes its next step, and
// the waits after that count from there.
func (e Editor) Resume(ctx context.Context, q db.Querier, id int64) (changed bool, err error) {
	return e.transition(ctx, q, id, Paused, Live, staff.Resumed, func(tx pgx.Tx, a Automation) error { return e.makeLive(ctx, tx, a) })
}

func (e Editor) transition(ctx context.Context, q db.Querier, id int64, from, to Status, action staff.Action, apply func(pgx.Tx, Automation) error) (changed bool, err error) {
	err = pgx.BeginFunc(ctx, q, func(tx pgx.Tx) error {
		a, err := lock(ctx, tx, id)
		switch {
		case err != nil, a.Status == to:
			return err
		case a.Status != from:
			return problem.Conflict("automation.refused_" + string(a.Status))
		}
		if err := apply(tx, a); err != nil {
			return err
		}
		changed = true
		return e.audit(ctx, tx, action, a)
	})
	return changed, err
}

func (e Editor) makeLive(ctx context.Context, tx pgx.Tx, a Automation) error {
	if err := a.loadMails(ctx, tx); err != nil {
		return err
	}
	if err := e.check(ctx, tx, a); err != nil {
		return err
	}
	if _, err := tx.Exec(ctx, `UPDATE automations SET status = 'live', pause_reason = '' WHERE id = $1`, a.ID); err != nil {
		return fmt.Errorf("make automation %d live: %w", a.ID, err)
	}
	return campaign.OpenAutomated(ctx, tx, a.ID, campaign.Drafting, campaign.Paused)
}

// pause does nothing to an automation that is not live. With a reason, the admins are told.
func pause(ctx context.Context, q db.Querier, id int64, reason campaign.Reason) error {
	return pgx.BeginFunc(ctx, q, func(tx pgx.Tx) error {
		tag, err := tx.Exec(ctx, `UPDATE automations SET status = 'paused', pause_reason = $2 WHERE id = $1 AND status = 'live'`, id, reason)
		if err != nil {
			return fmt.Errorf("pause automation %d: %w", id, err)
		}
		if tag.RowsAffected() == 0 {
			return nil
		}
		return campaign.PauseAutomated(ctx, tx, id, reason)
	})
}

// PauseAll makes every live automation wait for an admin. It is for a long
// downtime, which may be a restored backup whose next steps have long been sent.
func PauseAll(ctx context.Context, q db.Querier) error {
	all, err := listStarted(ctx, q)
	for _, a := range all {
		if err := pause(ctx, q, a.ID, Downtime); err != nil {
			return err
		}
	}
	return err
}

// pauseWithTheirMails pauses each automation of which a mail has paused itself, as for its bounces.
func pauseWithTheirMails(ctx context.Context, q db.Querier, live []Automation) error {
	for _, a := range live {
		err := pgx.BeginFunc(ctx, q, func(tx pgx.Tx) error {
			// Check again under the lock, so as not to undo a resume that is being committed.
			if _, err := lock(ctx, tx, a.ID); err != nil {
				return err
			}
			paused, err := campaign.PausedAutomations(ctx, tx)
			if err != nil || !slices.Contains(paused, a.ID) {
				return err
			}
			return pause(ctx, tx, a.ID, "")
		})
		if err != nil {
			return err
		}
	}
	return nil
}
