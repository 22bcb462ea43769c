package preferences

import (
	"cmp"
	"io"
	"time"

	"postlane/internal/audience/confirmation"
	"postlane/internal/audience/privacy"
	"postlane/internal/page"
	"postlane/internal/platform/email"
)

const linkPath = "/preferences/link"

func (h handlers) askForAddress(r *page.Request) error { return r.Render("reader/find", nil) }

func (h handlers) mailLinkToAddress(r *page.Request) error {
	return h.mailLink(r, r.Field("email"), "")
}

func (h handlers) mailLinkToReader(r *page.Request, v visit) error {
	return h.mailLink(r, v.Email, v.Address())
}

type linkSentView struct {
	Address string
	IsKnown bool
	Minutes float64
}

// mailLink takes a masked address for a visitor who did not type it.
func (h handlers) mailLink(r *page.Request, to, masked string) error {
	address, err := email.Parse(to)
	if err != nil {
		return err
	}
	client := confirmation.Client{IP: r.Client(), Network: r.ClientNetwork()}
	request := confirmation.Request{Address: address, Language: r.Wanted(), BrandID: r.BrandID(), Client: client}
	if err := privacy.MailLink(r.Context(), h.db, h.confirmations, request, masked != "", time.Now()); err != nil {
		return err
	}
	return page.RedirectToResult(r, linkPath, linkSentView{cmp.Or(masked, to), masked != "", confirmation.Access.Lifetime().Minutes()})
}

func (h handlers) showLinkSent(r *page.Request) error {
	view, err := page.ReadResult[linkSentView](r)
	if err != nil {
		return r.Redirect("/preferences")
	}
	return r.Render("reader/link-sent", view)
}

func (h handlers) download(r *page.Request, v visit) error {
	return r.Download("my-data.json", "application/json", func(w io.Writer) error {
		return v.Export(r.Context(), h.db, w)
	})
}

type eraseView struct {
	visit
	EndsOthers bool // Erasure knows no brands.
}

func (h handlers) askToErase(r *page.Request, v visit) error {
	endsOthers, err := v.HasOtherBrands(r.Context(), h.db)
	if err != nil {
		return err
	}
	return r.Render("reader/erase", eraseView{v, endsOthers})
}

func (h handlers) erase(r *page.Request, v visit) error {
	if err := v.Erase(r.Context(), h.db, v.proof); err != nil {
		return err
	}
	r.Pick(r.Lang) // Their stored language has gone with the rest.
	return r.Redirect(v.Base + "/erase")
}
