package dispatch

import (
	"context"
	"strconv"
	"time"

	"github.com/jackc/pgx/v5"

	"postlane/internal/campaign"
	"postlane/internal/delivery"
	"postlane/internal/queue"
)

// recordResults writes results until ctx ends. While the database is away it
// keeps them, and the board then has no room for more mail.
func (m *Mailer) recordResults(ctx context.Context) {
	m.expectResults()
	var jobs []*job
	for ctx.Err() == nil {
		if jobs = append(jobs, m.board.takeDone()...); len(jobs) == 0 {
			sleep(ctx, time.Hour, m.record)
			continue
		}
		if err := m.write(ctx, jobs); err != nil {
			m.Log.WarnContext(ctx, "cannot record results yet", "mails", len(jobs), "error", err)
			sleep(ctx, 500*time.Millisecond, nil)
			continue
		}
		m.afterRecording(ctx, jobs)
		jobs = nil
		if m.flow.gatherTime() > 0 {
			sleep(ctx, recordGather, nil)
		}
	}
}

// recordGather is the pause between two batches of a stream.
const recordGather = 25 * time.Millisecond

// write can be repeated. A pause comes first, so that no more of that
// campaign's mail is claimed once these results free their places.
func (m *Mailer) write(ctx context.Context, jobs []*job) error {
	ctx, cancel := context.WithTimeout(ctx, databaseTimeout)
	defer cancel()
	results := make([]delivery.Result, len(jobs))
	var excused []int64
	for i, j := range jobs {
		results[i], excused = j.result, append(excused, j.ruling.excused...)
		if !j.ruling.campaignFault {
			continue
		}
		if err := campaign.PauseItself(ctx, m.DB, j.result.Mail.StreamID, campaign.RelayRefused, j.result.Reply); err != nil {
			return err
		}
		// The pause keeps other mailers from seeing enough to take back their own.
		elsewhere, err := delivery.RefusedLikewise(ctx, m.DB, j.result.Mail.StreamID, j.result.Reply)
		if err != nil {
			return err
		}
		excused = append(excused, elsewhere...)
	}
	return pgx.BeginFunc(ctx, m.Sending, func(tx pgx.Tx) error {
		if err := delivery.Record(ctx, tx, m.ID, results); err != nil || len(excused) == 0 {
			return err
		}
		campaigns, err := delivery.Excuse(ctx, tx, excused)
		if err != nil {
			return err
		}
		return campaign.ReopenAll(ctx, tx, campaigns)
	})
}

func (m *Mailer) afterRecording(ctx context.Context, jobs []*job) {
	fates := [...]queue.Fate{delivery.Done: queue.Ack, delivery.Lap: queue.DeadLetter, delivery.Requeue: queue.Requeue}
	settlements := make([]queue.Settlement, len(jobs))
	for i, j := range jobs {
		settlements[i] = queue.Settlement{Delivery: j.message, Fate: fates[j.result.Route]}
		m.announce(ctx, j)
	}
	m.settleEach(settlements)
	m.board.remove(jobs)
	m.feed.raise()
}

func (m *Mailer) expectResults() {
	for kind := range m.Composers {
		for _, state := range []delivery.State{delivery.Retrying, delivery.Sent, delivery.Failed, delivery.Skipped} {
			m.Metrics.ExpectResult(string(kind), string(state))
		}
	}
	m.Metrics.ExpectWait(int(delivery.PriorityTransactional))
	m.Metrics.ExpectWait(int(delivery.PriorityReset))
}

// announce tells the log, the metrics and Sentry. A mail is named by its id.
func (m *Mailer) announce(ctx context.Context, j *job) {
	r := j.result
	if j.ruling.relayFault || j.ruling.campaignFault {
		m.Log.WarnContext(ctx, "the relay takes no mail of this kind", "kind", r.Mail.Kind, "campaign", r.Mail.StreamID, "reply", r.Reply)
	}
	if r.State == "" {
		return
	}
	m.flow.handled.Add(1)
	m.Metrics.CountResult(string(r.Mail.Kind), string(r.State))
	switch {
	case r.State == delivery.Sent && r.Mail.Priority.Urgent():
		m.Metrics.ObserveWait(int(r.Mail.Priority), time.Since(r.Mail.CreatedAt))
	case r.State == delivery.Retrying:
		m.Log.InfoContext(ctx, "mail deferred", "mail", r.Mail.ID, "retry_in", r.Wait.String(), "reply", r.Reply)
	case r.State == delivery.Failed:
		m.Log.ErrorContext(ctx, "mail given up", "mail", r.Mail.ID, "kind", r.Mail.Kind, "reason", r.Reason, "reply", r.Reply)
		// The relay's words name the recipient, who is none of Sentry's business.
		m.Sentry.Report("mail given up: "+string(r.Reason), map[string]string{
			"mail": strconv.FormatInt(r.Mail.ID, 10), "kind": string(r.Mail.Kind), "campaign": strconv.FormatInt(r.Mail.StreamID, 10),
		})
	}
}
