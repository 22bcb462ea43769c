package feed

import (
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/jackc/pgx/v5"

	"postlane/internal/platform/db"
	"postlane/internal/writing/blocks"
)

// The limits of one mail. Further posts wait for the next, and those past the
// size go as summaries.
const (
	maxPosts     = 50
	maxMailBytes = 300_000
)

// keepNew notes the items as seen, and keeps the posts of those that are new.
func (f Feed) keepNew(ctx context.Context, tx db.Querier, items []item, now time.Time) error {
	var keys [][]byte
	for _, it := range items {
		keys = append(keys, it.keys...)
	}
	rows, _ := tx.Query(ctx, `
		INSERT INTO feed_keys (feed_id, key) SELECT $1, unnest($2::bytea[]) ON CONFLICT DO NOTHING RETURNING key`, f.ID, keys)
	var key []byte
	unseen := map[string]bool{}
	if _, err := pgx.ForEachRow(rows, []any{&key}, func() error { unseen[string(key)] = true; return nil }); err != nil {
		return fmt.Errorf("note the items of feed %d: %w", f.ID, err)
	}
	var posts []blocks.Post
	for _, it := range slices.Backward(items) {
		if !slices.ContainsFunc(it.keys, func(key []byte) bool { return !unseen[string(key)] }) && f.isRecent(it, now) {
			posts = append(posts, it.post())
		}
		for _, key := range it.keys {
			delete(unseen, string(key)) // A feed may have an item twice.
		}
	}
	if _, err := tx.Exec(ctx, `INSERT INTO feed_posts (feed_id, post) SELECT $1, unnest($2::jsonb[])`, f.ID, posts); err != nil {
		return fmt.Errorf("keep the posts of feed %d: %w", f.ID, err)
	}
	return nil
}

// isRecent tells a new post from an old one that has not been seen either: at the
// first check, or when a feed grows longer.
func (f Feed) isRecent(it item, now time.Time) bool {
	if !f.hasBaseline {
		return it.date.After(f.since) && !it.date.After(now)
	}
	const slack = 48 * time.Hour // For dates without a time or a zone.
	return it.date.IsZero() || it.date.After(f.since.Add(-slack))
}

// takePosts removes the posts of the next mail from those that wait, and returns them, the newest first.
func (f Feed) takePosts(ctx context.Context, tx db.Querier, limit int) ([]blocks.Post, error) {
	rows, _ := tx.Query(ctx, `
		WITH taken AS (
			DELETE FROM feed_posts WHERE id IN (SELECT id FROM feed_posts WHERE feed_id = $1 ORDER BY id LIMIT $2) RETURNING id, post
		) SELECT post FROM taken ORDER BY id DESC`, f.ID, limit)
	posts, err := pgx.CollectRows(rows, pgx.RowTo[blocks.Post])
	if err != nil {
		return nil, fmt.Errorf("take the posts of feed %d: %w", f.ID, err)
	}
	size := 0
	for i, post := range posts {
		if size += len(post.HTML); size > maxMailBytes {
			posts[i].HTML = ""
		}
	}
	return posts, nil
}

// sample is what a template is previewed with: the latest posts, as many as its mails will tend to have.
func (r reading) sample(every Period) blocks.Feed {
	count := 3
	if every == EachPost {
		count = 1
	}
	sample := blocks.Feed{Title: r.title}
	for _, it := range r.items[:min(count, len(r.items))] {
		sample.Posts = append(sample.Posts, it.post())
	}
	return sample
}
