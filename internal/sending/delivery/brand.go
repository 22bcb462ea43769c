package delivery

import (
	"context"
	"fmt"

	"postlane/internal/platform/db"
)

// HasOpenOfBrand reports whether any mail outside a stream is still to be sent in a brand's name.
func HasOpenOfBrand(ctx context.Context, q db.Querier, brandID int64) (found bool, err error) {
	err = q.QueryRow(ctx, `
		SELECT EXISTS (SELECT FROM deliveries WHERE `+inSendPath+` AND stream_id = 0 AND brand_id = $1)
			OR EXISTS (SELECT FROM deliveries WHERE scheduled AND brand_id = $1)`, brandID).Scan(&found)
	if err != nil {
		return false, fmt.Errorf("look for open mail of brand %d: %w", brandID, err)
	}
	return found, nil
}
