package webhook

import (
	"context"
	"crypto/rand"
	"encoding/base64"
	"errors"
	"fmt"
	"net/url"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/jackc/pgx/v5"

	"postlane/internal/access/staff"
	"postlane/internal/platform/db"
	"postlane/internal/platform/problem"
)

// MaxEndpoints bounds the rows that one event can become.
const MaxEndpoints = 20

// Endpoint is a URL that receives events.
type Endpoint struct {
	ID       int64
	URL      string
	Events   []Type
	Enabled  bool
	Revision int64
}

// A long part of a path is often a secret.
var longSegment = regexp.MustCompile(`([^/]{4})[^/]{17,}`)

// Label tells endpoints apart, without the parts of the URL that may hold a secret.
func (e Endpoint) Label() string {
	target, err := url.Parse(e.URL)
	if err != nil {
		return ""
	}
	return target.Host + longSegment.ReplaceAllString(strings.TrimSuffix(target.EscapedPath(), "/"), "$1…")
}

// audit leaves out the whole path, since the log is kept for good.
func (e Endpoint) audit(ctx context.Context, tx pgx.Tx, by staff.Actor, action staff.Action, noun string) error {
	host, _, _ := strings.Cut(e.Label(), "/")
	return staff.Audit(ctx, tx, by, action, noun, fmt.Sprintf("%s #%d", host, e.ID))
}

func (e *Endpoint) check(guard Guard) error {
	e.URL = strings.TrimSpace(e.URL)
	if err := guard.checkURL(e.URL); err != nil {
		return err
	}
	e.Events = slices.DeleteFunc(Types(), func(t Type) bool { return !slices.Contains(e.Events, t) })
	if len(e.Events) == 0 {
		return problem.Invalid("events", "webhook.no_events")
	}
	return nil
}

// checkAgainstStored refuses a new endpoint that is one too many, and any that
// would double another's calls, as when a request is repeated.
func (e Endpoint) checkAgainstStored(ctx context.Context, tx pgx.Tx) error {
	if _, err := tx.Exec(ctx, `SELECT pg_advisory_xact_lock(hashtext('webhooks'))`); err != nil {
		return fmt.Errorf("lock the webhook endpoints: %w", err)
	}
	others, err := List(ctx, tx)
	if err != nil {
		return err
	}
	others = slices.DeleteFunc(others, func(other Summary) bool { return other.ID == e.ID })
	for _, other := range others {
		for _, event := range e.Events {
			if other.URL == e.URL && (e.ID == 0 || e.Enabled && other.Enabled) && slices.Contains(other.Events, event) {
				return problem.Conflict("webhook.doubled", "Event", string(event))
			}
		}
	}
	if len(others) >= MaxEndpoints {
		return problem.Conflict("webhook.too_many", "Max", strconv.Itoa(MaxEndpoints))
	}
	return nil
}

// Create stores an endpoint, and returns its id and its signing secret.
func Create(ctx context.Context, q db.Querier, by staff.Actor, guard Guard, e Endpoint) (id int64, secret string, err error) {
	if err := e.check(guard); err != nil {
		return 0, "", err
	}
	secret = newSecret()
	err = pgx.BeginFunc(ctx, q, func(tx pgx.Tx) error {
		if err := e.checkAgainstStored(ctx, tx); err != nil {
			return err
		}
		err := tx.QueryRow(ctx, `INSERT INTO webhook_endpoints (url, secret, events, enabled) VALUES ($1, $2, $3, $4) RETURNING id`,
			e.URL, secret, e.Events, e.Enabled).Scan(&e.ID)
		if err != nil {
			return fmt.Errorf("create webhook endpoint: %w", err)
		}
		return e.audit(ctx, tx, by, staff.Created, "webhook.audit_noun")
	})
	return e.ID, secret, err
}

// Update changes an endpoint, unless it has changed since its Revision. Its waiting calls go to the new URL.
func Update(ctx context.Context, q db.Querier, by staff.Actor, guard Guard, e Endpoint) error {
	if err := e.check(guard); err != nil {
		return err
	}
	return pgx.BeginFunc(ctx, q, func(tx pgx.Tx) error {
		if err := e.checkAgainstStored(ctx, tx); err != nil {
			return err
		}
		if _, err := Get(ctx, tx, e.ID); err != nil {
			return err
		}
		err := change(ctx, tx, by, staff.Changed, "webhook.audit_noun", `
			UPDATE webhook_endpoints SET url = $2, events = $3, enabled = $4, gone_at = CASE WHEN NOT $4 THEN gone_at END, revision = revision + 1
			WHERE id = $1 AND revision = $5`, e.ID, e.URL, e.Events, e.Enabled, e.Revision)
		if problem.Is(err, problem.KindNotFound) {
			return problem.Stale()
		}
		return err
	})
}

// ReplaceSecret gives an endpoint a new signing secret, and returns it.
func ReplaceSecret(ctx context.Context, q db.Querier, by staff.Actor, id int64) (string, error) {
	secret := newSecret()
	return secret, change(ctx, q, by, staff.Changed, "webhook.audit_secret", `UPDATE webhook_endpoints SET secret = $2 WHERE id = $1`, id, secret)
}

// Delete removes an endpoint with its log and its waiting calls.
func Delete(ctx context.Context, q db.Querier, by staff.Actor, id int64) error {
	return change(ctx, q, by, staff.Deleted, "webhook.audit_noun", `
		WITH calls AS (DELETE FROM webhook_calls WHERE endpoint_id = $1)
		DELETE FROM webhook_endpoints WHERE id = $1`, id)
}

// change runs a statement on one endpoint, and audits it.
func change(ctx context.Context, q db.Querier, by staff.Actor, action staff.Action, noun, statement string, args ...any) error {
	return pgx.BeginFunc(ctx, q, func(tx pgx.Tx) error {
		var e Endpoint
		err := tx.QueryRow(ctx, statement+` RETURNING id, url`, args...).Scan(&e.ID, &e.URL)
		if errors.Is(err, pgx.ErrNoRows) {
			return problem.NotFound("webhook.not_found")
		}
		if err != nil {
			return fmt.Errorf("change webhook endpoint: %w", err)
		}
		return e.audit(ctx, tx, by, action, noun)
	})
}

// Summary is an endpoint with how its calls are going.
type Summary struct {
	Endpoint
	GoneAt  *time.Time // When the receiver turned it off, by answering 410 Gone.
	Failing bool       // A refused call waits for its next attempt.
	GivenUp int64      // Calls in the log that have used up their attempts.
}

// givenUp matches the calls that count as GivenUp. A test has only one attempt.
const givenUp = `state = 'failed' AND event <> 'webhook.test'`

// Get returns one endpoint.
func Get(ctx context.Context, q db.Querier, id int64) (Summary, error) {
	found, err := summaries(ctx, q, `WHERE id = $1`, id)
	if err != nil {
		return Summary{}, err
	}
	if len(found) == 0 {
		return Summary{}, problem.NotFound("webhook.not_found")
	}
	return found[0], nil
}

// List returns every endpoint, oldest first.
func List(ctx context.Context, q db.Querier) ([]Summary, error) {
	return summaries(ctx, q, `ORDER BY id`)
}

func summaries(ctx context.Context, q db.Querier, clause string, args ...any) ([]Summary, error) {
	rows, _ := q.Query(ctx, `
		SELECT id, url, events, enabled, revision, gone_at,
			coalesce((
				SELECT outcome <> '' FROM webhook_calls
				WHERE endpoint_id = endpoint.id AND state = 'waiting' ORDER BY due_at DESC LIMIT 1), false),
			(SELECT count(*) FROM webhook_calls WHERE endpoint_id = endpoint.id AND `+givenUp+`)
		FROM webhook_endpoints endpoint `+clause, args...)
	found, err := pgx.CollectRows(rows, pgx.RowToStructByPos[Summary])
	if err != nil {
		return nil, fmt.Errorf("read webhook endpoints: %w", err)
	}
	return found, nil
}

// newSecret has the form that Standard Webhooks libraries expect.
func newSecret() string {
	key := make([]byte, 32)
	_, _ = rand.Read(key) // It never fails.
	return "whsec_" + base64.StdEncoding.EncodeToString(key)
}
