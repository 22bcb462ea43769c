package account

import (
	"context"
	"fmt"
	"time"

	"github.com/jackc/pgx/v5"

	"postlane/internal/access/staff"
	"postlane/internal/platform/db"
	"postlane/internal/platform/email"
	"postlane/internal/platform/locale"
	"postlane/internal/platform/problem"
	"postlane/internal/platform/token"
)

// NeedsSetup reports whether there is no admin yet.
func (a *Accounts) NeedsSetup(ctx context.Context) (bool, error) {
	admins, err := staff.Admins(ctx, a.db)
	return len(admins) == 0, err
}

// NewSetupLink returns the path of a link that creates the first admin. Every
// such link works until there is one.
func (a *Accounts) NewSetupLink(ctx context.Context) (string, error) {
	secret := token.New()
	if _, err := a.db.Exec(ctx, `INSERT INTO setup_links VALUES ($1)`, token.Hash(secret)); err != nil {
		return "", fmt.Errorf("store a setup link: %w", err)
	}
	return SetupPath + secret, nil
}

// CheckSetupLink returns a problem unless the secret can create the first admin.
func (a *Accounts) CheckSetupLink(ctx context.Context, secret string) error {
	needed, err := a.NeedsSetup(ctx)
	if err != nil {
		return err
	}
	if !needed {
		return problem.Conflict("account.already_set_up")
	}
	var known bool
	err = a.db.QueryRow(ctx, `SELECT EXISTS (SELECT FROM setup_links WHERE hash = $1)`, token.Hash(secret)).Scan(&known)
	if err != nil {
		return fmt.Errorf("find a setup link: %w", err)
	}
	if !known {
		return problem.NotFound("account.use_setup_link")
	}
	return nil
}

// CreateFirstAdmin answers with a conflict if there is an admin already.
func (a *Accounts) CreateFirstAdmin(ctx context.Context, address email.Address, password string, profile staff.Profile) (Person, error) {
	hash, err := a.hashPassword(ctx, password)
	if err != nil {
		return Person{}, err
	}
	admin := holder{address: address}
	err = pgx.BeginFunc(ctx, a.db, func(tx pgx.Tx) error {
		if err := claimSetup(ctx, tx, address); err != nil {
			return err
		}
		member, err := staff.Add(ctx, tx, address, staff.Admin)
		if err != nil {
			return err
		}
		admin.StaffID = member.ID
		if err := staff.SaveProfile(ctx, tx, member.ID, profile); err != nil {
			return err
		}
		if err := storePassword(ctx, tx, admin, hash, ""); err != nil {
			return err
		}
		return staff.Audit(ctx, tx, staff.Operator(), staff.Created, "staff.role_admin", member.Email)
	})
	return admin.Person, err
}

func claimSetup(ctx context.Context, tx pgx.Tx, address email.Address) error {
	if err := staff.Lock(ctx, tx); err != nil {
		return err
	}
	admins, err := staff.Admins(ctx, tx)
	if err != nil {
		return err
	}
	if len(admins) > 0 {
		return problem.Conflict("account.already_set_up")
	}
	// Recover may have put the address on the team, with a link that nobody used.
	if _, err := tx.Exec(ctx, `WITH unused AS (DELETE FROM staff WHERE email_key = $1) DELETE FROM setup_links`, address.Key()); err != nil {
		return fmt.Errorf("end the setup links: %w", err)
	}
	return nil
}

// Recover is for a member who cannot sign in, and needs no mail. It switches
// off their two-step sign-in, forgets their account at the provider, and returns
// the path of a link that sets a password and signs in.
// With makeAdmin, the address becomes an admin's even if it is new.
func Recover(ctx context.Context, q db.Querier, address email.Address, makeAdmin bool, now time.Time) (path string, err error) {
	err = pgx.BeginFunc(ctx, q, func(tx pgx.Tx) error {
		member, err := staff.ByAddress(ctx, tx, address)
		if makeAdmin && problem.Is(err, problem.KindNotFound) {
			member, err = staff.Add(ctx, tx, address, staff.Admin)
		} else if makeAdmin && err == nil && member.Role != staff.Admin {
			err = staff.SetRole(ctx, tx, staff.Operator(), member.ID, staff.Admin)
		}
		if err != nil {
			return err
		}
		if err := dropTwoStep(ctx, tx, staff.Operator(), member); err != nil {
			return err
		}
		if _, err := tx.Exec(ctx, `UPDATE staff SET oidc_subject = '' WHERE id = $1`, member.ID); err != nil {
			return fmt.Errorf("forget a member's account at the provider: %w", err)
		}
		locked := holder{Person: Person{StaffID: member.ID}, address: address}
		id, err := request{holder: locked, lang: locale.English, lifetime: ResetLifetime}.store(ctx, tx, now)
		if err != nil {
			return err
		}
		secrets, err := mintLinks(ctx, tx, id)
		if err != nil {
			return err
		}
		path = ResetPath + secrets[0]
		return staff.Audit(ctx, tx, staff.Operator(), staff.Recovered, "staff.audit_member", member.Email)
	})
	return path, err
}
