// Package profile serves a member's own account: name, language, time zone,
// password and two-step sign-in.
package profile

import (
	"time"

	"postlane/internal/access/account"
	"postlane/internal/access/staff"
	"postlane/internal/page"
	"postlane/internal/platform/db"
	"postlane/internal/platform/locale"
	"postlane/internal/ui"
)

const (
	accountPath = "/admin/account"
	twoStepPath = accountPath + "/two-step"
)

type handlers struct {
	db       db.Querier
	accounts *account.Accounts
}

// Mount adds the routes.
func Mount(admin *ui.Admin, q db.Querier, accounts *account.Accounts) {
	h := handlers{db: q, accounts: accounts}
	admin.Get(staff.Viewer, accountPath, h.show)
	admin.Post(staff.Viewer, accountPath, page.Form(h.saveProfile, h.show))
	admin.Post(staff.Viewer, accountPath+"/password", page.Form(h.changePassword, h.show))
	admin.Get(staff.Viewer, twoStepPath, h.twoStep)
	admin.Post(staff.Viewer, twoStepPath, page.Form(h.enableTwoStep, h.twoStep))
	admin.Post(staff.Viewer, twoStepPath+"/codes", page.Form(h.renewCodes, h.twoStep))
	admin.Post(staff.Viewer, twoStepPath+"/off", page.Form(h.disableTwoStep, h.twoStep))
}

func proofOf(r *page.Request) account.Proof {
	return account.Proof{Member: r.Member, Password: r.FormValue("current_password"), Session: r.SessionSecret()}
}

type accountView struct {
	staff.Member
	UsesPassword bool
}

// Shown is the digest of what the first form shows.
func (v accountView) Shown() string { return page.Digest(v.Profile) }

func (h handlers) show(r *page.Request) error {
	return r.Render("profile/account", accountView{r.Member, r.Member.HasPassword && h.accounts.Ways().Passwords})
}

func (h handlers) saveProfile(r *page.Request) error {
	if err := r.CheckShown(page.Digest(r.Member.Profile)); err != nil {
		return err
	}
	profile := staff.Profile{Name: r.Field("name"), Lang: locale.Lang(r.Field("language")), TimeZone: r.Field("time_zone")}
	if err := staff.SaveProfile(r.Context(), h.db, r.Member.ID, profile); err != nil {
		return err
	}
	r.Prefer("")
	r.ActAs(staff.Member{Profile: profile}) // The message is in the new language.
	return r.Done(accountPath, "profile.saved")
}

func (h handlers) changePassword(r *page.Request) error {
	if err := h.accounts.ChangePassword(r.Context(), proofOf(r), r.FormValue("password"), time.Now()); err != nil {
		return err
	}
	return r.Done(accountPath, "profile.password_changed")
}
