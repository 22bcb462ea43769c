package campaign

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/jackc/pgx/v5"

	"postlane/internal/access/staff"
	"postlane/internal/platform/db"
	"postlane/internal/platform/problem"
)

// AsPost returns what the archive shows: the winner of an A/B test, under the
// campaign's own public titles.
func (c Campaign) AsPost() Campaign {
	post := c.Final()
	post.Variants = slices.Clone(post.Variants)
	for i, v := range post.Variants {
		if own := c.Variant(v.Language); own.Language == v.Language {
			post.Variants[i].Title = cmp.Or(own.Title, v.Title)
		}
	}
	return post
}

// MarkPublished puts a campaign in the archive under the public titles that c
// has, unless it has changed since c was read, and returns its new revision. No
// mail shows those titles, so they can change in any status.
func MarkPublished(ctx context.Context, q db.Querier, by staff.Actor, c Campaign) (revision int, err error) {
	variants := slices.Clone(c.Variants)
	for i := range variants {
		variants[i].Body = "" // Stored apart.
	}
	_, err = audited(ctx, q, by, staff.Changed, c.ID, func(tx db.Querier) (bool, error) {
		return true, tx.QueryRow(ctx, `
			UPDATE campaigns SET in_archive = true, variants = $3, revision = revision + (NOT in_archive OR variants <> $3)::int
			WHERE id = $1 AND revision = $2 RETURNING revision`, c.ID, c.Revision, variants).Scan(&revision)
	})
	switch {
	case errors.Is(err, pgx.ErrNoRows):
		return 0, problem.Conflict("campaign.changed_since_review")
	case err != nil:
		return 0, fmt.Errorf("publish campaign %d: %w", c.ID, err)
	}
	return revision, nil
}
