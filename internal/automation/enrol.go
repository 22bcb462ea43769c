package automation

import (
	"context"
	"fmt"
	"slices"
	"strconv"
	"time"

	"github.com/jackc/pgx/v5"

	"postlane/internal/access/staff"
	"postlane/internal/audience/contact"
	"postlane/internal/audience/segment"
	"postlane/internal/audience/selection"
	"postlane/internal/platform/db"
	"postlane/internal/platform/problem"
)

func enrol(ctx context.Context, q db.Querier, id int64, contactIDs []int64, mass bool, now time.Time) error {
	if _, err := q.Exec(ctx, `SELECT enrol($1, $2, $3, NULL, NULL, $4)`, id, contactIDs, mass, now); err != nil {
		return fmt.Errorf("enrol people in automation %d: %w", id, err)
	}
	return nil
}

// HasBacklog reports whether people can meet its trigger before it starts, as subscribers of a list do.
func (a Automation) HasBacklog() bool {
	return slices.Contains([]TriggerType{OnSubscribed, OnTagged, OnSegment}, a.Trigger.Type)
}

// backlog selects those who already meet the trigger, and have never entered.
func (a Automation) backlog(ctx context.Context, q db.Querier) (selection.Set, error) {
	people := segment.Subscribers{ListID: a.ListID}
	switch a.Trigger.Type {
	case OnSubscribed:
	case OnTagged:
		people.Rule = &segment.Rule{Match: segment.All, Conditions: []segment.Condition{{Subject: segment.OnTag, Operator: segment.Is, Value: a.Trigger.Tag}}}
	case OnSegment:
		saved, err := segment.Get(ctx, q, a.Trigger.SegmentID)
		if err != nil {
			return selection.Set{}, err
		}
		people.Rule = &saved.Rule
	default:
		return selection.Set{Where: func(*selection.Query) string { return "false" }}, nil
	}
	set, err := people.Selection(ctx, q)
	if err != nil {
		return set, err
	}
	entered, areFew, err := a.entered(ctx, q)
	fits := set.Where
	set.Where = func(p *selection.Query) string {
		if areFew { // A scan without a join can be split between connections.
			return fits(p) + " AND " + selection.Not("c.id = ANY ("+p.IDs(entered)+")")
		}
		return fits(p) + " AND NOT EXISTS (SELECT FROM automation_runs WHERE contact_id = c.id AND place = ANY (" + p.IDs(a.places()) + "))"
	}
	return set, err
}

// entered returns those who have ever entered, if they are few.
func (a Automation) entered(ctx context.Context, q db.Querier) (ids []int64, areFew bool, err error) {
	err = q.QueryRow(ctx, `SELECT ARRAY(SELECT contact_id FROM automation_runs WHERE place = ANY ($1) LIMIT $2)`, a.places(), selection.Few).Scan(&ids)
	if err != nil {
		return nil, false, fmt.Errorf("read who has entered automation %d: %w", a.ID, err)
	}
	return ids, len(ids) < selection.Few, nil
}

// Backlog counts the people whom Enrol would take.
func (a Automation) Backlog(ctx context.Context, q db.Querier) (count int64, err error) {
	entered, areFew, err := a.entered(ctx, q)
	if err != nil {
		return 0, err
	}
	if areFew && a.Trigger.Type == OnSubscribed { // A list knows its size, which spares a scan.
		stayed, err := segment.Subscribers{ListID: a.ListID}.Among(ctx, q, entered)
		if err != nil {
			return 0, err
		}
		list, err := contact.GetList(ctx, q, a.ListID)
		return list.Counts.Subscribed - int64(len(stayed)), err
	}
	set, err := a.backlog(ctx, q)
	if err == nil {
		err = set.Sum(ctx, q, func(*selection.Query) string { return "count(*)" }, &count)
	}
	return count, err
}

// Enrol takes in everybody in the backlog, unless that has grown past the count
// that the editor saw. It only notes how many they are; the Worker lists them, and begins their runs.
func (e Editor) Enrol(ctx context.Context, q db.Querier, id, seen int64) (people int64, err error) {
	a, err := getOne(ctx, q, id, "")
	if err != nil {
		return 0, err
	}
	if a.Status == Draft {
		return 0, problem.Conflict("automation.refused_draft")
	}
	if people, err = a.Backlog(ctx, q); err != nil || people == 0 {
		return 0, err
	}
	if people > seen {
		return 0, problem.Conflict("automation.backlog_grew", "People", strconv.FormatInt(people, 10))
	}
	return people, pgx.BeginFunc(ctx, q, func(tx pgx.Tx) error {
		if _, err := lock(ctx, tx, id); err != nil {
			return err
		}
		// A second request replaces the first.
		_, err := tx.Exec(ctx, `
			WITH earlier AS (DELETE FROM automation_backlogs WHERE automation_id = $1) INSERT INTO automation_backlogs VALUES ($1, $2, '{}')`, id, people)
		if err != nil {
			return fmt.Errorf("note the backlog of automation %d: %w", id, err)
		}
		return staff.Audit(ctx, tx, e.By, staff.Added, "automation.audit_backlog", fmt.Sprintf("%s (%d)", a.Name, people))
	})
}

// isUnlisted holds for the row of automation_backlogs that Enrol writes, which has a count and no contacts.
const isUnlisted = `contact_ids = '{}'`

// listBacklog replaces Enrol's count with batches of as many people at most.
// Contacts that were imported in the moment between have the highest ids, and stay out.
func (a Automation) listBacklog(ctx context.Context, tx pgx.Tx) error {
	var people int
	err := tx.QueryRow(ctx, `
		WITH taken AS (DELETE FROM automation_backlogs WHERE automation_id = $1 AND `+isUnlisted+` RETURNING people)
		SELECT coalesce(sum(people), 0) FROM taken`, a.ID).Scan(&people)
	if err != nil {
		return fmt.Errorf("take the enrolment of automation %d: %w", a.ID, err)
	}
	set, err := a.backlog(ctx, tx)
	if err != nil || people == 0 {
		return err
	}
	var ids []int64
	err = set.Scan(ctx, tx, func(from string, _ *selection.Query) string { return "SELECT ARRAY(SELECT c.id " + from + ")" }, func(rows pgx.Rows) (err error) {
		ids, err = pgx.CollectOneRow(rows, pgx.RowTo[[]int64])
		return err
	})
	if err != nil {
		return err
	}
	slices.Sort(ids)
	statements := &pgx.Batch{}
	for batch := range slices.Chunk(ids[:min(people, len(ids))], batchSize) {
		statements.Queue(`INSERT INTO automation_backlogs VALUES ($1, $2, $3)`, a.ID, len(batch), batch)
	}
	if err := tx.SendBatch(ctx, statements).Close(); err != nil {
		return fmt.Errorf("list the backlog of automation %d: %w", a.ID, err)
	}
	return nil
}

// admitBacklog begins the runs of one batch of those who are listed, unless they have entered since.
func (a Automation) admitBacklog(ctx context.Context, tx pgx.Tx, now time.Time) error {
	var ids []int64
	err := tx.QueryRow(ctx, `
		WITH taken AS (
			DELETE FROM automation_backlogs WHERE ctid = (
				SELECT ctid FROM automation_backlogs WHERE automation_id = $1 AND NOT `+isUnlisted+` LIMIT 1) RETURNING contact_ids
		)
		SELECT ARRAY(SELECT id FROM taken, unnest(contact_ids) id
			WHERE NOT EXISTS (SELECT FROM automation_runs WHERE (contact_id, automation_id) = (id, $1) OFFSET 0))`, a.ID).Scan(&ids)
	if err != nil {
		return fmt.Errorf("take a batch of the backlog of automation %d: %w", a.ID, err)
	}
	return enrol(ctx, tx, a.ID, ids, true, now)
}

func (a Automation) entering(ctx context.Context, q db.Querier) (people int64, err error) {
	if err := q.QueryRow(ctx, `SELECT coalesce(sum(people), 0) FROM automation_backlogs WHERE automation_id = $1`, a.ID).Scan(&people); err != nil {
		return 0, fmt.Errorf("count who is entering automation %d: %w", a.ID, err)
	}
	return people, nil
}

// Awaiting returns the automations that people can enter by being imported or added to a list.
func Awaiting(ctx context.Context, q db.Querier, listID int64) ([]Automation, error) {
	all, err := listStarted(ctx, q)
	return slices.DeleteFunc(all, func(a Automation) bool {
		return !a.HasBacklog() || a.Trigger.Type == OnSubscribed && a.ListID != listID
	}), err
}
