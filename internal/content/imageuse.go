package content

import (
	"context"
	"errors"
	"fmt"
	"net/url"
	"regexp"
	"strings"

	"github.com/jackc/pgx/v5"

	"postlane/internal/db"
	"postlane/internal/problem"
)

// MissingImage returns the first address in text that names an upload of the
// site at base which does not exist, or "".
func MissingImage(ctx context.Context, q db.Querier, base *url.URL, text string) (string, error) {
	prefix := base.String() + UploadsPath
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

// checkImageUnused refuses an image that a text shows which may be sent without
// a further check. Drafts do not count: MissingImage checks them before sending.
func checkImageUnused(ctx context.Context, q db.Querier, id int64) error {
	var kind, name string
	err := q.QueryRow(ctx, `
		SELECT kind, texts.name FROM images, (
			SELECT 'campaign', name, array_to_string(bodies, ' ') FROM campaigns
			WHERE status IN ('scheduled', 'sending', 'paused')
			UNION ALL SELECT 'layout', name, html FROM layouts
			UNION ALL SELECT 'template', name, variants::text FROM message_templates
			UNION ALL SELECT 'system_mail', variants->0->>'subject', variants::text FROM system_mails
		) texts (kind, name, text)
		WHERE images.id = $1 AND strpos(text, file) > 0 LIMIT 1`, id).Scan(&kind, &name)
	if errors.Is(err, pgx.ErrNoRows) {
		return nil
	}
	if err != nil {
		return fmt.Errorf("find what shows image %d: %w", id, err)
	}
	return problem.Conflict("content.image_in_"+kind, "Name", name)
}
