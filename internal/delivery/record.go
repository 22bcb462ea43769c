package delivery

import (
	"context"
	"fmt"
	"time"

	"github.com/jackc/pgx/v5"

	"postlane/internal/db"
	"postlane/internal/webhook"
)

// Route says where a mail's message goes once its result is recorded.
type Route int16

// The routes.
const (
	Done    Route = iota // Acknowledged. If the mail is still open, it is parked.
	Lap                  // Through the dead-letter exchange and a retry queue.
	Requeue              // Straight back to its place in the queue.
)

// Result is what became of a claimed mail.
type Result struct {
	Mail Mail
	// State is the new state. Empty leaves it as it was, and spends no attempt.
	State   State
	Reason  Reason
	Reply   string
	RelayID string
	// Wait is how long a mail that stays open is left alone.
	Wait  time.Duration
	Route Route
	// LapTime is the retry queue's TTL, for the route Lap.
	LapTime time.Duration
}

// Record writes results and ends their leases. Run it in a transaction, which
// also takes the webhook events.
//
// A result counts only while its mailer has the lease, except that "sent" is
// true whoever says it. So recording twice changes nothing.
func Record(ctx context.Context, q db.Querier, mailerID int64, results []Result) error {
	n := len(results)
	ids, waits, returns := make([]int64, n), make([]int64, n), make([]int64, n)
	states, reasons, replies, relayIDs := make([]string, n), make([]string, n), make([]string, n), make([]string, n)
	for i, r := range results {
		ids[i], waits[i], returns[i] = r.Mail.ID, r.Wait.Microseconds(), r.returnsIn().Microseconds()
		states[i], reasons[i], replies[i], relayIDs[i] = string(r.State), string(r.Reason), r.Reply, r.RelayID
	}
	// Attempts that spend nothing are logged only when the relay's words change,
	// so that a long fault does not fill the log.
	rows, _ := q.Query(ctx, `
		WITH recorded AS (
			UPDATE deliveries d SET
				state = coalesce(nullif(r.state, ''), d.state),
				reason = r.reason,
				-- An erasure cannot see the rows of a fan-out that is not yet committed.
				address = CASE WHEN r.reason = 'gone' AND d.stream_id <> 0 THEN '' ELSE d.address END,
				reply = CASE WHEN r.reply = '' OR d.address = '' THEN d.reply ELSE r.reply END,
				relay_id = nullif(r.relay_id, ''),
				attempts = d.attempts + (r.state NOT IN ('', 'skipped'))::int,
				retries = d.retries + (r.state IN ('retrying', 'failed'))::int,
				due_at = CASE WHEN r.state = 'retrying' THEN now() + r.wait * interval '1 microsecond' ELSE d.due_at END,
				lease_until = CASE WHEN r.state = '' THEN now() + r.wait * interval '1 microsecond' END,
				leased_by = NULL,
				queued_at = CASE WHEN r.returns >= 0 THEN now() + r.returns * interval '1 microsecond' END,
				finished_at = CASE WHEN r.state NOT IN ('', 'retrying') THEN now() END
			FROM unnest($2::bigint[], $3::text[], $4::text[], $5::text[], $6::text[], $7::bigint[], $8::bigint[])
				WITH ORDINALITY r(id, state, reason, reply, relay_id, wait, returns, place)
			WHERE d.id = r.id AND CASE WHEN r.state = 'sent' THEN d.state <> 'sent'
				ELSE d.leased_by = $1 AND d.state IN ('waiting', 'retrying') END
			RETURNING r.id, r.state, r.reply, r.place, d.address
		), logged AS (
			INSERT INTO delivery_attempts (delivery_id, reply)
			SELECT id, reply FROM recorded r WHERE state <> 'sent' AND reply <> ''
				AND (state <> '' OR NOT EXISTS (SELECT FROM delivery_attempts WHERE delivery_id = r.id AND reply = r.reply))
		)
		SELECT place - 1 FROM recorded WHERE state IN ('sent', 'failed') AND address <> ''`,
		mailerID, ids, states, reasons, replies, relayIDs, waits, returns)
	var place int
	events := make([]webhook.Event, 0, n)
	_, err := pgx.ForEachRow(rows, []any{&place}, func() error {
		events = append(events, results[place].event())
		return nil
	})
	if err != nil {
		return fmt.Errorf("record %d results: %w", n, err)
	}
	return webhook.Record(ctx, q, events...)
}

// returnsIn is when the message is in the queue again. It is negative for never.
func (r Result) returnsIn() time.Duration {
	switch r.Route {
	case Lap:
		return r.LapTime + dlxMargin
	case Requeue:
		return 0
	default:
		return -time.Second
	}
}

func (r Result) event() webhook.Event {
	m := r.Mail
	event := webhook.Event{Type: webhook.Sent, Email: m.To, MailID: m.ID, Kind: string(m.Kind), CampaignID: m.StreamID, ContactID: m.ContactID}
	if r.State == Failed {
		event.Type, event.Reason = webhook.Failed, r.Reply
	}
	return event
}
