package contact

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strconv"

	"github.com/jackc/pgx/v5"

	"postlane/internal/access/staff"
	"postlane/internal/audience/history"
	"postlane/internal/audience/suppression"
	"postlane/internal/platform/db"
	"postlane/internal/platform/email"
)

// Create adds a contact, subscribed to the given lists. It refuses an address
// that is a contact already, or was erased.
func Create(ctx context.Context, q db.Querier, address email.Address, profile Profile, listIDs []int64, consent history.Cause) (created Contact, err error) {
	e := &edit{}
	if e.Profile, err = profile.Clean(); err != nil {
		return Contact{}, err
	}
	err = suppression.Exclusively(ctx, q, func(tx pgx.Tx) error {
		if err := e.beginAt(ctx, tx, consent, address); err != nil {
			return err
		}
		if err := e.checkExternalID(ctx, tx, consent.Source); err != nil {
			return err
		}
		if err := e.subscribe(ctx, tx, listIDs, consent); err != nil {
			return err
		}
		created, err = storeOne(ctx, tx, consent, e)
		return err
	})
	return created, err
}

// Update lets change edit a contact's profile as it stands at that moment.
func Update(ctx context.Context, q db.Querier, id int64, consent history.Cause, change func(*Profile)) (Contact, error) {
	return changeOne(ctx, q, id, consent, func(tx pgx.Tx, e *edit) (err error) {
		if e.Profile, err = e.edited(change); err != nil {
			return err
		}
		return e.checkExternalID(ctx, tx, consent.Source)
	})
}

// edited returns a clean copy of the profile, with a change.
func (p Profile) edited(change func(*Profile)) (Profile, error) {
	next := p
	next.Fields, next.Meanings, next.Tags = make(map[string]string, len(p.Fields)), maps.Clone(p.Meanings), slices.Clone(p.Tags)
	maps.Copy(next.Fields, p.Fields)
	change(&next)
	// Imports add tags up, and can leave more than Clean takes at once.
	var kept []string
	if slices.Equal(next.Tags, p.Tags) {
		kept, next.Tags = next.Tags, nil
	}
	next, err := next.Clean()
	next.Tags = append(next.Tags, kept...)
	return next, err
}

// Delete removes a contact and their history. If they had left a list, their
// address is suppressed, so that a later import does not undo that.
func Delete(ctx context.Context, q db.Querier, by staff.Actor, id int64) error {
	return suppression.Exclusively(ctx, q, func(tx pgx.Tx) error {
		c, err := Get(ctx, tx, id)
		if err != nil {
			return err
		}
		if err := deleteAll(ctx, tx, []Contact{c}); err != nil {
			return err
		}
		return Audit(ctx, tx, by, staff.Deleted, id)
	})
}

// Audit names the contact by number, since the audit log is never erased.
func Audit(ctx context.Context, q db.Querier, by staff.Actor, action staff.Action, id int64) error {
	return staff.Audit(ctx, q, by, action, "audience.audit_contact", "#"+strconv.FormatInt(id, 10))
}

// Erase is Delete for a person who asks to be forgotten: all that stays is a
// hash of each address that they have had, on the suppression list.
func Erase(ctx context.Context, q db.Querier, id int64) error {
	return suppression.Exclusively(ctx, q, func(tx pgx.Tx) error {
		c, err := Get(ctx, tx, id)
		if err != nil {
			return err
		}
		addresses, err := Addresses(ctx, tx, c)
		if err != nil {
			return err
		}
		// With the contact gone first, no event or webhook call names them.
		if err := deleteAll(ctx, tx, []Contact{c}); err != nil {
			return err
		}
		_, err = suppression.AddBy(ctx, tx, history.Cause{Source: history.ByStaff}, suppression.Erased, "", addresses...)
		return err
	})
}

func deleteAll(ctx context.Context, tx pgx.Tx, contacts []Contact) error {
	left, err := Addresses(ctx, tx, leavers(contacts)...)
	if err != nil {
		return err
	}
	_, err = tx.Exec(ctx, `
		WITH former AS (DELETE FROM former_addresses WHERE contact_id = ANY ($1)),
		     deleted AS (DELETE FROM contacts WHERE id = ANY ((SELECT $1::bigint[])::bigint[]) RETURNING id, email_key)
		INSERT INTO deleted_contacts SELECT id, sha256(convert_to(email_key, 'UTF8')) FROM deleted`, idsOf(contacts))
	if err != nil {
		return fmt.Errorf("delete contacts: %w", err)
	}
	if err := history.Delete(ctx, tx, idsOf(contacts)); err != nil {
		return err
	}
	_, err = suppression.AddBy(ctx, tx, history.Cause{Source: history.ByStaff}, suppression.Unsubscribed, "", left...)
	return err
}

func leavers(contacts []Contact) []Contact {
	return slices.DeleteFunc(slices.Clone(contacts), func(c Contact) bool { return len(c.unsubscribed) == 0 })
}

// keepOptOuts suppresses the addresses of those who have left a list, for when
// the record of that is about to go.
func keepOptOuts(ctx context.Context, tx pgx.Tx, contacts []Contact) error {
	return suppress(ctx, tx, history.Cause{Source: history.ByStaff}, suppression.Unsubscribed, leavers(contacts)...)
}

// suppress is about the contacts' present addresses.
func suppress(ctx context.Context, tx pgx.Tx, consent history.Cause, reason suppression.Reason, contacts ...Contact) (err error) {
	addresses := make([]email.Address, len(contacts))
	for i, c := range contacts {
		if addresses[i], err = c.Address(); err != nil {
			return err
		}
	}
	_, err = suppression.AddBy(ctx, tx, consent, reason, "", addresses...)
	return err
}
