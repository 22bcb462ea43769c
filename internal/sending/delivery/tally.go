package delivery

import (
	"context"
	"fmt"
	"time"

	"github.com/jackc/pgx/v5"

	"postlane/internal/platform/db"
)

// Counts is how many mails are in each state.
type Counts struct {
	Waiting, Retrying, Sent, Failed, Skipped int64
	// Queued is how many of the open mails have a message in the broker.
	Queued int64
}

// Open counts the mails that are not final.
func (c Counts) Open() int64 { return c.Waiting + c.Retrying }

// Total counts all the mails.
func (c Counts) Total() int64 { return c.Open() + c.Sent + c.Failed + c.Skipped }

const summedCounts = `sum(waiting)::bigint, sum(retrying)::bigint, sum(sent)::bigint,
	sum(failed)::bigint, sum(skipped)::bigint, sum(queued)::bigint`

// Tallies returns the counts of these streams, without reading the ledger.
// NoStream stands for all mail that belongs to none.
func Tallies(ctx context.Context, q db.Querier, streamIDs ...int64) (map[int64]Counts, error) {
	return countsBy(ctx, q, streamIDs, func(s Stream) int64 { return s.ID })
}

// TalliesByPriority is Tallies, added up by priority.
func TalliesByPriority(ctx context.Context, q db.Querier, streamIDs ...int64) (map[Priority]Counts, error) {
	return countsBy(ctx, q, streamIDs, func(s Stream) Priority { return s.Priority })
}

// TalliesApart is Tallies for each priority of each stream.
func TalliesApart(ctx context.Context, q db.Querier, streamIDs ...int64) (map[Stream]Counts, error) {
	return countsBy(ctx, q, streamIDs, func(s Stream) Stream { return s })
}

func countsBy[K comparable](ctx context.Context, q db.Querier, streamIDs []int64, key func(Stream) K) (map[K]Counts, error) {
	rows, _ := q.Query(ctx, `SELECT stream_id, priority, `+summedCounts+`
		FROM delivery_tallies WHERE stream_id = ANY($1) GROUP BY 1, 2`, streamIDs)
	var s Stream
	var c Counts
	all := map[K]Counts{}
	_, err := pgx.ForEachRow(rows, []any{&s.ID, &s.Priority, &c.Waiting, &c.Retrying, &c.Sent, &c.Failed, &c.Skipped, &c.Queued}, func() error {
		sum := all[key(s)]
		all[key(s)] = Counts{sum.Waiting + c.Waiting, sum.Retrying + c.Retrying, sum.Sent + c.Sent, sum.Failed + c.Failed, sum.Skipped + c.Skipped, sum.Queued + c.Queued}
		return nil
	})
	if err != nil {
		return nil, fmt.Errorf("count mails: %w", err)
	}
	return all, nil
}

// Moment is how many mails had ended each way by a time.
type Moment struct {
	At                    time.Time
	Sent, Failed, Skipped int64
}

// Progress returns a stream's running totals, oldest first: at most one
// every five seconds, and fewer as the stream goes on.
func Progress(ctx context.Context, q db.Querier, streamID int64) ([]Moment, error) {
	rows, _ := q.Query(ctx, `
		SELECT least(at + '5 seconds', now()), sum(sum(sent)) OVER so_far::bigint,
			sum(sum(failed)) OVER so_far::bigint, sum(sum(skipped)) OVER so_far::bigint
		FROM delivery_tallies WHERE stream_id = $1
		GROUP BY at WINDOW so_far AS (ORDER BY at) ORDER BY at`, streamID)
	moments, err := pgx.CollectRows(rows, pgx.RowToStructByPos[Moment])
	if err != nil {
		return nil, fmt.Errorf("read the progress of stream %d: %w", streamID, err)
	}
	return moments, nil
}

// Speed returns the newsletters sent per second in the last minute, from the
// first of them on. It is zero when there are too few to tell.
func Speed(ctx context.Context, q db.Querier) (float64, error) {
	var speed float64
	// The first five seconds are left out, as sending began somewhere in them.
	err := q.QueryRow(ctx, `
		WITH recent AS (
			SELECT at, sum(sent) AS sent FROM delivery_tallies
			WHERE at > now() - interval '1 minute' AND stream_id <> 0 AND sent > 0 GROUP BY at
		)
		SELECT coalesce(sum(sent) / nullif(extract(epoch FROM now() - min(at)), 0), 0)
		FROM (SELECT * FROM recent ORDER BY at OFFSET 1) later HAVING sum(sent) >= 20
		UNION ALL SELECT 0 ORDER BY 1 DESC LIMIT 1`).Scan(&speed)
	if err != nil {
		return 0, fmt.Errorf("measure the speed of sending: %w", err)
	}
	return speed, nil
}

// CompactTallies merges the changes that are older than two minutes into spans
// of about a hundredth of their stream's age, so that sums stay cheap.
func CompactTallies(ctx context.Context, q db.Querier) error {
	_, err := q.Exec(ctx, `
		WITH old AS (
			DELETE FROM delivery_tallies WHERE writer <> 0 AND at < now() - interval '2 minutes' RETURNING *
		), starts AS (
			SELECT stream_id, min(at) AS start FROM delivery_tallies
			WHERE stream_id IN (SELECT stream_id FROM old) GROUP BY stream_id
		)
		INSERT INTO delivery_tallies AS t
			(stream_id, at, priority, writer, waiting, retrying, sent, failed, skipped, queued, first_id, last_id)
		SELECT stream_id,
			date_bin(interval '5 seconds' * 2 ^ floor(log(2, 1 + extract(epoch FROM at - start) / 500)), at, start),
			priority, 0, `+summedCounts+`, min(first_id), max(last_id)
		FROM old JOIN starts USING (stream_id) GROUP BY 1, 2, 3
		ON CONFLICT (stream_id, at, priority, writer) DO UPDATE
		SET waiting = t.waiting + excluded.waiting, retrying = t.retrying + excluded.retrying,
			sent = t.sent + excluded.sent, failed = t.failed + excluded.failed,
			skipped = t.skipped + excluded.skipped, queued = t.queued + excluded.queued,
			first_id = least(t.first_id, excluded.first_id), last_id = greatest(t.last_id, excluded.last_id)`)
	if err != nil {
		return fmt.Errorf("compact the tallies: %w", err)
	}
	return nil
}

// idSpan returns the lowest and highest id among a stream's rows.
func idSpan(ctx context.Context, q db.Querier, streamID int64) (first, last int64, err error) {
	err = q.QueryRow(ctx, `
		SELECT coalesce(min(first_id), 0), coalesce(max(last_id), 0)
		FROM delivery_tallies WHERE stream_id = $1`, streamID).Scan(&first, &last)
	return first, last, err
}
