package automation

import (
	"context"
	"fmt"
	"maps"
	"math"
	"slices"
	"time"

	"github.com/jackc/pgx/v5"

	"postlane/internal/audience/segment"
	"postlane/internal/platform/db"
)

// A person enters a segment when they match it and are not yet in automation_members.
// Each change to a contact queues a recheck of that person. People also start to match
// as time passes, so a sweep compares the whole segment this often.
const sweepEvery = time.Hour

// inSegment returns the addresses of those among the contacts who are subscribed
// to the automation's list and match a segment. Nobody matches the segment 0.
func (a Automation) inSegment(ctx context.Context, q db.Querier, segmentID int64, ids []int64) (map[int64]string, error) {
	if segmentID == 0 {
		return map[int64]string{}, nil
	}
	saved, err := segment.Get(ctx, q, segmentID)
	if err != nil {
		return nil, err
	}
	return segment.Subscribers{ListID: a.ListID, Rule: &saved.Rule}.Among(ctx, q, ids)
}

// sweptWithRule reports whether the last sweep used the segment's present rule.
func (a Automation) sweptWithRule(saved segment.Segment) bool {
	return a.ruleSince != nil && a.ruleSince.Equal(saved.UpdatedAt)
}

func (w Worker) watchSegment(ctx context.Context, loaded Automation, now time.Time) error {
	saved, err := segment.Get(ctx, w.DB, loaded.Trigger.SegmentID)
	if err != nil || loaded.sweptWithRule(saved) && now.Sub(*loaded.sweptAt) < sweepEvery {
		return err
	}
	return pgx.BeginFunc(ctx, w.DB, func(tx pgx.Tx) error {
		a, err := lock(ctx, tx, loaded.ID)
		if err != nil || a.Trigger != loaded.Trigger {
			return err
		}
		return a.sweep(ctx, tx, now)
	})
}

// sweep queues a recheck of everybody on whom the segment and automation_members disagree. After an
// edit of the rule these rechecks start no run: the rule has changed, not the people.
func (a Automation) sweep(ctx context.Context, tx pgx.Tx, now time.Time) error {
	saved, err := segment.Get(ctx, tx, a.Trigger.SegmentID)
	if err != nil {
		return err
	}
	var after int64
	compare := func(matching []int64, last int64) error {
		_, err := tx.Exec(ctx, `
			INSERT INTO automation_rechecks (automation_id, contact_id, quiet, mass)
			SELECT $1, id, $5, true FROM (
				SELECT unnest($2::bigint[]) UNION ALL
				SELECT contact_id FROM automation_members WHERE contact_id > $3 AND contact_id <= $4 AND automation_id = $1
			) both_sides (id) GROUP BY id HAVING count(*) = 1`, a.ID, matching, after, last, !a.sweptWithRule(saved))
		if after = last; err != nil {
			return fmt.Errorf("compare the segment of automation %d: %w", a.ID, err)
		}
		return nil
	}
	err = segment.Subscribers{ListID: a.ListID, Rule: &saved.Rule}.Each(ctx, tx, func(ids []int64) error { return compare(ids, ids[len(ids)-1]) })
	if err == nil {
		err = compare(nil, math.MaxInt64)
	}
	if err != nil {
		return err
	}
	if _, err := tx.Exec(ctx, `UPDATE automations SET swept_at = $2, rule_since = $3 WHERE id = $1`, a.ID, now, saved.UpdatedAt); err != nil {
		return fmt.Errorf("note the sweep of automation %d: %w", a.ID, err)
	}
	return nil
}

// recheck takes one batch of the people who may have entered or left the segment. It
// updates automation_members, and starts a run for each who has entered, unless their recheck is "quiet".
func (a Automation) recheck(ctx context.Context, tx pgx.Tx, now time.Time) (more bool, err error) {
	saved, err := segment.Get(ctx, tx, a.Trigger.SegmentID)
	if err != nil || !a.sweptWithRule(saved) { // Watch is about to sweep.
		return false, err
	}
	// The newest contacts come first, so that a sign-up does not wait for a sweep of the old ones.
	var ids []int64
	var quiet, mass []bool
	var causedSince []*time.Time
	err = tx.QueryRow(ctx, `
		WITH taken AS (
			DELETE FROM automation_rechecks WHERE automation_id = $1 AND contact_id >= (SELECT min(contact_id) FROM (
				SELECT contact_id FROM automation_rechecks WHERE automation_id = $1 ORDER BY contact_id DESC LIMIT $2) newest)
			RETURNING *
		)
		SELECT array_agg(contact_id), array_agg(quiet), array_agg(mass), array_agg(caused_since) FROM (
			SELECT contact_id, bool_or(quiet) AS quiet, bool_and(mass) AS mass, min(caused_since) AS caused_since FROM taken GROUP BY 1) each`,
		a.ID, batchSize).Scan(&ids, &quiet, &mass, &causedSince)
	if err != nil {
		return false, fmt.Errorf("take the rechecks of automation %d: %w", a.ID, err)
	}
	matching, err := segment.Subscribers{ListID: a.ListID, Rule: &saved.Rule}.Among(ctx, tx, ids)
	if err != nil {
		return false, err
	}
	// Someone who was changed again meanwhile, perhaps by an import, is left to that change's recheck.
	_, err = tx.Exec(ctx, `
		WITH settled AS (
			SELECT *, id IN (SELECT unnest($6::bigint[])) AS matches FROM unnest($2::bigint[], $3::bool[], $4::bool[], $5::timestamptz[]) s (id, quiet, mass, caused_since)
			WHERE quiet OR NOT EXISTS (SELECT FROM automation_rechecks WHERE (automation_id, contact_id) = ($1, id))
		), gone AS (
			DELETE FROM automation_members WHERE contact_id = ANY (ARRAY(SELECT id FROM settled WHERE NOT matches)) AND automation_id = $1
		), come AS (
			INSERT INTO automation_members SELECT id, $1 FROM contacts WHERE id = ANY (ARRAY(SELECT id FROM settled WHERE matches)) FOR KEY SHARE
			ON CONFLICT DO NOTHING RETURNING contact_id
		)
		SELECT enrol($1, array_agg(id), mass, NULL, caused_since, $7) FROM settled
		WHERE NOT quiet AND id = ANY (ARRAY(SELECT contact_id FROM come)) GROUP BY mass, caused_since`,
		a.ID, ids, quiet, mass, causedSince, slices.Collect(maps.Keys(matching)), now)
	if err != nil {
		return false, fmt.Errorf("settle the rechecks of automation %d: %w", a.ID, err)
	}
	return len(ids) > 0, nil
}
