package preferences

import (
	"postlane/internal/audience/contact"
	"postlane/internal/audience/history"
	"postlane/internal/audience/privacy"
	"postlane/internal/page"
)

type unsubscribeView struct {
	Visit                  visit
	Leaving, Left, Staying []contact.List
	IsTest, Done, HasMore  bool
}

func (h handlers) departure(r *page.Request) (privacy.Departure, unsubscribeView, error) {
	recipient, err := h.recipient(r)
	if err != nil {
		return privacy.Departure{}, unsubscribeView{}, err
	}
	d, err := privacy.PlanDeparture(r.Context(), h.db, recipient)
	if err == nil && d.BrandID != 0 {
		err = r.ShowAs(d.BrandID)
	}
	r.Prefer(d.Language)
	return d, unsubscribeView{
		Visit: visit{Reader: d.Reader, Base: newsletterBase(r)}, Leaving: d.Leaving, Left: d.Left, Staying: d.Staying,
		IsTest: recipient.ContactID == 0, Done: d.IsDone(), HasMore: d.HasMore,
	}, err
}

// askToUnsubscribe only asks, because mail scanners open every link.
func (h handlers) askToUnsubscribe(r *page.Request) error {
	_, view, err := h.departure(r)
	if err != nil {
		return err
	}
	return r.Render("reader/unsubscribe", view)
}

// unsubscribe answers a mailbox provider without a redirect (RFC 8058, section 3.1).
func (h handlers) unsubscribe(r *page.Request) error {
	d, view, err := h.departure(r)
	if err != nil {
		return err
	}
	if r.Field("from") == "page" {
		if err := d.Leave(r.Context(), h.db, history.ByLink, r.Client()); err != nil {
			return err
		}
		return r.Redirect(r.URL.EscapedPath())
	}
	if err := d.Leave(r.Context(), h.db, history.ByOneClick, ""); err != nil { // The IP address would be the provider's.
		return err
	}
	view.Done, view.Left = true, append(view.Left, view.Leaving...)
	return r.Render("reader/unsubscribe", view)
}
