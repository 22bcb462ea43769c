package campaigns

import (
	"cmp"

	"postlane/internal/audience/contact"
	"postlane/internal/audience/segment"
	"postlane/internal/campaign"
	"postlane/internal/page"
	"postlane/internal/platform/email"
	"postlane/internal/platform/problem"
	"postlane/internal/ui/editor"
	"postlane/internal/writing/render"
)

const readersPath = listPath + "/readers.json"

// mail shows a variant as the chosen reader gets it. If the request names a
// reader and no variant, the reader's language decides.
func (h handlers) mail(r *page.Request, c campaign.Campaign, variant int) (editor.Mail, error) {
	mail := editor.Mail{
		From: h.sender(r, c), Variant: variant,
		PreviewPath: versionPath(c.ID, c.Letter(), "/preview"), TestPath: versionPath(c.ID, c.Letter(), "/edit/test"), ReadersPath: readersPath,
	}
	reader, err := h.reader(r, c)
	if err := mail.Note(r, err); err != nil {
		return mail, err
	}
	mail.Reader = cmp.Or(r.Field("reader"), reader.Email)
	if r.Field("variant") == "" && r.Field("reader") != "" {
		mail.Variant = c.VariantIndex(reader.Language)
	}
	preview, err := h.preview(r, c, mail.Variant, reader.ID)
	err = mail.Show(r, preview, err)
	return mail, err
}

func (h handlers) preview(r *page.Request, c campaign.Campaign, variant int, contactID int64) (render.Preview, error) {
	return h.newsletters.Preview(r.Context(), c, c.Variants[variant].Language, contactID)
}

// reader returns the contact that the field "reader" names. Without that field
// it is the first subscriber of the campaign's lists. The zero contact stands
// for a sample reader.
func (h handlers) reader(r *page.Request, c campaign.Campaign) (contact.Contact, error) {
	if text := r.Field("reader"); text != "" {
		address, err := email.Parse(text)
		if err == nil {
			var found contact.Contact
			if found, err = contact.ByAddress(r.Context(), h.db, address); !problem.Is(err, problem.KindNotFound) {
				return found, err
			}
		}
		return contact.Contact{}, problem.Invalid("reader", "campaign.unknown_reader", "Address", text)
	}
	if r.URL.Query().Has("reader") || r.PostForm.Has("reader") || len(c.Audience.ListIDs) == 0 {
		return contact.Contact{}, nil
	}
	first, err := segment.Recipients(r.Context(), h.db, segment.Audience{ListIDs: c.Audience.ListIDs}, 0, 1)
	if err != nil || len(first) == 0 {
		return contact.Contact{}, err
	}
	return contact.Get(r.Context(), h.db, first[0].ID)
}

func (h handlers) sender(r *page.Request, c campaign.Campaign) string {
	return cmp.Or(c.From, r.BrandOf(c.Audience.BrandID).Sender(h.config.From).String())
}

// previewSaved is the page inside the preview's frame.
func (h handlers) previewSaved(r *page.Request) error {
	c, err := h.getVersion(r)
	if err != nil {
		return err
	}
	mail, err := h.mail(r, c, editor.Shown(r, c.Document))
	if err != nil {
		return err
	}
	return mail.Answer(r)
}

func (h handlers) previewUnsaved(r *page.Request) error {
	c, shown, err := h.unsaved(r)
	if err != nil {
		return err
	}
	mail, err := h.mail(r, c, shown)
	if err != nil {
		return err
	}
	known, err := c.MergeFields(r.Context(), h.db)
	if err != nil {
		return err
	}
	branding, err := h.library.Current(r.Context(), h.db)
	if err != nil {
		return err
	}
	// The preview shows an unknown field as a mere gap, so the fault is reported beside it.
	if err := cmp.Or(mail.Note(r, c.Variants[mail.Variant].CheckLiquid(known)), mail.Review(r, c.Document, c.Design(branding), known)); err != nil {
		return err
	}
	return mail.Answer(r)
}

func (h handlers) suggestReaders(r *page.Request) error {
	found, err := contact.Suggest(r.Context(), h.db, r.Field("q"), 8)
	if err != nil {
		return err
	}
	type suggestion struct {
		Email string `json:"email"`
		Name  string `json:"name"`
	}
	suggestions := make([]suggestion, len(found))
	for i, c := range found {
		suggestions[i] = suggestion{Email: c.Email, Name: c.Name()}
	}
	return r.JSON(suggestions)
}
