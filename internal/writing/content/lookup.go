package content

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/jackc/pgx/v5"

	"postlane/internal/platform/db"
)

// Layouts returns every layout as it is stored now, where a Branding may be a moment old.
func Layouts(ctx context.Context, q db.Querier) ([]Layout, error) { return loadLayouts(ctx, q) }

// Wordings returns the text of each system mail as it is stored now.
func Wordings(ctx context.Context, q db.Querier) (map[SystemMail]Wording, error) {
	return loadWordings(ctx, q)
}

// GetLayout returns the layout with this id.
func GetLayout(ctx context.Context, q db.Querier, id int64) (Layout, error) {
	layouts, err := loadLayouts(ctx, q)
	if err != nil {
		return Layout{}, err
	}
	if i := slices.IndexFunc(layouts, func(l Layout) bool { return l.ID == id }); i >= 0 {
		return layouts[i], nil
	}
	return Layout{}, errNoLayout()
}

// GetImage returns the upload with this id.
func GetImage(ctx context.Context, q db.Querier, id int64) (Image, error) {
	rows, _ := q.Query(ctx, `SELECT `+imageColumns+` FROM images WHERE id = $1`, id)
	image, err := pgx.CollectOneRow(rows, pgx.RowToStructByPos[Image])
	if errors.Is(err, pgx.ErrNoRows) {
		return Image{}, errNoImage()
	}
	if err != nil {
		return Image{}, fmt.Errorf("get image %d: %w", id, err)
	}
	return image, nil
}
