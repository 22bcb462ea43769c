package preferences

import (
	"cmp"
	"io"
	"time"

	"postlane/internal/confirmation"
	"postlane/internal/email"
	"postlane/internal/page"
	"postlane/internal/privacy"
)

func (h handlers) askForAddress(r *page.Request) error { return r.Render("reader/find", nil) }

func (h handlers) mailLinkToAddress(r *page.Request) error {
	return h.mailLink(r, r.Field("email"), "")
}

func (h handlers) mailLinkToReader(r *page.Request, v visit) error {
	return h.mailLink(r, v.Email, v.Address())
}

type linkSentView struct {
	Address  string
	IsKnown  bool
	Lifetime time.Duration
}

// mailLink takes a masked address for a visitor who did not type it.
func (h handlers) mailLink(r *page.Request, to, masked string) error {
	address, err := email.Parse(to)
	if err != nil {
		return err
	}
	client := confirmation.Client{IP: r.Client(), Network: r.ClientNetwork()}
	request := confirmation.Request{Address: address, Language: r.Lang, BrandID: r.BrandID(), Client: client}
	if err := privacy.MailLink(r.Context(), h.db, h.desk, request, time.Now()); err != nil {
		return err
	}
	return r.Render("reader/link-sent", linkSentView{Address: cmp.Or(masked, to), IsKnown: masked != "", Lifetime: confirmation.Access.Lifetime()})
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
	if err := privacy.Erase(r.Context(), h.db, v.ID); err != nil {
		return err
	}
	return r.Render("reader/erased", nil)
}
