package confirmation

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/jackc/pgx/v5"

	"postlane/internal/platform/config"
	"postlane/internal/platform/db"
	"postlane/internal/platform/problem"
	"postlane/internal/sending/delivery"
	"postlane/internal/writing/content"
)

// The limits count only mail that nobody has answered, so real readers free
// their place as they confirm.
const (
	// An address gets one mail of a brand in this time, and perAddress in a day.
	resendAfter = 10 * time.Minute
	perAddress  = 3
	// A client with this many in an hour gets half the share of the quota, so
	// that a flood leaves room for others, and at perClient none.
	busyClient = 10
	perClient  = 100
)

// Sender takes the requests for a mail.
type Sender struct {
	db    db.Querier
	quota config.Rate
	// turns keeps a flood from taking every connection of the pool.
	turns chan struct{}
}

// NewSender returns a Sender that stays within a share of the relay's quota.
func NewSender(q db.Querier, quota config.Rate) *Sender {
	return &Sender{db: q, quota: quota, turns: make(chan struct{}, 2)}
}

// Ask queues a request's mail, if wanted says so and the address has not had
// one lately. The caller cannot tell whether it did: the only refusal is for a
// flood, and comes before anything is known about the address.
func (s *Sender) Ask(ctx context.Context, request Request, now time.Time, wanted func(pgx.Tx) (bool, error)) error {
	request.BrandID = cmp.Or(request.BrandID, content.FirstBrand)
	ctx, cancel := context.WithTimeout(ctx, 15*time.Second)
	defer cancel()
	select {
	case s.turns <- struct{}{}:
		defer func() { <-s.turns }()
	case <-ctx.Done():
		return errFlood
	}
	return pgx.BeginFunc(ctx, s.db, func(tx pgx.Tx) error {
		if err := s.admit(ctx, tx, request.Client, now); err != nil {
			return err
		}
		if isWanted, err := wanted(tx); err != nil || !isWanted {
			return err
		}
		recent, err := Recent(ctx, tx, request, now)
		if err != nil {
			return err
		}
		if recent.ID == 0 {
			return request.mail(ctx, tx, now)
		}
		recent.takeIn(request)
		return recent.update(ctx, tx)
	})
}

var errFlood = problem.TooMany("reader.flood")

// admit takes one request at a time across all processes.
func (s *Sender) admit(ctx context.Context, tx pgx.Tx, client Client, now time.Time) error {
	if _, err := tx.Exec(ctx, `SELECT pg_advisory_xact_lock(hashtext('confirmations'))`); err != nil {
		return fmt.Errorf("wait to count confirmations: %w", err)
	}
	var ofClient int
	err := tx.QueryRow(ctx, `SELECT count(*) FROM confirmations WHERE NOT used AND network = $1 AND created_at > $2`,
		client.Network, now.Add(-time.Hour)).Scan(&ofClient)
	if err != nil {
		return fmt.Errorf("count a client's confirmations: %w", err)
	}
	if ofClient >= perClient {
		return errFlood
	}
	for _, window := range s.quota {
		allowed := share(window, ofClient >= busyClient)
		var unanswered int
		err := tx.QueryRow(ctx, `SELECT count(*) FROM confirmations WHERE NOT used AND created_at > $1`, now.Add(-allowed.Per)).Scan(&unanswered)
		if err != nil {
			return fmt.Errorf("count recent confirmations: %w", err)
		}
		if unanswered >= allowed.Limit {
			return errFlood
		}
	}
	return nil
}

// share is a quarter of the pace, and a tenth of a longer window.
func share(window config.Window, isBusyClient bool) config.Window {
	const least = 6 // for quotas so small that a share would be nothing
	allowed := window.Share(25, 10)
	if allowed.Limit = max(allowed.Limit, least); isBusyClient {
		allowed.Limit /= 2
	}
	return allowed
}

// Recent returns the latest request in a mailbox's name if it has had enough
// mail, and else the zero Pending. A further request then joins that one, whose
// page shows it all before the reader confirms.
func Recent(ctx context.Context, tx pgx.Tx, r Request, now time.Time) (Pending, error) {
	rows, _ := tx.Query(ctx, selectPending+`
		WHERE NOT used AND id = (
			SELECT max(id) FROM confirmations WHERE email_key = $1 AND purpose = $2 AND brand_id = $3 AND NOT used AND created_at > $4
			HAVING max(created_at) > $5 OR count(*) >= $6 AND max(expires_at) > $7)
		FOR NO KEY UPDATE`,
		r.Address.Key(), r.Purpose, r.BrandID, now.Add(-day), now.Add(-resendAfter), perAddress, now)
	recent, err := pgx.CollectOneRow(rows, scanPending)
	if err != nil && !errors.Is(err, pgx.ErrNoRows) {
		return Pending{}, fmt.Errorf("count an address's confirmations: %w", err)
	}
	return recent, nil
}

func (p Pending) update(ctx context.Context, tx pgx.Tx) error {
	_, err := tx.Exec(ctx, `
		UPDATE confirmations SET (first_name, last_name, language, list_ids, signups) = ($2, $3, $4, coalesce($5::bigint[], '{}'), $6),
			revision = revision + 1
		WHERE id = $1 AND (first_name, last_name, language, signups) <> ($2, $3, $4, $6)`,
		p.ID, p.FirstName, p.LastName, p.Language, p.ListIDs(), p.Signups)
	if err != nil {
		return fmt.Errorf("add to confirmation %d: %w", p.ID, err)
	}
	return nil
}

func (r Request) mail(ctx context.Context, tx pgx.Tx, now time.Time) error {
	entry := delivery.Entry{
		Kind: delivery.Confirmation, Priority: delivery.PriorityTransactional, To: r.Address, BrandID: r.BrandID, ExpiresAt: now.Add(r.Purpose.Lifetime()),
	}
	err := tx.QueryRow(ctx, `
		INSERT INTO confirmations (purpose, email, email_key, first_name, last_name, language, list_ids, ip, network, created_at, expires_at, brand_id, signups)
		VALUES ($1, $2, $3, $4, $5, $6, coalesce($7::bigint[], '{}'), $8, $9, $10, $11, $12, coalesce($13::jsonb, '[]')) RETURNING id`,
		r.Purpose, r.Address.String(), r.Address.Key(), r.FirstName, r.LastName, r.Language, r.ListIDs(), r.IP, r.Network,
		now, entry.ExpiresAt, r.BrandID, r.Signups).Scan(&entry.SourceID)
	if err != nil {
		return fmt.Errorf("store a confirmation: %w", err)
	}
	_, err = delivery.Add(ctx, tx, entry)
	return err
}
