package team

import (
	"time"

	"postlane/internal/access/account"
	"postlane/internal/access/staff"
	"postlane/internal/page"
	"postlane/internal/platform/email"
	"postlane/internal/sending/status"
	"postlane/internal/ui"
)

const teamPath = "/admin/settings/team"

type membersView struct {
	Members  []staff.Member
	Roles    []page.Choice
	Lifetime time.Duration
}

type memberView struct {
	staff.Member
	Roles []page.Choice
}

func roleChoices(r *page.Request) []page.Choice {
	var choices []page.Choice
	for _, role := range staff.Roles() {
		choices = append(choices, page.Choice{Value: string(role), Label: r.T("staff.role_" + string(role)), Hint: r.T("team.may_" + string(role))})
	}
	return choices
}

func (h handlers) members(r *page.Request) error {
	members, err := staff.Members(r.Context(), h.db)
	if err != nil {
		return err
	}
	return r.Render("team/members", membersView{Members: members, Roles: roleChoices(r), Lifetime: account.InvitationLifetime})
}

func (h handlers) member(r *page.Request) error {
	member, err := staff.Get(r.Context(), h.db, r.ID("id"))
	if err != nil {
		return err
	}
	return r.Render("team/member", memberView{Member: member, Roles: roleChoices(r)})
}

func (h handlers) invite(r *page.Request) error {
	address, err := email.Parse(r.Field("email"))
	if err != nil {
		return err
	}
	mailID, err := h.accounts.Invite(r.Context(), r.Member, address, staff.Role(r.Field("role")), r.Lang, time.Now())
	if err != nil {
		return err
	}
	return h.awaitInvitation(r, mailID)
}

func (h handlers) inviteAgain(r *page.Request) error {
	mailID, err := h.accounts.InviteAgain(r.Context(), r.Member, r.ID("id"), r.Lang, time.Now())
	if err != nil {
		return err
	}
	return h.awaitInvitation(r, mailID)
}

// awaitInvitation shows a relay's refusal where the invitation was asked for.
func (h handlers) awaitInvitation(r *page.Request, mailID int64) error {
	if err := status.AwaitAnswer(r.Context(), h.db, mailID); err != nil {
		return err
	}
	return r.Done(teamPath, "team.invitation_sent")
}

func (h handlers) setRole(r *page.Request) error {
	role := staff.Role(r.Field("role"))
	if member, err := staff.Get(r.Context(), h.db, r.ID("id")); err != nil || member.Role == role {
		return ui.GoOn(r, teamPath, false, err)
	}
	if err := staff.SetRole(r.Context(), h.db, r.Member.Actor(), r.ID("id"), role); err != nil {
		return err
	}
	if r.ID("id") == r.Member.ID && role != staff.Admin {
		return r.Done("/admin/account", "team.role_saved")
	}
	return r.Done(teamPath, "team.role_saved")
}

func (h handlers) disableTwoStep(r *page.Request) error {
	changed, err := h.accounts.DisableTwoStepOf(r.Context(), r.Member, r.ID("id"))
	return ui.Confirm(r, teamPath, r.T("account.two_step_is_off"), changed, err)
}

func (h handlers) remove(r *page.Request) error {
	if err := staff.Remove(r.Context(), h.db, r.Member.Actor(), r.ID("id")); err != nil {
		return err
	}
	return r.Done(teamPath, "team.removed")
}
