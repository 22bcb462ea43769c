package account

import (
	"context"
	"fmt"
	"log/slog"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgtype/zeronull"

	"postlane/internal/audience/contact"
	"postlane/internal/platform/config"
	"postlane/internal/platform/db"
	"postlane/internal/platform/email"
	"postlane/internal/platform/locale"
	"postlane/internal/platform/problem"
	"postlane/internal/sending/delivery"
)

const day = 24 * time.Hour

// ResetLifetime is how long a reset's links work.
const ResetLifetime = time.Hour

// A frozen connection gives its turn up after this long.
const requestTimeout = 15 * time.Second

// ResetRequest is one use of the "forgot password" page.
type ResetRequest struct {
	Address    email.Address
	Lang       locale.Lang // The page's, for a person who has none stored.
	BrandID    int64       // The page's.
	BusyClient bool        // The client has asked for several resets lately.
}

// Resets takes the requests for a reset.
type Resets struct {
	db    db.Querier
	quota config.Rate
	among userSet
	log   *slog.Logger
	// turns keeps a flood from taking every connection of the pool.
	turns chan struct{}
}

// NewResets returns Resets that stay within their share of the quota.
func NewResets(q db.Querier, cfg config.Config, log *slog.Logger) *Resets {
	return &Resets{db: q, quota: cfg.Rate, among: passwordUsers(cfg.OIDCOnly), log: log, turns: make(chan struct{}, 2)}
}

// Request queues a reset mail if the address is known and within the limits. The
// caller cannot tell whether it did, only whether resets in general are delayed.
func (rs *Resets) Request(ctx context.Context, asked ResetRequest, now time.Time) (delayed bool, err error) {
	ctx, cancel := context.WithTimeout(ctx, requestTimeout)
	defer cancel()
	select {
	case rs.turns <- struct{}{}:
		defer func() { <-rs.turns }()
	case <-ctx.Done():
		return false, problem.TooMany("account.busy")
	}
	h, err := findHolder(ctx, rs.db, rs.among, asked.Address.Key())
	if err != nil {
		return false, err
	}
	err = pgx.BeginFunc(ctx, rs.db, func(tx pgx.Tx) error {
		r := rankOf(h, asked.BusyClient)
		used, err := rs.count(ctx, tx, asked.Address, r, now)
		delayed = used.isSpent(rs.quota, rankOf(holder{}, asked.BusyClient))
		if err != nil || h.address.IsZero() || !used.allowsAddress() {
			return err
		}
		reset := request{holder: h, budgeted: true, lang: asked.Lang, lifetime: ResetLifetime}
		if used.isSpent(rs.quota, r) {
			if r == fromBusyClient || used.lastLate.After(now) {
				rs.log.WarnContext(ctx, "password reset not sent: resets have used their share of the quota")
				return nil
			}
			if reset.lateRank = r; used.lastLate.Add(LateEvery).After(now) {
				now = used.lastLate.Add(LateEvery)
			}
		}
		if h.StaffID == 0 {
			if reset.brandID, err = contact.BrandFor(ctx, tx, h.ContactID, asked.BrandID); err != nil {
				return err
			}
		}
		_, err = reset.mail(ctx, tx, delivery.Reset, now)
		return err
	})
	return delayed, err
}

// count reads what the limits need, one request at a time across all processes.
func (rs *Resets) count(ctx context.Context, tx pgx.Tx, address email.Address, r rank, now time.Time) (used usage, err error) {
	var starts []time.Time
	for _, window := range budget(rs.quota, r) {
		starts = append(starts, now.Add(-window.Per))
	}
	var batch pgx.Batch
	batch.Queue(`SELECT pg_advisory_xact_lock(hashtext('resets'))`)
	batch.Queue(`
		SELECT count(*) FILTER (WHERE expires_at > $2), count(*),
			ARRAY(SELECT (SELECT count(*) FROM password_requests WHERE budgeted AND late_rank = 0 AND created_at > start)
				FROM unnest($4::timestamptz[]) start),
			(SELECT max(created_at) FROM password_requests WHERE budgeted AND late_rank = $5 AND created_at > $6)
		FROM password_requests WHERE email_key = $1 AND created_at > $3 AND budgeted AND NOT closed`,
		address.Key(), now, now.Add(-day), starts, r, now.Add(-LateEvery),
	).QueryRow(func(row pgx.Row) error {
		return row.Scan(&used.working, &used.today, &used.inWindows, (*zeronull.Timestamptz)(&used.lastLate))
	})
	if err := tx.SendBatch(ctx, &batch).Close(); err != nil {
		return usage{}, fmt.Errorf("count recent resets: %w", err)
	}
	return used, nil
}
