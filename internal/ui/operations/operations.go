// Package operations has the operator's pages: the delivery log, the failures and
// the status of sending.
package operations

import (
	"postlane/internal/access/staff"
	"postlane/internal/page"
	"postlane/internal/platform/db"
	"postlane/internal/sending/delivery"
	"postlane/internal/sending/status"
	"postlane/internal/ui"
)

type handlers struct {
	db      db.Querier
	monitor *status.Monitor
}

// Mount registers the pages.
func Mount(admin *ui.Admin, q db.Querier, monitor *status.Monitor) {
	h := handlers{db: q, monitor: monitor}
	admin.Get(staff.Viewer, "/admin/deliveries", h.log)
	admin.Get(staff.Viewer, "/admin/deliveries/{id}", h.mail)
	admin.Post(staff.Editor, "/admin/deliveries/{id}/retry", h.retryOne)
	admin.Post(staff.Editor, "/admin/deliveries/{id}/cancel", h.cancel)
	admin.Get(staff.Viewer, "/admin/failures", h.failures)
	admin.Post(staff.Editor, "/admin/failures/retry", h.retryMany)
	admin.Post(staff.Editor, "/admin/campaigns/{id}/retry", h.retryCampaign)
	admin.Post(staff.Editor, "/admin/campaigns/{id}/give-up", h.giveUp)
	admin.Get(staff.Viewer, "/admin/status", h.status)
}

type statusView struct {
	status.Status
	Priorities []priorityView
	Open       int64
	Staging    string
	Resets     delivery.Latency
}

type priorityView struct {
	Priority int
	delivery.Counts
}

func (h handlers) status(r *page.Request) (err error) {
	view := statusView{Staging: h.monitor.Staging(r.Lang)}
	if view.Status, err = h.monitor.Status(r.Context()); err != nil {
		return err
	}
	if view.Resets, err = delivery.ResetLatency(r.Context(), h.db); err != nil {
		return err
	}
	for priority := delivery.Priorities - 1; priority >= 0; priority-- {
		view.Priorities = append(view.Priorities, priorityView{priority, view.Mail[priority]})
		view.Open += view.Mail[priority].Open()
	}
	return r.Render("operations/status", view)
}
