package contact

import (
	"context"
	"fmt"

	"postlane/internal/platform/db"
	"postlane/internal/platform/email"
)

// RefuseTracking reports, for each address, whether its contact has asked not to be tracked.
func RefuseTracking(ctx context.Context, q db.Querier, addresses []email.Address) (refused []bool, err error) {
	keys := make([]string, len(addresses))
	for i, address := range addresses {
		keys[i] = address.Key()
	}
	err = q.QueryRow(ctx, `
		SELECT ARRAY(SELECT coalesce((SELECT tracking_refused FROM contacts WHERE email_key = asked.key), false)
			FROM unnest($1::text[]) WITH ORDINALITY asked (key, place) ORDER BY place)`, keys).Scan(&refused)
	if err != nil {
		return nil, fmt.Errorf("see who refuses tracking: %w", err)
	}
	return refused, nil
}
