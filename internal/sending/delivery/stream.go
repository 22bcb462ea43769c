package delivery

import (
	"context"
	"fmt"

	"github.com/jackc/pgx/v5"

	"postlane/internal/platform/db"
)

// NoStream is the StreamID of mail that is sent by itself, such as a receipt.
// It is published as soon as it is stored, and its priority says how urgent it is.
const NoStream int64 = 0

// Stream is bulk mail that is sent, paused and counted as one. Its owner, such
// as a campaign, has the same id and keeps the stream's state in step with its own.
type Stream struct {
	ID       int64
	Priority Priority
}

// SendingStreams returns the streams whose mail may leave, in the order in which it does.
func SendingStreams(ctx context.Context, q db.Querier) ([]Stream, error) {
	rows, _ := q.Query(ctx, `SELECT id, priority FROM streams WHERE state = 'sending' ORDER BY priority DESC, started_at, id`)
	streams, err := pgx.CollectRows(rows, pgx.RowToStructByPos[Stream])
	if err != nil {
		return nil, fmt.Errorf("list the streams that are sending: %w", err)
	}
	return streams, nil
}

// ByPriority returns each stream once for every priority that its mail can have,
// in the order of sending. That of newsletters can also have mail that goes
// ahead, as when one person triggers a step that a mass is waiting for.
func ByPriority(streams []Stream) []Stream {
	var ahead, rest []Stream
	for _, stream := range streams {
		ahead = append(ahead, Stream{ID: stream.ID, Priority: PrioritySendAhead})
		if stream.Priority == PriorityNewsletter {
			rest = append(rest, stream)
		}
	}
	return append(ahead, rest...)
}

// AddAutomated writes a batch of a step's mails. Unless a mass of them is waiting
// already, the stream takes its turn behind all others, as a campaign sent now would.
func AddAutomated(ctx context.Context, q db.Querier, stream Stream, contactIDs []int64, addresses []string, rounds []int64) error {
	_, err := q.Exec(ctx, `
		UPDATE streams SET started_at = now() WHERE id = $1
			AND (SELECT coalesce(sum(waiting), 0) FROM delivery_tallies WHERE stream_id = $1 AND priority = $2) = 0`, stream.ID, PriorityNewsletter)
	if err != nil {
		return fmt.Errorf("give stream %d its turn: %w", stream.ID, err)
	}
	return addToStream(ctx, q, Automated, stream, contactIDs, addresses, rounds)
}

// StreamIDs returns the ids of streams.
func StreamIDs(streams []Stream) []int64 {
	ids := make([]int64, len(streams))
	for i, stream := range streams {
		ids[i] = stream.ID
	}
	return ids
}

// Refusal is a stream whose sender or content a relay does not take.
type Refusal struct {
	StreamID int64
	Words    string
}

// PauseStream stops a refused stream at once. Its owner finds it among the Refusals.
func PauseStream(ctx context.Context, q db.Querier, refusal Refusal) error {
	_, err := q.Exec(ctx, `
		WITH paused AS (UPDATE streams SET state = 'paused', refusal = $2 WHERE id = $1 AND state = 'sending' RETURNING id)
		SELECT pg_notify($3, '') FROM paused`, refusal.StreamID, refusal.Words, BulkTopic)
	if err != nil {
		return fmt.Errorf("pause stream %d: %w", refusal.StreamID, err)
	}
	return nil
}

// Refusals returns the streams that a mailer has paused, until their owner next sets their state.
func Refusals(ctx context.Context, q db.Querier) ([]Refusal, error) {
	rows, _ := q.Query(ctx, `SELECT id, refusal FROM streams WHERE state = 'paused' AND refusal IS NOT NULL`)
	refusals, err := pgx.CollectRows(rows, pgx.RowToStructByPos[Refusal])
	if err != nil {
		return nil, fmt.Errorf("list the refused streams: %w", err)
	}
	return refusals, nil
}

// streamsIn is SQL for the ids of the streams in a state.
func streamsIn(state string) string {
	return `ARRAY(SELECT id FROM streams WHERE state = '` + state + `')`
}
