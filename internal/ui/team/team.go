// Package team serves the settings that decide who has access: the members,
// the API keys, and the audit log.
package team

import (
	"postlane/internal/access/account"
	"postlane/internal/access/staff"
	"postlane/internal/page"
	"postlane/internal/platform/db"
	"postlane/internal/ui"
)

type handlers struct {
	db       db.Querier
	accounts *account.Accounts
}

// Mount adds the routes.
func Mount(admin *ui.Admin, q db.Querier, accounts *account.Accounts) {
	h := handlers{db: q, accounts: accounts}

	admin.Get(staff.Admin, teamPath, h.members)
	admin.Post(staff.Admin, teamPath, page.Form(h.invite, h.members))
	admin.Post(staff.Admin, teamPath+"/{id}/invitation", page.Form(h.inviteAgain, h.member))
	admin.Get(staff.Admin, teamPath+"/{id}", h.member)
	admin.Post(staff.Admin, teamPath+"/{id}", page.Form(h.setRole, h.member))
	admin.Post(staff.Admin, teamPath+"/{id}/two-step/off", page.Form(h.disableTwoStep, h.member))
	admin.Post(staff.Admin, teamPath+"/{id}/remove", page.Form(h.remove, h.member))

	admin.Get(staff.Admin, keysPath, h.keys)
	admin.Get(staff.Admin, keysPath+"/new", h.newKey)
	admin.Post(staff.Admin, keysPath, page.Form(h.createKey, h.newKey))
	admin.Post(staff.Admin, keysPath+"/{id}/revoke", h.revokeKey)

	admin.Get(staff.Admin, "/admin/settings/audit", h.audit)
}
