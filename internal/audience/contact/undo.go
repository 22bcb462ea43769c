package contact

import (
	"context"
	"slices"

	"github.com/jackc/pgx/v5"

	"postlane/internal/access/staff"
	"postlane/internal/audience/history"
	"postlane/internal/audience/suppression"
	"postlane/internal/audience/task"
	"postlane/internal/platform/db"
)

// Undo takes back the status changes of an import or a bulk action, and returns
// how many people that changes on a list, and how many suppressions it lifts.
//
// A status becomes what the last event outside any undone action says. So what
// a reader, or anybody else, has said since stays.
func Undo(ctx context.Context, q db.Querier, action history.Action, by staff.Actor) (changed, lifted int64, err error) {
	t := &undoTask{Action: action, By: by}
	err = task.Run(ctx, q, t, nil)
	return t.changed, t.lifted, err
}

type undoTask struct {
	Action history.Action
	By     staff.Actor

	changed, lifted int64
}

func (*undoTask) Kind() string { return "undo" }

func (t *undoTask) Do(ctx context.Context, q db.Querier, _ task.Save) error {
	action, by := t.Action, t.By
	cause := history.Cause{Source: history.ByUndo, Detail: by.Name, ActionID: action.ID}
	if action.Kind == history.Import {
		cause.Source = history.ByImportUndo
	}
	ids, err := history.BeginUndo(ctx, q, action.ID)
	if err != nil {
		return err
	}
	for batch := range slices.Chunk(ids, BatchSize) {
		err := suppression.Exclusively(ctx, q, func(tx pgx.Tx) error {
			contacts, err := byIDs(ctx, tx, batch)
			if err != nil {
				return err
			}
			pasts, err := history.ListEvents(ctx, tx, batch)
			if err != nil {
				return err
			}
			count, err := editAll(ctx, tx, cause, contacts, func(e *edit) { e.undo(action.ID, pasts[e.ID]) })
			t.changed += int64(count)
			return err
		})
		if err != nil {
			return err
		}
	}
	// Suppressions are lifted last. Otherwise a campaign could reach someone whose
	// subscription is about to be undone.
	if t.lifted, err = suppression.Undo(ctx, q, cause); err != nil {
		return err
	}
	return pgx.BeginFunc(ctx, q, func(tx pgx.Tx) error {
		if err := history.FinishUndo(ctx, tx, action.ID); err != nil {
			return err
		}
		return staff.Audit(ctx, tx, by, staff.Undid, "history.audit_"+string(action.Kind), action.ListName)
	})
}

func (e *edit) undo(actionID int64, events past) {
	for i, event := range events {
		if event.ActionID != actionID || event.ListDeleted {
			continue
		}
		status := events.outcomes(event.ListID)[0]
		switch now := e.saidOn(event.ListID); {
		case status == Subscribed && now == Unlisted && e.before.leftEverything() && events[i:].hasSettledOptOut():
			// They have since unsubscribed from everything, so the undo must not subscribe them again.
		case status == Unlisted && now == Unsubscribed && events.leftADeletedList():
			// This may be the only record of that opt-out.
		default:
			e.set(event.ListID, status)
		}
	}
}

// past is a contact's list events, oldest first.
type past []history.ListEvent

// outcomes returns the status that the events give on a list, followed by
// those that undoing actions could still bring back.
func (p past) outcomes(listID int64) (statuses []Status) {
	var original Status
	for _, event := range slices.Backward(p) {
		if event.ListID != listID {
			continue
		}
		if event.Force != history.Void {
			statuses = append(statuses, Status(event.Status))
		}
		if event.Force == history.Settled {
			return statuses
		}
		original = Status(event.Was)
	}
	if original == "" {
		return nil
	}
	return append(statuses, original)
}

// restorable returns the lists to which an undo could subscribe the contact.
func (p past) restorable() (listIDs []int64) {
	for _, event := range p {
		if event.Force != history.Settled && !event.ListDeleted && slices.Contains(p.outcomes(event.ListID), Subscribed) {
			listIDs = append(listIDs, event.ListID)
		}
	}
	return listIDs
}

func (p past) hasSettledOptOut() bool {
	return slices.ContainsFunc(p, func(event history.ListEvent) bool {
		return event.Force == history.Settled && Status(event.Status) == Unsubscribed
	})
}

func (p past) leftADeletedList() bool {
	left := map[int64]bool{}
	for _, event := range p {
		if event.ListDeleted && event.Force != history.Void && Status(event.Status) != Unlisted {
			left[event.ListID] = Status(event.Status) == Unsubscribed
		}
	}
	for _, hasLeft := range left {
		if hasLeft {
			return true
		}
	}
	return false
}

// restorableLists is past.restorable for one contact. A reader who leaves must
// leave these too, or an undo would bring them back.
func restorableLists(ctx context.Context, q db.Querier, id int64) ([]int64, error) {
	pasts, err := history.ListEvents(ctx, q, []int64{id})
	return past(pasts[id]).restorable(), err
}

// say is set for a status that somebody has asked for. If the contact has that status already, the
// request may still need an event, so that undoing an earlier action does not take it away.
func (e *edit) say(listID int64, status Status) {
	if e.before.saidOn(listID) == status {
		e.restated = append(e.restated, listID)
	}
	e.set(listID, status)
}

// dropNeedlessRestatements keeps only those that an undo could otherwise
// overrule, so that doing something twice writes no second event.
func dropNeedlessRestatements(ctx context.Context, tx pgx.Tx, actionID int64, edits []*edit) error {
	var ids []int64
	for _, e := range edits {
		if len(e.restated) > 0 {
			ids = append(ids, e.ID)
		}
	}
	if len(ids) == 0 {
		return nil
	}
	pasts, err := history.ListEvents(ctx, tx, ids)
	for _, e := range edits {
		events := past(pasts[e.ID])
		e.restated = slices.DeleteFunc(e.restated, func(listID int64) bool {
			differs := func(status Status) bool { return status != e.saidOn(listID) }
			byThisAction := func(event history.ListEvent) bool { return event.ListID == listID && event.ActionID == actionID }
			return !slices.ContainsFunc(events.outcomes(listID), differs) || actionID != 0 && slices.ContainsFunc(events, byThisAction)
		})
	}
	return err
}

// Memberships returns a contact's status on each of their lists, ignoring any suppression. A
// list that staff took them off, and may yet undo that, counts as subscribed.
func Memberships(ctx context.Context, q db.Querier, id int64) (map[int64]Status, error) {
	c, err := Get(ctx, q, id)
	if err != nil {
		return nil, err
	}
	statuses := map[int64]Status{}
	for _, listID := range c.ListIDs() {
		statuses[listID] = c.saidOn(listID)
	}
	restorable, err := restorableLists(ctx, q, id)
	for _, listID := range restorable {
		statuses[listID] = Subscribed
	}
	return statuses, err
}
