package audience

import (
	"postlane/internal/audience/contact"
	"postlane/internal/page"
	"postlane/internal/ui"
	"postlane/internal/usage"
)

func (h handlers) lists(r *page.Request) error {
	lists, err := contact.Lists(r.Context(), h.db)
	if err != nil {
		return err
	}
	return r.Render("audience/lists", lists)
}

type listForm struct{ contact.List }

// Shown is the digest of what the form shows.
func (f listForm) Shown() string { return page.Digest(f.ListSettings) }

func (h handlers) newList(r *page.Request) error {
	return r.Render("audience/list-form", listForm{contact.List{ListSettings: contact.ListSettings{BrandID: r.Int("brand_id")}}})
}

func (h handlers) editList(r *page.Request) error {
	list, err := contact.GetList(r.Context(), h.db, r.ID("id"))
	if err != nil {
		return err
	}
	return r.Render("audience/list-form", listForm{list})
}

func listSettings(r *page.Request) contact.ListSettings {
	return contact.ListSettings{Name: r.Field("name"), Description: r.Field("description"),
		Public: r.Checked("public"), SingleOptIn: r.Field("opt_in") == "single", BrandID: r.Int("brand_id")}
}

func (h handlers) createList(r *page.Request) error {
	list, err := contact.CreateList(r.Context(), h.db, listSettings(r))
	if err != nil {
		return err
	}
	return r.Done(pathOf(listsPath, list.ID), "audience.list_created")
}

func (h handlers) updateList(r *page.Request) error {
	stored, err := contact.GetList(r.Context(), h.db, r.ID("id"))
	if err != nil {
		return err
	}
	if err := r.CheckShown(listForm{stored}.Shown()); err != nil {
		return err
	}
	list, err := contact.UpdateList(r.Context(), h.db, stored.ID, listSettings(r))
	if err != nil {
		return err
	}
	return r.Done(pathOf(listsPath, list.ID), "audience.saved")
}

func (h handlers) deleteList(r *page.Request) error {
	return ui.Delete(r, h.db, usage.Thing{Kind: usage.List, ID: r.ID("id")}, listsPath)
}
