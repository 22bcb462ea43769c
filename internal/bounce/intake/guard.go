package intake

import (
	"context"
	"fmt"

	"github.com/jackc/pgx/v5"

	"postlane/internal/bounce"
	"postlane/internal/campaign"
	"postlane/internal/platform/db"
	"postlane/internal/sending/delivery"
)

// PauseEndangering pauses each campaign whose bounces or complaints put the
// sender's account at risk. It runs as a job, and not after each report, so that
// a flood of bounces costs no more counting than a trickle.
func PauseEndangering(ctx context.Context, q db.Querier) error {
	streams, err := delivery.SendingStreams(ctx, q)
	if err != nil || len(streams) == 0 {
		return err
	}
	tallies, err := delivery.Tallies(ctx, q, delivery.StreamIDs(streams)...)
	if err != nil {
		return err
	}
	for id, tally := range tallies {
		if err := pauseIfEndangering(ctx, q, id, tally.Sent); err != nil {
			return err
		}
	}
	return nil
}

func pauseIfEndangering(ctx context.Context, q db.Querier, id, sent int64) error {
	health, err := bounce.HealthOf(ctx, q, id, sent)
	reason, count := campaign.BounceRate, health.Bounces()
	switch {
	case err != nil:
		return err
	case health.TooManyComplaints():
		reason, count = campaign.ComplaintRate, health.Complaints
	case !health.TooManyBounces():
		return nil
	}
	return pgx.BeginFunc(ctx, q, func(tx pgx.Tx) error {
		if err := bounce.NotePause(ctx, tx, id, sent); err != nil {
			return err
		}
		return campaign.PauseItself(ctx, tx, id, reason, fmt.Sprintf("%d / %d", count, health.Sent))
	})
}
