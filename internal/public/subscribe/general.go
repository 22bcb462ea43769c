package subscribe

import (
	"slices"

	"postlane/internal/audience/contact"
	"postlane/internal/audience/form"
	"postlane/internal/page"
)

// Each brand has a sign-up page that nobody has to build. It offers the brand's
// public lists, or those that its address names.

func (h handlers) general(r *page.Request) (form.Open, error) {
	lists, err := contact.PublicLists(r.Context(), h.db)
	if err != nil {
		return form.Open{}, err
	}
	offered := r.IDs("list")
	if len(offered) == 0 { // A form on another site tells only which lists it asks for.
		offered = r.IDs("list_ids")
	}
	if named := slices.DeleteFunc(slices.Clone(lists), func(list contact.List) bool { return !slices.Contains(offered, list.ID) }); len(named) > 0 {
		lists = named
		// Links and embedded forms stay right after their lists have moved to another brand.
		if len(contact.OfBrand(lists, r.BrandID())) == 0 {
			err = r.ShowAs(lists[0].BrandID)
		}
	}
	return form.General(contact.OfBrand(lists, r.BrandID())), err
}

func (h handlers) showGeneral(r *page.Request) error {
	open, err := h.general(r)
	if err != nil {
		return err
	}
	return show(r, form.Page{Open: open, Action: "/subscribe", Chosen: r.IDs("list"), Given: given(r)})
}

func (h handlers) submitGeneral(r *page.Request) error {
	given(r)
	if _, err := h.general(r); err != nil { // It finds the brand.
		return err
	}
	profile := contact.Profile{FirstName: r.Field("first_name"), LastName: r.Field("last_name")}
	return h.submit(r, form.Form{}, form.Answers{Profile: profile, ListIDs: r.IDs("list_ids")})
}
