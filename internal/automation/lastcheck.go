package automation

import (
	"context"
	"fmt"

	"github.com/jackc/pgx/v5"

	"postlane/internal/platform/db"
	"postlane/internal/platform/problem"
	"postlane/internal/sending/delivery"
	"postlane/internal/writing/render"
)

// CheckResult says whether one mail of a step may go, and with which data.
type CheckResult struct {
	Exited bool          // Its run has ended, so it is skipped.
	Hold   bool          // The exit rule cannot be checked, so it waits.
	Fields render.Fields // What it reads besides the contact's own.
}

// LastCheck applies an automation's exit rules to mails that are about to be
// sent, and returns a CheckResult for each, by its id. Consent is checked as for any newsletter.
func LastCheck(ctx context.Context, q db.Querier, id int64, mails []delivery.Mail) (map[int64]CheckResult, error) {
	ids := make([]int64, len(mails))
	for i, mail := range mails {
		ids[i] = mail.ContactID
	}
	type round struct{ contactID, number int64 }
	var r round
	var data string
	a, open := Automation{ID: id}, map[round]render.Fields{}
	// A mail that failed can be retried after its run has finished.
	rows, _ := q.Query(ctx, `
		SELECT a.list_id, a.exit_segment_id, contact_id, round, coalesce(data, '')
		FROM (SELECT list_id, exit_segment_id FROM automations WHERE id = $1 LIMIT 1) a, automation_runs
		WHERE contact_id = ANY ($2) AND automation_id = $1 AND (`+isUnderWay+` OR state = 'finished')`, id, ids)
	_, err := pgx.ForEachRow(rows, []any{&a.ListID, &a.ExitSegmentID, &r.contactID, &r.number, &data}, func() error {
		open[r] = eventFields(data)
		return nil
	})
	if err != nil {
		return nil, fmt.Errorf("check the runs of automation %d: %w", id, err)
	}
	exiting, err := a.inSegment(ctx, q, a.ExitSegmentID, ids)
	_, broken := problem.As(err)
	if err != nil && !broken {
		return nil, err
	}
	results := make(map[int64]CheckResult, len(mails))
	for _, mail := range mails {
		fields, isOpen := open[round{mail.ContactID, mail.SourceID}]
		results[mail.ID] = CheckResult{Exited: !isOpen || exiting[mail.ContactID] != "", Hold: broken, Fields: fields}
	}
	return results, nil
}
