package staff

import (
	"context"
	"fmt"
	"time"

	"github.com/jackc/pgx/v5"

	"postlane/internal/platform/db"
)

// Actor is who did something.
type Actor struct {
	Kind string // "member", "key" or "server".
	Name string
}

// Actor names the member in the audit log.
func (m Member) Actor() Actor { return Actor{Kind: "member", Name: m.Email} }

// Actor names the key in the audit log.
func (k Key) Actor() Actor { return Actor{Kind: "key", Name: k.Name} }

// Operator is whoever runs a command or sets a variable on the server.
func Operator() Actor { return Actor{Kind: "server"} }

// Action is what an Actor did.
type Action string

// The actions that the audit log records.
const (
	Sent      Action = "sent"
	Scheduled Action = "scheduled"
	Started   Action = "started"
	Paused    Action = "paused"
	Resumed   Action = "resumed"
	Cancelled Action = "cancelled"
	Exported  Action = "exported"
	Imported  Action = "imported"
	Deleted   Action = "deleted"
	Erased    Action = "erased"
	Created   Action = "created"
	Changed   Action = "changed"
	Revoked   Action = "revoked"
	Invited   Action = "invited"
	Recovered Action = "recovered"
	Accepted  Action = "accepted"
	Used      Action = "used"

	// Of many contacts' subscriptions:
	Added        Action = "added"
	Moved        Action = "moved"
	Removed      Action = "removed"
	Unsubscribed Action = "unsubscribed"
	Undid        Action = "undid"
)

// Saved is the Action of saving a thing that had this id, which is 0 for a new one.
func Saved(id int64) Action {
	if id == 0 {
		return Created
	}
	return Changed
}

// Actions lists every Action.
func Actions() []Action {
	return []Action{
		Sent, Scheduled, Started, Paused, Resumed, Cancelled, Exported, Imported,
		Deleted, Erased, Created, Changed, Revoked, Invited, Accepted, Recovered, Used,
		Added, Moved, Removed, Unsubscribed, Undid,
	}
}

// Entry is one line of the audit log.
type Entry struct {
	ID     int64
	At     time.Time
	Actor  Actor
	Action Action
	Noun   string // The catalog id of the kind of thing acted on.
	Name   string
}

// Audit records an action; noun is the catalog id of the kind of thing acted
// on. The log is never erased, so name must not be a reader's address.
func Audit(ctx context.Context, q db.Querier, by Actor, action Action, noun, name string) error {
	_, err := q.Exec(ctx, `INSERT INTO audit_log (actor_kind, actor, action, noun, name) VALUES ($1, $2, $3, $4, left($5, 300))`,
		by.Kind, by.Name, action, noun, name)
	if err != nil {
		return fmt.Errorf("write the audit log: %w", err)
	}
	return nil
}

// AuditLog returns entries, newest first. An empty action stands for all, and
// a zero olderThan, which is an entry's id, for the newest.
func AuditLog(ctx context.Context, q db.Querier, action Action, olderThan int64, limit int) ([]Entry, error) {
	rows, _ := q.Query(ctx, `
		SELECT id, at, actor_kind, actor, action, noun, name FROM audit_log
		WHERE ($1 = '' OR action = $1) AND ($2::bigint = 0 OR id < $2)
		ORDER BY id DESC LIMIT $3`, action, olderThan, limit)
	entries, err := pgx.CollectRows(rows, func(row pgx.CollectableRow) (Entry, error) {
		var e Entry
		err := row.Scan(&e.ID, &e.At, &e.Actor.Kind, &e.Actor.Name, &e.Action, &e.Noun, &e.Name)
		return e, err
	})
	if err != nil {
		return nil, fmt.Errorf("read the audit log: %w", err)
	}
	return entries, nil
}
