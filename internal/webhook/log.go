package webhook

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"time"

	"github.com/jackc/pgx/v5"

	"postlane/internal/platform/db"
	"postlane/internal/platform/email"
	"postlane/internal/platform/problem"
)

// LogKept is how long a call stays in the log. It is longer than all retries.
const LogKept = 7 * 24 * time.Hour

// State is how far a call has come.
type State string

// The states of a call.
const (
	Waiting   State = "waiting"
	Delivered State = "delivered"
	GivenUp   State = "failed"
)

// Call is one event on its way to one endpoint.
type Call struct {
	ID        int64
	MessageID string // the header webhook-id
	Event     Type
	Email     string // whom the event is about, if anyone, as an address's key
	Payload   string
	State     State
	Attempts  int
	Outcome   string // the last HTTP status, or why there was none
	DueAt     time.Time
	CreatedAt time.Time
}

// LogFilter picks calls from the log. Its zero value picks all.
type LogFilter struct {
	Email       string // a whole address
	Undelivered bool
	Before      int64 // a call's id
}

// Log returns up to limit calls of an endpoint, newest first.
func Log(ctx context.Context, q db.Querier, endpointID int64, filter LogFilter, limit int) ([]Call, error) {
	where, args := `endpoint_id = $1 AND id < $2`, []any{endpointID, cmp.Or(filter.Before, math.MaxInt64), limit}
	if filter.Undelivered {
		where += ` AND (state = 'waiting' OR ` + givenUp + `)`
	}
	if filter.Email != "" {
		address, err := email.Parse(filter.Email)
		if err != nil {
			return nil, nil //nolint:nilerr // No call is about something that is not an address.
		}
		where, args = where+` AND address_key = $4`, append(args, address.Key())
	}
	rows, _ := q.Query(ctx, `
		SELECT id, message_id::text, event, address_key, payload, state, attempts, outcome, due_at, created_at
		FROM webhook_calls WHERE `+where+` ORDER BY id DESC LIMIT $3`, args...)
	calls, err := pgx.CollectRows(rows, pgx.RowToStructByPos[Call])
	if err != nil {
		return nil, fmt.Errorf("read log of webhook endpoint %d: %w", endpointID, err)
	}
	return calls, nil
}

// Retry makes an undelivered call due now.
func Retry(ctx context.Context, q db.Querier, endpointID, callID int64, now time.Time) error {
	if err := requireOn(ctx, q, endpointID); err != nil {
		return err
	}
	tag, err := q.Exec(ctx, `
		UPDATE webhook_calls SET state = 'waiting', due_at = $3
		WHERE endpoint_id = $1 AND id = $2 AND state <> 'delivered'`, endpointID, callID, now)
	if err != nil {
		return fmt.Errorf("retry webhook call %d: %w", callID, err)
	}
	if tag.RowsAffected() == 0 {
		return problem.Conflict("webhook.nothing_to_retry")
	}
	return nil
}

// RetryRefused makes each call of an endpoint due now that was refused or given up, and counts them.
func RetryRefused(ctx context.Context, q db.Querier, endpointID int64, now time.Time) (int64, error) {
	if err := requireOn(ctx, q, endpointID); err != nil {
		return 0, err
	}
	tag, err := q.Exec(ctx, `
		UPDATE webhook_calls SET state = 'waiting', due_at = $2
		WHERE endpoint_id = $1 AND (state = 'waiting' AND attempts > 0 OR `+givenUp+`)`, endpointID, now)
	if err != nil {
		return 0, fmt.Errorf("retry the calls of webhook endpoint %d: %w", endpointID, err)
	}
	if tag.RowsAffected() == 0 {
		return 0, problem.Conflict("webhook.none_refused")
	}
	return tag.RowsAffected(), nil
}

func requireOn(ctx context.Context, q db.Querier, endpointID int64) error {
	endpoint, err := Get(ctx, q, endpointID)
	if err == nil && !endpoint.Enabled {
		return problem.Conflict("webhook.is_off")
	}
	return err
}

// Prune deletes a batch of the calls that are older than LogKept, and reports
// whether there may be more.
func Prune(ctx context.Context, q db.Querier, now time.Time) (more bool, err error) {
	const batch = 10_000
	// Ids grow with time, so only the lowest need a look.
	tag, err := q.Exec(ctx, `
		DELETE FROM webhook_calls
		WHERE id = ANY (ARRAY(SELECT id FROM webhook_calls ORDER BY id LIMIT $2)) AND created_at < $1`,
		now.Add(-LogKept), batch)
	if err != nil {
		return false, fmt.Errorf("prune webhook log: %w", err)
	}
	return tag.RowsAffected() == batch, nil
}

// OfAddress returns the payloads of the calls in the log that name an address,
// oldest first. One that went to several endpoints comes once.
func OfAddress(ctx context.Context, q db.Querier, address email.Address) (payloads []string, err error) {
	err = q.QueryRow(ctx, `SELECT ARRAY(SELECT payload FROM webhook_calls WHERE address_key = $1 GROUP BY 1 ORDER BY min(id))`,
		address.Key()).Scan(&payloads)
	if err != nil {
		return nil, fmt.Errorf("read an address's webhook calls: %w", err)
	}
	return payloads, nil
}

// Forget deletes every call that names an address, delivered or not.
func Forget(ctx context.Context, tx db.Querier, address email.Address) error {
	if _, err := tx.Exec(ctx, `DELETE FROM webhook_calls WHERE address_key = $1`, address.Key()); err != nil {
		return fmt.Errorf("forget webhook calls: %w", err)
	}
	return nil
}
