package campaign

import (
	"context"
	"fmt"
	"time"

	"postlane/internal/access/staff"
	"postlane/internal/platform/db"
	"postlane/internal/platform/problem"
	"postlane/internal/sending/delivery"
)

// ABState is how far a campaign's A/B test has come.
type ABState struct {
	Tested int64 // Readers who were drawn for the test.
	Held   int64 // Readers who wait for the winner, and have no mail in the ledger yet.
	// DueAt is when the winner is picked. It is set once the test mails have left.
	DueAt     time.Time
	DecidedAt time.Time
	Winner    int // A version, once it is decided.
	ByHand    bool
}

// Decided reports whether there is a winner.
func (s ABState) Decided() bool { return !s.DecidedAt.IsZero() }

// WinnerLetter names the winner, and is empty without one.
func (s ABState) WinnerLetter() string {
	if !s.Decided() {
		return ""
	}
	return Letter(s.Winner)
}

// AwaitsWinner reports whether a winner can be picked now.
func (c Campaign) AwaitsWinner() bool {
	return (c.Status == Sending || c.Status == Paused) && c.FannedOut && c.ABState.Held > 0 && !c.ABState.Decided()
}

// awaitsWinner is AwaitsWinner in SQL.
const awaitsWinner = `status IN ('sending', 'paused') AND fanned_out AND held > 0 AND decided_at IS NULL`

// setWinner makes a new revision, since the web version and the archive now show the winner.
const setWinner = `winner = $2, decided_at = now(), revision = revision + 1`

// PickWinner sends the version of this letter to the readers who are held. The first decision stands.
func PickWinner(ctx context.Context, q db.Querier, by staff.Actor, id int64, letter string) (changed bool, err error) {
	return audited(ctx, q, by, staff.Sent, id, func(tx db.Querier) (bool, error) {
		c, err := getLocked(ctx, tx, id)
		if err != nil {
			return false, err
		}
		version, err := c.VersionNamed(letter)
		switch {
		case !c.AwaitsWinner() && !c.ABState.Decided():
			return false, problem.Conflict("abtest.nobody_waits")
		case err != nil:
			return false, err
		case c.AwaitsWinner():
			return change(ctx, tx, setWinner+`, decided_by_hand = true WHERE id = $1`, id, version)
		case c.ABState.Winner != version:
			return false, problem.Conflict("abtest.already_decided", "Version", c.ABState.WinnerLetter())
		}
		return false, nil
	})
}

// Decide starts the wait of each test whose mails have left, and picks the
// winner of each whose wait is over.
func (w Worker) Decide(ctx context.Context, now time.Time) (more bool, err error) {
	tests, err := collect(ctx, w.DB, `
		WHERE status = 'sending' AND `+awaitsWinner+` AND ab_test->>'wait' <> '0' AND (winner_due_at IS NULL OR winner_due_at <= $1)`, now)
	for _, c := range tests {
		switch {
		case err != nil:
		case c.ABState.DueAt.IsZero():
			err = w.startWait(ctx, c, now)
		default:
			err = w.pickLeader(ctx, c.ID)
		}
	}
	return false, err
}

// startWait does not wait for the few mails that are retrying, which can take days.
func (w Worker) startWait(ctx context.Context, c Campaign, now time.Time) error {
	counts, err := delivery.Tallies(ctx, w.DB, c.ID)
	if n := counts[c.ID]; err != nil || n.Waiting > 0 || n.Retrying > n.Sent {
		return err
	}
	_, err = change(ctx, w.DB, `winner_due_at = $2 WHERE id = $1 AND winner_due_at IS NULL`, c.ID, now.Add(c.AB.Wait))
	return err
}

func (w Worker) pickLeader(ctx context.Context, id int64) error {
	c, err := Get(ctx, w.DB, id)
	if err != nil {
		return err
	}
	versions, err := c.compareVersions(ctx, w.DB)
	if err == nil {
		_, err = change(ctx, w.DB, setWinner+` WHERE id = $1 AND status = 'sending' AND `+awaitsWinner, id, versions.Leader())
	}
	return err
}

// VersionSentTo returns the version that a contact was sent. For anybody
// outside the test it is the Final one.
func VersionSentTo(ctx context.Context, q db.Querier, id, contactID int64) (version int, err error) {
	err = q.QueryRow(ctx, `
		SELECT coalesce((SELECT version FROM ab_readers WHERE campaign_id = $1 AND contact_id = $2),
		                (SELECT winner FROM campaigns WHERE id = $1), 0)`, id, contactID).Scan(&version)
	if err != nil {
		return 0, fmt.Errorf("read a reader's version of campaign %d: %w", id, err)
	}
	return version, nil
}
