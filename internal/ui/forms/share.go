package forms

import (
	"time"

	"postlane/internal/audience/form"
	"postlane/internal/page"
	"postlane/internal/platform/locale"
)

const recentDays = 30

type shareView struct {
	form.Open
	form.Embedding
	Total, Recent form.Counts
	RecentDays    int
	// The language of the HTML, and those to choose from if the form has none of its own.
	HTMLLanguage locale.Lang
	Languages    []page.Choice
}

func (h handlers) share(r *page.Request) error {
	ctx := r.Context()
	f, err := form.Get(ctx, h.db, r.ID("id"))
	if err != nil {
		return err
	}
	branding, err := r.Branding()
	if err != nil {
		return err
	}
	view := shareView{RecentDays: recentDays, HTMLLanguage: branding.Texts.Match(r.Field("language"), string(r.Lang))}
	if f.Language == "" {
		view.Languages = page.NamedLanguages(branding.Texts.Langs())
	}
	if view.Open, err = f.Open(ctx, h.db); err != nil {
		return err
	}
	if view.Embedding, err = view.Embed(branding, h.links, view.HTMLLanguage); err != nil {
		return err
	}
	total, err := form.CountsSince(ctx, h.db, time.Time{})
	if err != nil {
		return err
	}
	recent, err := form.CountsSince(ctx, h.db, time.Now().AddDate(0, 0, 1-recentDays))
	if err != nil {
		return err
	}
	view.Total, view.Recent = total[f.ID], recent[f.ID]
	return r.Render("forms/share", view)
}
