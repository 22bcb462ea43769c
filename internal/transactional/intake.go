package transactional

import (
	"context"
	"errors"
	"slices"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgconn"
	"github.com/jackc/pgx/v5/pgxpool"

	"postlane/internal/platform/db"
	"postlane/internal/platform/problem"
	"postlane/internal/writing/render"
)

const (
	// A request with more bytes or more mails gets a commit of its own, so that it delays no other.
	largeMessage = 256 << 10
	manyMails    = 20
	// largeAtOnce leaves most of the pool's connections to small messages.
	largeAtOnce   = 2
	commitTimeout = 20 * time.Second
)

// Intake stores the messages of many callers in few commits.
type Intake struct {
	pool   *pgxpool.Pool
	large  chan struct{}
	groups db.GroupCommit[*request]
}

// Item is one message of a request, and what became of it.
type Item struct {
	Message
	Data     render.Fields // For its Template.
	LayoutID int64         // Zero is the brand's.

	MailIDs []int64 // One for each recipient, once it is stored.
	Refusal error   // Why it is not stored.
}

// request is one caller's messages. Its results are set before done is closed.
type request struct {
	rows      []*row // Nil for a message that is refused.
	once      *Once
	abandoned func() error // Not nil once the caller has left.
	done      chan struct{}

	mailIDs [][]int64
	repeat  bool
	err     error
}

// NewIntake returns an Intake, which needs no starting or stopping.
func NewIntake(pool *pgxpool.Pool) *Intake {
	in := &Intake{pool: pool, large: make(chan struct{}, largeAtOnce)}
	in.groups.Commit = in.commit
	return in
}

// Accept stores one message, and returns its ledger ids once it is committed.
func (in *Intake) Accept(ctx context.Context, m Message, once *Once) ([]int64, error) {
	item := &Item{Message: m}
	if err := in.AcceptAll(ctx, once, item); err != nil {
		return nil, err
	}
	return item.MailIDs, item.Refusal
}

// AcceptAll stores in one commit the items that have no Refusal and break no
// rule, and gives each item its MailIDs or a Refusal. After an error it has neither.
//
// The repeat of an earlier request stores nothing and gets that one's ids, even
// for a mail that has expired since or whose template is gone. Once may be nil.
func (in *Intake) AcceptAll(ctx context.Context, once *Once, items ...*Item) error {
	r := &request{rows: make([]*row, len(items)), once: once, abandoned: ctx.Err, done: make(chan struct{})}
	var size, mails int
	for i, item := range items {
		if item.Refusal == nil {
			r.rows[i], item.Refusal = newRow(item.Message, time.Now())
		}
		if item.Refusal == nil {
			size, mails = size+r.rows[i].storedSize(), mails+len(item.Recipients)
		}
	}
	if size > MaxBatchBytes {
		return errBatchTooLarge()
	}
	if size > largeMessage || mails > manyMails {
		in.large <- struct{}{}
		in.commit([]*request{r})
		<-in.large
	} else {
		in.groups.Add(r)
	}
	select {
	case <-r.done:
	case <-ctx.Done():
		return ctx.Err()
	}
	if r.err != nil {
		return r.err
	}
	for i, item := range items {
		if item.MailIDs = r.mailIDs[i]; item.MailIDs != nil {
			item.Refusal = nil
		} else if item.Refusal == nil {
			item.Refusal = problem.Conflict("transactional.refused_before")
		}
	}
	return nil
}

// commit settles every request of a group whose caller still waits.
func (in *Intake) commit(group []*request) {
	group = slices.DeleteFunc(group, func(r *request) bool { return r.abandoned() != nil })
	if len(group) == 0 {
		return
	}
	err := in.write(group)
	if len(group) > 1 && isAboutData(err) {
		// Halving finds the one at fault, and the others still share commits.
		in.commit(group[:len(group)/2])
		in.commit(group[len(group)/2:])
		return
	}
	if db.IsDuplicate(err) {
		err = in.write(group)
	}
	for _, r := range group {
		if err != nil {
			r.err = err
		}
		close(r.done)
	}
}

func (in *Intake) write(group []*request) error {
	// The commit belongs to no one caller, so none can cancel it.
	ctx, cancel := context.WithTimeout(context.Background(), commitTimeout)
	defer cancel()
	fresh, err := answerRepeats(ctx, in.pool, group)
	if err != nil || len(fresh) == 0 {
		return err
	}
	var rows []*row
	for _, r := range fresh {
		r.mailIDs = make([][]int64, len(r.rows))
		for i, row := range r.rows {
			if row != nil {
				row.mailIDs, rows = &r.mailIDs[i], append(rows, row)
			}
		}
	}
	if len(rows) == 0 {
		return nil
	}
	return pgx.BeginFunc(ctx, in.pool, func(tx pgx.Tx) error {
		if err := insertInParts(ctx, tx, rows); err != nil {
			return err
		}
		return rememberKeys(ctx, tx, fresh)
	})
}

// isAboutData reports whether PostgreSQL refused a value, and so surely stored
// nothing. After any other error, a second try might send mail twice.
func isAboutData(err error) bool {
	refusal, ok := errors.AsType[*pgconn.PgError](err)
	return ok && slices.Contains([]string{"22", "23", "54"}, refusal.Code[:2])
}
