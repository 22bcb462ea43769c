package contact

import (
	"context"

	"github.com/jackc/pgx/v5"

	"postlane/internal/audience/selection"
	"postlane/internal/audience/suppression"
	"postlane/internal/audience/task"
	"postlane/internal/platform/db"
)

// readPage returns one page of whole contacts.
func readPage(ctx context.Context, q db.Querier, s selection.Set, after int64, limit int) (contacts []Contact, err error) {
	err = s.Page(ctx, q, after, limit, func(clauses string, args []any) (int, error) {
		found, err := load(ctx, q, clauses, args...)
		contacts = append(contacts, found...)
		return len(found), err
	})
	return contacts, err
}

// eachBatch hands the contacts after an id to use, a batch at a time. No query is
// open meanwhile, so a slow use holds no connection.
func eachBatch(ctx context.Context, q db.Querier, s selection.Set, after int64, use func([]Contact) error) error {
	for {
		batch, err := readPage(ctx, q, s, after, BatchSize)
		if err != nil || len(batch) == 0 {
			return err
		}
		after = batch[len(batch)-1].ID
		if err := use(batch); err != nil || len(batch) < BatchSize {
			return err
		}
	}
}

// eachRange calls change for all contacts, a batch of ids at a time, under the lock.
func eachRange(ctx context.Context, q db.Querier, change func(tx pgx.Tx, first, last int64) error) error {
	last, err := selection.LastID(ctx, q)
	for first := int64(1); err == nil && first <= last; first += BatchSize {
		err = suppression.Exclusively(ctx, q, func(tx pgx.Tx) error { return change(tx, first, first+BatchSize-1) })
	}
	return err
}

// changeEach finds each batch without the lock, since that may take a scan, and
// reads it again with the lock.
func changeEach(ctx context.Context, q db.Querier, s selection.Set, after int64, change func(pgx.Tx, []Contact) error) error {
	return eachBatch(ctx, q, s, after, func(batch []Contact) error {
		return suppression.Exclusively(ctx, q, func(tx pgx.Tx) error {
			contacts, err := byIDs(ctx, tx, idsOf(batch))
			if err != nil || len(contacts) == 0 {
				return err
			}
			return change(tx, contacts)
		})
	})
}

// BlankTasks returns a new value of each of this package's kinds of task.
// Members gives a segment's selector.
func BlankTasks(members func(segmentID int64) *Selector) []task.Task {
	return []task.Task{&bulkTask{members: members}, &undoTask{}, &rereadTask{}, &rekeyTask{}}
}

// MembersOf starts a selection among the members of lists who have one of these statuses there.
func MembersOf(listIDs []int64, statuses ...Status) selection.Set {
	members := selection.Set{Lists: listIDs}
	for _, status := range statuses {
		members.Statuses = append(members.Statuses, string(status))
	}
	return members
}
