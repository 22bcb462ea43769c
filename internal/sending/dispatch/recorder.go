package dispatch

import (
	"context"
	"log/slog"
	"strconv"
	"sync"
	"time"

	"github.com/jackc/pgx/v5"

	"postlane/internal/platform/db"
	"postlane/internal/platform/ops"
	"postlane/internal/queue"
	"postlane/internal/sending/delivery"
	"postlane/internal/sending/quota"
)

// recordGather is the pause between two batches at high speed.
const recordGather = 25 * time.Millisecond

// recorder follows each job from its claim: it renews the lease, writes the
// result, and only then settles the message.
type recorder struct {
	mailerID int64
	db       db.Querier
	messages *prefetched
	flow     *flow
	log      *slog.Logger
	metrics  *ops.Metrics
	sentry   ops.Sentry
	wake     signal
	// madeRoom is called when a job has finished or is recorded.
	madeRoom func()

	mu       sync.Mutex
	claimed  map[*job]bool
	finished [quota.Classes]int // How many of them have a result.
	done     []*job             // Those of them that no write has taken yet.
	refusals []delivery.Refusal
}

// begin notes claimed jobs. Each must come to finish.
func (r *recorder) begin(jobs []*job) {
	r.mu.Lock()
	defer r.mu.Unlock()
	for _, j := range jobs {
		r.claimed[j] = true
		j.relay.unfinished[j.class].Add(1)
	}
}

// finish queues a job's result. A slot that the sender has not settled was not used.
func (r *recorder) finish(j *job, result delivery.Result) {
	j.slot.Settle(quota.Unused, time.Time{})
	recycle(j.wire.Data)
	result.Mail, result.Sender = j.mail, j.draft.From
	j.result, j.draft, j.wire.Data = result, delivery.Draft{}, nil
	if j.stalled {
		j.result.Route = delivery.ByOutbox
	}
	r.mu.Lock()
	r.finished[j.class]++
	r.done = append(r.done, j)
	r.mu.Unlock()
	j.relay.unfinished[j.class].Add(-1)
	r.wake.raise()
	r.madeRoom()
}

func (r *recorder) requeue(jobs []*job) {
	for _, j := range jobs {
		r.finish(j, requeued())
	}
}

// pause stops a stream along with the next results.
func (r *recorder) pause(refusal delivery.Refusal) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.refusals = append(r.refusals, refusal)
}

func (r *recorder) unrecorded(class quota.Class) int {
	r.mu.Lock()
	defer r.mu.Unlock()
	return r.finished[class]
}

// pending counts the jobs that have no result yet, and all that are not recorded.
func (r *recorder) pending() (unfinished, all int) {
	r.mu.Lock()
	defer r.mu.Unlock()
	return len(r.claimed) - r.finished[quota.Bulk] - r.finished[quota.Urgent] - r.finished[quota.Reset], len(r.claimed)
}

func (r *recorder) renewLeases(ctx context.Context, _ time.Time) (bool, error) {
	r.mu.Lock()
	ids := make([]int64, 0, len(r.claimed))
	for j := range r.claimed {
		ids = append(ids, j.mail.ID)
	}
	r.mu.Unlock()
	if len(ids) == 0 {
		return false, nil
	}
	return false, delivery.Renew(ctx, r.db, r.mailerID, ids)
}

// run writes results until ctx ends. While the database is away it keeps them,
// and the feeders then find no room for more mail.
func (r *recorder) run(ctx context.Context) {
	var jobs []*job
	var refusals []delivery.Refusal
	for ctx.Err() == nil {
		r.mu.Lock()
		jobs, refusals = append(jobs, r.done...), append(refusals, r.refusals...)
		r.done, r.refusals = nil, nil
		r.mu.Unlock()
		if len(jobs) == 0 {
			sleep(ctx, time.Hour, r.wake)
		} else if err := r.write(ctx, jobs, refusals); err != nil {
			r.log.WarnContext(ctx, "cannot record results yet", "mails", len(jobs), "error", err)
			sleep(ctx, 500*time.Millisecond, nil)
		} else {
			r.settle(ctx, jobs)
			if jobs, refusals = nil, nil; r.flow.gatherTime() > 0 {
				sleep(ctx, recordGather, nil)
			}
		}
	}
}

// write can be repeated.
func (r *recorder) write(ctx context.Context, jobs []*job, refusals []delivery.Refusal) error {
	ctx, cancel := context.WithTimeout(ctx, databaseTimeout)
	defer cancel()
	results := make([]delivery.Result, len(jobs))
	for i, j := range jobs {
		results[i] = j.result
	}
	return pgx.BeginFunc(ctx, r.db, func(tx pgx.Tx) error {
		for _, refusal := range refusals {
			if err := delivery.PauseStream(ctx, tx, refusal); err != nil {
				return err
			}
		}
		return delivery.Record(ctx, tx, r.mailerID, results)
	})
}

func (r *recorder) settle(ctx context.Context, jobs []*job) {
	fates := [...]queue.Disposition{delivery.ByOutbox: queue.Ack, delivery.ByQueue: queue.Requeue, delivery.ByRetryQueue: queue.DeadLetter}
	settlements := make([]queue.Settlement, 0, len(jobs))
	for _, j := range jobs {
		if !j.stalled {
			settlements = append(settlements, queue.Settlement{Delivery: j.message, Disposition: fates[j.result.Route]})
		}
		r.announce(ctx, j.result)
	}
	r.messages.settle(settlements)
	r.mu.Lock()
	for _, j := range jobs {
		delete(r.claimed, j)
		r.finished[j.class]--
	}
	r.mu.Unlock()
	r.madeRoom()
}

// countedAs is the state under which the metrics count an outcome.
var countedAs = map[delivery.Outcome]delivery.State{
	delivery.OutcomeSent: delivery.Sent, delivery.OutcomeFailed: delivery.Failed, delivery.OutcomeSkipped: delivery.Skipped,
	delivery.OutcomeDeferred: delivery.Retrying, delivery.OutcomeUnanswered: delivery.Retrying,
}

// announce tells the log, the metrics and Sentry. A mail is named by its id.
func (r *recorder) announce(ctx context.Context, result delivery.Result) {
	mail, state := result.Mail, countedAs[result.Outcome]
	if state == "" {
		return
	}
	r.flow.handled.Add(1)
	r.metrics.CountResult(string(mail.Kind), result.Relay, string(state))
	switch {
	case state == delivery.Sent && mail.Priority.Urgent():
		r.metrics.ObserveWait(int(mail.Priority), time.Since(mail.CreatedAt))
	case state == delivery.Retrying:
		r.log.InfoContext(ctx, "mail deferred", "mail", mail.ID, "relay", result.Relay, "retry_in", result.Wait.String(), "reply", result.Reply)
	case state == delivery.Failed:
		r.log.ErrorContext(ctx, "mail given up", "mail", mail.ID, "kind", mail.Kind, "relay", result.Relay, "reason", result.Reason, "reply", result.Reply)
		// The relay's words name the recipient, who is none of Sentry's business.
		r.sentry.Report("mail given up: "+string(result.Reason), map[string]string{
			"mail": strconv.FormatInt(mail.ID, 10), "kind": string(mail.Kind), "campaign": strconv.FormatInt(mail.StreamID, 10),
		})
	}
}
