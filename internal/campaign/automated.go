package campaign

import (
	"context"
	"fmt"

	"github.com/jackc/pgx/v5"

	"postlane/internal/platform/db"
	"postlane/internal/platform/problem"
	"postlane/internal/sending/delivery"
)

// The mail of an automation's step is a campaign without a fan-out. Its
// automation adds its mails as people come, and alone changes it. It is sending
// while any of them waits, and finished in between. It has no Snapshot, so it
// always uses today's layout and brand.

// standsAlone is the SQL condition for a campaign that belongs to no automation.
const standsAlone = `automation_id IS NULL`

func errAutomated() error { return problem.Conflict("automation.owns_mail") }

// Automated returns the mails of an automation's steps.
func Automated(ctx context.Context, q db.Querier, automationID int64) ([]Campaign, error) {
	rows, _ := q.Query(ctx, `SELECT `+wholeColumns+` FROM campaigns WHERE automation_id = $1 AND status <> 'cancelled'`, automationID)
	mails, err := pgx.CollectRows(rows, scan)
	if err != nil {
		return nil, fmt.Errorf("read the mails of automation %d: %w", automationID, err)
	}
	return mails, nil
}

// AutomationsWith returns the automations that have a mail in this layout, or with
// this text anywhere in it. Either may be zero.
func AutomationsWith(ctx context.Context, q db.Querier, layoutID int64, text string) (ids []int64, err error) {
	err = q.QueryRow(ctx, `
		SELECT ARRAY(SELECT automation_id FROM campaigns WHERE automation_id IS NOT NULL
			AND (layout_id = nullif($1::bigint, 0) OR $2 <> '' AND strpos(concat(bodies, variants), $2) > 0))`, layoutID, text).Scan(&ids)
	if err != nil {
		return nil, fmt.Errorf("search the mails of automations: %w", err)
	}
	return ids, nil
}

// SaveAutomated stores a step's mail under the step's id. A new one is a draft.
func SaveAutomated(ctx context.Context, tx pgx.Tx, c Campaign) error {
	d, err := c.tidy()
	if err != nil {
		return err
	}
	args := d.values()
	args["id"], args["automation_id"] = c.ID, c.AutomationID
	_, err = tx.Exec(ctx, `
		WITH added AS (
			INSERT INTO campaigns (id, automation_id, fanned_out, `+draftColumns+`) VALUES (@id, @automation_id, true, `+draftValues+`)
			ON CONFLICT (id) DO NOTHING
		)
		UPDATE campaigns SET (`+draftColumns+`) = (`+draftValues+`), updated_at = now(), revision = revision + 1
		WHERE id = @id AND (`+draftColumns+`) IS DISTINCT FROM (`+draftValues+`)`, args)
	if err != nil {
		return fmt.Errorf("store the mail of step %d: %w", c.ID, err)
	}
	return nil
}

// DropAutomated cancels the mails of deleted steps. Those that have started
// stay, for the links in what they sent.
func DropAutomated(ctx context.Context, tx pgx.Tx, ids []int64) error {
	if _, err := tx.Exec(ctx, `DELETE FROM campaigns WHERE id = ANY ($1) AND started_at IS NULL`, ids); err != nil {
		return fmt.Errorf("delete the mails of steps: %w", err)
	}
	_, err := change(ctx, tx, `status = 'cancelled', ended_at = now(), clearing = true, `+noCause+` WHERE id = ANY ($1) AND status <> 'cancelled'`, ids)
	return err
}

// OpenAutomated sets an automation's mails to sending, if they have one of these statuses.
func OpenAutomated(ctx context.Context, tx pgx.Tx, automationID int64, from ...Status) error {
	_, err := change(ctx, tx, `status = 'sending', started_at = coalesce(started_at, now()), ended_at = NULL, `+noCause+`
		WHERE automation_id = $1 AND status = ANY ($2)`, automationID, from)
	return err
}

// PauseAutomated holds all of an automation's mails. With a reason, the admins get one notice.
func PauseAutomated(ctx context.Context, tx pgx.Tx, automationID int64, reason Reason) error {
	_, err := change(ctx, tx, `status = 'paused', pause_reason = $2, notice_due = $2 <> '' AND id = (
			SELECT min(id) FROM campaigns WHERE automation_id = $1 AND status IN ('sending', 'finished'))
		WHERE automation_id = $1 AND status IN ('sending', 'finished')`, automationID, reason)
	return err
}

// PausedAutomations returns the automations of which a mail is paused.
func PausedAutomations(ctx context.Context, q db.Querier) (ids []int64, err error) {
	if err := q.QueryRow(ctx, `SELECT ARRAY(SELECT automation_id FROM campaigns WHERE status = 'paused' AND NOT `+standsAlone+`)`).Scan(&ids); err != nil {
		return nil, fmt.Errorf("find the paused mails of automations: %w", err)
	}
	return ids, nil
}

// SendAutomated adds mails to a step. The SourceID of each is the round of its run.
func SendAutomated(ctx context.Context, tx pgx.Tx, id int64, priority delivery.Priority, contactIDs []int64, addresses []string, rounds []int64) error {
	// This also takes the lock that keeps the Worker from finishing it on older counts.
	_, err := tx.Exec(ctx, `
		UPDATE campaigns SET status = CASE status WHEN 'finished' THEN 'sending' ELSE status END, ended_at = NULL WHERE id = $1 AND status <> 'paused'`, id)
	if err != nil {
		return fmt.Errorf("reopen the mail of step %d: %w", id, err)
	}
	return delivery.AddAutomated(ctx, tx, delivery.Stream{ID: id, Priority: priority}, contactIDs, addresses, rounds)
}
