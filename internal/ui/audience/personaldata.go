package audience

import (
	"io"

	"postlane/internal/audience/contact"
	"postlane/internal/audience/privacy"
	"postlane/internal/page"
)

func (h handlers) eraseContact(r *page.Request) error {
	if err := privacy.Erase(r.Context(), h.db, r.Member.Actor(), r.ID("id")); err != nil {
		return err
	}
	return r.Done(contactsPath, "audience.contact_erased")
}

func (h handlers) exportPerson(r *page.Request) error {
	c, err := contact.Get(r.Context(), h.db, r.ID("id"))
	if err != nil {
		return err
	}
	return r.Download("contact-"+text(c.ID)+".json", "application/json", func(w io.Writer) error {
		return privacy.Export(r.Context(), h.db, r.Member.Actor(), c.ID, w)
	})
}
