package contact

import (
	"context"

	"github.com/jackc/pgx/v5"

	"postlane/internal/audience/history"
	"postlane/internal/audience/suppression"
	"postlane/internal/platform/email"
)

// upsertBatch holds all that some upserts may touch, read in a few queries, and
// follows their changes in memory.
type upsertBatch struct {
	tx    pgx.Tx
	cause history.Cause
	edits []*edit
	moved []*edit // Those of them with a new address.

	byExternalID map[string][]*edit
	// These three are by an address's key. A contact who gives an address up stays under it too.
	byKey        map[string]*edit
	formerOwners map[string]Contact
	suppressions map[string][]suppression.Reason

	fields     map[string]bool   // The names of all custom fields.
	brandLists map[int64][]int64 // Of each list that has been checked.
}

func readUpsertBatch(ctx context.Context, tx pgx.Tx, cause history.Cause, upserts []Upsert) (*upsertBatch, error) {
	b := &upsertBatch{
		tx: tx, cause: cause, byExternalID: map[string][]*edit{}, byKey: map[string]*edit{},
		suppressions: map[string][]suppression.Reason{}, fields: map[string]bool{}, brandLists: map[int64][]int64{},
	}
	var addresses []email.Address
	var keys, externalIDs []string
	for _, u := range upserts {
		if !u.Email.IsZero() {
			addresses, keys = append(addresses, u.Email), append(keys, u.Email.Key())
		}
		if id, err := cleanExternalID(u.ExternalID); err == nil && id != "" {
			externalIDs = append(externalIDs, id)
		}
	}
	if err := b.readContacts(ctx, keys, externalIDs); err != nil {
		return nil, err
	}
	reasons, err := suppression.Lookup(ctx, tx, addresses...)
	if err != nil {
		return nil, err
	}
	for i, key := range keys {
		b.suppressions[key] = reasons[i]
	}
	if b.formerOwners, err = formerOwners(ctx, tx, keys); err != nil {
		return nil, err
	}
	fields, err := Fields(ctx, tx)
	for _, f := range fields {
		b.fields[f.Name] = true
	}
	return b, err
}

func (b *upsertBatch) readContacts(ctx context.Context, keys, externalIDs []string) error {
	known, err := load(ctx, b.tx, `
		WHERE c.email_key = ANY ((SELECT $1::text[])::text[]) OR c.external_id = ANY ((SELECT $2::text[])::text[])`, keys, externalIDs)
	for _, c := range known {
		e := editing(c)
		b.edits, b.byKey[c.key] = append(b.edits, e), e
		if id := c.ExternalID(); id != "" {
			b.byExternalID[id] = append(b.byExternalID[id], e)
		}
	}
	return err
}

// checkFields refuses for one contact what store would refuse for all.
func (b *upsertBatch) checkFields(profile Profile) error {
	added := 0
	for name := range profile.Fields {
		if !b.fields[name] {
			added++
		}
	}
	if added > 0 && len(b.fields)+added > MaxKnownFields {
		return errTooManyFields()
	}
	return nil
}

func (b *upsertBatch) checkLists(ctx context.Context, listIDs []int64) error {
	for _, id := range listIDs {
		if _, checked := b.brandLists[id]; checked {
			continue
		}
		if err := CheckLists(ctx, b.tx, "list_ids", []int64{id}); err != nil {
			return err
		}
		beside, err := listsBeside(ctx, b.tx, id)
		if err != nil {
			return err
		}
		b.brandLists[id] = beside
	}
	return nil
}
