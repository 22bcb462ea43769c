package history

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/jackc/pgx/v5"

	"postlane/internal/platform/db"
	"postlane/internal/platform/problem"
)

// ActionKind is what staff did to many people at once.
type ActionKind string

// The kinds of action.
const (
	Import      ActionKind = "import"
	Add         ActionKind = "add"
	Move        ActionKind = "move"
	Remove      ActionKind = "remove"
	Unsubscribe ActionKind = "unsubscribe"
)

// ActionState says whether an action has been undone.
type ActionState string

// The states of an action.
const (
	Standing ActionState = "standing"
	Undoing  ActionState = "undoing" // begun, and perhaps interrupted
	Undone   ActionState = "undone"
)

// isRecent is the condition, on status_actions, for the week in which an action can be undone.
const isRecent = `created_at > now() - interval '7 days'`

// Action is an import or a bulk action. Its status changes can be undone
// together, for a week.
type Action struct {
	ID        int64
	Kind      ActionKind
	ListName  string
	Detail    string // the file, or the member of staff
	People    int64  // of whose status it said something
	State     ActionState
	CreatedAt time.Time
	CanUndo   bool
}

// BeginAction returns the id to put in the Cause of a new action's events.
// They start automations only if it enrols.
func BeginAction(ctx context.Context, q db.Querier, kind ActionKind, listName, detail string, enrols bool) (id int64, err error) {
	err = q.QueryRow(ctx, `
		INSERT INTO status_actions (kind, list_name, detail, enrols) VALUES ($1, $2, $3, $4) RETURNING id`, kind, listName, detail, enrols).Scan(&id)
	if err != nil {
		return 0, fmt.Errorf("begin an action: %w", err)
	}
	return id, nil
}

// CountPeople adds a batch to an action. It refuses one whose undo has begun,
// which so stops an action that is still running.
func CountPeople(ctx context.Context, tx pgx.Tx, id int64, people int) error {
	tag, err := tx.Exec(ctx, `UPDATE status_actions SET people = people + $2 WHERE id = $1 AND state = 'standing'`, id, people)
	if err != nil {
		return fmt.Errorf("count the people of action %d: %w", id, err)
	}
	if tag.RowsAffected() == 0 {
		return problem.Conflict("history.undone_meanwhile")
	}
	return nil
}

const selectActions = `
	SELECT id, kind, list_name, detail, people, state, created_at,
	       state = 'undoing' OR state = 'standing' AND people > 0 AND ` + isRecent + `
	FROM status_actions `

// GetAction returns one action.
func GetAction(ctx context.Context, q db.Querier, id int64) (Action, error) {
	rows, _ := q.Query(ctx, selectActions+`WHERE id = $1`, id)
	action, err := pgx.CollectOneRow(rows, pgx.RowToStructByPos[Action])
	if errors.Is(err, pgx.ErrNoRows) {
		return Action{}, problem.NotFound("history.action_not_found")
	} else if err != nil {
		return Action{}, fmt.Errorf("read action %d: %w", id, err)
	}
	return action, nil
}

// RecentActions returns the last week's actions, newest first.
func RecentActions(ctx context.Context, q db.Querier, offset, limit int) ([]Action, error) {
	rows, _ := q.Query(ctx, selectActions+`
		WHERE people > 0 AND (`+isRecent+` OR state = 'undoing') ORDER BY id DESC OFFSET $1 LIMIT $2`, offset, limit)
	actions, err := pgx.CollectRows(rows, pgx.RowToStructByPos[Action])
	if err != nil {
		return nil, fmt.Errorf("read the recent actions: %w", err)
	}
	return actions, nil
}

// BeginUndo makes an action's events count no more, and returns the contacts
// whose lists it spoke of. An undo that was interrupted can begin again.
func BeginUndo(ctx context.Context, q db.Querier, id int64) (contactIDs []int64, err error) {
	tag, err := q.Exec(ctx, `
		UPDATE status_actions SET state = 'undoing'
		WHERE id = $1 AND (state = 'undoing' OR state = 'standing' AND `+isRecent+`)`, id)
	if err != nil {
		return nil, fmt.Errorf("begin to undo action %d: %w", id, err)
	}
	if tag.RowsAffected() == 0 {
		return nil, problem.Conflict("history.cannot_undo")
	}
	err = pgx.BeginFunc(ctx, q, func(tx pgx.Tx) error {
		// The planner distrusts an index of block ranges until it has statistics on it.
		if _, err := tx.Exec(ctx, `SET LOCAL enable_seqscan = off; SET LOCAL enable_indexscan = off`); err != nil {
			return err
		}
		return tx.QueryRow(ctx, `
			SELECT ARRAY(SELECT DISTINCT contact_id FROM contact_events WHERE action_id = $1 AND kind = 'list' ORDER BY 1)`, id).Scan(&contactIDs)
	})
	if err != nil {
		return nil, fmt.Errorf("find the contacts of action %d: %w", id, err)
	}
	return contactIDs, nil
}

// FinishUndo records that all of an action has been taken back.
func FinishUndo(ctx context.Context, q db.Querier, id int64) error {
	if _, err := q.Exec(ctx, `UPDATE status_actions SET state = 'undone' WHERE id = $1 AND state = 'undoing'`, id); err != nil {
		return fmt.Errorf("finish undoing action %d: %w", id, err)
	}
	return nil
}

// Force says whether a ListEvent counts.
type Force string

// The forces of an event.
const (
	Settled     Force = "settled"     // for good
	Provisional Force = "provisional" // unless its action is undone
	Void        Force = "void"        // its action has been undone, or it is that undo
)

// ListEvent is as much of an OnList event as an undo needs.
type ListEvent struct {
	ListID, ActionID int64
	Was, Status      string
	Force            Force
	ListDeleted      bool
}

// ListEvents returns each contact's OnList events, oldest first.
func ListEvents(ctx context.Context, q db.Querier, contactIDs []int64) (map[int64][]ListEvent, error) {
	events := make(map[int64][]ListEvent, len(contactIDs))
	var contactID int64
	var e ListEvent
	rows, _ := q.Query(ctx, `
		SELECT contact_id, list_id, coalesce(action_id, 0), coalesce(was, 'unlisted'), status,
		       CASE WHEN state <> 'standing' THEN 'void' WHEN `+isRecent+` THEN 'provisional' ELSE 'settled' END,
		       list_id NOT IN (SELECT id FROM lists)
		FROM contact_events e LEFT JOIN status_actions a ON a.id = action_id
		WHERE contact_id = ANY ((SELECT $1::bigint[])::bigint[]) AND e.kind = 'list' ORDER BY e.id`, contactIDs)
	_, err := pgx.ForEachRow(rows, []any{&contactID, &e.ListID, &e.ActionID, &e.Was, &e.Status, (*string)(&e.Force), &e.ListDeleted}, func() error {
		events[contactID] = append(events[contactID], e)
		return nil
	})
	if err != nil {
		return nil, fmt.Errorf("read the contacts' list events: %w", err)
	}
	return events, nil
}
