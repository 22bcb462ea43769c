package content

import (
	"context"
	"errors"
	"fmt"
	"regexp"
	"strings"

	"github.com/jackc/pgx/v5"

	"postlane/internal/platform/db"
)

// MissingImage returns the first address in text that names an upload of the
// site at base which does not exist, or "".
func MissingImage(ctx context.Context, q db.Querier, base string, text string) (string, error) {
	prefix := base + UploadsPath
	var files []string
	for _, rest := range strings.Split(text, prefix)[1:] {
		if file := imageFile.FindString(rest); file != "" {
			files = append(files, file)
		}
	}
	if files == nil {
		return "", nil
	}
	var address string
	err := q.QueryRow(ctx, `
		SELECT $1 || named FROM unnest($2::text[]) named
		WHERE NOT EXISTS (SELECT FROM images WHERE file = named) LIMIT 1`, prefix, files).Scan(&address)
	if err != nil && !errors.Is(err, pgx.ErrNoRows) {
		return "", fmt.Errorf("look for missing images: %w", err)
	}
	return address, nil
}

var imageFile = regexp.MustCompile(`^[0-9a-f]+-\d+x\d+\.[a-z]+`) // As SaveImage names them.
