package tracking

import (
	"context"
	"fmt"
	"sync"
	"time"

	"github.com/jackc/pgx/v5"

	"postlane/internal/platform/db"
)

// Past these a visit is not counted, so that neither a flood nor an outage of
// the database fills the memory.
const (
	maxWaitingVisits = 100_000
	maxReaderVisits  = 50
)

// patience is how long a reader waits for a database that is slow or down.
const patience = 200 * time.Millisecond

// Visit is an open or a click.
type Visit struct {
	Reader
	URL string // Empty for an open.
	At  time.Time
}

// Recorder commits each visit before its answer, and counts it a little later.
type Recorder struct {
	db      db.Querier
	commits db.GroupCommit[arrival]

	mu      sync.Mutex
	unsaved []Visit // while the database is down
}

type arrival struct {
	Visit
	tried chan struct{}
}

// NewRecorder returns a Recorder, which needs regular calls of Count.
func NewRecorder(q db.Querier) *Recorder {
	r := &Recorder{db: q}
	r.commits.Commit = func(group []arrival) {
		ctx, cancel := context.WithTimeout(context.Background(), 10*time.Second)
		defer cancel()
		visits := make([]Visit, len(group))
		for i, a := range group {
			visits[i] = a.Visit
			defer close(a.tried)
		}
		_ = r.save(ctx, visits) // Count tries again, and reports the error.
	}
	return r
}

// Add notes a visit.
func (r *Recorder) Add(visit Visit) {
	if waiting, _ := r.commits.Backlog(); waiting >= maxWaitingVisits {
		return
	}
	tried := make(chan struct{})
	r.commits.Add(arrival{visit, tried})
	select {
	case <-tried:
	case <-time.After(patience):
	}
}

func (r *Recorder) save(ctx context.Context, visits []Visit) error {
	var (
		campaigns, contacts, mails, storedAts []int64
		times                                 []time.Time
		urls                                  []string
	)
	for _, v := range visits {
		campaigns, contacts, mails = append(campaigns, v.CampaignID), append(contacts, v.ContactID), append(mails, v.mailID)
		storedAts, times, urls = append(storedAts, v.storedAt), append(times, v.At), append(urls, v.URL)
	}
	_, err := r.db.Exec(ctx, `
		INSERT INTO pending_visits
		SELECT * FROM unnest($1::bigint[], $2::bigint[], $3::bigint[], $4::bigint[], $5::timestamptz[], $6::text[])`,
		campaigns, contacts, mails, storedAts, times, urls)
	if err != nil {
		r.mu.Lock()
		defer r.mu.Unlock()
		r.unsaved = append(r.unsaved, visits[:min(len(visits), maxWaitingVisits-len(r.unsaved))]...)
		return fmt.Errorf("save %d opens and clicks: %w", len(visits), err)
	}
	return nil
}

// Count is a job's step. It stores the visits of readers who have been quiet for
// long enough to be told from a scanner.
func (r *Recorder) Count(ctx context.Context, now time.Time) (more bool, err error) {
	const maxReaders = 2000
	r.mu.Lock()
	unsaved := r.unsaved
	r.unsaved = nil
	r.mu.Unlock()
	if len(unsaved) > 0 {
		if err := r.save(ctx, unsaved); err != nil {
			return false, err
		}
	}
	err = pgx.BeginFunc(ctx, r.db, func(tx pgx.Tx) error {
		var v Visit
		byReader := map[Reader][]Visit{}
		// With the lock, no two processes divide a reader's visits between them.
		rows, _ := tx.Query(ctx, `
			WITH settled AS (
				DELETE FROM pending_visits WHERE (campaign_id, contact_id, mail_id) IN (
					SELECT campaign_id, contact_id, mail_id FROM pending_visits
					WHERE (SELECT pg_try_advisory_xact_lock(hashtext('visits')))
					GROUP BY 1, 2, 3 HAVING max(at) <= $1 OR min(at) <= $1 AND count(*) >= $2 LIMIT $3)
				RETURNING campaign_id, contact_id, mail_id, stored_at, at, url)
			SELECT * FROM settled ORDER BY at`, now.Add(-sweepSpan), maxReaderVisits, maxReaders)
		_, err := pgx.ForEachRow(rows, []any{&v.CampaignID, &v.ContactID, &v.mailID, &v.storedAt, &v.At, &v.URL}, func() error {
			if visits := byReader[v.Reader]; len(visits) < maxReaderVisits {
				byReader[v.Reader] = append(visits, v)
			}
			return nil
		})
		if err != nil {
			return fmt.Errorf("take the pending opens and clicks: %w", err)
		}
		var counted []Visit
		for _, visits := range byReader {
			if !isSweep(visits) {
				counted = append(counted, visits...)
			}
		}
		more = len(byReader) >= maxReaders
		return Store(ctx, tx, counted)
	})
	return more, err
}
