package segment

import (
	"cmp"
	"context"
	"slices"

	"postlane/internal/audience/contact"
	"postlane/internal/platform/db"
	"postlane/internal/writing/content"
)

// ListsOf returns the lists of the audience's brand that the contact is on, in
// any status. A list of the audience counts even if it has moved to another brand.
func (a Audience) ListsOf(ctx context.Context, q db.Querier, c contact.Contact) ([]int64, error) {
	brandLists, err := contact.ListsApart(ctx, q, cmp.Or(a.BrandID, content.FirstBrand))
	return slices.DeleteFunc(c.ListIDs(), func(id int64) bool {
		return brandLists != nil && !slices.Contains(brandLists, id) && !slices.Contains(a.ListIDs, id)
	}), err
}

// Brand returns the brand that an audience names, or else that of the first
// list which it or its segments keep within, or else the first brand.
func (a Audience) Brand(ctx context.Context, q db.Querier) (brandID int64, err error) {
	if a.BrandID != 0 {
		return a.BrandID, nil
	}
	included, err := a.included(ctx, q)
	if err != nil {
		return 0, err
	}
	lists, _ := included.named()
	return contact.BrandOf(ctx, q, lists)
}
