package account

import (
	"context"
	"fmt"
	"time"

	"github.com/jackc/pgx/v5"

	"postlane/internal/access/staff"
	"postlane/internal/platform/email"
	"postlane/internal/platform/problem"
)

// SignIn checks a password. Its answer is the same for a wrong password and
// for an unknown address.
func (a *Accounts) SignIn(ctx context.Context, address email.Address, password, client string, now time.Time) (Session, error) {
	wrong := problem.Invalid("", "account.wrong_sign_in")
	among := passwordUsers(a.passwordsOff)
	h, err := a.verify(ctx, among, address, password, client, wrong, now)
	if err != nil {
		return Session{}, err
	}
	var session Session
	err = a.changing(ctx, address.Key(), func(tx pgx.Tx) error {
		current, err := findHolder(ctx, tx, among, address.Key())
		if err != nil {
			return err
		}
		if current != h { // A reset came in while the password was being checked.
			return wrong
		}
		session, err = insertSession(ctx, tx, Session{Person: h.Person, AwaitsCode: h.twoStep}, now)
		return err
	})
	return session, err
}

func (a *Accounts) verify(ctx context.Context, among userSet, address email.Address, password, client string, wrong error, now time.Time) (holder, error) {
	h, err := findHolder(ctx, a.db, among, address.Key())
	if err != nil {
		return holder{}, err
	}
	limits := passwordAttempts(address.Key(), h.passwordHash, client)
	if err := spend(ctx, a.db, limits, now); err != nil {
		return holder{}, err
	}
	right, err := a.matches(ctx, password, h.passwordHash)
	if err != nil {
		return holder{}, err
	}
	if !right {
		return holder{}, wrong
	}
	return h, forgive(ctx, a.db, limits)
}

// Proof is what a member gives to change how they sign in, so that an unattended
// browser is not enough.
type Proof struct {
	staff.Member
	Password string
	Session  string // The secret of the session that goes on after the change.
}

func (a *Accounts) confirm(ctx context.Context, proof Proof, now time.Time) (holder, error) {
	address, err := email.Parse(proof.Email)
	if err != nil {
		return holder{}, err
	}
	return a.verify(ctx, readersAndMembers, address, proof.Password, "signed in", problem.Invalid("current_password", "account.wrong_password"), now)
}

// ChangePassword sets a member's password, and ends their other sessions.
func (a *Accounts) ChangePassword(ctx context.Context, proof Proof, password string, now time.Time) error {
	if a.passwordsOff {
		return problem.Forbidden("sso.passwords_off")
	}
	h, err := a.confirm(ctx, proof, now)
	if err != nil {
		return err
	}
	hash, err := a.hashPassword(ctx, password)
	if err != nil {
		return err
	}
	return a.changing(ctx, h.address.Key(), func(tx pgx.Tx) error {
		if err := storePassword(ctx, tx, h, hash, proof.Session); err != nil {
			return err
		}
		return auditPassword(ctx, tx, proof.Member)
	})
}

func auditPassword(ctx context.Context, tx pgx.Tx, member staff.Member) error {
	return staff.Audit(ctx, tx, member.Actor(), staff.Changed, "account.audit_password", member.Email)
}

// changing runs change as the only one on this address's account.
func (a *Accounts) changing(ctx context.Context, emailKey string, change func(pgx.Tx) error) error {
	return pgx.BeginFunc(ctx, a.db, func(tx pgx.Tx) error {
		if _, err := tx.Exec(ctx, `SELECT pg_advisory_xact_lock(hashtext('account'), hashtext($1))`, emailKey); err != nil {
			return fmt.Errorf("lock an account: %w", err)
		}
		return change(tx)
	})
}

// storePassword also ends all that was obtained under the old one: the person's
// links, and every session but keepSession.
func storePassword(ctx context.Context, tx pgx.Tx, h holder, hash, keepSession string) error {
	_, err := tx.Exec(ctx, `
		WITH member AS (UPDATE staff SET password_hash = $4 WHERE id = $1),
		reader AS (
			INSERT INTO contact_passwords SELECT $2::bigint, $3::text, $4 WHERE $2 <> 0
			ON CONFLICT (contact_id) DO UPDATE SET email_key = excluded.email_key, password_hash = excluded.password_hash)
		UPDATE password_requests SET closed = true WHERE email_key = $3 AND NOT closed AND ($1 <> 0 OR staff_id IS NULL)`,
		h.StaffID, h.ContactID, h.address.Key(), hash)
	if err != nil {
		return fmt.Errorf("store a password: %w", err)
	}
	return endOtherSessions(ctx, tx, h.Person, keepSession)
}
