package contact

import (
	"context"
	"fmt"
	"maps"
	"slices"

	"github.com/jackc/pgx/v5"

	"postlane/internal/platform/db"
)

// TagNames returns up to a thousand of the tags in use, to offer in forms.
func TagNames(ctx context.Context, q db.Querier) (names []string, err error) {
	err = q.QueryRow(ctx, `SELECT ARRAY(SELECT name FROM contact_tags ORDER BY fold(name) LIMIT 1000)`).Scan(&names)
	if err != nil {
		return nil, fmt.Errorf("read the tags: %w", err)
	}
	return names, nil
}

// rememberTags makes the contacts' tags known.
func rememberTags(ctx context.Context, tx pgx.Tx, edits []*edit) error {
	tags := map[string]bool{}
	for _, e := range edits {
		if !slices.Equal(e.Tags, e.before.Tags) {
			for _, tag := range e.Tags {
				tags[tag] = true
			}
		}
	}
	if len(tags) == 0 {
		return nil
	}
	_, err := tx.Exec(ctx, `INSERT INTO contact_tags SELECT unnest($1::text[]) ON CONFLICT DO NOTHING`, slices.Collect(maps.Keys(tags)))
	if err != nil {
		return fmt.Errorf("add tags: %w", err)
	}
	return nil
}
