// Package feed makes recurring campaigns of RSS and Atom feeds.
//
// A feed belongs to a campaign, which has the same id and is the template of
// its mails. While that campaign is recurring, a job looks at the feed
// (check.go), keeps the posts that it has not seen before (posts.go), and at the
// feed's schedule (schedule.go) copies the template into an ordinary campaign with them.
package feed

import (
	"context"
	"fmt"
	"net/url"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgtype/zeronull"

	"postlane/internal/campaign"
	"postlane/internal/platform/db"
	"postlane/internal/platform/problem"
)

// Settings are what an editor chooses.
type Settings struct {
	URL string
	Schedule
	AsDraft bool // Each mail waits for an editor to send it.
}

// Feed is a feed and how it is doing. Times not reached yet are zero.
type Feed struct {
	ID int64
	Settings
	Name    string // Of its campaign.
	Running bool
	Waiting int64 // New posts that are in no mail yet.

	CheckAt, CheckedAt time.Time // The next check, and the last that succeeded.
	DueAt              time.Time // Of the next digest.
	Fault              *problem.Problem
	FailingSince       time.Time

	since       time.Time // When it first started with this URL.
	hasBaseline bool      // The posts that it had then are known, and will not be sent.
	validators  validators
}

// lastingFault is how long a feed may fail before that is more than a hiccup.
const lastingFault = time.Hour

// IsFailing reports whether the feed has been unreadable for long enough to need a person.
func (f Feed) IsFailing() bool {
	return f.Running && f.Fault != nil && time.Since(f.FailingSince) >= lastingFault
}

// Place is the URL without a login or a query, either of which may be a secret.
func (f Feed) Place() string {
	address, err := url.Parse(f.URL)
	if err != nil {
		return ""
	}
	return address.Host + address.Path
}

// Get returns one feed.
func Get(ctx context.Context, q db.Querier, id int64) (Feed, error) {
	return one(collect(ctx, q, `WHERE f.id = $1`, id))
}

// getLocked is Get, and keeps the feed and its campaign as they are until tx ends.
func getLocked(ctx context.Context, tx db.Querier, id int64) (Feed, error) {
	return one(collect(ctx, tx, `WHERE f.id = $1 FOR NO KEY UPDATE`, id))
}

// List returns every feed, in order of id.
func List(ctx context.Context, q db.Querier) ([]Feed, error) { return collect(ctx, q, `ORDER BY f.id`) }

// Running returns the feeds that have been started, in order of id.
func Running(ctx context.Context, q db.Querier) ([]Feed, error) {
	return collect(ctx, q, `WHERE `+isRunning+` ORDER BY f.id`)
}

const isRunning = `c.status = '` + string(campaign.Recurring) + `'`

func one(feeds []Feed, err error) (Feed, error) {
	switch {
	case err != nil:
		return Feed{}, err
	case len(feeds) == 0:
		return Feed{}, problem.NotFound("feed.not_found")
	}
	return feeds[0], nil
}

func collect(ctx context.Context, q db.Querier, clauses string, args ...any) ([]Feed, error) {
	rows, _ := q.Query(ctx, `
		SELECT f.id, url, every, day, clock, zone, as_draft, c.name, `+isRunning+`, (SELECT count(*) FROM feed_posts WHERE feed_id = f.id),
			check_at, checked_at, due_at, fault, failing_since, since, has_baseline, etag, last_modified
		FROM feeds f JOIN campaigns c ON c.id = f.id `+clauses, args...)
	feeds, err := pgx.CollectRows(rows, func(row pgx.CollectableRow) (f Feed, err error) {
		orZero := func(t *time.Time) *zeronull.Timestamptz { return (*zeronull.Timestamptz)(t) }
		err = row.Scan(&f.ID, &f.URL, &f.Every, &f.Day, &f.Clock, &f.Zone, &f.AsDraft, &f.Name, &f.Running, &f.Waiting,
			&f.CheckAt, orZero(&f.CheckedAt), orZero(&f.DueAt), &f.Fault, orZero(&f.FailingSince), orZero(&f.since), &f.hasBaseline,
			&f.validators.etag, &f.validators.lastModified)
		return f, err
	})
	if err != nil {
		return nil, fmt.Errorf("read feeds: %w", err)
	}
	return feeds, nil
}
