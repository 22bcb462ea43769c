package bounce

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/jackc/pgx/v5"

	"postlane/internal/platform/db"
)

// Amazon SES reviews an account at 5% of bounces, and Gmail and Yahoo filter a
// sender at 0.3% of complaints. The minimums keep a few reports on a small list
// from passing for a rate.
const (
	maxBounceRate    = 0.05
	minBounces       = 10
	maxComplaintRate = 0.003
	minComplaints    = 3
)

// Health is how a campaign's mail has fared since its last pause for bounces or
// complaints, or else since its start.
type Health struct {
	Sent int64
	Counts
}

// Bounces counts what mailbox providers hold against a sender. A full mailbox is
// not among it.
func (h Health) Bounces() int64 { return h.Hard + h.Blocked }

// TooManyBounces reports whether the bounce rate endangers the sender's account.
func (h Health) TooManyBounces() bool {
	return h.Bounces() >= minBounces && float64(h.Bounces()) >= maxBounceRate*float64(h.Sent)
}

// TooManyComplaints is TooManyBounces for complaints.
func (h Health) TooManyComplaints() bool {
	return h.Complaints >= minComplaints && float64(h.Complaints) >= maxComplaintRate*float64(h.Sent)
}

// HealthOf judges a campaign that has sent so many mails in all.
func HealthOf(ctx context.Context, q db.Querier, campaignID, sent int64) (Health, error) {
	var pausedAt time.Time
	var sentBefore int64
	err := q.QueryRow(ctx, `SELECT paused_at, sent FROM bounce_pauses WHERE campaign_id = $1`, campaignID).Scan(&pausedAt, &sentBefore)
	if err != nil && !errors.Is(err, pgx.ErrNoRows) {
		return Health{}, fmt.Errorf("read the last pause of campaign %d: %w", campaignID, err)
	}
	counts, err := count(ctx, q, campaignID, `sent_at > $2 AND NOT harmless`, pausedAt)
	return Health{Sent: sent - sentBefore, Counts: counts}, err
}

// NotePause starts a campaign's Health afresh. Otherwise the same reports would
// pause it again as soon as an admin resumes it.
func NotePause(ctx context.Context, q db.Querier, campaignID, sent int64) error {
	_, err := q.Exec(ctx, `
		INSERT INTO bounce_pauses (campaign_id, sent) VALUES ($1, $2)
		ON CONFLICT (campaign_id) DO UPDATE SET paused_at = now(), sent = excluded.sent`, campaignID, sent)
	if err != nil {
		return fmt.Errorf("note the pause of campaign %d: %w", campaignID, err)
	}
	return nil
}
