package account

import (
	"context"
	"fmt"
	"net/url"
	"time"

	"github.com/jackc/pgx/v5"

	"postlane/internal/access/staff"
	"postlane/internal/platform/problem"
	"postlane/internal/writing/plaintext"
)

// Ways says how members sign in.
type Ways struct{ Provider, Passwords bool }

// Ways returns how members sign in. Readers always have passwords.
func (a *Accounts) Ways() Ways { return Ways{Provider: a.provider != nil, Passwords: !a.passwordsOff} }

// BeginAtProvider returns the provider's page, and a secret for the browser to
// keep until FinishAtProvider.
func (a *Accounts) BeginAtProvider(ctx context.Context) (page, secret string, err error) {
	if a.provider == nil {
		return "", "", problem.NotFound("sso.not_set_up")
	}
	return a.provider.begin(ctx)
}

// FinishAtProvider signs in the member whom the provider's answer names. Nobody
// joins the team this way without an invitation.
func (a *Accounts) FinishAtProvider(ctx context.Context, secret string, answer url.Values, now time.Time) (session Session, err error) {
	if a.provider == nil {
		return Session{}, problem.NotFound("sso.not_set_up")
	}
	who, err := a.provider.finish(ctx, secret, answer)
	if err != nil {
		return Session{}, err
	}
	err = a.changing(ctx, who.address.Key(), func(tx pgx.Tx) error {
		member, err := staff.ByAddress(ctx, tx, who.address)
		if problem.Is(err, problem.KindNotFound) {
			return problem.Forbidden("sso.not_invited", "Address", who.address.String())
		}
		if err == nil && member.Invited {
			err = joinAtProvider(ctx, tx, member, who, now)
		}
		if err == nil {
			err = bind(ctx, tx, member, who)
		}
		if err != nil {
			return err
		}
		session, err = insertSession(ctx, tx, Session{Person: Person{StaffID: member.ID}, AwaitsCode: member.TwoStep, byProvider: true}, now)
		return err
	})
	return session, err
}

func joinAtProvider(ctx context.Context, tx pgx.Tx, member staff.Member, who identity, now time.Time) error {
	open, err := tx.Exec(ctx, `UPDATE password_requests SET closed = true WHERE staff_id = $1 AND NOT closed AND expires_at > $2`, member.ID, now)
	if err != nil {
		return fmt.Errorf("close an invitation: %w", err)
	}
	if open.RowsAffected() == 0 {
		return problem.Forbidden("sso.invitation_expired", "Address", member.Email)
	}
	return join(ctx, tx, member, staff.Profile{Name: fmt.Sprintf("%.100s", plaintext.OneLine(who.name))})
}

// bind keeps a member to the account that they first used at this provider. An
// address can pass to someone else there, and a subject cannot.
func bind(ctx context.Context, tx pgx.Tx, member staff.Member, who identity) error {
	var issuer, subject string
	if err := tx.QueryRow(ctx, `SELECT oidc_issuer, oidc_subject FROM staff WHERE id = $1`, member.ID).Scan(&issuer, &subject); err != nil {
		return fmt.Errorf("read a member's account at the provider: %w", err)
	}
	switch {
	case issuer == who.issuer && subject == who.subject:
		return nil
	case issuer == who.issuer && subject != "":
		return problem.Forbidden("sso.other_account", "Address", member.Email)
	}
	if _, err := tx.Exec(ctx, `UPDATE staff SET oidc_issuer = $2, oidc_subject = $3 WHERE id = $1`, member.ID, who.issuer, who.subject); err != nil {
		return fmt.Errorf("store a member's account at the provider: %w", err)
	}
	return staff.Audit(ctx, tx, member.Actor(), staff.Created, "sso.audit_noun", member.Email)
}
