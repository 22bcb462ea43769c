package campaign

import (
	"context"
	"fmt"
	"strings"

	"github.com/jackc/pgx/v5"

	"postlane/internal/platform/db"
	"postlane/internal/writing/plaintext"
)

// Filter chooses campaigns. Its zero value lists them all.
type Filter struct {
	Statuses []Status
	Search   string // Part of the name or of a subject.
	FeedID   int64  // Only the issues of this feed.
	Before   int64  // Only ids below this one, for paging.
	Limit    int
}

// List returns campaigns without their bodies, the newest first.
func List(ctx context.Context, q db.Querier, f Filter) ([]Campaign, error) {
	if !plaintext.IsStorable(f.Search) {
		return nil, nil
	}
	return collect(ctx, q, `
		WHERE `+standsAlone+` AND (coalesce(cardinality($1::text[]), 0) = 0 OR status = ANY($1))
		  AND ($2 = '' OR strpos(fold(name), fold($2)) > 0 OR EXISTS (
		      SELECT FROM jsonb_array_elements(variants) v WHERE strpos(fold(v->>'subject'), fold($2)) > 0))
		  AND ($3::bigint = 0 OR id < $3)
		  AND ($5::bigint = 0 OR feed_id = $5 AND id <> $5)
		ORDER BY id DESC LIMIT nullif($4::bigint, 0)`,
		f.Statuses, strings.TrimSpace(f.Search), f.Before, f.Limit, f.FeedID)
}

// UnderWay returns the campaigns that are sending, in their order of sending,
// then the paused and the scheduled ones. They come without their bodies.
func UnderWay(ctx context.Context, q db.Querier) ([]Campaign, error) {
	return collect(ctx, q, `
		WHERE status IN ('scheduled', 'sending', 'paused') AND (`+standsAlone+` OR status = 'sending')
		ORDER BY status <> 'sending', status <> 'paused', CASE WHEN status = 'scheduled' THEN scheduled_at END, `+sendingOrder)
}

// Unended returns the ids of the campaigns that may still send mail, drafts included.
func Unended(ctx context.Context, q db.Querier) ([]int64, error) {
	return idsWhere(ctx, q, `status NOT IN ('finished', 'cancelled') AND `+standsAlone+` ORDER BY id`)
}

// SentContaining returns the campaigns that were sent and have ended, and have a text, such as
// an image's name, anywhere in their mail. They come newest first, without their bodies.
func SentContaining(ctx context.Context, q db.Querier, text string) ([]Campaign, error) {
	return collect(ctx, q, `
		WHERE status IN ('finished', 'cancelled') AND started_at IS NOT NULL AND `+standsAlone+`
		  AND strpos(concat(bodies, snapshot, ab_test, posts), $1) > 0 ORDER BY id DESC`, text)
}

// Public reports whether the archive shows the campaign as it was sent.
func (c Campaign) Public() bool { return c.InArchive && c.Started() && c.Status != Cancelled }

func collect(ctx context.Context, q db.Querier, clauses string, args ...any) ([]Campaign, error) {
	rows, _ := q.Query(ctx, `SELECT `+listedColumns+` FROM campaigns `+clauses, args...)
	campaigns, err := pgx.CollectRows(rows, scan)
	if err != nil {
		return nil, fmt.Errorf("list campaigns: %w", err)
	}
	return campaigns, nil
}

// Names returns the names of those of the campaigns that exist, by id.
func Names(ctx context.Context, q db.Querier, ids []int64) (names map[int64]string, err error) {
	if err := q.QueryRow(ctx, `SELECT jsonb_object_agg(id, name) FROM campaigns WHERE id = ANY ($1)`, ids).Scan(&names); err != nil {
		return nil, fmt.Errorf("read the campaigns' names: %w", err)
	}
	return names, nil
}

// CountByStatus returns how many campaigns have each status.
func CountByStatus(ctx context.Context, q db.Querier) (map[Status]int64, error) {
	counts := map[Status]int64{}
	var status Status
	var count int64
	rows, _ := q.Query(ctx, `SELECT status, count(*) FROM campaigns WHERE `+standsAlone+` GROUP BY status`)
	_, err := pgx.ForEachRow(rows, []any{&status, &count}, func() error {
		counts[status] = count
		return nil
	})
	if err != nil {
		return nil, fmt.Errorf("count campaigns: %w", err)
	}
	return counts, nil
}

// CountSent counts the campaigns that have started and were not cancelled.
func CountSent(ctx context.Context, q db.Querier) (count int64, err error) {
	if err := q.QueryRow(ctx, `SELECT count(*) FROM campaigns WHERE `+standsAlone+` AND started_at IS NOT NULL AND status <> 'cancelled'`).Scan(&count); err != nil {
		return 0, fmt.Errorf("count the campaigns sent: %w", err)
	}
	return count, nil
}

const sendingOrder = `send_ahead DESC, started_at, id`
