package contact

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/jackc/pgx/v5"

	"postlane/internal/audience/history"
	"postlane/internal/platform/db"
	"postlane/internal/platform/problem"
	"postlane/internal/writing/content"
)

// OfBrand returns those of the lists that belong to a brand.
func OfBrand(lists []List, brandID int64) []List {
	brandID = cmp.Or(brandID, content.FirstBrand)
	return slices.DeleteFunc(slices.Clone(lists), func(list List) bool { return list.BrandID != brandID })
}

// BrandFor returns the brand that answers a contact who asks at a brand's page,
// say for a password. Anybody can type their address there, so it is that brand
// only if they are on one of its lists or on no list at all, and else one of their own.
func BrandFor(ctx context.Context, q db.Querier, contactID, asked int64) (brandID int64, err error) {
	err = q.QueryRow(ctx, `
		SELECT coalesce((
			SELECT l.brand_id FROM contacts c JOIN lists l ON l.id = ANY (c.subscribed || c.unconfirmed || c.unsubscribed)
			WHERE c.id = $1 ORDER BY l.brand_id = $2 DESC, l.id = ANY (c.subscribed) DESC, l.id LIMIT 1), $2)`,
		contactID, cmp.Or(asked, content.FirstBrand)).Scan(&brandID)
	if err != nil {
		return 0, fmt.Errorf("find the brand of contact %d: %w", contactID, err)
	}
	return brandID, nil
}

// ListsApart returns the lists of a brand, or nil if no other brand has any.
func ListsApart(ctx context.Context, q db.Querier, brandID int64) (ids []int64, err error) {
	err = q.QueryRow(ctx, `
		SELECT CASE WHEN EXISTS (SELECT FROM lists WHERE brand_id <> $1) THEN ARRAY(SELECT id FROM lists WHERE brand_id = $1) END`,
		brandID).Scan(&ids)
	if err != nil {
		return nil, fmt.Errorf("read the lists of brand %d: %w", brandID, err)
	}
	return ids, nil
}

// listsBeside is ListsApart for the brand of a list. A list that is not made yet is the first brand's.
func listsBeside(ctx context.Context, q db.Querier, listID int64) ([]int64, error) {
	brandID, err := BrandOf(ctx, q, []int64{listID})
	if err != nil {
		return nil, err
	}
	return ListsApart(ctx, q, brandID)
}

// BrandOf returns the brand of the first of the lists, or else the first brand.
func BrandOf(ctx context.Context, q db.Querier, listIDs []int64) (brandID int64, err error) {
	err = q.QueryRow(ctx, `SELECT coalesce((SELECT brand_id FROM lists WHERE id = ($1::bigint[])[1]), $2)`, listIDs, content.FirstBrand).Scan(&brandID)
	if err != nil {
		return 0, fmt.Errorf("find the brand of a list: %w", err)
	}
	return brandID, nil
}

// leftAllOf reports whether the contact has left some of the lists and stayed on none.
func (c Contact) leftAllOf(listIDs []int64) bool {
	isOne := func(id int64) bool { return slices.Contains(listIDs, id) }
	return slices.ContainsFunc(c.unsubscribed, isOne) && !slices.ContainsFunc(c.subscribed, isOne)
}

// LeaveBrand makes a contact leave every list of a brand, and keeps them off
// those that it makes later. What other brands send them goes on. If that is
// nothing, it is UnsubscribeAll.
func LeaveBrand(ctx context.Context, q db.Querier, id, brandID int64, consent history.Cause) error {
	_, err := changeOne(ctx, q, id, consent, func(tx pgx.Tx, e *edit) error {
		brandLists, err := ListsApart(ctx, tx, cmp.Or(brandID, content.FirstBrand))
		if err != nil {
			return err
		}
		isBrands := func(listID int64) bool { return slices.Contains(brandLists, listID) }
		if brandLists == nil || !slices.ContainsFunc(e.subscribed, func(listID int64) bool { return !isBrands(listID) }) {
			return e.leaveAll(ctx, tx, consent)
		}
		err = e.leave(ctx, tx, isBrands)
		e.keepOptOut(brandLists)
		return err
	})
	return err
}

// keepOptOut records on a brand's first list that the contact has left the
// brand, unless another of its lists says so.
func (e *edit) keepOptOut(brandLists []int64) {
	if len(brandLists) > 0 && !e.leftAllOf(brandLists) {
		e.say(slices.Min(brandLists), Unsubscribed)
	}
}

// CheckBrand refuses a list of another brand than this one or, for 0, than the first list's.
func CheckBrand(ctx context.Context, q db.Querier, listIDs []int64, brandID int64) error {
	var list, itsBrand, brand string
	err := q.QueryRow(ctx, `
		SELECT l.name, its.name, wanted.name FROM lists l JOIN brands its ON its.id = l.brand_id
		JOIN brands wanted ON wanted.id = coalesce(nullif($2::bigint, 0), (SELECT brand_id FROM lists WHERE id = ($1::bigint[])[1]))
		WHERE l.id = ANY ($1) AND its.id <> wanted.id LIMIT 1`, listIDs, brandID).Scan(&list, &itsBrand, &brand)
	switch {
	case errors.Is(err, pgx.ErrNoRows):
		return nil
	case err != nil:
		return fmt.Errorf("check the brand of lists: %w", err)
	}
	return problem.Invalid("list_ids", "brand.foreign_list", "List", list, "Its", itsBrand, "Brand", brand)
}
