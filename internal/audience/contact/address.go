package contact

import (
	"context"
	"fmt"
	"slices"

	"github.com/jackc/pgx/v5"

	"postlane/internal/audience/history"
	"postlane/internal/audience/suppression"
	"postlane/internal/platform/db"
	"postlane/internal/platform/email"
	"postlane/internal/platform/problem"
)

// ChangeAddress gives a contact another address. It refuses one that belongs
// to another contact, or was erased. The old one is remembered as theirs.
func ChangeAddress(ctx context.Context, q db.Querier, id int64, cause history.Cause, address email.Address) (Contact, error) {
	return changeOne(ctx, q, id, cause, func(tx pgx.Tx, e *edit) error {
		if e.key == address.Key() {
			e.Email = address.String()
			return nil
		}
		if err := e.takeAddress(ctx, tx, address); err != nil {
			return err
		}
		return followMoves(ctx, tx, []*edit{e})
	})
}

// followMoves does what goes with the edits' new addresses: it remembers the old
// ones, and carries their owners' refusals along.
func followMoves(ctx context.Context, tx pgx.Tx, moved []*edit) (err error) {
	if len(moved) == 0 {
		return nil
	}
	from, to := make([]email.Address, len(moved)), make([]email.Address, len(moved))
	var ids []int64
	var oldKeys, oldEmails, newKeys []string
	for i, e := range moved {
		if from[i], err = e.before.Address(); err != nil {
			return err
		}
		if to[i], err = e.Address(); err != nil {
			return err
		}
		ids, newKeys = append(ids, e.ID), append(newKeys, e.key)
		oldKeys, oldEmails = append(oldKeys, e.before.key), append(oldEmails, e.before.Email)
	}
	_, err = tx.Exec(ctx, `
		WITH taken AS (DELETE FROM former_addresses WHERE email_key = ANY ((SELECT $4::text[])::text[]))
		INSERT INTO former_addresses (email_key, email, contact_id) SELECT * FROM unnest($1::text[], $2::text[], $3::bigint[])`,
		oldKeys, oldEmails, ids, newKeys)
	if err != nil {
		return fmt.Errorf("remember former addresses: %w", err)
	}
	if err := suppression.Carry(ctx, tx, from, to); err != nil {
		return err
	}
	reasons, err := suppression.Lookup(ctx, tx, to...)
	for i := range reasons {
		moved[i].Suppression = suppression.Gravest(reasons[i])
	}
	return err
}

// Address is Email, parsed.
func (c Contact) Address() (email.Address, error) {
	address, err := email.Parse(c.Email)
	if err != nil {
		return address, fmt.Errorf("read the address of contact %d: %w", c.ID, err)
	}
	return address, nil
}

func (e *edit) takeAddress(ctx context.Context, tx pgx.Tx, address email.Address) error {
	taken, err := byKeys(ctx, tx, []string{address.Key()})
	if err != nil {
		return err
	}
	if len(taken) > 0 {
		return problem.InField("email", problem.Conflict("contact.exists"))
	}
	reasons, err := suppression.Lookup(ctx, tx, address)
	if err != nil {
		return err
	}
	if slices.Contains(reasons[0], suppression.Erased) {
		return errErased()
	}
	e.Email, e.key, e.Suppression = address.String(), address.Key(), suppression.Gravest(reasons[0])
	return nil
}

func errErased() error { return problem.InField("email", problem.Conflict("contact.erased")) }

// beginAt gives a new contact their address.
func (e *edit) beginAt(ctx context.Context, tx pgx.Tx, cause history.Cause, address email.Address) error {
	if cause.Source != history.ByConfirmation {
		if err := keepFormerOptOuts(ctx, tx, cause, address); err != nil {
			return err
		}
	}
	if err := e.takeAddress(ctx, tx, address); err != nil {
		return err
	}
	if _, err := tx.Exec(ctx, `DELETE FROM former_addresses WHERE email_key = $1`, e.key); err != nil {
		return fmt.Errorf("take a former address: %w", err)
	}
	return nil
}

// keepFormerOptOuts suppresses an address that a new contact is about to get,
// if its former owner has left a list or everything: it may be the same person,
// sent by an application that has not heard of the change.
func keepFormerOptOuts(ctx context.Context, tx pgx.Tx, cause history.Cause, address email.Address) error {
	owners, err := formerOwners(ctx, tx, []string{address.Key()})
	if owner := owners[address.Key()]; err != nil || len(owner.unsubscribed) == 0 && owner.Status != Unsubscribed {
		return err
	}
	_, err = suppression.AddBy(ctx, tx, cause, suppression.Unsubscribed, "", address)
	return err
}

// formerOwners returns, by key, the contacts who once had these addresses.
func formerOwners(ctx context.Context, q db.Querier, keys []string) (map[string]Contact, error) {
	var found []string
	var ids []int64
	err := q.QueryRow(ctx, `
		SELECT array_agg(email_key), array_agg(contact_id) FROM former_addresses
		WHERE email_key = ANY ((SELECT $1::text[])::text[])`, keys).Scan(&found, &ids)
	if err != nil {
		return nil, fmt.Errorf("look up former addresses: %w", err)
	}
	if len(found) == 0 {
		return map[string]Contact{}, nil
	}
	contacts, err := byIDs(ctx, q, ids)
	owners := make(map[string]Contact, len(found))
	for i, key := range found {
		if at := slices.IndexFunc(contacts, func(c Contact) bool { return c.ID == ids[i] }); at >= 0 {
			owners[key] = contacts[at]
		}
	}
	return owners, err
}

// Addresses returns the contacts' addresses, followed by those that they had
// before and that no other contact has now.
func Addresses(ctx context.Context, q db.Querier, contacts ...Contact) ([]email.Address, error) {
	if len(contacts) == 0 {
		return nil, nil
	}
	var texts, former []string
	for _, c := range contacts {
		texts = append(texts, c.Email)
	}
	err := q.QueryRow(ctx, `SELECT ARRAY(SELECT email FROM former_addresses WHERE contact_id = ANY ($1) ORDER BY email_key)`,
		idsOf(contacts)).Scan(&former)
	if err != nil {
		return nil, fmt.Errorf("read former addresses: %w", err)
	}
	addresses := make([]email.Address, len(texts)+len(former))
	for i, text := range append(texts, former...) {
		if addresses[i], err = email.Parse(text); err != nil {
			return nil, fmt.Errorf("read a stored address: %w", err)
		}
	}
	return addresses, nil
}
