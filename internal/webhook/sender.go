package webhook

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"net/http"
	"slices"
	"sync"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgxpool"
	"golang.org/x/sync/errgroup"

	"postlane/internal/platform/ops"
	"postlane/internal/platform/problem"
)

const (
	postsAtOnce = 8 // per endpoint and web process
	batchSize   = 4 * postsAtOnce
	// lease hides a claimed batch from other processes for longer than posting it can take.
	lease = 2 * postTimeout * batchSize / postsAtOnce

	// Tested is the type of the event that the test button sends.
	Tested Type = "webhook.test"
)

// retryDelays is the schedule that the Standard Webhooks specification suggests.
var retryDelays = []time.Duration{
	5 * time.Second, 5 * time.Minute, 30 * time.Minute, 2 * time.Hour, 5 * time.Hour,
	10 * time.Hour, 14 * time.Hour, 20 * time.Hour, 24 * time.Hour,
}

// afterRefusal says what becomes of a call that was refused just now. A step of the
// schedule takes both an attempt and its time, so attempts made by hand do not shorten it.
func (r request) afterRefusal(now time.Time) (State, time.Time) {
	stepEnds := r.CreatedAt
	for step, delay := range retryDelays {
		stepEnds = stepEnds.Add(delay)
		if r.Attempts <= step || now.Before(stepEnds) {
			return Waiting, now.Add(delay)
		}
	}
	return GivenUp, now
}

// Sender posts recorded events. Any number of them may run at once.
type Sender struct {
	pool   *pgxpool.Pool
	client *http.Client
}

// NewSender returns a Sender that connects only where guard allows.
func NewSender(pool *pgxpool.Pool, guard Guard) *Sender {
	return &Sender{pool: pool, client: newClient(guard)}
}

// Run posts calls as they fall due, until ctx ends. Each endpoint has its own
// goroutine, so that a slow one delays no other.
func (s *Sender) Run(ctx context.Context, log *slog.Logger) {
	var workers sync.WaitGroup
	defer workers.Wait()
	var busy sync.Map
	ops.Job{Name: "webhooks", Every: time.Second, Step: func(step context.Context, now time.Time) (bool, error) {
		endpoints, err := s.owed(step, now)
		for _, id := range endpoints {
			if _, running := busy.LoadOrStore(id, true); running {
				continue
			}
			workers.Go(func() {
				defer busy.Delete(id)
				if err := s.drain(ctx, id, time.Now); err != nil && ctx.Err() == nil {
					log.WarnContext(ctx, "posting webhooks failed", "error", err)
				}
			})
		}
		return false, err
	}}.Run(ctx, log)
}

// owed returns the endpoints that have a call due.
func (s *Sender) owed(ctx context.Context, now time.Time) ([]int64, error) {
	rows, _ := s.pool.Query(ctx, `
		SELECT id FROM webhook_endpoints endpoint
		WHERE enabled AND (SELECT min(due_at) FROM webhook_calls WHERE endpoint_id = endpoint.id AND state = 'waiting') <= $1`, now)
	ids, err := pgx.CollectRows(rows, pgx.RowTo[int64])
	if err != nil {
		return nil, fmt.Errorf("find due calls: %w", err)
	}
	return ids, nil
}

// drain posts an endpoint's due calls. It stops at a batch of which nothing
// was accepted, so an endpoint that is down gets one batch a second, not a flood.
func (s *Sender) drain(ctx context.Context, endpointID int64, now func() time.Time) (err error) {
	for more := true; more && err == nil; {
		more, err = s.postBatch(ctx, endpointID, now)
	}
	return err
}

func (s *Sender) postBatch(ctx context.Context, endpointID int64, now func() time.Time) (someAccepted bool, err error) {
	ctx, cancel := context.WithTimeout(ctx, lease)
	defer cancel()
	requests, err := s.claim(ctx, endpointID, now())
	if err != nil || len(requests) == 0 {
		return false, err
	}
	answers := make([]Answer, len(requests))
	var posts errgroup.Group
	posts.SetLimit(postsAtOnce)
	for i, r := range requests {
		posts.Go(func() error {
			answers[i] = r.post(ctx, s.client, time.Now())
			return nil
		})
	}
	_ = posts.Wait() // Failures are in the answers.
	return slices.ContainsFunc(answers, Answer.Accepted), s.record(ctx, endpointID, requests, answers, now())
}

func (s *Sender) claim(ctx context.Context, endpointID int64, now time.Time) ([]request, error) {
	rows, _ := s.pool.Query(ctx, `
		UPDATE webhook_calls call SET due_at = $3
		FROM webhook_endpoints endpoint
		WHERE endpoint.id = $1 AND endpoint.enabled AND call.id = ANY (ARRAY(
			SELECT id FROM webhook_calls WHERE endpoint_id = $1 AND state = 'waiting' AND due_at <= $2
			ORDER BY due_at LIMIT $4 FOR UPDATE SKIP LOCKED))
		RETURNING call.id, call.message_id::text, call.payload, call.attempts, call.created_at, endpoint.url, endpoint.secret`,
		endpointID, now, now.Add(lease), batchSize)
	requests, err := pgx.CollectRows(rows, pgx.RowToStructByPos[request])
	if err != nil {
		return nil, fmt.Errorf("claim calls of endpoint %d: %w", endpointID, err)
	}
	return requests, nil
}

func (s *Sender) record(ctx context.Context, endpointID int64, requests []request, answers []Answer, now time.Time) error {
	var batch pgx.Batch
	for i, r := range requests {
		state, due := Delivered, now
		if !answers[i].Accepted() {
			state, due = r.afterRefusal(now)
		}
		batch.Queue(`
			UPDATE webhook_calls SET state = $2, due_at = $3, outcome = $4, attempts = attempts + 1
			WHERE id = $1 AND state = 'waiting'`, r.CallID, state, due, answers[i].Outcome)
	}
	// With 410 Gone, a receiver asks to hear no more.
	if slices.ContainsFunc(answers, func(a Answer) bool { return a.Status == http.StatusGone }) {
		batch.Queue(`UPDATE webhook_endpoints SET enabled = false, gone_at = $2, revision = revision + 1 WHERE id = $1`, endpointID, now)
	}
	if err := s.pool.SendBatch(ctx, &batch).Close(); err != nil {
		return fmt.Errorf("record calls of endpoint %d: %w", endpointID, err)
	}
	return nil
}

// Test posts a test event to an endpoint now, even a disabled one, and logs
// it. It is not retried.
func (s *Sender) Test(ctx context.Context, endpointID int64, now time.Time) (Answer, error) {
	payload, err := Event{Type: Tested}.payload(now)
	if err != nil {
		return Answer{}, err
	}
	r := request{Payload: payload}
	err = s.pool.QueryRow(ctx, `SELECT gen_random_uuid()::text, url, secret FROM webhook_endpoints WHERE id = $1`,
		endpointID).Scan(&r.MessageID, &r.URL, &r.Secret)
	if errors.Is(err, pgx.ErrNoRows) {
		return Answer{}, problem.NotFound("webhook.not_found")
	}
	if err != nil {
		return Answer{}, fmt.Errorf("read webhook endpoint %d: %w", endpointID, err)
	}
	answer, state := r.post(ctx, s.client, now), GivenUp
	if answer.Accepted() {
		state = Delivered
	}
	_, err = s.pool.Exec(ctx, `
		INSERT INTO webhook_calls (endpoint_id, message_id, event, address_key, payload, state, attempts, outcome)
		VALUES ($1, $2, $3, '', $4, $5, 1, $6)`, endpointID, r.MessageID, Tested, payload, state, answer.Outcome)
	if err != nil {
		return Answer{}, fmt.Errorf("log test of webhook endpoint %d: %w", endpointID, err)
	}
	return answer, nil
}
