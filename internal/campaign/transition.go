package campaign

import (
	"context"
	"fmt"
	"slices"

	"postlane/internal/access/staff"
	"postlane/internal/platform/db"
	"postlane/internal/platform/problem"
	"postlane/internal/sending/delivery"
)

// transition is a guarded change of status. In its SQL, $1 is the id and the
// caller's arguments start at $3.
type transition struct {
	from  []Status
	set   string
	and   string   // A further condition.
	unmet error    // The answer when only that condition fails.
	done  []Status // The statuses in which the request counts as a repeat, and is no error.
}

func (t transition) apply(ctx context.Context, q db.Querier, id int64, args ...any) (bool, error) {
	clauses := t.set + ` WHERE id = $1 AND status = ANY($2)`
	if t.and != "" {
		clauses += ` AND ` + t.and
	}
	changed, err := change(ctx, q, clauses, append([]any{id, t.from}, args...)...)
	if changed || err != nil {
		return changed, err
	}
	c, err := getListed(ctx, q, id)
	if err != nil {
		return false, err
	}
	return false, t.refuse(c.Status)
}

// applyAs is apply with an entry in the audit log.
func (t transition) applyAs(ctx context.Context, q db.Querier, by staff.Actor, action staff.Action, id int64) (bool, error) {
	return audited(ctx, q, by, action, id, func(tx db.Querier) (bool, error) { return t.apply(ctx, tx, id) })
}

func (t transition) startsFrom(status Status) bool { return slices.Contains(t.from, status) }

// refuse explains why the transition did not apply. A repeat is no error.
func (t transition) refuse(status Status) error {
	if slices.Contains(t.done, status) {
		return nil
	}
	if t.unmet != nil && t.startsFrom(status) {
		return t.unmet
	}
	return refusal(status)
}

// change runs "UPDATE campaigns SET clauses" and wakes the Worker and the outbox.
func change(ctx context.Context, q db.Querier, clauses string, args ...any) (bool, error) {
	changed, err := q.Exec(ctx, `
		WITH changed AS (UPDATE campaigns SET `+clauses+` RETURNING id)
		SELECT pg_notify('`+Topic+`', ''), pg_notify('`+delivery.BulkTopic+`', '') FROM changed`, args...)
	if err != nil {
		return false, fmt.Errorf("change a campaign's status: %w", err)
	}
	return changed.RowsAffected() > 0, nil
}

func refusal(status Status) error { return problem.Conflict("campaign.refused_" + string(status)) }
