// Package confirmation mails links that prove who owns a mailbox: to confirm a
// sign-up, or to open one's own data. Anybody can ask for such a mail to any
// address, so the package also limits them, by address, by client and as a
// share of the relay's quota.
package confirmation

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/jackc/pgx/v5"

	"postlane/internal/platform/db"
	"postlane/internal/platform/email"
	"postlane/internal/platform/locale"
	"postlane/internal/platform/problem"
	"postlane/internal/platform/token"
)

const day = 24 * time.Hour

// Purpose is what a link allows.
type Purpose string

// The purposes.
const (
	Subscribe Purpose = "subscribe"
	Access    Purpose = "access"
)

// Lifetime is how long a link works.
func (p Purpose) Lifetime() time.Duration {
	if p == Access {
		return time.Hour
	}
	return 7 * day
}

// Path is where a link leads. Its secret follows.
func (p Purpose) Path() string {
	if p == Access {
		return "/my-data/"
	}
	return "/confirm/"
}

// Client is where a request comes from.
type Client struct {
	IP      string
	Network string // what limits count
}

// Request is what somebody asked for in a mailbox's name.
type Request struct {
	Purpose             Purpose
	Address             email.Address
	FirstName, LastName string
	Language            locale.Lang
	BrandID             int64 // Who writes. Zero is the first brand.
	Signups             []Signup
	Client
}

// Pending is a stored Request.
type Pending struct {
	ID int64
	Request
	Revision  int64 // Grows whenever a later request joins it.
	Used      bool
	CreatedAt time.Time
}

const selectPending = `
	SELECT id, purpose, email, first_name, last_name, language, brand_id, signups, ip, revision, used, created_at FROM confirmations `

func scanPending(row pgx.CollectableRow) (p Pending, err error) {
	var address string
	err = row.Scan(&p.ID, &p.Purpose, &address, &p.FirstName, &p.LastName, &p.Language, &p.BrandID, &p.Signups, &p.IP, &p.Revision, &p.Used, &p.CreatedAt)
	if err == nil {
		p.Address, err = email.Parse(address)
	}
	return p, err
}

// ErrDeadLink is the problem of a link that has expired or never was.
var ErrDeadLink = problem.NotFound("reader.dead_link")

// Read changes nothing, so a mail scanner may open a link first.
func Read(ctx context.Context, q db.Querier, purpose Purpose, secret string, now time.Time) (Pending, error) {
	rows, _ := q.Query(ctx, selectPending+`
		WHERE id = (SELECT confirmation_id FROM confirmation_links WHERE hash = $1) AND purpose = $2 AND expires_at > $3`,
		token.Hash(secret), purpose, now)
	pending, err := pgx.CollectOneRow(rows, scanPending)
	if errors.Is(err, pgx.ErrNoRows) {
		return Pending{}, ErrDeadLink
	} else if err != nil {
		return Pending{}, fmt.Errorf("read a confirmation link: %w", err)
	}
	return pending, nil
}

// Use marks a request as answered, and reports whether this was the first time.
// It refuses one that has changed since the given revision.
func Use(ctx context.Context, q db.Querier, id, revision int64) (first bool, err error) {
	var isUnchanged bool
	err = q.QueryRow(ctx, `UPDATE confirmations SET used = (revision = $2) WHERE id = $1 AND NOT used RETURNING used`, id, revision).Scan(&isUnchanged)
	switch {
	case errors.Is(err, pgx.ErrNoRows):
		return false, nil
	case err != nil:
		return false, fmt.Errorf("use confirmation %d: %w", id, err)
	case !isUnchanged:
		return false, problem.Conflict("reader.offer_changed")
	}
	return true, nil
}

// OfAddress returns the stored requests in a mailbox's name, oldest first.
func OfAddress(ctx context.Context, q db.Querier, address email.Address) ([]Pending, error) {
	rows, _ := q.Query(ctx, selectPending+`WHERE email_key = $1 ORDER BY id`, address.Key())
	all, err := pgx.CollectRows(rows, scanPending)
	if err != nil {
		return nil, fmt.Errorf("read an address's confirmations: %w", err)
	}
	return all, nil
}

// Waiting counts the addresses whose sign-up can still be confirmed.
func Waiting(ctx context.Context, q db.Querier, now time.Time) (count int64, err error) {
	err = q.QueryRow(ctx, `SELECT count(DISTINCT email_key) FROM confirmations WHERE NOT used AND purpose = $1 AND expires_at > $2`,
		Subscribe, now).Scan(&count)
	if err != nil {
		return 0, fmt.Errorf("count waiting sign-ups: %w", err)
	}
	return count, nil
}

// Forget deletes the requests in a mailbox's name, and so ends their links.
func Forget(ctx context.Context, q db.Querier, address email.Address) error {
	if _, err := q.Exec(ctx, `DELETE FROM confirmations WHERE email_key = $1`, address.Key()); err != nil {
		return fmt.Errorf("forget an address's confirmations: %w", err)
	}
	return nil
}

// Prune deletes the requests that have expired and that no daily limit counts.
func Prune(ctx context.Context, q db.Querier, now time.Time) error {
	if _, err := q.Exec(ctx, `DELETE FROM confirmations WHERE expires_at < $1 AND created_at < $2`, now, now.Add(-day)); err != nil {
		return fmt.Errorf("prune confirmations: %w", err)
	}
	return nil
}
