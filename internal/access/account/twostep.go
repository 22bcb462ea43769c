package account

import (
	"context"
	"crypto/rand"
	"encoding/base32"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/pquerna/otp"
	"github.com/pquerna/otp/hotp"
	"github.com/pquerna/otp/totp"

	"postlane/internal/access/staff"
	"postlane/internal/platform/db"
	"postlane/internal/platform/problem"
	"postlane/internal/platform/token"
)

const (
	stepSeconds   = 30
	secretSize    = 20 // RFC 4226, section 4, recommends 160 bits.
	recoveryCodes = 10
)

// TwoStepKey returns the key to show to an authenticator app. It keeps secret
// if that came from an earlier key, and else has a new one.
func TwoStepKey(issuer string, member staff.Member, secret string) (*otp.Key, error) {
	return totp.Generate(totp.GenerateOpts{Issuer: issuer, AccountName: member.Email, Secret: decodeSecret(secret), SecretSize: secretSize})
}

func decodeSecret(secret string) []byte {
	raw, err := base32.StdEncoding.DecodeString(secret)
	if err != nil || len(raw) != secretSize {
		return nil
	}
	return raw
}

// matchingStep returns the time step whose code this is, or 0. It allows one
// step each way for a clock that is off (RFC 6238, section 5.2).
func matchingStep(secret, code string, now time.Time) int64 {
	current := now.Unix() / stepSeconds
	for step := current - 1; step <= current+1; step++ {
		if decodeSecret(secret) != nil && hotp.Validate(code, uint64(step), secret) {
			return step
		}
	}
	return 0
}

func plainCode(typed string) string {
	return strings.ToUpper(strings.Join(strings.Fields(strings.ReplaceAll(typed, "-", "")), ""))
}

// EnableTwoStep switches two-step sign-in on, once a code shows that the app
// has the secret. It ends the other sessions, and returns the recovery codes.
func (a *Accounts) EnableTwoStep(ctx context.Context, proof Proof, secret, code string, now time.Time) (codes []string, err error) {
	if _, err := a.confirm(ctx, proof, now); err != nil {
		return nil, err
	}
	member := proof.Member
	step := matchingStep(secret, plainCode(code), now)
	if step == 0 {
		return nil, problem.Invalid("code", "account.wrong_code")
	}
	err = pgx.BeginFunc(ctx, a.db, func(tx pgx.Tx) error {
		changed, err := tx.Exec(ctx, `UPDATE staff SET totp_secret = $2, totp_step = $3 WHERE id = $1 AND totp_secret = ''`, member.ID, secret, step)
		if err != nil {
			return fmt.Errorf("store a two-step secret: %w", err)
		}
		if changed.RowsAffected() == 0 {
			return problem.Conflict("account.two_step_is_on")
		}
		if err := endOtherSessions(ctx, tx, Person{StaffID: member.ID}, proof.Session); err != nil {
			return err
		}
		if codes, err = newRecoveryCodes(ctx, tx, member); err != nil {
			return err
		}
		return staff.Audit(ctx, tx, member.Actor(), staff.Created, "account.audit_two_step", member.Email)
	})
	return codes, err
}

// DisableTwoStep switches a member's own two-step sign-in off.
func (a *Accounts) DisableTwoStep(ctx context.Context, proof Proof, now time.Time) error {
	if _, err := a.confirm(ctx, proof, now); err != nil {
		return err
	}
	return dropTwoStep(ctx, a.db, proof.Actor(), proof.Member)
}

// DisableTwoStepOf switches off that of another member, who has lost their phone.
func (a *Accounts) DisableTwoStepOf(ctx context.Context, by staff.Member, id int64) (changed bool, err error) {
	if id == by.ID {
		return false, problem.Forbidden("account.own_two_step")
	}
	member, err := staff.Get(ctx, a.db, id)
	if err != nil {
		return false, err
	}
	return member.TwoStep, dropTwoStep(ctx, a.db, by.Actor(), member)
}

func dropTwoStep(ctx context.Context, q db.Querier, by staff.Actor, member staff.Member) error {
	if !member.TwoStep {
		return nil
	}
	return pgx.BeginFunc(ctx, q, func(tx pgx.Tx) error {
		if _, err := tx.Exec(ctx, `UPDATE staff SET totp_secret = '', recovery_hashes = '{}' WHERE id = $1`, member.ID); err != nil {
			return fmt.Errorf("drop a two-step secret: %w", err)
		}
		return staff.Audit(ctx, tx, by, staff.Deleted, "account.audit_two_step", member.Email)
	})
}

// RenewRecoveryCodes replaces a member's recovery codes.
func (a *Accounts) RenewRecoveryCodes(ctx context.Context, proof Proof, now time.Time) ([]string, error) {
	if _, err := a.confirm(ctx, proof, now); err != nil {
		return nil, err
	}
	return newRecoveryCodes(ctx, a.db, proof.Member)
}

// Each code has 80 random bits, too many to find from its stored hash.
func newRecoveryCodes(ctx context.Context, q db.Querier, member staff.Member) ([]string, error) {
	codes, hashes := make([]string, recoveryCodes), make([][]byte, recoveryCodes)
	for i := range codes {
		random := strings.ToLower(rand.Text())
		codes[i] = strings.Join([]string{random[:4], random[4:8], random[8:12], random[12:16]}, "-")
		hashes[i] = token.Hash(plainCode(codes[i]))
	}
	stored, err := q.Exec(ctx, `UPDATE staff SET recovery_hashes = $2 WHERE id = $1 AND totp_secret <> ''`, member.ID, hashes)
	if err != nil {
		return nil, fmt.Errorf("store recovery codes: %w", err)
	}
	if stored.RowsAffected() == 0 {
		return nil, problem.Conflict("account.two_step_is_off")
	}
	return codes, staff.Audit(ctx, q, member.Actor(), staff.Created, "account.audit_recovery_codes", member.Email)
}

// EnterCode trades a session that awaits a code for a full one. It takes a code
// of the app or a recovery code, and each only once.
func (a *Accounts) EnterCode(ctx context.Context, sessionSecret, code string, now time.Time) (Session, error) {
	var full Session
	var member staff.Member
	var secret string
	err := a.db.QueryRow(ctx, `
		SELECT m.id, m.email, m.totp_secret, s.by_provider FROM sessions s JOIN staff m ON m.id = s.staff_id
		WHERE s.hash = $1 AND s.awaits_code AND s.expires_at > $2`, token.Hash(sessionSecret), now).Scan(&full.StaffID, &member.Email, &secret, &full.byProvider)
	if errors.Is(err, pgx.ErrNoRows) {
		return Session{}, problem.Forbidden("account.start_again")
	}
	if err != nil {
		return Session{}, fmt.Errorf("find a session: %w", err)
	}
	limits := codeAttempts(full.StaffID)
	if err := spend(ctx, a.db, limits, now); err != nil {
		return Session{}, err
	}
	var session Session
	err = pgx.BeginFunc(ctx, a.db, func(tx pgx.Tx) error {
		step := matchingStep(secret, plainCode(code), now)
		used, err := tx.Exec(ctx, `
			UPDATE staff SET totp_step = greatest(totp_step, $2), recovery_hashes = array_remove(recovery_hashes, $3)
			WHERE id = $1 AND ($2 > totp_step OR $3 = ANY (recovery_hashes))`,
			full.StaffID, step, token.Hash(plainCode(code)))
		if err != nil {
			return fmt.Errorf("use a code: %w", err)
		}
		if used.RowsAffected() == 0 {
			return problem.Invalid("code", "account.wrong_code")
		}
		if step == 0 {
			if err := staff.Audit(ctx, tx, member.Actor(), staff.Used, "account.audit_recovery_code", member.Email); err != nil {
				return err
			}
		}
		if err := SignOut(ctx, tx, sessionSecret); err != nil {
			return err
		}
		if session, err = insertSession(ctx, tx, full, now); err != nil {
			return err
		}
		return forgive(ctx, tx, limits)
	})
	return session, err
}
