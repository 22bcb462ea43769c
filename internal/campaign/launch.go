package campaign

import (
	"cmp"
	"context"
	"slices"
	"strconv"
	"time"

	"github.com/jackc/pgx/v5"

	"postlane/internal/access/staff"
	"postlane/internal/campaign/tracking"
	"postlane/internal/platform/config"
	"postlane/internal/platform/db"
	"postlane/internal/platform/problem"
	"postlane/internal/writing/render"
)

// AnyRevision stands for the revision that is stored at the time.
const AnyRevision = 0

// Launcher has the transitions that let mail leave. Each applies the rules of
// sending, which depend on the configuration.
type Launcher struct{ Config config.Config }

// Send starts a draft or a scheduled campaign, and returns at once. Revision is
// the one that the sender reviewed.
func (l Launcher) Send(ctx context.Context, q db.Querier, by staff.Actor, id int64, revision int, now time.Time) (changed bool, err error) {
	return audited(ctx, q, by, staff.Sent, id, func(tx db.Querier) (bool, error) {
		return l.start(ctx, tx, id, revision, transition{
			from: []Status{Drafting, Scheduled},
			set:  `status = 'sending', started_at = $4`,
			done: []Status{Sending, Finished},
		}, now)
	})
}

// Schedule sets or moves the start. At comes from LocalTime, and keeps its zone.
func (l Launcher) Schedule(ctx context.Context, q db.Querier, by staff.Actor, id int64, revision int, at, now time.Time) (changed bool, err error) {
	if !at.After(now) {
		return false, problem.Invalid("at", "campaign.time_past")
	}
	// JSON cannot show a time past the year 9999.
	if at.After(now.AddDate(100, 0, 0)) {
		return false, problem.Invalid("at", "campaign.time_far")
	}
	return audited(ctx, q, by, staff.Scheduled, id, func(tx db.Querier) (bool, error) {
		return l.launch(ctx, tx, id, revision, transition{
			from: []Status{Drafting, Scheduled},
			set:  `status = 'scheduled', scheduled_at = $4, schedule_zone = $5`,
		}, at, at.Location().String())
	})
}

// Resume lets a paused campaign go on. It also approves one that paused before
// its start.
func (l Launcher) Resume(ctx context.Context, q db.Querier, by staff.Actor, id int64, now time.Time) (changed bool, err error) {
	return audited(ctx, q, by, staff.Resumed, id, func(tx db.Querier) (bool, error) {
		return l.start(ctx, tx, id, AnyRevision, transition{
			from: []Status{Paused},
			set:  `status = 'sending', started_at = coalesce(started_at, $4), ` + noCause,
			done: []Status{Sending, Finished},
		}, now)
	})
}

// start is launch for a transition after which mail leaves. It enters the
// links of a tracked campaign in its report.
func (l Launcher) start(ctx context.Context, q db.Querier, id int64, revision int, t transition, now time.Time) (changed bool, err error) {
	err = pgx.BeginFunc(ctx, q, func(tx pgx.Tx) error {
		if changed, err = l.launch(ctx, tx, id, revision, t, now); err != nil || !changed {
			return err
		}
		c, err := Get(ctx, tx, id)
		if err != nil || !c.Track {
			return err
		}
		links, err := c.linkNames(l.design(c))
		if err != nil {
			return err
		}
		return tracking.ListLinks(ctx, tx, id, links)
	})
	return changed, err
}

// linkNames returns the tracked links of every version and language.
func (c Campaign) linkNames(design render.Design) (all []string, err error) {
	for _, version := range c.AllVersions() {
		for _, v := range version.Variants {
			names, err := render.LinkNames(v.Source(design))
			if err != nil {
				return nil, err
			}
			all = append(all, names...)
		}
	}
	return all, nil
}

// launch checks a campaign, then applies t to the very revision that it
// checked, and stores its Snapshot. In the SQL of t, $3 is that revision and args
// start at $4.
func (l Launcher) launch(ctx context.Context, q db.Querier, id int64, revision int, t transition, args ...any) (bool, error) {
	c, err := Get(ctx, q, id)
	if err != nil {
		return false, err
	}
	if c.IsTemplate() {
		return false, problem.Conflict("feed.template_not_sent")
	}
	if !t.startsFrom(c.Status) {
		return false, t.refuse(c.Status)
	}
	t.unmet = problem.Conflict("campaign.changed_since_review")
	if revision != AnyRevision && revision != c.Revision {
		return false, t.unmet
	}
	if c.Snapshot == nil {
		if c.Snapshot, err = c.takeSnapshot(ctx, q); err != nil {
			return false, err
		}
	}
	if err := l.Check(ctx, q, c); err != nil {
		return false, err
	}
	// A campaign without a name takes its subject, since logs and notices show the name.
	t.set += `, name = coalesce(nullif(name, ''), left(variants->0->>'subject', 200))`
	t.set += `, snapshot = $` + strconv.Itoa(4+len(args))
	t.and = cmp.Or(t.and, `true`) + ` AND revision = $3`
	return t.apply(ctx, q, id, slices.Concat([]any{c.Revision}, args, []any{c.Snapshot})...)
}
