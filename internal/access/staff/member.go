package staff

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"time"
	"unicode/utf8"

	"github.com/jackc/pgx/v5"

	"postlane/internal/platform/db"
	"postlane/internal/platform/email"
	"postlane/internal/platform/locale"
	"postlane/internal/platform/problem"
	"postlane/internal/writing/plaintext"
)

// Member is one person of the team.
type Member struct {
	ID    int64
	Email string
	Role  Role
	Profile
	Invited     bool // Has not joined yet.
	HasPassword bool
	TwoStep     bool
	SignedInAt  *time.Time
}

// Profile is what members set for themselves.
type Profile struct {
	Name     string
	Lang     locale.Lang // Empty follows the browser.
	TimeZone string      // An IANA name. Empty is UTC.
}

// Label is the member's name or, without one, the address.
func (m Member) Label() string { return cmp.Or(m.Name, m.Email) }

const memberColumns = `id, email, role, name, language, time_zone, NOT joined, password_hash <> '', totp_secret <> '', signed_in_at`

func scanMember(row pgx.CollectableRow) (Member, error) {
	var m Member
	err := row.Scan(&m.ID, &m.Email, &m.Role, &m.Name, &m.Lang, &m.TimeZone, &m.Invited, &m.HasPassword, &m.TwoStep, &m.SignedInAt)
	return m, err
}

func oneMember(ctx context.Context, q db.Querier, sql string, args ...any) (Member, error) {
	rows, _ := q.Query(ctx, sql, args...)
	member, err := pgx.CollectOneRow(rows, scanMember)
	if errors.Is(err, pgx.ErrNoRows) {
		return Member{}, problem.NotFound("staff.not_found")
	}
	if err != nil {
		return Member{}, fmt.Errorf("query a member: %w", err)
	}
	return member, nil
}

// Get returns the member with this id.
func Get(ctx context.Context, q db.Querier, id int64) (Member, error) {
	return oneMember(ctx, q, `SELECT `+memberColumns+` FROM staff WHERE id = $1`, id)
}

// ByAddress returns the member with this address.
func ByAddress(ctx context.Context, q db.Querier, address email.Address) (Member, error) {
	return oneMember(ctx, q, `SELECT `+memberColumns+` FROM staff WHERE email_key = $1`, address.Key())
}

// Members returns the whole team, oldest first.
func Members(ctx context.Context, q db.Querier) ([]Member, error) {
	rows, _ := q.Query(ctx, `SELECT `+memberColumns+` FROM staff ORDER BY id`)
	members, err := pgx.CollectRows(rows, scanMember)
	if err != nil {
		return nil, fmt.Errorf("list the team: %w", err)
	}
	return members, nil
}

// Admins returns the admins who can sign in.
func Admins(ctx context.Context, q db.Querier) ([]Member, error) {
	members, err := Members(ctx, q)
	return slices.DeleteFunc(members, func(m Member) bool { return m.Role != Admin || m.Invited }), err
}

// Add puts someone on the team, without a password.
func Add(ctx context.Context, q db.Querier, address email.Address, role Role) (Member, error) {
	if !role.Includes(Viewer) {
		return Member{}, problem.Invalid("role", "staff.bad_role")
	}
	member, err := oneMember(ctx, q, `INSERT INTO staff (email, email_key, role) VALUES ($1, $2, $3) RETURNING `+memberColumns,
		address.String(), address.Key(), role)
	if db.IsDuplicate(err) {
		return Member{}, problem.Invalid("email", "staff.duplicate", "Address", address.String())
	}
	return member, err
}

// SaveProfile replaces a member's profile.
func SaveProfile(ctx context.Context, q db.Querier, id int64, profile Profile) error {
	name, err := cleanName(profile.Name)
	if err != nil {
		return err
	}
	if profile.Lang != "" && !slices.Contains(locale.Langs(), profile.Lang) {
		return problem.Invalid("language", "staff.bad_language")
	}
	if profile.TimeZone, err = db.ZoneName(ctx, q, profile.TimeZone); err != nil {
		return err
	}
	if !isTimeZone(profile.TimeZone) {
		return problem.Invalid("time_zone", "staff.bad_time_zone")
	}
	_, err = oneMember(ctx, q, `UPDATE staff SET name = $2, language = $3, time_zone = $4 WHERE id = $1 RETURNING `+memberColumns,
		id, name, profile.Lang, profile.TimeZone)
	return err
}

// AdoptTimeZone gives the browser's time zone to a member who has none.
func AdoptTimeZone(ctx context.Context, q db.Querier, id int64, zone string) error {
	if !isTimeZone(zone) {
		return nil
	}
	if _, err := q.Exec(ctx, `UPDATE staff SET time_zone = $2 WHERE id = $1 AND time_zone = ''`, id, zone); err != nil {
		return fmt.Errorf("store a time zone: %w", err)
	}
	return nil
}

func isTimeZone(name string) bool {
	_, err := time.LoadLocation(name)
	return err == nil && name != "Local"
}

// SetRole gives a member another role. The last admin keeps theirs.
func SetRole(ctx context.Context, q db.Querier, by Actor, id int64, role Role) error {
	if !role.Includes(Viewer) {
		return problem.Invalid("role", "staff.bad_role")
	}
	return keepingAnAdmin(ctx, q, func(tx pgx.Tx) error {
		member, err := oneMember(ctx, tx, `UPDATE staff SET role = $2 WHERE id = $1 RETURNING `+memberColumns, id, role)
		if err != nil {
			return err
		}
		return Audit(ctx, tx, by, Changed, "staff.audit_role_"+string(role), member.Email)
	})
}

// Remove takes a member off the team, which ends their sign-ins and links.
// The last admin stays.
func Remove(ctx context.Context, q db.Querier, by Actor, id int64) error {
	return keepingAnAdmin(ctx, q, func(tx pgx.Tx) error {
		member, err := oneMember(ctx, tx, `DELETE FROM staff WHERE id = $1 RETURNING `+memberColumns, id)
		if err != nil {
			return err
		}
		return Audit(ctx, tx, by, Deleted, "staff.audit_member", member.Email)
	})
}

func keepingAnAdmin(ctx context.Context, q db.Querier, change func(pgx.Tx) error) error {
	return pgx.BeginFunc(ctx, q, func(tx pgx.Tx) error {
		// Otherwise two admins could remove each other at the same moment.
		if err := Lock(ctx, tx); err != nil {
			return err
		}
		if err := change(tx); err != nil {
			return err
		}
		admins, err := Admins(ctx, tx)
		if err == nil && len(admins) == 0 {
			return problem.Conflict("staff.last_admin")
		}
		return err
	})
}

// Lock makes other changes to who is an admin wait until tx ends.
func Lock(ctx context.Context, tx pgx.Tx) error {
	if _, err := tx.Exec(ctx, `SELECT pg_advisory_xact_lock(hashtext('staff'))`); err != nil {
		return fmt.Errorf("lock the team: %w", err)
	}
	return nil
}

const maxNameLength = 100

func cleanName(name string) (string, error) {
	name = plaintext.OneLine(name)
	if utf8.RuneCountInString(name) > maxNameLength {
		return "", problem.Invalid("name", "staff.name_too_long", "Limit", strconv.Itoa(maxNameLength))
	}
	return name, nil
}
