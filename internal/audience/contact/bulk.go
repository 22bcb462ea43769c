package contact

import (
	"context"
	"fmt"
	"slices"

	"github.com/jackc/pgx/v5"

	"postlane/internal/audience/history"
	"postlane/internal/platform/db"
	"postlane/internal/platform/problem"
)

// Bulk changes all the contacts that a filter takes.
type Bulk struct {
	Filter  Filter
	Enrols  bool // A change of lists starts automations.
	Consent history.Cause
}

func (b Bulk) listChange(ctx context.Context, q db.Querier, kind history.ActionKind, listID int64) (func(*edit), error) {
	from := b.Filter.ListID
	switch kind {
	case history.Add:
		brandLists, err := listsBeside(ctx, q, listID)
		return func(e *edit) {
			e.brandLists = brandLists
			e.add(from, listID)
		}, err
	case history.Move:
		if from == 0 || from == listID {
			return nil, problem.Invalid("list_id", "history.move_where")
		}
		return func(e *edit) { e.move(from, listID) }, nil
	case history.Remove:
		return func(e *edit) { e.remove(listID) }, nil
	case history.Unsubscribe:
		return func(e *edit) { e.unsubscribe(listID) }, nil
	default:
		return nil, fmt.Errorf("%q is no change to lists", kind)
	}
}

// add undoes no opt-out and confirms nobody, like an import. Someone picked
// from a list gets no better status than they have there.
func (e *edit) add(from, to int64) {
	switch said := e.saidOn(from); {
	case said == Unsubscribed || e.leftEverything() || e.leftAllOf(e.brandLists):
	case said == Unconfirmed:
		e.enrol(to, Unconfirmed)
	default:
		e.enrol(to, e.statusUnasked(to))
	}
}

// move carries a status to another list, unless the person has subscribed to
// that list or left it.
func (e *edit) move(from, to int64) {
	switch said, there := e.saidOn(from), e.saidOn(to); {
	case said == Unlisted:
	case there == Unlisted, there == said, there == Unconfirmed && said == Subscribed:
		e.say(to, said)
	}
	e.remove(from)
}

// remove leaves those who unsubscribed on the list as such, or the next import
// would subscribe them.
func (e *edit) remove(listID int64) {
	if e.saidOn(listID) != Unsubscribed {
		e.set(listID, Unlisted)
	}
}

func (e *edit) unsubscribe(listID int64) {
	if e.saidOn(listID) != Unlisted {
		e.say(listID, Unsubscribed)
	}
}

func (e *edit) untag(tags ...string) {
	e.Tags = slices.DeleteFunc(e.Tags, func(tag string) bool { return hasTag(tags, tag) })
}

func editAll(ctx context.Context, tx pgx.Tx, consent history.Cause, contacts []Contact, change func(*edit)) (int, error) {
	edits := make([]*edit, len(contacts))
	for i, c := range contacts {
		edits[i] = editing(c)
		change(edits[i])
	}
	return store(ctx, tx, consent, edits)
}

func idsOf(contacts []Contact) []int64 {
	ids := make([]int64, len(contacts))
	for i, c := range contacts {
		ids[i] = c.ID
	}
	return ids
}
