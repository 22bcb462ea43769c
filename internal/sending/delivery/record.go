package delivery

import (
	"context"
	"fmt"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgtype"

	"postlane/internal/platform/db"
	"postlane/internal/webhook"
)

// Outcome is what became of a claimed mail.
type Outcome string

// The outcomes. The first three are final.
const (
	OutcomeSent    Outcome = "sent"
	OutcomeFailed  Outcome = "failed"
	OutcomeSkipped Outcome = "skipped"

	OutcomeDeferred   Outcome = "deferred"   // An attempt, which uses one of the retry delays.
	OutcomeUnanswered Outcome = "unanswered" // The same, and the relay may have the mail.
	OutcomePutAside   Outcome = "put_aside"  // It waits for a fault of its relay or domain, and spends no attempt.
	OutcomeReleased   Outcome = "released"   // It stays as it was.
)

// Route is the way by which a mail that stays open comes to a mailer again.
type Route int

// The routes.
const (
	ByOutbox     Route = iota // Its message is acknowledged, and the outbox publishes another.
	ByQueue                   // Its message goes back to its place.
	ByRetryQueue              // Its message goes through the dead-letter exchange.
)

// Result is the Outcome of a claimed mail, with the particulars.
type Result struct {
	Mail    Mail
	Outcome Outcome
	Reason  Reason
	Reply   string
	Relay   string // Which relay was offered the mail. Empty if none was.
	RelayID string
	Sender  string // The address that it was composed with, if it got that far.
	// Wait is how long a mail that stays open is left alone.
	Wait  time.Duration
	Route Route
	// RetryDelay is the retry queue's TTL, for the route ByRetryQueue.
	RetryDelay time.Duration
}

// Record writes results and ends their leases. Run it in a transaction, which
// also takes the webhook events.
//
// A result counts only while its mailer has the lease, except that "sent" is
// true whoever says it, unless the provider has already reported otherwise. So
// recording twice changes nothing.
func Record(ctx context.Context, q db.Querier, mailerID int64, results []Result) error {
	n := len(results)
	ids, waits, returns := make([]int64, n), make([]int64, n), make([]pgtype.Int8, n)
	outcomes, reasons, replies := make([]string, n), make([]string, n), make([]string, n)
	relays, relayIDs, senders := make([]string, n), make([]string, n), make([]string, n)
	for i, r := range results {
		ids[i], waits[i], returns[i], senders[i] = r.Mail.ID, r.Wait.Microseconds(), r.returnsIn(), r.Sender
		outcomes[i], reasons[i], replies[i], relays[i], relayIDs[i] = string(r.Outcome), string(r.Reason), r.Reply, r.Relay, r.RelayID
	}
	// Tries that spend no attempt are logged only when the relay's words change,
	// so that a long fault does not fill the log.
	rows, _ := q.Query(ctx, `
		WITH recorded AS (
			UPDATE deliveries d SET
				state = CASE WHEN r.final THEN r.outcome WHEN r.outcome = 'released' THEN d.state ELSE 'retrying' END,
				reason = r.reason,
				-- An erasure cannot see the rows of a fan-out that is not yet committed.
				address = CASE WHEN r.reason = 'gone' AND d.stream_id <> 0 THEN '' ELSE d.address END,
				reply = CASE WHEN r.reply = '' OR d.address = '' THEN d.reply ELSE r.reply END,
				relay = coalesce(nullif(r.relay, ''), d.relay),
				relay_id = nullif(r.relay_id, ''),
				sender = coalesce(nullif(r.sender, ''), d.sender),
				tried_at = CASE WHEN r.final THEN NULL WHEN r.relay <> '' THEN now() ELSE d.tried_at END,
				attempts = d.attempts + r.attempt::int,
				retries = d.retries + (r.attempt AND NOT r.final)::int,
				unanswered = d.unanswered + (r.outcome = 'unanswered')::int,
				due_at = CASE WHEN r.wait > 0 THEN now() + r.wait * interval '1 microsecond' ELSE d.due_at END,
				queued_at = now() + r.returns * interval '1 microsecond',
				finished_at = CASE WHEN r.final THEN now() END,
				lease_until = NULL, leased_by = NULL
			FROM (
				SELECT *, outcome IN ('sent', 'failed', 'skipped') AS final, outcome IN ('sent', 'failed', 'deferred', 'unanswered') AS attempt
				FROM unnest($2::bigint[], $3::text[], $4::text[], $5::text[], $6::text[], $7::text[], $8::bigint[], $9::bigint[], $10::text[])
					WITH ORDINALITY given(id, outcome, reason, reply, relay, relay_id, wait, returns, sender, place)
			) r
			WHERE d.id = r.id AND CASE WHEN r.outcome = 'sent' THEN d.state <> 'sent' AND d.reason <> 'rejected'
				ELSE d.leased_by = $1 AND d.state IN ('waiting', 'retrying') END
			RETURNING r.id, r.outcome, r.attempt, r.reply, r.relay, r.place, d.kind
		), logged AS (
			INSERT INTO delivery_attempts (delivery_id, reply, relay)
			SELECT id, reply, nullif(relay, '') FROM recorded r WHERE outcome <> 'sent' AND reply <> ''
				AND (attempt OR relay <> '' AND NOT EXISTS (SELECT FROM delivery_attempts WHERE delivery_id = r.id AND reply = r.reply))
		)
		SELECT place - 1 FROM recorded WHERE outcome IN ('sent', 'failed') OR outcome = 'skipped' AND kind = 'message'`,
		mailerID, ids, outcomes, reasons, replies, relays, relayIDs, waits, returns, senders)
	var place int
	events := make([]webhook.Event, 0, n)
	_, err := pgx.ForEachRow(rows, []any{&place}, func() error {
		events = append(events, results[place].event())
		return nil
	})
	if err != nil {
		return fmt.Errorf("record %d results: %w", n, err)
	}
	return Announce(ctx, q, events...)
}

// returnsIn is when the message is in the queue again, in microseconds, or NULL for never.
func (r Result) returnsIn() pgtype.Int8 {
	if r.Route == ByRetryQueue {
		return pgtype.Int8{Int64: (r.RetryDelay + dlxMargin).Microseconds(), Valid: true}
	}
	return pgtype.Int8{Valid: r.Route == ByQueue}
}

func (r Result) event() webhook.Event {
	event := webhook.Event{Type: webhook.Sent, MailID: r.Mail.ID}
	switch r.Outcome {
	case OutcomeFailed:
		event.Type, event.Reason = webhook.Failed, r.Reply
	case OutcomeSkipped:
		event.Type, event.Reason = webhook.Skipped, string(r.Reason)
	default:
	}
	return event
}
