package campaign

import (
	"context"
	"fmt"

	"postlane/internal/audience/segment"
	"postlane/internal/platform/db"
	"postlane/internal/platform/problem"
	"postlane/internal/writing/content"
	"postlane/internal/writing/document"
)

// NewDraft returns an empty draft for an audience, with the defaults of that audience's brand.
func NewDraft(ctx context.Context, q db.Querier, audience segment.Audience) (Draft, error) {
	brandID, err := audience.Brand(ctx, q)
	if err != nil {
		return Draft{}, err
	}
	brand, err := content.GetBrand(ctx, q, brandID)
	if problem.Is(err, problem.KindNotFound) {
		return Draft{}, content.UnknownBrand()
	}
	d := Draft{Document: document.Of(document.Variant{})}.MovedTo(brand)
	d.Audience, d.Audience.BrandID = audience, brandID
	return d, err
}

// MovedTo returns the draft as another brand's. It takes that brand's defaults,
// and keeps nothing that would show the former one: no list, sender or layout.
func (d Draft) MovedTo(brand content.Brand) Draft {
	d.Audience.BrandID, d.Audience.ListIDs = brand.ID, nil
	d.From, d.ReplyTo, d.LayoutID = "", "", 0
	d.Track, d.UTM, d.InArchive = brand.Track, brand.UTM, brand.InArchive
	return d
}

// tidyWithBrand is tidy, and gives a draft that names no brand its audience's.
func (d Draft) tidyWithBrand(ctx context.Context, q db.Querier) (_ Draft, err error) {
	if d.Audience.BrandID, err = d.Audience.Brand(ctx, q); err != nil {
		return d, err
	}
	return d.tidy()
}

func (d Draft) takeSnapshot(ctx context.Context, q db.Querier) (*content.Snapshot, error) {
	return content.TakeSnapshot(ctx, q, d.Audience.BrandID, d.LayoutID)
}

// Brands returns the brand of each of these campaigns that exists, by id.
func Brands(ctx context.Context, q db.Querier, ids []int64) (brands map[int64]int64, err error) {
	if err := q.QueryRow(ctx, `SELECT jsonb_object_agg(id, brand_id) FROM campaigns WHERE id = ANY ($1)`, ids).Scan(&brands); err != nil {
		return nil, fmt.Errorf("read the campaigns' brands: %w", err)
	}
	return brands, nil
}
