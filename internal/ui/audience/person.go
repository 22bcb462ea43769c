package audience

import (
	"context"
	"reflect"

	"postlane/internal/audience/contact"
	"postlane/internal/audience/history"
	"postlane/internal/automation"
	"postlane/internal/page"
	"postlane/internal/platform/db"
	"postlane/internal/ui"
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

// changeLists returns the handler that subscribes a contact to the form's lists, or unsubscribes them.
func (h handlers) changeLists(change func(context.Context, db.Querier, int64, []int64, history.Cause) (contact.Contact, error)) page.Handler {
	return func(r *page.Request) error {
		before, err := contact.Get(r.Context(), h.db, r.ID("id"))
		if err != nil {
			return err
		}
		after, err := change(r.Context(), h.db, before.ID, r.IDs("list_ids"), byMember(r))
		return ui.Confirm(r, pathOf(contactsPath, before.ID), r.T("audience.saved"), !reflect.DeepEqual(before, after), err)
	}
}

func (h handlers) deleteContact(r *page.Request) error {
	if err := contact.Delete(r.Context(), h.db, r.Member.Actor(), r.ID("id")); err != nil {
		return err
	}
	return r.Done(contactsPath, "audience.contact_deleted")
}
