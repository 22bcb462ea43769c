// Package subscribe serves the home page, the sign-up form and its confirmation.
package subscribe

import (
	"slices"
	"strconv"
	"time"

	"postlane/internal/confirmation"
	"postlane/internal/contact"
	"postlane/internal/db"
	"postlane/internal/locale"
	"postlane/internal/page"
	"postlane/internal/signup"
)

type handlers struct {
	db   db.Querier
	desk *confirmation.Desk
}

// Mount adds the pages to the site.
func Mount(site *page.Site, q db.Querier, desk *confirmation.Desk) {
	h := handlers{db: q, desk: desk}
	site.ForEachBrand("/", "/subscribe", confirmation.Subscribe.Path())
	site.Get("/", h.form)
	site.Get("/subscribe", h.form)
	// Other sites embed the form. It takes no authority from a cookie.
	site.Post("/subscribe", page.Form(h.submit, h.form), page.CrossOrigin, page.PerMinute(60), page.MaxBody(16<<10))
	// Whoever has a dead link can sign up again.
	site.Get(confirmation.Subscribe.Path()+"{secret}", page.Form(h.offer, h.form))
	site.Post(confirmation.Subscribe.Path()+"{secret}", page.Form(h.confirm, h.form))
}

type formView struct {
	Brand  string
	Lists  []page.Choice
	Chosen []int64
}

func (h handlers) form(r *page.Request) error {
	lists, err := contact.PublicLists(r.Context(), h.db)
	if err != nil {
		return err
	}
	view := formView{Chosen: r.IDs("list")}
	if chosen := slices.DeleteFunc(slices.Clone(lists), func(list contact.List) bool { return !slices.Contains(view.Chosen, list.ID) }); len(chosen) > 0 {
		if err := showAsBrandOf(r, chosen); err != nil {
			return err
		}
		lists = chosen
	}
	view.Brand = r.Brand().Name
	for _, list := range contact.OfBrand(lists, r.BrandID()) {
		view.Lists = append(view.Lists, page.Choice{Value: strconv.FormatInt(list.ID, 10), Label: list.Name, Hint: list.Description})
	}
	return r.Render("reader/subscribe", view)
}

// showAsBrandOf keeps links and embedded forms right after their lists have moved to another brand.
func showAsBrandOf(r *page.Request, lists []contact.List) error {
	if len(contact.OfBrand(lists, r.BrandID())) > 0 {
		return nil
	}
	return r.ShowAs(lists[0].BrandID)
}

type submittedView struct {
	Email             string
	NeedsConfirmation bool
}

func (h handlers) submit(r *page.Request) error {
	r.Prefer(locale.Lang(r.Field("language")))
	form := signup.Form{
		Email: r.Field("email"), FirstName: r.Field("first_name"), LastName: r.Field("last_name"),
		Language: r.Lang, ListIDs: r.IDs("list_ids"), BrandID: r.BrandID(), Trap: r.Field("remark"),
		Client: confirmation.Client{IP: r.Client(), Network: r.ClientNetwork()},
	}
	if lists, err := form.Lists(r.Context(), h.db); err == nil { // Submit reports any error.
		if err := showAsBrandOf(r, lists); err != nil {
			return err
		}
	}
	needsConfirmation, err := signup.Submit(r.Context(), h.db, h.desk, form, time.Now())
	if err != nil {
		return err
	}
	return r.Render("reader/submitted", submittedView{Email: form.Email, NeedsConfirmation: needsConfirmation})
}

func (h handlers) offer(r *page.Request) error {
	offer, err := signup.Read(r.Context(), h.db, r.PathValue("secret"), time.Now())
	if err != nil {
		return err
	}
	if err := r.ShowAs(offer.BrandID); err != nil {
		return err
	}
	r.Prefer(offer.Language)
	return r.Render("reader/confirm", offer)
}

func (h handlers) confirm(r *page.Request) error {
	if err := signup.Confirm(r.Context(), h.db, r.PathValue("secret"), r.Client(), time.Now()); err != nil {
		return err
	}
	return r.Redirect(r.URL.EscapedPath())
}
