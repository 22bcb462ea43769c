package contact

import (
	"cmp"
	"context"
	"slices"
	"strconv"

	"github.com/jackc/pgx/v5"

	"postlane/internal/access/staff"
	"postlane/internal/audience/history"
	"postlane/internal/audience/task"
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

// Do makes a change as a task, and audits it if it changes lists or deletes. It
// returns how many contacts it changed and, for a change of lists, the id of the
// history.Action by which that can be undone.
func (b Bulk) Do(ctx context.Context, q db.Querier, by staff.Actor, c BulkChange) (changed, actionID int64, err error) {
	t := &bulkTask{Bulk: b, Change: c, By: by}
	err = task.Run(ctx, q, t, func(tx pgx.Tx) error {
		if _, err := b.editFor(ctx, tx, c); err != nil || !c.Kind.ChangesLists() {
			return err
		}
		list, err := GetList(ctx, tx, c.ListID)
		if err != nil {
			return err
		}
		t.ListName = list.Name
		t.Bulk.Consent.ActionID, err = history.BeginAction(ctx, tx, history.ActionKind(c.Kind), list.Name, b.Consent.Detail, b.Enrols)
		return err
	})
	return t.Changed, t.Bulk.Consent.ActionID, err
}

type bulkTask struct {
	Bulk     Bulk
	Change   BulkChange
	By       staff.Actor
	ListName string
	LastID   int64 // of the contacts so far
	Changed  int64

	members func(segmentID int64) *Selector // A stored filter has only its segment's id.
}

func (*bulkTask) Kind() string { return "bulk" }

func (t *bulkTask) Do(ctx context.Context, q db.Querier, save task.Save) error {
	if within := t.Bulk.Filter.Within; within != nil && within.Select == nil {
		t.Bulk.Filter.Within = t.members(within.SegmentID)
	}
	err := t.changeTheRest(ctx, q, save)
	if _, isProblem := problem.As(err); err != nil && !isProblem {
		return err // It will be resumed, and audited then.
	}
	return cmp.Or(t.audit(ctx, q), err)
}

func (t *bulkTask) changeTheRest(ctx context.Context, q db.Querier, save task.Save) error {
	change, err := t.Bulk.editFor(ctx, q, t.Change)
	if err != nil {
		return err
	}
	s, err := t.Bulk.Filter.selection(ctx, q)
	if err != nil {
		return err
	}
	return changeEach(ctx, q, s, t.LastID, func(tx pgx.Tx, contacts []Contact) (err error) {
		if t.Change.Kind.ChangesLists() {
			if err := CheckLists(ctx, tx, "list_id", []int64{t.Change.ListID}); err != nil {
				return err
			}
		}
		changed := len(contacts)
		if t.Change.Kind == BulkDelete {
			err = deleteAll(ctx, tx, contacts)
		} else {
			changed, err = editAll(ctx, tx, t.Bulk.Consent, contacts, change)
		}
		if err != nil {
			return err
		}
		t.LastID, t.Changed = slices.Max(idsOf(contacts)), t.Changed+int64(changed)
		return save(tx)
	})
}

func (t *bulkTask) audit(ctx context.Context, q db.Querier) error {
	action, what := listChanges[history.ActionKind(t.Change.Kind)], "× "+strconv.FormatInt(t.Changed, 10)
	switch {
	case t.Changed == 0:
		return nil
	case t.Change.Kind == BulkDelete:
		return staff.Audit(ctx, q, t.By, staff.Deleted, "audience.audit_contacts", what)
	case action != "":
		return staff.Audit(ctx, q, t.By, action, "audience.audit_contacts", what+", "+t.ListName)
	}
	return nil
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
	err = eachBatch(ctx, q, s, 0, func(batch []Contact) error {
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
