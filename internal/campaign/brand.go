package campaign

import (
	"context"
	"fmt"

	"postlane/internal/db"
)

// Brands returns the brand of each of these campaigns that exists, by id.
func Brands(ctx context.Context, q db.Querier, ids []int64) (brands map[int64]int64, err error) {
	if err := q.QueryRow(ctx, `SELECT jsonb_object_agg(id, brand_id) FROM campaigns WHERE id = ANY ($1)`, ids).Scan(&brands); err != nil {
		return nil, fmt.Errorf("read the campaigns' brands: %w", err)
	}
	return brands, nil
}
