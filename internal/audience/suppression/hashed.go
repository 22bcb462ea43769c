package suppression

import (
	"context"
	"fmt"

	"postlane/internal/platform/db"
)

// These functions are for an address that is no contact's, and of which only the hash is left.

// LookupHash gives the reasons of such an address.
func LookupHash(ctx context.Context, q db.Querier, keyHash []byte) (reasons []Reason, err error) {
	if err := q.QueryRow(ctx, `SELECT ARRAY(SELECT reason FROM suppressions WHERE key_hash = $1)`, keyHash).Scan(&reasons); err != nil {
		return nil, fmt.Errorf("look up a hash's suppressions: %w", err)
	}
	return reasons, nil
}

// OptOutHash records that its owner has left everything.
func OptOutHash(ctx context.Context, q db.Querier, keyHash []byte) error {
	_, err := q.Exec(ctx, `
		INSERT INTO suppressions (key_hash, reason, email, detail) VALUES ($1, $2, '', '')
		ON CONFLICT (key_hash, reason) DO UPDATE SET action_ids = NULL`, keyHash, Unsubscribed)
	if err != nil {
		return fmt.Errorf("suppress a hash: %w", err)
	}
	return nil
}
