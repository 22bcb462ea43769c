package delivery

import (
	"context"
	"fmt"

	"postlane/internal/platform/db"
	"postlane/internal/platform/email"
)

// ContactsAt returns the ids under which newsletters went to an address. No
// index serves it, so it is only for an address whose contact has been deleted.
func ContactsAt(ctx context.Context, q db.Querier, address email.Address) (ids []int64, err error) {
	err = q.QueryRow(ctx, `SELECT ARRAY(SELECT DISTINCT contact_id FROM deliveries WHERE contact_id <> 0 AND lower(address) = ANY ($1))`,
		spellings(address)).Scan(&ids)
	if err != nil {
		return nil, fmt.Errorf("look for an address in the ledger: %w", err)
	}
	return ids, nil
}
