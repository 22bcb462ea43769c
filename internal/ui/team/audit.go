package team

import (
	"postlane/internal/access/staff"
	"postlane/internal/page"
)

const auditPageSize = 50

type auditView struct {
	Entries []staff.Entry
	Actions []page.Choice
	Pager   page.Pager
}

func (h handlers) audit(r *page.Request) error {
	entries, err := staff.AuditLog(r.Context(), h.db, staff.Action(r.Field("action")), r.Int("after"), auditPageSize+1)
	if err != nil {
		return err
	}
	var view auditView
	view.Entries, view.Pager = page.Keyset(r, entries, auditPageSize, func(e staff.Entry) int64 { return e.ID })
	for _, action := range staff.Actions() {
		view.Actions = append(view.Actions, page.Choice{Value: string(action), Label: r.T("team.action_" + string(action))})
	}
	return r.Render("team/audit", view)
}
