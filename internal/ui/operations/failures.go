package operations

import (
	"strconv"

	"postlane/internal/campaign"
	"postlane/internal/page"
	"postlane/internal/sending/delivery"
	"postlane/internal/ui"
)

type failuresView struct {
	Groups    []delivery.Group
	Retryable int64
}

func (h handlers) failures(r *page.Request) error {
	groups, err := delivery.Failures(r.Context(), h.db)
	if err != nil {
		return err
	}
	view := failuresView{Groups: groups}
	for _, group := range groups {
		view.Retryable += group.Retryable
	}
	return r.Render("operations/failures", view)
}

func (h handlers) retryOne(r *page.Request) error {
	row, err := delivery.Get(r.Context(), h.db, r.ID("id"))
	if err != nil {
		return err
	}
	return h.retry(r, delivery.Selection{ID: row.ID}, "/admin/deliveries/"+strconv.FormatInt(row.ID, 10))
}

func (h handlers) retryMany(r *page.Request) error {
	return h.retry(r, delivery.Selection{Reason: delivery.Reason(r.Field("reason")), Code: r.Field("code")}, "/admin/failures")
}

func (h handlers) retryCampaign(r *page.Request) error {
	c, err := campaign.Get(r.Context(), h.db, r.ID("id"))
	if err != nil {
		return err
	}
	return h.retry(r, delivery.Selection{StreamID: c.ID}, "/admin/campaigns/"+strconv.FormatInt(c.ID, 10))
}

func (h handlers) retry(r *page.Request, selection delivery.Selection, back string) error {
	count, err := campaign.RetryFailed(r.Context(), h.db, r.Member.Actor(), selection)
	if err != nil {
		return err
	}
	r.Flash(r.N("operations.retried", count))
	return r.Redirect(back)
}

func (h handlers) cancel(r *page.Request) error {
	changed, err := campaign.CancelMail(r.Context(), h.db, r.Member.Actor(), r.ID("id"))
	return ui.Confirm(r, "/admin/deliveries/"+strconv.FormatInt(r.ID("id"), 10), r.T("operations.cancelled"), changed, err)
}

func (h handlers) giveUp(r *page.Request) error {
	count, err := campaign.GiveUp(r.Context(), h.db, r.Member.Actor(), r.ID("id"))
	if err != nil {
		return err
	}
	r.Flash(r.N("operations.given_up", count))
	return r.Redirect("/admin/campaigns/" + strconv.FormatInt(r.ID("id"), 10))
}
