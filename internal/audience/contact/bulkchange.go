package contact

import (
	"context"
	"errors"
	"strconv"

	"github.com/jackc/pgx/v5"

	"postlane/internal/access/staff"
	"postlane/internal/audience/history"
	"postlane/internal/platform/db"
	"postlane/internal/platform/locale"
	"postlane/internal/platform/problem"
)

// BulkKind is one of the constants below, or a history.ActionKind that changes lists.
type BulkKind string

// The bulk changes that cannot be undone.
const (
	BulkTag      BulkKind = "tag"
	BulkUntag    BulkKind = "untag"
	BulkLanguage BulkKind = "language"
	BulkDelete   BulkKind = "delete"
)

// listChanges are the kinds that change statuses, as the audit log names them.
var listChanges = map[history.ActionKind]staff.Action{
	history.Add: staff.Added, history.Move: staff.Moved, history.Remove: staff.Removed, history.Unsubscribe: staff.Unsubscribed,
}

// ChangesLists reports whether the kind needs a list, and can be undone.
func (k BulkKind) ChangesLists() bool { return listChanges[history.ActionKind(k)] != "" }

// BulkChange is what a Bulk does to each contact.
type BulkChange struct {
	Kind     BulkKind
	ListID   int64
	Tags     []string    // Commas separate tags too.
	Language locale.Lang // "" takes it away.
}

// Do makes a change, and audits it if it changes lists or deletes. It does not
// stop halfway because a client has tired of waiting. ActionID is as in ChangeLists.
func (b Bulk) Do(ctx context.Context, q db.Querier, by staff.Actor, c BulkChange) (changed, actionID int64, err error) {
	ctx = context.WithoutCancel(ctx)
	audit := func(action staff.Action, suffix string) error {
		if changed == 0 {
			return nil
		}
		return staff.Audit(ctx, q, by, action, "audience.audit_contacts", "× "+strconv.FormatInt(changed, 10)+suffix)
	}
	change, err := b.editFor(ctx, q, c)
	switch {
	case err != nil:
		return 0, 0, err
	case c.Kind == BulkDelete:
		changed, err = b.Delete(ctx, q)
		return changed, 0, errors.Join(err, audit(staff.Deleted, ""))
	case c.Kind.ChangesLists():
		list, err := GetList(ctx, q, c.ListID)
		if err != nil {
			return 0, 0, err
		}
		changed, actionID, err = b.ChangeLists(ctx, q, history.ActionKind(c.Kind), list.ID)
		return changed, actionID, errors.Join(err, audit(listChanges[history.ActionKind(c.Kind)], ", "+list.Name))
	}
	changed, err = b.each(ctx, q, func(tx pgx.Tx, contacts []Contact) (int, error) { return editAll(ctx, tx, b.Consent, contacts, change) })
	return changed, 0, err
}

// Count returns how many contacts Do would change.
func (b Bulk) Count(ctx context.Context, q db.Querier, c BulkChange) (changed int64, err error) {
	change, err := b.editFor(ctx, q, c)
	if err != nil {
		return 0, err
	}
	s, err := b.Filter.selection(ctx, q)
	if err != nil {
		return 0, err
	}
	err = eachBatch(ctx, q, s, func(batch []Contact) error {
		for _, person := range batch {
			e := editing(person)
			if change(e); e.changed() || c.Kind == BulkDelete {
				changed++
			}
		}
		return nil
	})
	return changed, err
}

// editFor checks a change, and returns what it does to one contact who stays.
func (b Bulk) editFor(ctx context.Context, q db.Querier, c BulkChange) (func(*edit), error) {
	switch c.Kind {
	case BulkTag:
		tags, err := someTags(c.Tags)
		return func(e *edit) { e.Tags = withTags(e.Tags, tags...) }, err
	case BulkUntag:
		tags, err := someTags(c.Tags)
		return func(e *edit) { e.untag(tags...) }, err
	case BulkLanguage:
		lang, err := ParseLanguage(string(c.Language))
		return func(e *edit) { e.Language = lang }, err
	case BulkDelete:
		return func(*edit) {}, nil
	}
	if !c.Kind.ChangesLists() {
		return nil, problem.Invalid("change", "audience.choose_change")
	}
	if err := CheckLists(ctx, q, "list_id", []int64{c.ListID}); err != nil {
		return nil, err
	}
	return b.listChange(ctx, q, history.ActionKind(c.Kind), c.ListID)
}

func someTags(typed []string) ([]string, error) {
	tags, err := cleanTags(typed)
	if err == nil && len(tags) == 0 {
		return nil, problem.Invalid("tags", "contact.tag_missing")
	}
	return tags, err
}
