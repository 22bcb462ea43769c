package content

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/jackc/pgx/v5"

	"postlane/internal/access/staff"
	"postlane/internal/platform/db"
	"postlane/internal/platform/problem"
)

// The box that a logo fits into, in CSS pixels.
const (
	logoWidth  = 220
	logoHeight = 48
)

// Brands returns the first brand, and then the others by name.
func Brands(ctx context.Context, q db.Querier) ([]Brand, error) {
	rows, _ := q.Query(ctx, `
		SELECT b.id, b.revision, b.name, slug, description, color, background, address, coalesce(logo_id, 0), layout_id,
		       sender, reply_to, track, utm, in_archive, former_slugs, coalesce($1 || i.file, ''),
		       CASE WHEN i.id IS NULL THEN 0 ELSE greatest(1, least(i.width, $2, i.width * $3 / i.height)) END
		FROM brands b LEFT JOIN images i ON i.id = b.logo_id
		ORDER BY slug <> '', fold(b.name)`, UploadsPath, logoWidth, logoHeight)
	brands, err := pgx.CollectRows(rows, pgx.RowToStructByPos[Brand])
	if err != nil {
		return nil, fmt.Errorf("load the brands: %w", err)
	}
	return brands, nil
}

// GetBrand returns the brand with this id.
func GetBrand(ctx context.Context, q db.Querier, id int64) (Brand, error) {
	brands, err := Brands(ctx, q)
	if err != nil {
		return Brand{}, err
	}
	if i := slices.IndexFunc(brands, func(b Brand) bool { return b.ID == id }); i >= 0 {
		return brands[i], nil
	}
	return Brand{}, problem.NotFound("brand.not_found")
}

// UnknownBrand is the problem of a field "brand_id" that names no brand.
func UnknownBrand() error { return problem.Invalid("brand_id", "brand.not_found") }

// SaveBrand adds a brand, or changes the one with its ID unless that has changed
// since its Revision, and returns it as stored. Without a LayoutID it gets the
// first built-in layout.
func SaveBrand(ctx context.Context, q db.Querier, by staff.Actor, b Brand) (saved Brand, err error) {
	if b, err = b.Clean(); err != nil {
		return Brand{}, err
	}
	err = change(ctx, q, func(tx pgx.Tx) error {
		if err := b.checkAgainstStored(ctx, tx); err != nil {
			return err
		}
		id, err := b.write(ctx, tx)
		if err != nil {
			return err
		}
		if saved, err = GetBrand(ctx, tx, id); err != nil {
			return err
		}
		return staff.Audit(ctx, tx, by, staff.Saved(b.ID), "design.audit_brand", b.Name)
	})
	return saved, err
}

// checkAgainstStored needs the lock that change takes.
func (b Brand) checkAgainstStored(ctx context.Context, tx pgx.Tx) error {
	brands, err := Brands(ctx, tx)
	if err != nil {
		return err
	}
	for _, other := range brands {
		switch {
		case other.ID == b.ID:
		case strings.EqualFold(other.Name, b.Name):
			return problem.Invalid("name", "brand.name_taken")
		case other.answersTo(b.Slug):
			return problem.Invalid("slug", "brand.slug_taken", "Name", other.Name)
		}
	}
	var hasLogo, hasLayout bool
	err = tx.QueryRow(ctx, `SELECT EXISTS (SELECT FROM images WHERE id = $1), EXISTS (SELECT FROM layouts WHERE id = $2)`,
		b.LogoID, b.LayoutID).Scan(&hasLogo, &hasLayout)
	switch {
	case err != nil:
		return fmt.Errorf("check a brand's logo and layout: %w", err)
	case b.LogoID != 0 && !hasLogo:
		return problem.Invalid("logo", "content.no_image")
	case b.LayoutID != 0 && !hasLayout:
		return problem.Invalid("layout_id", "content.no_layout")
	case b.From == "" && !b.IsFirst(): // Its readers would see the first brand's address.
		return problem.Invalid("from", "brand.from_missing")
	}
	return nil
}

func (b Brand) answersTo(slug string) bool {
	return b.Slug == slug || slices.Contains(b.FormerSlugs, slug)
}

func (b Brand) write(ctx context.Context, tx pgx.Tx) (id int64, err error) {
	const (
		columns = `name, slug, description, color, background, address, sender, reply_to, track, utm, in_archive, logo_id, layout_id`
		values  = `$1, $2, $3, $4, $5, $6, $7, $8, $9, $10, $11, nullif($12::bigint, 0),
			coalesce(nullif($13::bigint, 0), (SELECT min(id) FROM layouts WHERE built_in))`
	)
	statement := `INSERT INTO brands (` + columns + `) VALUES (` + values + `) RETURNING id`
	args := []any{
		b.Name, b.Slug, b.Description, b.Color, b.Background, b.Address, b.From, b.ReplyTo, b.Track, b.UTM, b.InArchive, b.LogoID, b.LayoutID,
	}
	if b.ID != 0 {
		statement, args = `
			UPDATE brands SET (`+columns+`) = (`+values+`), revision = revision + 1, former_slugs = array_remove(former_slugs || slug, $2)
			WHERE id = $14 AND revision = $15 RETURNING id`, append(args, b.ID, b.Revision)
	}
	err = tx.QueryRow(ctx, statement, args...).Scan(&id)
	if errors.Is(err, pgx.ErrNoRows) {
		return 0, problem.Stale()
	}
	if err != nil {
		return 0, fmt.Errorf("save brand %q: %w", b.Name, err)
	}
	return id, nil
}

// DeleteBrand deletes a brand, but never the first. Package usage tells what belongs to one.
func DeleteBrand(ctx context.Context, q db.Querier, id int64) error {
	err := change(ctx, q, func(tx pgx.Tx) error {
		_, err := tx.Exec(ctx, `DELETE FROM brands WHERE id = $1 AND id <> $2`, id, FirstBrand)
		return err
	})
	if db.IsMissingParent(err) {
		return problem.Conflict("brand.in_use")
	}
	if err != nil {
		return fmt.Errorf("delete brand %d: %w", id, err)
	}
	return nil
}
