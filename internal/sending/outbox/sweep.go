package outbox

import (
	"context"
	"log/slog"
	"time"

	"postlane/internal/platform/db"
	"postlane/internal/sending/delivery"
	"postlane/internal/sending/presence"
)

// publishTime is how long a marked row may take to reach the broker.
const publishTime = 2 * time.Second

// sweep finds mail whose message is gone. Age cannot tell lost from waiting,
// since a newsletter may wait an hour. But a message is no longer in the queue
// once the queue was empty, or a later one of its priority was consumed; and
// it is lost if no mailer then says that it holds one as old. A false alarm
// only makes a second message, which is harmless.
type sweep struct {
	sender
	log *slog.Logger
	// What had left the queue at the last look, and when that was.
	left     delivery.Horizon
	lookedAt time.Time
}

func (s *sweep) step(ctx context.Context, _ time.Time) (bool, error) {
	mailers, err := presence.Live(ctx, s.pool, presence.Mailer)
	if err != nil {
		return false, err
	}
	if lost, known := lostBefore(s.left, s.lookedAt, mailers); !known {
		return false, nil
	} else if err := s.republish(ctx, lost); err != nil {
		return false, err
	}
	now, err := db.Now(ctx, s.pool)
	if err != nil {
		return false, err
	}
	ready, err := s.broker.Ready(ctx)
	if err != nil {
		return false, err
	}
	s.left, s.lookedAt = leftBefore(now, ready, mailers), now
	return false, nil
}

func (s *sweep) republish(ctx context.Context, lost delivery.Horizon) error {
	streams, err := delivery.SendingStreams(ctx, s.pool)
	if err != nil {
		return err
	}
	count, err := s.handBack(ctx, lost, delivery.StreamIDs(streams))
	if count > 0 {
		s.log.WarnContext(ctx, "publishing again mail whose message is gone", "mails", count)
	}
	return err
}

func leftBefore(now time.Time, ready int, mailers []presence.Process) (left delivery.Horizon) {
	for priority := range left {
		if ready == 0 {
			left[priority] = now.Add(-publishTime)
		}
		for _, mailer := range mailers {
			if newest := mailer.Report.Newest[priority]; newest.After(left[priority]) {
				left[priority] = newest
			}
		}
	}
	return left
}

// lostBefore is not known until every mailer has reported since the look.
func lostBefore(left delivery.Horizon, lookedAt time.Time, mailers []presence.Process) (lost delivery.Horizon, known bool) {
	for _, mailer := range mailers {
		if mailer.SeenAt.Before(lookedAt.Add(200 * time.Millisecond)) {
			return left, false
		}
		for priority, oldest := range mailer.Report.Oldest {
			if !oldest.IsZero() && oldest.Before(left[priority]) {
				left[priority] = oldest
			}
		}
	}
	return left, true
}
