// Package account is how people prove who they are: the first admin, passwords,
// single sign-on, two-step codes, sessions,
// and the mails that reset a password or invite.
//
// An address that belongs to a member of the team and to a contact signs in as
// the member, and reaches the contact's preferences from there. Until the
// invitation is accepted, it is the contact's alone.
package account

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/jackc/pgx/v5"

	"postlane/internal/platform/config"
	"postlane/internal/platform/db"
	"postlane/internal/platform/email"
	"postlane/internal/platform/ops"
)

// Accounts is the one way to passwords in a process, which lets it bound the
// memory that hashing takes.
type Accounts struct {
	db           db.Querier
	hashing      chan struct{}
	provider     *provider // Nil without single sign-on.
	passwordsOff bool      // For members.
}

// New returns the accounts of a database.
func New(q db.Querier, cfg config.Config) *Accounts {
	return &Accounts{db: q, hashing: make(chan struct{}, concurrentHashes), provider: newProvider(cfg), passwordsOff: cfg.OIDCOnly}
}

// holder is whoever has an address: a member or else a contact, never both.
type holder struct {
	Person
	address      email.Address // As stored, not as typed.
	passwordHash string
	twoStep      bool
}

// userSet is the people among whom an address is looked for.
type userSet int

const (
	onlyReaders userSet = iota
	readersAndMembers
	everyone // Also those who are invited, and have not joined.
)

// passwordUsers are those who may sign in with a password, and ask for a new one.
func passwordUsers(passwordsOff bool) userSet {
	if passwordsOff {
		return onlyReaders
	}
	return readersAndMembers
}

// findHolder returns the zero holder for an unknown address.
func findHolder(ctx context.Context, q db.Querier, among userSet, emailKey string) (holder, error) {
	var h holder
	var stored string
	err := q.QueryRow(ctx, `
		SELECT id AS staff_id, 0, email, password_hash, totp_secret <> '' FROM staff WHERE email_key = $1 AND ($2 AND joined OR $3)
		UNION ALL
		SELECT 0, c.id, c.email, coalesce(p.password_hash, ''), false
		FROM contacts c LEFT JOIN contact_passwords p ON p.contact_id = c.id AND p.email_key = c.email_key
		WHERE c.email_key = $1
		ORDER BY staff_id DESC LIMIT 1`, emailKey, among == readersAndMembers, among == everyone,
	).Scan(&h.StaffID, &h.ContactID, &stored, &h.passwordHash, &h.twoStep)
	if errors.Is(err, pgx.ErrNoRows) {
		return holder{}, nil
	}
	if err != nil {
		return holder{}, fmt.Errorf("find an account: %w", err)
	}
	h.address, err = email.Parse(stored)
	return h, err
}

// Purge is the job that deletes what has expired.
func Purge(q db.Querier, quota config.Rate) ops.Job {
	keepRequests := day
	for _, window := range quota {
		keepRequests = max(keepRequests, window.Per)
	}
	return ops.Job{Name: "purge sessions", Every: 10 * time.Minute, Step: func(ctx context.Context, now time.Time) (bool, error) {
		_, err := q.Exec(ctx, `
			WITH ended AS (DELETE FROM sessions WHERE expires_at < $1),
			forgiven AS (DELETE FROM sign_in_attempts WHERE expires_at < $1)
			DELETE FROM password_requests WHERE expires_at < $2`, now, now.Add(-keepRequests))
		return false, err
	}}
}
