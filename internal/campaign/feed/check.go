package feed

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgtype/zeronull"

	"postlane/internal/campaign"
	"postlane/internal/platform/db"
	"postlane/internal/platform/ops"
	"postlane/internal/platform/problem"
)

const (
	// CheckEvery is the time between two checks of a feed. A feed is also checked when its digest is due.
	CheckEvery = 15 * time.Minute
	// lease keeps other processes from a feed while one fetches it.
	lease = 3 * fetchTimeout
	// maxBurst is the most new posts that get a mail each. More of them share one.
	maxBurst = 3
)

// Job is the work to run for as long as the web app does.
func (s *Service) Job() ops.Job {
	return ops.Job{Name: "check feeds", Every: time.Second, Step: s.CheckDue}
}

// CheckDue checks the feed that has been due for longest, and makes the mail that is due.
func (s *Service) CheckDue(ctx context.Context, now time.Time) (more bool, err error) {
	var id int64
	err = s.db.QueryRow(ctx, `
		UPDATE feeds SET lease_until = $2 WHERE id = (
			SELECT f.id FROM feeds f JOIN campaigns c ON c.id = f.id WHERE `+isRunning+` AND check_at <= $1 AND lease_until <= $1
			ORDER BY check_at LIMIT 1 FOR NO KEY UPDATE OF f SKIP LOCKED)
		RETURNING id`, now, now.Add(lease)).Scan(&id)
	if errors.Is(err, pgx.ErrNoRows) {
		return false, nil
	}
	if err != nil {
		return false, fmt.Errorf("find a feed to check: %w", err)
	}
	_, err = s.Check(ctx, id, now)
	return true, err
}

// CheckResult is what came of one Check.
type CheckResult struct {
	Failed   bool // The feed has the Fault.
	NewPosts int64
}

// Check fetches a running feed. What it saw and the mail that it made are one
// transaction, so neither a crash nor a concurrent check repeats or loses a post. A
// fault of the feed is stored, and is no error.
func (s *Service) Check(ctx context.Context, id int64, now time.Time) (result CheckResult, err error) {
	before, err := Get(ctx, s.db, id)
	if err != nil {
		return result, err
	}
	if !before.Running {
		return result, problem.Conflict("feed.not_running")
	}
	found, err := s.fetch(ctx, before.URL, before.validators)
	fault, isFault := problem.As(err)
	if err != nil && (!isFault || fault.Field != "url" || ctx.Err() != nil) {
		return result, err
	}
	err = pgx.BeginFunc(ctx, s.db, func(tx pgx.Tx) error {
		f, err := getLocked(ctx, tx, id)
		if err != nil || !f.Running || f.URL != before.URL {
			return err
		}
		if isFault {
			err = f.noteFault(ctx, tx, fault, now)
		} else {
			err = f.noteReading(ctx, tx, found, now)
		}
		if err != nil {
			return err
		}
		current, err := Get(ctx, tx, id)
		if err != nil {
			return err
		}
		result = CheckResult{Failed: isFault, NewPosts: current.Waiting - f.Waiting}
		return current.mailWhatIsDue(ctx, tx, s.launcher, now)
	})
	return result, err
}

func (f Feed) noteFault(ctx context.Context, tx db.Querier, fault *problem.Problem, now time.Time) error {
	return f.update(ctx, tx, `fault = $2, failing_since = coalesce(failing_since, $3)`, fault, now)
}

func (f Feed) noteReading(ctx context.Context, tx db.Querier, found reading, now time.Time) error {
	if found.changed {
		if err := f.keepNew(ctx, tx, found.items, now); err != nil {
			return err
		}
		if err := campaign.SetSamplePosts(ctx, tx, f.ID, found.sample(f.Every)); err != nil {
			return err
		}
	}
	return f.update(ctx, tx, `fault = NULL, failing_since = NULL, has_baseline = true, checked_at = $2, etag = $3, last_modified = $4`,
		now, found.validators.etag, found.validators.lastModified)
}

// mailWhatIsDue also sets the time of the next check.
func (f Feed) mailWhatIsDue(ctx context.Context, tx db.Querier, launcher campaign.Launcher, now time.Time) (err error) {
	if f.DueAt.After(now) {
		return f.plan(ctx, tx, now.Add(CheckEvery), f.DueAt)
	}
	mails, postsInEach := min(f.Waiting, 1), maxPosts
	if f.Every == EachPost && f.Waiting <= maxBurst {
		mails, postsInEach = f.Waiting, 1
	}
	// The mail is scheduled for when it fell due. So after a long downtime, which
	// may be a restored backup, it waits for a person as any late campaign does.
	issue := campaign.Issue{At: cmp.Or(f.DueAt, earlier(f.CheckAt, now)), Zone: f.Zone, AsDraft: f.AsDraft}
	for range mails {
		if issue.Posts, err = f.takePosts(ctx, tx, postsInEach); err != nil {
			return err
		}
		if err := launcher.AddIssue(ctx, tx, f.ID, issue); err != nil {
			return err
		}
	}
	return f.plan(ctx, tx, now.Add(CheckEvery), f.Next(now))
}

// plan sets the next check and the next digest, which is zero if there is none.
func (f Feed) plan(ctx context.Context, tx db.Querier, checkAt, dueAt time.Time) error {
	return f.update(ctx, tx, `check_at = least($2::timestamptz, $3), due_at = $3, lease_until = '-infinity'`, checkAt, zeronull.Timestamptz(dueAt))
}

// update sets columns of the feed. Its arguments start at $2.
func (f Feed) update(ctx context.Context, tx db.Querier, set string, args ...any) error {
	if _, err := tx.Exec(ctx, `UPDATE feeds SET `+set+` WHERE id = $1`, append([]any{f.ID}, args...)...); err != nil {
		return fmt.Errorf("update feed %d: %w", f.ID, err)
	}
	return nil
}

func earlier(a, b time.Time) time.Time {
	if a.Before(b) {
		return a
	}
	return b
}
