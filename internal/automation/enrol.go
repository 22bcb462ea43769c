package automation

import (
	"context"
	"fmt"
	"slices"
	"strconv"
	"time"

	"postlane/internal/access/staff"
	"postlane/internal/audience/segment"
	"postlane/internal/platform/db"
	"postlane/internal/platform/problem"
)

func enrol(ctx context.Context, q db.Querier, id int64, contactIDs []int64, mass bool, now time.Time) (entered int64, err error) {
	if err := q.QueryRow(ctx, `SELECT enrol($1, $2, $3, NULL, NULL, $4)`, id, contactIDs, mass, now).Scan(&entered); err != nil {
		return 0, fmt.Errorf("enrol people in automation %d: %w", id, err)
	}
	return entered, nil
}

// HasBacklog reports whether its trigger is a state that people can be in already.
func (a Automation) HasBacklog() bool {
	return slices.Contains([]TriggerType{OnSubscribed, OnTagged, OnSegment}, a.Trigger.Type)
}

// eachInBacklog visits those who are as the trigger asks, and have never entered.
func (a Automation) eachInBacklog(ctx context.Context, q db.Querier, visit func(ids []int64) error) error {
	people := segment.Subscribers{ListID: a.ListID}
	switch a.Trigger.Type {
	case OnSubscribed:
	case OnTagged:
		people.Rule = &segment.Rule{Match: segment.All, Conditions: []segment.Condition{{Subject: segment.OnTag, Operator: segment.Is, Value: a.Trigger.Tag}}}
	case OnSegment:
		saved, err := segment.Get(ctx, q, a.Trigger.SegmentID)
		if err != nil {
			return err
		}
		people.Rule = &saved.Rule
	default:
		return nil
	}
	return people.Each(ctx, q, func(ids []int64) error {
		err := q.QueryRow(ctx, `
			SELECT ARRAY(SELECT unnest($1::bigint[]) EXCEPT
				SELECT contact_id FROM automation_runs WHERE contact_id BETWEEN $3 AND $4 AND automation_id = $2)`,
			ids, a.ID, ids[0], ids[len(ids)-1]).Scan(&ids)
		if err != nil {
			return fmt.Errorf("find who has not entered automation %d: %w", a.ID, err)
		}
		return visit(ids)
	})
}

// Backlog counts the people whom Enrol would take.
func (a Automation) Backlog(ctx context.Context, q db.Querier) (count int64, err error) {
	err = a.eachInBacklog(ctx, q, func(ids []int64) error {
		count += int64(len(ids))
		return nil
	})
	return count, err
}

// CheckBacklog refuses a backlog that has grown past the count that the editor saw.
func (a Automation) CheckBacklog(ctx context.Context, q db.Querier, seen int64) error {
	count, err := a.Backlog(ctx, q)
	if err == nil && count > seen {
		return problem.Conflict("automation.backlog_grew", "People", strconv.FormatInt(count, 10))
	}
	return err
}

// Enrol starts a run for everybody in the backlog, of whom the editor has seen
// the count. It commits a batch at a time; doing it again finishes the work.
func (e Editor) Enrol(ctx context.Context, q db.Querier, id, seen int64, now time.Time) (total int64, err error) {
	a, err := one(ctx, q, id, "")
	if err != nil {
		return 0, err
	}
	if a.Status == Draft {
		return 0, problem.Conflict("automation.refused_draft")
	}
	if err := a.CheckBacklog(ctx, q, seen); err != nil {
		return 0, err
	}
	if err := staff.Audit(ctx, q, e.By, staff.Added, "automation.audit_backlog", fmt.Sprintf("%s (%d)", a.Name, seen)); err != nil {
		return 0, err
	}
	err = a.eachInBacklog(ctx, q, func(ids []int64) error {
		entered, err := enrol(ctx, q, id, ids, true, now)
		total += entered
		return err
	})
	return total, err
}

// Awaiting returns the automations that people can enter by being imported or added to a list.
func Awaiting(ctx context.Context, q db.Querier, listID int64) ([]Automation, error) {
	all, err := started(ctx, q)
	return slices.DeleteFunc(all, func(a Automation) bool {
		return !a.HasBacklog() || a.Trigger.Type == OnSubscribed && a.ListID != listID
	}), err
}
