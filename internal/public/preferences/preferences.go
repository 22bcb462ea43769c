// Package preferences serves the pages on which readers unsubscribe, choose
// what they get, and download or erase their data.
package preferences

import (
	"slices"

	"postlane/internal/audience/confirmation"
	"postlane/internal/audience/contact"
	"postlane/internal/audience/form"
	"postlane/internal/audience/history"
	"postlane/internal/audience/privacy"
	"postlane/internal/campaign"
	"postlane/internal/page"
	"postlane/internal/platform/db"
	"postlane/internal/platform/link"
	"postlane/internal/platform/locale"
	"postlane/internal/platform/problem"
)

type handlers struct {
	db            db.Querier
	links         link.Builder
	confirmations *confirmation.Sender
}

// Mount adds the pages to the site.
func Mount(site *page.Site, q db.Querier, links link.Builder, confirmations *confirmation.Sender) {
	h := handlers{db: q, links: links, confirmations: confirmations}
	site.ForEachBrand("/unsubscribe", "/preferences", confirmation.Access.Path())
	site.Get("/unsubscribe/{token}", h.askToUnsubscribe, page.Light)
	// RFC 8058: a mailbox provider posts here for all its users, with no cookie
	// and whatever body. The token is the only authority.
	site.Post("/unsubscribe/{token}", h.unsubscribe, page.CrossOrigin, page.Streamed, page.Light)

	mailLimit := page.PerMinute(30)
	site.Get(linkPath, h.showLinkSent)
	site.Post(linkPath, page.Form(h.mailLinkToAddress, h.askForAddress), mailLimit)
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
	Choices       []contact.List
	Subscriptions []int64 // Among those choices.
	Questions     form.Inputs
	Languages     []page.Choice
}

func (h handlers) show(r *page.Request, v visit) (err error) {
	view := preferencesView{visit: v}
	if view.Choices, err = v.Lists(r.Context(), h.db); err != nil {
		return err
	}
	for _, list := range v.Receives(view.Choices) {
		view.Subscriptions = append(view.Subscriptions, list.ID)
	}
	if view.Questions, err = v.Inputs(r.Context(), h.db); err != nil {
		return err
	}
	if view.Languages, err = h.languages(r, v.Language); err != nil {
		return err
	}
	return r.Render("reader/preferences", view)
}

// languages offers those of the pages and of the brand's mail. Saving must not
// change any other that the reader has, or pick one unasked.
func (h handlers) languages(r *page.Request, own locale.Lang) ([]page.Choice, error) {
	mailed, err := campaign.RecentLanguages(r.Context(), h.db, r.BrandID())
	langs := slices.Concat(r.ReaderTexts().Langs(), mailed, []locale.Lang{own})
	slices.Sort(langs)
	choices := page.NamedLanguages(slices.Compact(langs))
	if choices[0].Value == "" {
		choices[0].Label = r.T("reader.any_language")
	}
	return choices, err
}

func (h handlers) save(r *page.Request, v visit) error {
	if v.ID == 0 {
		return problem.Conflict("reader.nothing_changed")
	}
	ticked, shownTicked := r.IDs("list_ids"), r.IDs("subscribed")
	chosen := privacy.Preferences{
		FirstName: r.Field("first_name"), LastName: r.Field("last_name"), Language: locale.Lang(r.Field("language")),
		TrackingRefused: r.Checked("tracking_refused"),
		Join:            without(ticked, shownTicked), Leave: without(shownTicked, ticked), Answers: r.PostForm,
	}
	if err := v.Save(r.Context(), h.db, chosen, r.Client()); err != nil {
		return err
	}
	if chosen.Language != "" {
		r.Pick("") // A click in the footer must not outweigh what they have just saved.
	}
	r.Prefer(chosen.Language)
	return r.Done(v.Base, "reader.saved")
}

func without(ids, others []int64) []int64 {
	return slices.DeleteFunc(slices.Clone(ids), func(id int64) bool { return slices.Contains(others, id) })
}

func (h handlers) leaveAll(r *page.Request, v visit) error {
	consent := history.Cause{Source: history.ByPreferences, IP: r.Client(), CampaignID: v.campaignID}
	if err := v.LeaveAll(r.Context(), h.db, consent); err != nil {
		return err
	}
	return r.Done(v.Base, "reader.left_all")
}
