// Package automation takes people through a series of steps, from a trigger on.
//
//	draft → live ⇄ paused
//
// A person's way through an automation is a run: one row that says at which
// step they are, and since when. Database triggers start and end runs in the
// transaction of the event that causes it. A Worker moves the due ones on in
// batches, and commits each move with its mail or its change, so every step
// happens once, whatever crashes and however many processes run.
//
// A run's place is the id of its step. Each time that a person enters is a round.
//
// The mail of a step is a campaign with the step's id. So it is composed, tracked
// and reported like any newsletter, and has the same unsubscribe link.
package automation

import (
	"context"
	"fmt"
	"time"

	"github.com/jackc/pgx/v5"

	"postlane/internal/campaign"
	"postlane/internal/platform/db"
	"postlane/internal/platform/problem"
)

// Status is where an automation stands.
type Status string

// The statuses. People enter a paused automation, and wait before its first step.
const (
	Draft  Status = "draft"
	Live   Status = "live"
	Paused Status = "paused"
)

// Automation is a Plan and what has become of it.
type Automation struct {
	ID int64
	Plan
	BrandID  int64 // That of its list.
	Status   Status
	Revision int
	// Pause says why it paused itself. It is zero when a person did.
	Pause                campaign.Cause
	CreatedAt, UpdatedAt time.Time

	entrance int64 // The place of runs that have yet to take a step.
	// forwards has, for each deleted step, the one at which its people go on.
	forwards map[int64]int64
	// How far Worker.Watch has come: the last day that a date trigger has handled, the last
	// sweep of a segment trigger, and when the rule that this sweep used was saved.
	checkedDay, sweptAt, ruleSince *time.Time
}

// Get returns an automation with the mails of its steps.
func Get(ctx context.Context, q db.Querier, id int64) (Automation, error) {
	a, err := getOne(ctx, q, id, "")
	if err != nil {
		return a, err
	}
	return a, a.loadMails(ctx, q)
}

// List returns every automation without its mails, by name.
func List(ctx context.Context, q db.Querier) ([]Automation, error) {
	return collect(ctx, q, `WHERE status <> 'deleted' ORDER BY fold(name), id`)
}

// listStarted returns the automations that people can enter, without their mails.
func listStarted(ctx context.Context, q db.Querier) ([]Automation, error) {
	return collect(ctx, q, `WHERE status IN ('live', 'paused') ORDER BY id`)
}

// lock returns an automation without its mails, and keeps it from changing and
// its runs from moving until tx ends.
func lock(ctx context.Context, tx pgx.Tx, id int64) (Automation, error) {
	return getOne(ctx, tx, id, `FOR NO KEY UPDATE`)
}

func getOne(ctx context.Context, q db.Querier, id int64, locking string) (Automation, error) {
	found, err := collect(ctx, q, `WHERE id = $1 AND status <> 'deleted' `+locking, id)
	if err != nil {
		return Automation{}, err
	}
	if len(found) == 0 {
		return Automation{}, problem.NotFound("automation.not_found")
	}
	return found[0], nil
}

func collect(ctx context.Context, q db.Querier, clauses string, args ...any) ([]Automation, error) {
	rows, _ := q.Query(ctx, `
		SELECT id, entrance, status, revision, pause_reason, created_at, updated_at, name, list_id, starts_on,
			repeat_after IS NOT NULL, coalesce(extract(day FROM repeat_after), 0)::int, stop_on_event, exit_segment_id,
			mailing, steps, forwards, checked_day, swept_at, rule_since, coalesce((SELECT brand_id FROM lists WHERE id = list_id), 0)
		FROM automations `+clauses, args...)
	found, err := pgx.CollectRows(rows, func(row pgx.CollectableRow) (a Automation, err error) {
		err = row.Scan(&a.ID, &a.entrance, &a.Status, &a.Revision, &a.Pause.Reason, &a.CreatedAt, &a.UpdatedAt, &a.Name, &a.ListID, &a.Trigger,
			&a.Repeat, &a.RepeatAfterDays, &a.StopOnEvent, &a.ExitSegmentID,
			&a.Mailing, &a.Steps, &a.forwards, &a.checkedDay, &a.sweptAt, &a.ruleSince, &a.BrandID)
		if a.Trigger.Yearly { // Its repeat comes from the trigger, and is not shown as a setting.
			a.Repeat, a.RepeatAfterDays = false, 0
		}
		return a, err
	})
	if err != nil {
		return nil, fmt.Errorf("read automations: %w", err)
	}
	return found, nil
}

func (a *Automation) loadMails(ctx context.Context, q db.Querier) error {
	mails, err := campaign.Automated(ctx, q, a.ID)
	for _, c := range mails {
		if step := a.Steps.byID(c.ID); step != nil {
			step.Mail = Mail{Document: c.Document, LayoutID: c.LayoutID}
		}
		if c.Pause.Reason != "" {
			a.Pause = c.Pause
		}
	}
	return err
}

// Campaign is the mail of a step, saved or not, as it is reviewed, previewed and stored.
func (a Automation) Campaign(step Step) campaign.Campaign {
	c := campaign.Campaign{ID: step.ID, AutomationID: a.ID, Status: campaign.Drafting}
	c.Document, c.LayoutID, c.Audience.ListIDs = step.Mail.Document, step.Mail.LayoutID, []int64{a.ListID}
	c.Audience.BrandID = a.BrandID
	c.From, c.ReplyTo, c.Track, c.UTM = a.From, a.ReplyTo, a.Track, a.UTM
	c.Name = fmt.Sprintf("%.*s", campaign.MaxName, a.Name+" · "+step.Mail.Subject())
	if a.Trigger.Type == OnEvent {
		c.DataFields = []string{EventField}
	}
	return c
}
