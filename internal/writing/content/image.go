package content

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/jackc/pgx/v5"

	"postlane/internal/platform/db"
	"postlane/internal/platform/problem"
	"postlane/internal/writing/blocks"
	"postlane/internal/writing/picture"
)

const (
	// MaxImageSize is in bytes.
	MaxImageSize = picture.MaxSize
	// UploadsPath is where the site serves the images.
	UploadsPath = "/uploads/"
)

// Image is an upload, without its data.
type Image struct {
	ID            int64
	Name          string // Of the file that was uploaded.
	Path          string // Made from a hash of the data, so what it serves never changes.
	Width, Height int
	Size          int64
	CreatedAt     time.Time
}

const imageColumns = `id, name, '` + UploadsPath + `' || file, width, height, octet_length(data), created_at`

// SaveImage makes an upload fit for mail, and stores it. The same data again gives
// the same image. Its problems are in the field "file".
func SaveImage(ctx context.Context, q db.Querier, name string, data []byte) (Image, error) {
	ready, err := picture.Prepare(ctx, data)
	if err != nil {
		return Image{}, err
	}
	hash := sha256.Sum256(ready.Data)
	// From the size in the name, render knows which images Outlook must scale down.
	file := fmt.Sprintf("%x-%dx%d.%s", hash[:12], ready.Width, ready.Height, ready.Format)
	rows, _ := q.Query(ctx, `
		INSERT INTO images (file, name, width, height, data) VALUES ($1, left($2, 200), $3, $4, $5)
		ON CONFLICT (file) DO UPDATE SET name = excluded.name, created_at = now()
		RETURNING `+imageColumns,
		file, strings.TrimSpace(storable(name)), ready.Width, ready.Height, ready.Data)
	saved, err := pgx.CollectExactlyOneRow(rows, pgx.RowToStructByPos[Image])
	if err != nil {
		return Image{}, fmt.Errorf("save an image: %w", err)
	}
	return saved, nil
}

// Images lists the uploads, the newest first.
func Images(ctx context.Context, q db.Querier, offset, limit int) ([]Image, error) {
	rows, _ := q.Query(ctx, `SELECT `+imageColumns+` FROM images ORDER BY created_at DESC, id DESC OFFSET $1 LIMIT $2`, offset, limit)
	images, err := pgx.CollectRows(rows, pgx.RowToStructByPos[Image])
	if err != nil {
		return nil, fmt.Errorf("list the images: %w", err)
	}
	return images, nil
}

// ImageData returns the image whose Path ends in file, and its media type.
func ImageData(ctx context.Context, q db.Querier, file string) (data []byte, mediaType string, err error) {
	if data, ok := blocks.SamplePicture(file); ok {
		return data, "image/jpeg", nil
	}
	err = q.QueryRow(ctx, `SELECT data FROM images WHERE file = $1`, storable(file)).Scan(&data)
	if errors.Is(err, pgx.ErrNoRows) {
		return nil, "", errNoImage()
	}
	if err != nil {
		return nil, "", fmt.Errorf("load an image: %w", err)
	}
	// An image of an earlier release is stored as it was uploaded, with its metadata.
	_, format, _ := strings.Cut(file, ".")
	return picture.Strip(data, format), "image/" + format, nil
}

// DeleteImage deletes an upload. Package usage checks that nothing shows it.
func DeleteImage(ctx context.Context, q db.Querier, id int64) error {
	if _, err := q.Exec(ctx, `DELETE FROM images WHERE id = $1`, id); err != nil {
		return fmt.Errorf("delete image %d: %w", id, err)
	}
	return nil
}

func errNoImage() error { return problem.NotFound("content.no_image") }
