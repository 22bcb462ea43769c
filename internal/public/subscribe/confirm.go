package subscribe

import (
	"time"

	"postlane/internal/audience/signup"
	"postlane/internal/page"
)

func (h handlers) showOffer(r *page.Request) error {
	offer, err := signup.Read(r.Context(), h.db, r.PathValue("secret"), time.Now())
	if err != nil {
		return err
	}
	r.Prefer(offer.Language)
	if err := r.ShowAs(offer.BrandID); err != nil {
		return err
	}
	return r.Render("reader/confirm", offer)
}

func (h handlers) confirm(r *page.Request) error {
	offer, err := signup.Confirm(r.Context(), h.db, r.PathValue("secret"), r.Int("revision"), r.Client(), time.Now())
	if err != nil {
		return err
	}
	if offer.Onward != "" && !offer.Used && !offer.IsBlocked {
		return leaveFor(r, offer.Onward)
	}
	return r.Redirect(r.URL.EscapedPath())
}
