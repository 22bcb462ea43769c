// Package campaign holds newsletters from the first draft to the last mail.
//
//	draft ⇄ scheduled
//	  ↓       ↓
//	   sending ⇄ paused
//	      ⇅
//	   finished
//
// A scheduled campaign that is overdue or unfit to send pauses before its start.
// One that is scheduled, sending or paused can be cancelled. A finished one is
// sending again when its failed mail is retried.
//
// Sending commits only the status. A Worker then adds one ledger row per
// recipient, and calls the campaign finished when every row is final. Each
// transition is one guarded UPDATE, so a double click or a second process
// changes nothing.
package campaign

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgtype/zeronull"

	"postlane/internal/content"
	"postlane/internal/db"
	"postlane/internal/problem"
	"postlane/internal/render"
)

// Status is where a campaign stands.
type Status string

// The statuses. A draft's is Drafting, since Draft names what editors write.
const (
	Drafting  Status = "draft"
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
	Status Status
	// Revision grows with each change of the Draft or of the attachments.
	Revision int
	// Look is the layout and the brand that it was scheduled or sent with. A draft has none.
	Look *content.Snapshot

	CreatedAt, UpdatedAt time.Time
	ScheduledAt          time.Time
	ScheduleZone         string
	StartedAt, EndedAt   time.Time
	Pause                Cause // Zero when a person paused it.
	// FannedOut reports that every recipient has a row in the ledger.
	FannedOut bool
}

// Started reports whether any mail may have left.
func (c Campaign) Started() bool { return !c.StartedAt.IsZero() }

// Design returns what surrounds the campaign's text: its own Look, or else today's.
func (c Campaign) Design(today *content.Look) render.Design {
	if c.Look != nil {
		return today.DesignOf(c.Look)
	}
	return today.Design(c.LayoutID)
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

// State is the part of a campaign that the mailer checks before each batch.
type State struct {
	Status   Status
	Revision int
}

// States returns the state of each of these campaigns that still exists.
func States(ctx context.Context, q db.Querier, ids []int64) (map[int64]State, error) {
	states := make(map[int64]State, len(ids))
	var id int64
	var state State
	rows, _ := q.Query(ctx, `SELECT id, status, revision FROM campaigns WHERE id = ANY($1)`, ids)
	_, err := pgx.ForEachRow(rows, []any{&id, &state.Status, &state.Revision}, func() error {
		states[id] = state
		return nil
	})
	if err != nil {
		return nil, fmt.Errorf("read the state of campaigns: %w", err)
	}
	return states, nil
}

const (
	plainColumns = `id, status, revision, name, sender, reply_to, layout_id,
		list_ids, segment_ids, exclude_list_ids, exclude_segment_ids, track, send_ahead, in_archive,
		created_at, updated_at, scheduled_at, schedule_zone, started_at, ended_at,
		pause_reason, pause_detail, fanned_out, variants`
	// listedColumns leave out the bodies and the look, which can be large.
	listedColumns = plainColumns + `, '{}'::text[], NULL::jsonb`
	wholeColumns  = plainColumns + `, bodies, look`
)

func scan(row pgx.CollectableRow) (Campaign, error) {
	var c Campaign
	var bodies []string
	err := row.Scan(&c.ID, &c.Status, &c.Revision, &c.Name, &c.From, &c.ReplyTo, &c.LayoutID,
		&c.Audience.ListIDs, &c.Audience.SegmentIDs, &c.Audience.ExcludeListIDs, &c.Audience.ExcludeSegmentIDs,
		&c.Track, &c.SendAhead, &c.InArchive,
		&c.CreatedAt, &c.UpdatedAt, (*zeronull.Timestamptz)(&c.ScheduledAt), &c.ScheduleZone,
		(*zeronull.Timestamptz)(&c.StartedAt), (*zeronull.Timestamptz)(&c.EndedAt),
		&c.Pause.Reason, &c.Pause.Detail, &c.FannedOut, &c.Variants, &bodies, &c.Look)
	c.Audience.AsOf = c.StartedAt
	for i := range min(len(bodies), len(c.Variants)) {
		c.Variants[i].Body = bodies[i]
	}
	return c, err
}
