// Package webhooks has the admin's pages for webhook endpoints and their log.
package webhooks

import (
	"fmt"

	"postlane/internal/access/staff"
	"postlane/internal/page"
	"postlane/internal/platform/db"
	"postlane/internal/ui"
	"postlane/internal/webhook"
)

const (
	root     = "/admin/settings/webhooks"
	pageSize = 25
)

type handlers struct {
	db     db.Querier
	guard  webhook.Guard
	sender *webhook.Sender
}

// Mount adds the pages.
func Mount(admin *ui.Admin, q db.Querier, guard webhook.Guard, sender *webhook.Sender) {
	h := handlers{q, guard, sender}
	admin.Get(staff.Admin, root, h.index)
	admin.Get(staff.Admin, root+"/new", h.blank)
	admin.Post(staff.Admin, root+"/new", page.Form(h.create, h.blank))
	admin.Get(staff.Admin, root+"/{id}", h.show)
	admin.Get(staff.Admin, root+"/{id}/edit", h.edit)
	admin.Post(staff.Admin, root+"/{id}/edit", page.Form(h.update, h.edit))
	admin.Post(staff.Admin, root+"/{id}/test", page.Form(h.test, h.show), page.PerMinute(30))
	admin.Post(staff.Admin, root+"/{id}/secret", h.replaceSecret)
	admin.Post(staff.Admin, root+"/{id}/delete", h.delete)
	admin.Post(staff.Admin, root+"/{id}/retry", page.Form(h.retryRefused, h.show))
	admin.Post(staff.Admin, root+"/{id}/calls/{call}/retry", page.Form(h.retry, h.show))
}

func pathOf(id int64) string { return fmt.Sprintf("%s/%d", root, id) }

func (h handlers) index(r *page.Request) error {
	endpoints, err := webhook.List(r.Context(), h.db)
	if err != nil {
		return err
	}
	return r.Render("webhooks/index", endpoints)
}

type formView struct {
	webhook.Endpoint
	Choices []page.Choice
}

func showForm(r *page.Request, endpoint webhook.Endpoint) error {
	view := formView{Endpoint: endpoint}
	for _, event := range webhook.Types() {
		view.Choices = append(view.Choices, page.Choice{Value: string(event), Label: string(event), Hint: r.T("webhook.event." + string(event))})
	}
	return r.Render("webhooks/form", view)
}

func (h handlers) blank(r *page.Request) error {
	return showForm(r, webhook.Endpoint{Events: []webhook.Type{webhook.Failed, webhook.Bounced, webhook.Complained}})
}

func (h handlers) edit(r *page.Request) error {
	endpoint, err := webhook.Get(r.Context(), h.db, r.ID("id"))
	if err != nil {
		return err
	}
	return showForm(r, endpoint.Endpoint)
}

func submitted(r *page.Request) webhook.Endpoint {
	endpoint := webhook.Endpoint{ID: r.ID("id"), URL: r.Field("url"), Enabled: r.Checked("enabled"), Revision: r.Int("revision")}
	for _, event := range r.PostForm["events"] {
		endpoint.Events = append(endpoint.Events, webhook.Type(event))
	}
	return endpoint
}

// create answers with the page itself: a redirect would have to carry the secret.
func (h handlers) create(r *page.Request) error {
	endpoint := submitted(r)
	endpoint.Enabled = true
	id, secret, err := webhook.Create(r.Context(), h.db, r.Member.Actor(), h.guard, endpoint)
	if err != nil {
		return err
	}
	return h.showWithSecret(r, id, secret)
}

func (h handlers) update(r *page.Request) error {
	if err := webhook.Update(r.Context(), h.db, r.Member.Actor(), h.guard, submitted(r)); err != nil {
		return err
	}
	return r.Done(pathOf(r.ID("id")), "webhook.saved")
}

func (h handlers) replaceSecret(r *page.Request) error {
	secret, err := webhook.ReplaceSecret(r.Context(), h.db, r.Member.Actor(), r.ID("id"))
	if err != nil {
		return err
	}
	return h.showWithSecret(r, r.ID("id"), secret)
}

func (h handlers) delete(r *page.Request) error {
	if err := webhook.Delete(r.Context(), h.db, r.Member.Actor(), r.ID("id")); err != nil {
		return err
	}
	return r.Done(root, "webhook.deleted")
}
