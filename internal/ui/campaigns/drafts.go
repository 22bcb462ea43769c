package campaigns

import (
	"cmp"
	"net/url"

	"postlane/internal/audience/contact"
	"postlane/internal/campaign"
	"postlane/internal/page"
	"postlane/internal/platform/locale"
	"postlane/internal/ui/editor"
	"postlane/internal/writing/document"
)

func (h handlers) gallery() editor.Gallery { return editor.Gallery{DB: h.db, Library: h.library} }

// chooseDesign shows the gallery, which passes on the audience that the address names.
func (h handlers) chooseDesign(r *page.Request) error {
	return h.gallery().Show(r, editor.Target{
		Title: r.T("campaign.new"), Back: page.Choice{Value: listPath, Label: r.T("nav.campaigns")}, Method: "post", Path: listPath,
		Fields: url.Values{"list_ids": r.URL.Query()["list_ids"], "segment_ids": r.URL.Query()["segment_ids"]},
	})
}

// create starts a draft from a design, addressed to the list that the form
// names or to the only one.
func (h handlers) create(r *page.Request) error {
	start, err := h.gallery().Start(r, r.Field("design"))
	if err != nil {
		return err
	}
	audience := readAudience(r)
	lists, err := contact.Lists(r.Context(), h.db)
	if err != nil {
		return err
	}
	if len(lists) == 1 && len(audience.SegmentIDs) == 0 {
		audience.ListIDs = []int64{lists[0].ID}
	}
	draft, err := campaign.NewDraft(r.Context(), h.db, audience)
	if err != nil {
		return err
	}
	if start.Language, err = h.usualLanguage(r, draft.Audience.BrandID, start.Language); err != nil {
		return err
	}
	draft.Document = document.Of(start.Variant)
	c, err := campaign.Create(r.Context(), h.db, draft)
	if err != nil {
		return err
	}
	return r.Redirect(pathOf(c.ID, "/edit"))
}

// usualLanguage saves a brand that always writes in one language from choosing it each time.
func (h handlers) usualLanguage(r *page.Request, brandID int64, otherwise locale.Lang) (locale.Lang, error) {
	usual, err := campaign.UsualLanguage(r.Context(), h.db, brandID)
	return cmp.Or(usual, otherwise), err
}

// fitToBrand gives a draft that has just moved its new brand's only list and usual language.
func (h handlers) fitToBrand(r *page.Request, d *campaign.Draft) error {
	lists, err := contact.Lists(r.Context(), h.db)
	if err != nil {
		return err
	}
	if lists = contact.OfBrand(lists, d.Audience.BrandID); len(lists) == 1 && len(d.Audience.SegmentIDs) == 0 {
		d.Audience.ListIDs = []int64{lists[0].ID}
	}
	if len(d.Variants) == 1 {
		d.Variants[0].Language, err = h.usualLanguage(r, d.Audience.BrandID, d.Variants[0].Language)
	}
	return err
}

func (h handlers) duplicate(r *page.Request) error {
	original, err := h.get(r)
	if err != nil {
		return err
	}
	twin, err := campaign.Duplicate(r.Context(), h.db, original.ID, r.T("campaign.copy_name", "Name", original.Title(r.Lang)))
	if err != nil {
		return err
	}
	return r.Done(pathOf(twin.ID, "/edit"), "campaign.duplicated")
}

func (h handlers) delete(r *page.Request) error {
	c, err := h.get(r)
	if err != nil {
		return err
	}
	if err := campaign.Delete(r.Context(), h.db, r.Member.Actor(), c.ID); err != nil {
		return err
	}
	return r.Done(listPath, "campaign.deleted", "Name", c.Title(r.Lang))
}
