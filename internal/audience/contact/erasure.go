package contact

import (
	"context"
	"errors"
	"fmt"

	"github.com/jackc/pgx/v5"

	"postlane/internal/platform/db"
	"postlane/internal/platform/email"
	"postlane/internal/platform/token"
)

// An erased or deleted person still holds links that name them by id. These functions
// keep just enough for such a link to say that they are erased, or to find them
// again if they come back.

// NoteErasure records that an id is erased. Proof is the secret of the link or
// session by which the person asked, and empty when staff erase them.
func NoteErasure(ctx context.Context, q db.Querier, id int64, address email.Address, proof string) error {
	var proofHash []byte
	if proof != "" {
		proofHash = token.Hash(proof)
	}
	_, err := q.Exec(ctx, `INSERT INTO erasures (contact_id, key_hash, proof_hash) VALUES ($1, $2, $3)`, id, token.Hash(address.Key()), proofHash)
	if err != nil {
		return fmt.Errorf("note the erasure of contact %d: %w", id, err)
	}
	return nil
}

// NoteReturn gives the links of an erased address to its new contact.
func NoteReturn(ctx context.Context, q db.Querier, c Contact) error {
	if _, err := q.Exec(ctx, `UPDATE erasures SET successor_id = $1 WHERE key_hash = $2`, c.ID, token.Hash(c.key)); err != nil {
		return fmt.Errorf("note the return of contact %d: %w", c.ID, err)
	}
	return nil
}

// Successor returns the contact that an erased one has come back as, or zero.
func Successor(ctx context.Context, q db.Querier, id int64) (successorID int64, wasErased bool, err error) {
	err = q.QueryRow(ctx, `SELECT coalesce(successor_id, 0) FROM erasures WHERE contact_id = $1`, id).Scan(&successorID)
	if err != nil && !errors.Is(err, pgx.ErrNoRows) {
		return 0, false, fmt.Errorf("look for the erasure of contact %d: %w", id, err)
	}
	return successorID, err == nil, nil
}

// noteHolders gives the links of deleted contacts to those who take their addresses.
func noteHolders(ctx context.Context, tx pgx.Tx, edits []*edit) error {
	var ids []int64
	var hashes [][]byte
	for _, e := range edits {
		if e.before.ID == 0 || e.key != e.before.key {
			ids, hashes = append(ids, e.ID), append(hashes, token.Hash(e.key))
		}
	}
	if len(ids) == 0 {
		return nil
	}
	_, err := tx.Exec(ctx, `
		UPDATE deleted_contacts d SET holder_id = taken.id
		FROM unnest((SELECT $1::bigint[]), (SELECT $2::bytea[])) taken (id, key_hash) WHERE d.key_hash = taken.key_hash`, ids, hashes)
	if err != nil {
		return fmt.Errorf("note who has the addresses of deleted contacts: %w", err)
	}
	return nil
}

// Deleted returns the hash of a deleted contact's address, or nil, and the contact
// who has that address now, or zero.
func Deleted(ctx context.Context, q db.Querier, id int64) (keyHash []byte, holderID int64, err error) {
	err = q.QueryRow(ctx, `
		SELECT key_hash, coalesce((SELECT id FROM contacts WHERE id = holder_id AND sha256(convert_to(email_key, 'UTF8')) = key_hash), 0)
		FROM deleted_contacts WHERE contact_id = $1`, id).Scan(&keyHash, &holderID)
	if err != nil && !errors.Is(err, pgx.ErrNoRows) {
		return nil, 0, fmt.Errorf("look for deleted contact %d: %w", id, err)
	}
	return keyHash, holderID, nil
}

// IsErasedBy reports whether someone erased their data with this proof, and has not come back.
func IsErasedBy(ctx context.Context, q db.Querier, proof string) (isErased bool, err error) {
	err = q.QueryRow(ctx, `SELECT EXISTS (SELECT FROM erasures WHERE proof_hash = $1 AND successor_id IS NULL)`, token.Hash(proof)).Scan(&isErased)
	if err != nil {
		return false, fmt.Errorf("look for an erasure: %w", err)
	}
	return isErased, nil
}
