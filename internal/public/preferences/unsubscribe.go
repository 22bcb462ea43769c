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

func (h handlers) unsubscription(r *page.Request) (privacy.Unsubscription, unsubscribeView, error) {
	recipient, err := h.recipient(r)
	if err != nil {
		return privacy.Unsubscription{}, unsubscribeView{}, err
	}
	u, err := privacy.PlanUnsubscription(r.Context(), h.db, recipient)
	if err == nil && u.BrandID != 0 {
		err = r.ShowAs(u.BrandID)
	}
	r.Prefer(u.Language)
	return u, unsubscribeView{
		Visit: visit{Reader: u.Reader, Base: newsletterBase(r)}, Leaving: u.Leaving, Left: u.Left, Staying: u.Staying,
		IsTest: recipient.ContactID == 0, Done: u.IsDone(), HasMore: u.HasMore,
	}, err
}

// askToUnsubscribe only asks, because mail scanners open every link.
func (h handlers) askToUnsubscribe(r *page.Request) error {
	_, view, err := h.unsubscription(r)
	if err != nil {
		return err
	}
	return r.Render("reader/unsubscribe", view)
}

// unsubscribe answers a mailbox provider without a redirect (RFC 8058, section 3.1).
func (h handlers) unsubscribe(r *page.Request) error {
	u, view, err := h.unsubscription(r)
	if err != nil {
		return err
	}
	if r.Field("from") == "page" {
		if err := u.Leave(r.Context(), h.db, history.ByLink, r.Client()); err != nil {
			return err
		}
		return r.Redirect(r.URL.EscapedPath())
	}
	if err := u.Leave(r.Context(), h.db, history.ByOneClick, ""); err != nil { // The IP address would be the provider's.
		return err
	}
	view.Done, view.Left = true, append(view.Left, view.Leaving...)
	return r.Render("reader/unsubscribe", view)
}
