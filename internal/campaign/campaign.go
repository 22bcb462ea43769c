// Package campaign holds newsletters from the first draft to the last mail.
//
//	recurring ⇄ draft ⇄ scheduled
//	              ↓       ↓
//	               sending ⇄ paused
//	                  ⇅
//	               finished
//
// A scheduled campaign that is overdue or unfit to send pauses before its start.
// One that is scheduled, sending or paused can be cancelled. A finished one is
// sending again when its failed mail is retried. Only a feed's template recurs.
//
// Sending commits only the status. A Worker then adds one ledger row per
// recipient, and calls the campaign finished when every row is final. Each
// transition is one guarded UPDATE, so a double click or a second process
// changes nothing.
package campaign

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgtype/zeronull"

	"postlane/internal/platform/db"
	"postlane/internal/platform/problem"
	"postlane/internal/writing/content"
	"postlane/internal/writing/render"
)

// Status is where a campaign stands.
type Status string

// The statuses. A draft's is Drafting, since Draft names what editors write.
const (
	Drafting  Status = "draft"
	Recurring Status = "recurring"
	Scheduled Status = "scheduled"
	Sending   Status = "sending"
	Paused    Status = "paused"
	Cancelled Status = "cancelled"
	Finished  Status = "finished"
)

// Campaign is a Draft and what has become of it. Times not reached yet are zero.
type Campaign struct {
	ID int64
	Draft
	// AutomationID is set for the mail of a step: see automated.go.
	AutomationID int64
	Status       Status
	// Revision grows with each change of the Draft or of the attachments.
	Revision int
	// Snapshot is the layout and the brand that it was scheduled or sent with. A draft has none.
	Snapshot *content.Snapshot

	CreatedAt, UpdatedAt time.Time
	ScheduledAt          time.Time
	ScheduleZone         string
	StartedAt, EndedAt   time.Time
	Pause                Cause // Zero when a person paused it.
	// FannedOut reports that every recipient has a row in the ledger, or is held for a winner.
	FannedOut bool
	ABState   ABState
	FeedID    int64 // The feed that made it, or whose template it is.

	version int // The version of an A/B test that this is: see Version.
}

// Started reports whether any mail may have left.
func (c Campaign) Started() bool { return !c.StartedAt.IsZero() }

// Design returns what surrounds the campaign's text: its Snapshot, or else today's branding.
func (c Campaign) Design(today *content.Branding) (design render.Design) {
	if c.Snapshot != nil {
		design = today.DesignOf(c.Snapshot)
	} else {
		design = today.Of(c.Audience.BrandID).Design(c.LayoutID)
	}
	design.Feed = c.Posts
	return design
}

// Get returns one campaign.
func Get(ctx context.Context, q db.Querier, id int64) (Campaign, error) {
	rows, _ := q.Query(ctx, `SELECT `+wholeColumns+` FROM campaigns WHERE id = $1`, id)
	c, err := pgx.CollectOneRow(rows, scan)
	if errors.Is(err, pgx.ErrNoRows) {
		return Campaign{}, problem.NotFound("campaign.not_found")
	}
	if err != nil {
		return Campaign{}, fmt.Errorf("get campaign %d: %w", id, err)
	}
	return c, nil
}

// GetVersion returns the Version of a campaign that has this letter.
func GetVersion(ctx context.Context, q db.Querier, id int64, letter string) (Campaign, error) {
	c, err := Get(ctx, q, id)
	if err != nil {
		return c, err
	}
	version, err := c.VersionNamed(letter)
	return c.Version(version), err
}

// getLocked is Get, and keeps others from changing the campaign until tx ends.
func getLocked(ctx context.Context, tx db.Querier, id int64) (Campaign, error) {
	if err := lock(ctx, tx, id); err != nil {
		return Campaign{}, err
	}
	return Get(ctx, tx, id)
}

func lock(ctx context.Context, tx db.Querier, id int64) error {
	if _, err := tx.Exec(ctx, `SELECT FROM campaigns WHERE id = $1 FOR NO KEY UPDATE`, id); err != nil {
		return fmt.Errorf("lock campaign %d: %w", id, err)
	}
	return nil
}

// getListed is Get without the bodies.
func getListed(ctx context.Context, q db.Querier, id int64) (Campaign, error) {
	found, err := collect(ctx, q, `WHERE id = $1`, id)
	if err != nil || len(found) == 0 {
		return Campaign{}, cmp.Or(err, problem.NotFound("campaign.not_found"))
	}
	return found[0], nil
}

// State is the part of a campaign that the mailer checks before each batch.
type State struct {
	Status   Status
	Revision int
	Versions int // More than one in an A/B test.
}

// States returns the state of each of these campaigns that still exists.
func States(ctx context.Context, q db.Querier, ids []int64) (map[int64]State, error) {
	states := make(map[int64]State, len(ids))
	var id int64
	var state State
	rows, _ := q.Query(ctx, `SELECT id, status, revision, versions FROM campaigns WHERE id = ANY($1)`, ids)
	_, err := pgx.ForEachRow(rows, []any{&id, &state.Status, &state.Revision, &state.Versions}, func() error {
		states[id] = state
		return nil
	})
	if err != nil {
		return nil, fmt.Errorf("read the state of campaigns: %w", err)
	}
	return states, nil
}

const (
	plainColumns = `id, coalesce(automation_id, 0), status, revision, name, sender, reply_to, layout_id, brand_id,
		list_ids, segment_ids, exclude_list_ids, exclude_segment_ids, track, send_ahead, in_archive, utm, utm_campaign,
		created_at, updated_at, scheduled_at, schedule_zone, started_at, ended_at,
		pause_reason, pause_detail, fanned_out, variants,
		resend_of, coalesce((SELECT original.started_at FROM campaigns original WHERE original.id = campaigns.resend_of), started_at),
		tested, held, winner_due_at, decided_at, winner, decided_by_hand, feed_id`
	// listedColumns leave out the bodies, the snapshot, the other versions and the posts, which can be large.
	listedColumns = plainColumns + `, '{}'::text[], NULL::jsonb, ab_test - 'others', NULL::jsonb`
	wholeColumns  = plainColumns + `, bodies, snapshot, ab_test, posts`
)

func scan(row pgx.CollectableRow) (Campaign, error) {
	var c Campaign
	var bodies []string
	err := row.Scan(&c.ID, &c.AutomationID, &c.Status, &c.Revision, &c.Name, &c.From, &c.ReplyTo, &c.LayoutID, &c.Audience.BrandID,
		&c.Audience.ListIDs, &c.Audience.SegmentIDs, &c.Audience.ExcludeListIDs, &c.Audience.ExcludeSegmentIDs,
		&c.Track, &c.SendAhead, &c.InArchive, &c.UTM, &c.UTMCampaign,
		&c.CreatedAt, &c.UpdatedAt, (*zeronull.Timestamptz)(&c.ScheduledAt), &c.ScheduleZone,
		(*zeronull.Timestamptz)(&c.StartedAt), (*zeronull.Timestamptz)(&c.EndedAt),
		&c.Pause.Reason, &c.Pause.Detail, &c.FannedOut, &c.Variants,
		&c.Audience.Unopened, (*zeronull.Timestamptz)(&c.Audience.AsOf), // A resend reads segments as its original did.
		&c.ABState.Tested, &c.ABState.Held, (*zeronull.Timestamptz)(&c.ABState.DueAt), (*zeronull.Timestamptz)(&c.ABState.DecidedAt),
		&c.ABState.Winner, &c.ABState.ByHand, &c.FeedID, &bodies, &c.Snapshot, &c.AB, &c.Posts)
	for i := range min(len(bodies), len(c.Variants)) {
		c.Variants[i].Body = bodies[i]
	}
	return c, err
}
