package contact

import (
	"context"
	"slices"

	"github.com/jackc/pgx/v5"

	"postlane/internal/audience/history"
)

// Change is what a step of an automation does to contacts. Its zero fields do nothing.
type Change struct {
	AddTag, RemoveTag   string
	AddList, RemoveList int64  // As in Bulk.ChangeLists, neither undoes an opt-out.
	Field, Value        string // An empty value clears the field.
}

// Apply changes up to BatchSize contacts. The caller holds the lock of suppression.Exclusively.
func (c Change) Apply(ctx context.Context, tx pgx.Tx, ids []int64, cause history.Cause) error {
	lists := slices.DeleteFunc([]int64{c.AddList, c.RemoveList}, func(id int64) bool { return id == 0 })
	if err := CheckLists(ctx, tx, "list_id", lists); err != nil {
		return err
	}
	contacts, err := byIDs(ctx, tx, ids)
	if err != nil {
		return err
	}
	_, err = editAll(ctx, tx, cause, contacts, func(e *edit) {
		switch {
		case c.AddTag != "":
			e.Tags = withTags(e.Tags, c.AddTag)
		case c.RemoveTag != "":
			e.untag(c.RemoveTag)
		case c.AddList != 0:
			e.add(0, c.AddList)
		case c.RemoveList != 0:
			e.remove(c.RemoveList)
		case c.Value != "":
			e.Fields = merged(e.Fields, map[string]string{c.Field: c.Value})
		default:
			delete(e.Fields, c.Field)
		}
	})
	return err
}
