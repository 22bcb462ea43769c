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
)

const (
	// A larger message gets a commit of its own, so that it delays no other.
	largeMessage = 256 << 10
	// largeAtOnce leaves most of the pool's connections to small messages.
	largeAtOnce   = 2
	commitTimeout = 20 * time.Second
)

// Intake stores the messages of many callers in few commits.
type Intake struct {
	pool   *pgxpool.Pool
	large  chan struct{}
	groups db.GroupCommit[*job]
}

// job is one caller's message. Its results are set before done is closed.
type job struct {
	*row
	once      *Once
	abandoned func() error // Not nil once the caller has left.
	done      chan struct{}

	repeat bool
	err    error
}

// NewIntake returns an Intake, which needs no starting or stopping.
func NewIntake(pool *pgxpool.Pool) *Intake {
	in := &Intake{pool: pool, large: make(chan struct{}, largeAtOnce)}
	in.groups.Commit = in.commit
	return in
}

// Accept returns the ledger ids of a message once it is committed. For the
// repeat of an earlier request it stores nothing, and returns that one's first
// id. Once may be nil.
func (in *Intake) Accept(ctx context.Context, m Message, once *Once) ([]int64, error) {
	row, err := newRow(m, time.Now())
	if err != nil {
		return in.Refuse(ctx, once, err)
	}
	j := &job{row: row, once: once, abandoned: ctx.Err, done: make(chan struct{})}
	if m.size() > largeMessage {
		in.large <- struct{}{}
		in.commit([]*job{j})
		<-in.large
	} else {
		in.groups.Add(j)
	}
	select {
	case <-j.done:
		return j.mailIDs, j.err
	case <-ctx.Done():
		return nil, ctx.Err()
	}
}

// Refuse returns cause, unless the request repeats one that was accepted. The
// repeat of a mail that has expired since, or whose template is gone, still
// gets its id.
func (in *Intake) Refuse(ctx context.Context, once *Once, cause error) ([]int64, error) {
	j := &job{row: &row{}, once: once}
	if _, err := answerRepeats(ctx, in.pool, []*job{j}); err != nil {
		return nil, err
	}
	if j.repeat {
		return j.mailIDs, j.err
	}
	return nil, cause
}

// commit settles every job of a group whose caller still waits.
func (in *Intake) commit(group []*job) {
	group = slices.DeleteFunc(group, func(j *job) bool { return j.abandoned() != nil })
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
	for _, j := range group {
		if err != nil {
			j.mailIDs, j.err = nil, err
		}
		close(j.done)
	}
}

func (in *Intake) write(group []*job) error {
	// The commit belongs to no one caller, so none can cancel it.
	ctx, cancel := context.WithTimeout(context.Background(), commitTimeout)
	defer cancel()
	fresh, err := answerRepeats(ctx, in.pool, group)
	if err != nil || len(fresh) == 0 {
		return err
	}
	rows := make([]*row, len(fresh))
	for i, j := range fresh {
		rows[i] = j.row
	}
	return pgx.BeginFunc(ctx, in.pool, func(tx pgx.Tx) error {
		if err := insert(ctx, tx, rows); err != nil {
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
