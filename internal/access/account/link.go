package account

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/jackc/pgx/v5"

	"postlane/internal/access/staff"
	"postlane/internal/platform/db"
	"postlane/internal/platform/locale"
	"postlane/internal/platform/problem"
	"postlane/internal/platform/token"
	"postlane/internal/sending/delivery"
)

// The paths of the links that set a password. The secret follows.
const (
	ResetPath      = "/reset-password/"
	InvitationPath = "/invitation/"
	SetupPath      = "/setup/"
)

// request is the right to set a password: a reset or an invitation. Each copy
// of its mail has a link of its own, and all work until one is used.
type request struct {
	holder
	brandID  int64 // Zero for a member, to whom the first brand writes.
	budgeted bool
	lateRank rank // Set if its share of the quota was spent.
	lang     locale.Lang
	inviter  string
	lifetime time.Duration
}

func (r request) store(ctx context.Context, tx pgx.Tx, now time.Time) (id int64, err error) {
	err = tx.QueryRow(ctx, `
		INSERT INTO password_requests (staff_id, contact_id, email_key, budgeted, language, inviter, created_at, expires_at, late_rank)
		VALUES (nullif($1::bigint, 0), nullif($2::bigint, 0), $3, $4, $5, $6, $7, $8, $9) RETURNING id`,
		r.StaffID, r.ContactID, r.address.Key(), r.budgeted, r.lang, r.inviter, now, now.Add(r.lifetime), r.lateRank).Scan(&id)
	if err != nil {
		return 0, fmt.Errorf("store a password request: %w", err)
	}
	return id, nil
}

// mail stores the request, and returns the id of its mail.
func (r request) mail(ctx context.Context, tx pgx.Tx, kind delivery.Kind, now time.Time) (int64, error) {
	id, err := r.store(ctx, tx, now)
	if err != nil {
		return 0, err
	}
	entry := delivery.Entry{
		Kind: kind, Priority: delivery.PriorityReset, To: r.address,
		BrandID: r.brandID, ContactID: r.ContactID, SourceID: id, ExpiresAt: now.Add(r.lifetime),
	}
	if r.lateRank != 0 {
		entry.DueAt = now
	}
	added, err := delivery.Add(ctx, tx, entry)
	if err != nil {
		return 0, err
	}
	return added[0], nil
}

// mintLinks returns a new secret for each request, in order.
func mintLinks(ctx context.Context, q db.Querier, requestIDs ...int64) ([]string, error) {
	secrets, hashes := make([]string, len(requestIDs)), make([][]byte, len(requestIDs))
	for i := range secrets {
		secrets[i] = token.New()
		hashes[i] = token.Hash(secrets[i])
	}
	_, err := q.Exec(ctx, `
		INSERT INTO password_links
		SELECT l.* FROM unnest($1::bytea[], $2::bigint[]) AS l (hash, request_id)
		JOIN password_requests r ON r.id = l.request_id`, hashes, requestIDs)
	if err != nil {
		return nil, fmt.Errorf("store password links: %w", err)
	}
	return secrets, nil
}

// Link says whom a working link is for.
type Link struct {
	Email string
	Person
	// SetsPassword is false for a member's link while their passwords are off.
	// One from Recover always does, since it is the way in when the provider fails.
	SetsPassword bool

	holder holder
}

// ReadLink changes nothing, so a mail scanner may open a link first.
func (a *Accounts) ReadLink(ctx context.Context, secret string, now time.Time) (Link, error) {
	return a.readLink(ctx, a.db, secret, now)
}

func (a *Accounts) readLink(ctx context.Context, q db.Querier, secret string, now time.Time) (Link, error) {
	var link Link
	var emailKey string
	var fromRecover bool
	err := q.QueryRow(ctx, `
		SELECT coalesce(r.staff_id, 0), coalesce(r.contact_id, 0), r.email_key, NOT r.budgeted AND r.inviter = ''
		FROM password_links l JOIN password_requests r ON r.id = l.request_id
		WHERE l.hash = $1 AND NOT r.closed AND r.expires_at > $2`,
		token.Hash(secret), now).Scan(&link.StaffID, &link.ContactID, &emailKey, &fromRecover)
	if errors.Is(err, pgx.ErrNoRows) {
		return Link{}, problem.NotFound("account.dead_link")
	}
	if err != nil {
		return Link{}, fmt.Errorf("find a password link: %w", err)
	}
	among := everyone
	if link.StaffID == 0 {
		among = passwordUsers(a.passwordsOff)
	}
	if link.holder, err = findHolder(ctx, q, among, emailKey); err != nil {
		return Link{}, err
	}
	if link.holder.Person != link.Person { // The address has changed hands.
		return Link{}, problem.NotFound("account.dead_link")
	}
	link.Email, link.SetsPassword = link.holder.address.String(), link.StaffID == 0 || !a.passwordsOff || fromRecover
	return link, nil
}

// UseLink sets a password and signs in. It ends the person's other links and
// sessions. A member who joins with it gets the profile.
func (a *Accounts) UseLink(ctx context.Context, secret, password string, profile staff.Profile, now time.Time) (Session, error) {
	link, err := a.ReadLink(ctx, secret, now)
	if err != nil {
		return Session{}, err
	}
	if !link.SetsPassword {
		return Session{}, problem.Forbidden("sso.passwords_off")
	}
	hash, err := a.hashPassword(ctx, password)
	if err != nil {
		return Session{}, err
	}
	var session Session
	err = a.changing(ctx, link.holder.address.Key(), func(tx pgx.Tx) error {
		link, err := a.readLink(ctx, tx, secret, now) // Again, now that nobody else can use it.
		if err == nil && link.StaffID != 0 {
			err = welcome(ctx, tx, link.StaffID, profile)
		}
		if err == nil {
			err = storePassword(ctx, tx, link.holder, hash, "")
		}
		if err != nil {
			return err
		}
		session, err = insertSession(ctx, tx, Session{Person: link.Person, AwaitsCode: link.holder.twoStep}, now)
		return err
	})
	return session, err
}

// welcome records what a member's use of a link means: joining, or a new password.
func welcome(ctx context.Context, tx pgx.Tx, staffID int64, profile staff.Profile) error {
	member, err := staff.Get(ctx, tx, staffID)
	switch {
	case err != nil:
		return err
	case member.Invited:
		return join(ctx, tx, member, profile)
	}
	return auditPassword(ctx, tx, member)
}
