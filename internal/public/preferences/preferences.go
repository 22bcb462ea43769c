// Package preferences serves the pages on which readers unsubscribe, choose
// what they get, and download or erase their data.
package preferences

import (
	"slices"
	"strconv"

	"postlane/internal/confirmation"
	"postlane/internal/contact"
	"postlane/internal/db"
	"postlane/internal/link"
	"postlane/internal/locale"
	"postlane/internal/page"
	"postlane/internal/privacy"
)

type handlers struct {
	db    db.Querier
	links link.Builder
	desk  *confirmation.Desk
}

// Mount adds the pages to the site.
func Mount(site *page.Site, q db.Querier, links link.Builder, desk *confirmation.Desk) {
	h := handlers{db: q, links: links, desk: desk}
	site.ForEachBrand("/unsubscribe", "/preferences", confirmation.Access.Path())
	site.Get("/unsubscribe/{token}", h.askToUnsubscribe, page.Light)
	// RFC 8058: a mailbox provider posts here for all its users, with no cookie
	// and whatever body. The token is the only authority.
	site.Post("/unsubscribe/{token}", h.unsubscribe, page.CrossOrigin, page.Streamed, page.Light)

	mailLimit := page.PerMinute(30)
	site.Post("/preferences/link", page.Form(h.mailLinkToAddress, h.askForAddress), mailLimit)
	site.Post("/preferences/{token}/link", h.enter(h.byNewsletter, h.mailLinkToReader), mailLimit)

	for base, entrance := range map[string]entrance{
		"/preferences":                          h.bySession,
		"/preferences/{token}":                  h.byNewsletter,
		confirmation.Access.Path() + "{secret}": h.byMailedLink,
	} {
		show := h.enter(entrance, h.show)
		site.Get(base, show)
		site.Post(base, page.Form(h.enter(entrance, h.save), show))
		site.Post(base+"/leave", h.enter(entrance, h.leaveAll))
		site.Post(base+"/data", h.enter(entrance, proven(h.download)))
		site.Get(base+"/erase", h.enter(entrance, proven(h.askToErase)))
		site.Post(base+"/erase", h.enter(entrance, proven(h.erase)))
	}
}

type preferencesView struct {
	visit
	ListChoices   []page.Choice
	Subscriptions []int64 // Among those choices.
	Languages     []page.Choice
}

func (h handlers) show(r *page.Request, v visit) error {
	lists, err := v.Lists(r.Context(), h.db)
	if err != nil {
		return err
	}
	view := preferencesView{visit: v, Languages: page.NamedLanguages(r.ReaderTexts().Langs())}
	for _, list := range lists {
		view.ListChoices = append(view.ListChoices, page.Choice{Value: strconv.FormatInt(list.ID, 10), Label: list.Name, Hint: list.Description})
	}
	for _, list := range v.Receives(lists) {
		view.Subscriptions = append(view.Subscriptions, list.ID)
	}
	// Saving must not change a language that has no pages of its own, or pick one unasked.
	if v.Language == "" {
		view.Languages = slices.Insert(view.Languages, 0, page.Choice{Label: r.T("reader.any_language")})
	} else if !slices.Contains(r.ReaderTexts().Langs(), v.Language) {
		view.Languages = append(view.Languages, page.Choice{Value: string(v.Language), Label: contact.LanguageName(v.Language, r.Lang)})
	}
	return r.Render("reader/preferences", view)
}

func (h handlers) save(r *page.Request, v visit) error {
	ticked, shownTicked := r.IDs("list_ids"), r.IDs("subscribed")
	chosen := privacy.Preferences{
		FirstName: r.Field("first_name"), LastName: r.Field("last_name"), Language: locale.Lang(r.Field("language")),
		TrackingRefused: r.Checked("tracking_refused"),
		Join:            without(ticked, shownTicked), Leave: without(shownTicked, ticked),
	}
	if err := v.Save(r.Context(), h.db, chosen, r.Client()); err != nil {
		return err
	}
	r.Prefer(chosen.Language)
	return r.Done(v.Base, "reader.saved")
}

func without(ids, others []int64) []int64 {
	return slices.DeleteFunc(slices.Clone(ids), func(id int64) bool { return slices.Contains(others, id) })
}

func (h handlers) leaveAll(r *page.Request, v visit) error {
	consent := contact.Consent{Source: contact.ByPreferences, IP: r.Client(), CampaignID: v.campaignID}
	if err := contact.LeaveBrand(r.Context(), h.db, v.ID, r.BrandID(), consent); err != nil {
		return err
	}
	return r.Done(v.Base, "reader.left_all")
}
