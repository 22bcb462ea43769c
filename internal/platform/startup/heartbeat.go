package startup

import (
	"context"
	"time"

	"github.com/jackc/pgx/v5"

	"postlane/internal/automation"
	"postlane/internal/campaign"
	"postlane/internal/platform/db"
	"postlane/internal/platform/ops"
	"postlane/internal/sending/presence"
)

// After this long with no process running, the database may be a restored
// backup, whose waiting newsletters have gone out since or are old news.
const longDowntime = 6 * time.Hour

// StartHeartbeat records the first beat, which must come before any mail
// moves, and then beats until ctx ends.
func (p *Program) StartHeartbeat(ctx context.Context, self presence.Process, report func() presence.Report) error {
	step := func(ctx context.Context, _ time.Time) (bool, error) {
		self.Report = report()
		self.Report.Version = ops.Version()
		return false, beat(ctx, p.Sending, self)
	}
	if _, err := step(ctx, time.Now()); err != nil {
		return err
	}
	p.Go(func() error {
		ops.Job{Name: "heartbeat", Every: presence.BeatEvery, Timeout: 5 * time.Second, Step: step}.Run(ctx, p.Log)
		ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), time.Second)
		defer cancel()
		_ = presence.Leave(ctx, p.Sending, self.ID) // If this fails, the missing beats soon show that it has gone.
		return nil
	})
	return nil
}

func beat(ctx context.Context, q db.Querier, self presence.Process) error {
	return pgx.BeginFunc(ctx, q, func(tx pgx.Tx) error {
		silence, err := presence.Beat(ctx, tx, self)
		if err != nil || silence < longDowntime {
			return err
		}
		if err := automation.PauseAll(ctx, tx); err != nil {
			return err
		}
		return campaign.PauseAll(ctx, tx)
	})
}
