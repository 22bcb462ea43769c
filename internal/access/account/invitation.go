package account

import (
	"context"
	"time"

	"github.com/jackc/pgx/v5"

	"postlane/internal/access/staff"
	"postlane/internal/audience/suppression"
	"postlane/internal/platform/email"
	"postlane/internal/platform/locale"
	"postlane/internal/platform/problem"
	"postlane/internal/sending/delivery"
)

// InvitationLifetime is how long an invitation's links work.
const InvitationLifetime = 7 * day

// Invite puts someone on the team, and mails them a link to join. It returns the mail's id.
func (a *Accounts) Invite(ctx context.Context, by staff.Member, address email.Address, role staff.Role, lang locale.Lang, now time.Time) (mailID int64, err error) {
	err = pgx.BeginFunc(ctx, a.db, func(tx pgx.Tx) error {
		member, err := staff.Add(ctx, tx, address, role)
		if err == nil {
			mailID, err = invite(ctx, tx, by, member, lang, now)
		}
		return err
	})
	return mailID, err
}

// InviteAgain sends another invitation to a member who has not joined yet.
func (a *Accounts) InviteAgain(ctx context.Context, by staff.Member, id int64, lang locale.Lang, now time.Time) (mailID int64, err error) {
	err = pgx.BeginFunc(ctx, a.db, func(tx pgx.Tx) error {
		member, err := staff.Get(ctx, tx, id)
		if err != nil {
			return err
		}
		if !member.Invited {
			return problem.Conflict("account.has_joined", "Address", member.Email)
		}
		mailID, err = invite(ctx, tx, by, member, lang, now)
		return err
	})
	return mailID, err
}

func invite(ctx context.Context, tx pgx.Tx, by, member staff.Member, lang locale.Lang, now time.Time) (mailID int64, err error) {
	address, err := email.Parse(member.Email)
	if err != nil {
		return 0, err
	}
	blocked, err := suppression.Blocked(ctx, tx, suppression.Transactional, address)
	if err != nil {
		return 0, err
	}
	if blocked[0] != "" {
		return 0, problem.Invalid("email", "account.suppressed", "Address", member.Email)
	}
	if err := staff.Audit(ctx, tx, by.Actor(), staff.Invited, "staff.role_"+string(member.Role), member.Email); err != nil {
		return 0, err
	}
	invited := holder{Person: Person{StaffID: member.ID}, address: address}
	return request{holder: invited, lang: lang, inviter: by.Label(), lifetime: InvitationLifetime}.mail(ctx, tx, delivery.Invitation, now)
}

// join records that a member has accepted their invitation.
func join(ctx context.Context, tx pgx.Tx, member staff.Member, profile staff.Profile) error {
	if err := staff.SaveProfile(ctx, tx, member.ID, profile); err != nil {
		return err
	}
	return staff.Audit(ctx, tx, member.Actor(), staff.Accepted, "account.audit_invitation", member.Email)
}
