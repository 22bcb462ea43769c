package audience

import (
	"postlane/internal/audience/contact"
	"postlane/internal/automation"
	"postlane/internal/page"
)

type personView struct {
	Form        profileForm
	Memberships []membership
	OtherLists  []page.Choice
	Runs        []automation.Run
	past
}

type membership struct {
	List   contact.List
	Status contact.Status
}

func (h handlers) contact(r *page.Request) error {
	c, err := contact.Get(r.Context(), h.db, r.ID("id"))
	if err != nil {
		return err
	}
	var view personView
	if view.Form, err = h.profileForm(r, c); err != nil {
		return err
	}
	if view.past, err = h.past(r, c); err != nil {
		return err
	}
	if view.Runs, err = automation.RunsOf(r.Context(), h.db, c.ID); err != nil {
		return err
	}
	lists, err := contact.Lists(r.Context(), h.db)
	if err != nil {
		return err
	}
	var others []contact.List
	for _, list := range lists {
		if status := c.StatusOn(list.ID); status == contact.Unlisted {
			others = append(others, list)
		} else {
			view.Memberships = append(view.Memberships, membership{list, status})
		}
	}
	view.OtherLists = listChoices(others)
	return r.Render("audience/contact", view)
}

func (h handlers) subscribe(r *page.Request) error {
	c, err := contact.Subscribe(r.Context(), h.db, r.ID("id"), r.IDs("list_ids"), byMember(r))
	if err != nil {
		return err
	}
	return r.Done(pathOf(contactsPath, c.ID), "audience.saved")
}

func (h handlers) unsubscribe(r *page.Request) error {
	c, err := contact.Unsubscribe(r.Context(), h.db, r.ID("id"), r.IDs("list_ids"), byMember(r))
	if err != nil {
		return err
	}
	return r.Done(pathOf(contactsPath, c.ID), "audience.saved")
}

func (h handlers) deleteContact(r *page.Request) error {
	if err := contact.Delete(r.Context(), h.db, r.Member.Actor(), r.ID("id")); err != nil {
		return err
	}
	return r.Done(contactsPath, "audience.contact_deleted")
}
