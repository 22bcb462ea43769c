// Package subscribe serves the home page, the sign-up forms and their confirmation.
package subscribe

import (
	"net/http"
	"time"

	"postlane/internal/audience/confirmation"
	"postlane/internal/audience/form"
	"postlane/internal/audience/signup"
	"postlane/internal/page"
	"postlane/internal/platform/db"
	"postlane/internal/platform/locale"
)

type handlers struct {
	db            db.Querier
	confirmations *confirmation.Sender
	views         *form.Views
}

// Mount adds the pages to the site. They gather the forms' views in what it
// returns, for the caller to store.
func Mount(site *page.Site, q db.Querier, confirmations *confirmation.Sender) *form.Views {
	h := handlers{db: q, confirmations: confirmations, views: &form.Views{}}
	site.ForEachBrand("/", "/subscribe", "/forms", confirmation.Subscribe.Path())
	// Other sites embed the forms. They take no authority from a cookie.
	fromAnySite := []page.Option{page.CrossOrigin, page.Framable, page.PerMinute(60), page.MaxBody(64 << 10)}

	site.Get("/", h.showGeneral, page.Framable)
	site.Get("/subscribe", h.showGeneral, page.Framable)
	site.Post("/subscribe", page.Form(h.submitGeneral, h.showGeneral), fromAnySite...)
	site.Get("/subscribe"+sentPath, h.showSent, page.Framable)

	for _, path := range []string{"/forms/{id}", "/forms/{id}" + form.FramePath} {
		options := []page.Option{page.Framable, page.Guard(bareInFrame)}
		site.Get(path, h.showForm, options...)
		site.Post(path, page.Form(h.submitForm, h.showForm), append(options, fromAnySite...)...)
		site.Get(path+sentPath, h.showSent, options...)
	}

	// Whoever has a dead link can sign up again.
	confirmPath, showOffer := confirmation.Subscribe.Path()+"{secret}", page.Form(h.showOffer, h.showGeneral)
	site.Get(confirmPath, showOffer, page.Framable)
	site.Post(confirmPath, page.Form(h.confirm, showOffer))
	return h.views
}

func show(r *page.Request, p form.Page) error {
	p.Brand = r.Brand().Name
	return r.Render("reader/subscribe", p)
}

// given takes the language that the embedding site asks for, if it names one.
func given(r *page.Request) locale.Lang {
	langs := locale.Accepted(r.Field("language"))
	if len(langs) == 0 {
		return ""
	}
	r.Prefer(langs[0])
	return langs[0]
}

const sentPath = "/sent"

type sent struct {
	Email             string
	NeedsConfirmation bool
}

type sentView struct {
	sent
	Thanks string
}

// submit takes the answers with what every form has, and leads on to the result.
func (h handlers) submit(r *page.Request, f form.Form, answers form.Answers) error {
	answers.Language = r.Wanted()
	request := signup.Request{
		Email: r.Field("email"), Answers: answers, FormID: f.ID, BrandID: r.BrandID(), Trap: r.Field("remark"),
		Client: confirmation.Client{IP: r.Client(), Network: r.ClientNetwork()},
	}
	needsConfirmation, err := signup.Submit(r.Context(), h.db, h.confirmations, request, time.Now())
	if err != nil {
		return err
	}
	if f.ThanksURL != "" {
		return leaveFor(r, f.ThanksURL)
	}
	return page.RedirectToResult(r, r.URL.Path+sentPath, sent{request.Email, needsConfirmation})
}

// leaveFor sends the browser to an address that staff have given.
func leaveFor(r *page.Request, url string) error {
	http.Redirect(r.W, r.Request, url, http.StatusSeeOther)
	return nil
}

func (h handlers) showSent(r *page.Request) error {
	result, err := page.ReadResult[sent](r)
	if err != nil {
		return err
	}
	view := sentView{sent: result}
	if id := r.ID("id"); id != 0 {
		f, err := form.Get(r.Context(), h.db, id)
		if err != nil {
			return err
		}
		view.Thanks = f.Thanks
	}
	return r.Render("reader/submitted", view)
}
