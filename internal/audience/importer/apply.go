package importer

import (
	"cmp"
	"context"
	"fmt"
	"hash/fnv"
	"time"

	"github.com/jackc/pgx/v5"
	"golang.org/x/sync/errgroup"

	"postlane/internal/audience/contact"
	"postlane/internal/audience/history"
	"postlane/internal/platform/email"
	"postlane/internal/platform/spreadsheet"
)

// addressHash stands for an address in little memory. A collision could only
// count a stored person as a repeat.
type addressHash uint64

func hashOf(address email.Address) addressHash {
	hash := fnv.New64a()
	_, _ = hash.Write([]byte(address.Key()))
	return addressHash(hash.Sum64())
}

// source is where in the file a person stands.
type source struct {
	spreadsheet.Row
	position int64
	isRepeat bool
}

// converted is a batch that is ready to be stored.
type converted struct {
	part       int
	after, end int64 // the positions of the row before it and of its last
	people     []contact.Row
	sources    []source // of the people
	rejections []Rejection
}

// apply converts each batch while PostgreSQL stores the one before. Batches
// that an earlier run has stored are converted too, to know the repeats.
func (r *run) apply(ctx context.Context, readers []*reader, batches *spool) error {
	storing, ctx := errgroup.WithContext(ctx)
	storing.SetLimit(1)
	storedEarlier, position, seen := r.Rows, int64(0), map[addressHash]struct{}{}
	err := batches.each(func(b batch) error {
		next := readers[b.Part].convertBatch(b, position)
		for i, person := range next.people {
			before := len(seen)
			seen[hashOf(person.Email)] = struct{}{}
			next.sources[i].isRepeat = len(seen) == before
		}
		if position = next.end; position > storedEarlier {
			storing.Go(func() error { return r.store(ctx, next) })
		}
		return ctx.Err()
	})
	return cmp.Or(storing.Wait(), err)
}

func (r *reader) convertBatch(b batch, after int64) converted {
	c := converted{part: b.Part, after: after, end: after, people: make([]contact.Row, 0, len(b.Rows)), sources: make([]source, 0, len(b.Rows))}
	for _, row := range b.Rows {
		c.end++
		from := source{Row: row, position: c.end}
		if person, err := r.convert(row); err != nil {
			c.rejections = append(c.rejections, reject(b.Part, from, err))
		} else {
			c.people, c.sources = append(c.people, person), append(c.sources, from)
		}
	}
	return c
}

// store commits a batch together with its counts.
func (r *run) store(ctx context.Context, c converted) (err error) {
	defer survive(&err)
	return pgx.BeginFunc(ctx, r.db, func(tx pgx.Tx) error {
		// A batch that a crash loses is stored again, and the import's end waits for the disk.
		if _, err := tx.Exec(ctx, `SET LOCAL synchronous_commit = off`); err != nil {
			return fmt.Errorf("begin a batch: %w", err)
		}
		results, err := contact.Import(ctx, tx, r.ListID, history.Cause{Source: history.ByImport, Detail: r.Name, ActionID: r.ActionID}, c.people)
		if err != nil {
			return err
		}
		for i, result := range results {
			from := c.sources[i]
			if result.Outcome == contact.Erased {
				from.Cells = nil
			}
			if reason := whyNotStored(result); reason != nil {
				c.rejections = append(c.rejections, reject(c.part, from, reason))
			} else {
				r.count(result.Outcome, c.people[i].Status, from.isRepeat)
			}
		}
		r.Rejected += int64(len(c.rejections))
		if err := r.advance(ctx, tx, c.after, c.end); err != nil {
			return err
		}
		return saveRejections(ctx, tx, r.ID, c.rejections)
	})
}

func (c *Counts) count(outcome contact.Outcome, status contact.Status, isRepeat bool) {
	switch {
	case isRepeat:
		c.Repeated++
		return
	case outcome == contact.Added:
		c.Added++
	default:
		c.Updated++
	}
	if outcome == contact.KeptOut {
		c.KeptOut++
	} else if status != "" && status != contact.Subscribed {
		c.MarkedOut++
	}
}

// advance saves the counts, provided that the import stands where the batch starts.
func (r *run) advance(ctx context.Context, tx pgx.Tx, from, to int64) error {
	tag, err := tx.Exec(ctx, `
		UPDATE imports SET done_rows = $3, added = $4, updated = $5, repeated = $6, rejected = $7,
			marked_out = $8, kept_out = $9, starts = 0, leased_until = $10
		WHERE id = $1 AND status = 'running' AND done_rows = $2`,
		r.ID, from, to, r.Added, r.Updated, r.Repeated, r.Rejected, r.MarkedOut, r.KeptOut, time.Now().Add(lease))
	if err != nil {
		return fmt.Errorf("record progress: %w", err)
	}
	if tag.RowsAffected() == 0 {
		return errTakenOver
	}
	r.Rows = to
	return nil
}
