package campaigns

import (
	"net/url"

	"postlane/internal/campaign"
	"postlane/internal/page"
	"postlane/internal/ui/editor"
)

// sendTest mails the preview to the addresses in the form, and says so.
func (h handlers) sendTest(r *page.Request, c campaign.Campaign) (string, error) {
	to, err := editor.ReadTest(r)
	if err != nil {
		return "", err
	}
	if err := h.library.StoreImages(r.Context(), h.db, c.Document); err != nil {
		return "", err
	}
	reader, err := h.reader(r, c)
	if err != nil {
		return "", err
	}
	mailIDs, err := h.newsletters.SendTest(r.Context(), c, c.Variants[editor.Shown(r, c.Document)].Language, reader.ID, to)
	if err != nil {
		return "", err
	}
	return to.Await(r, h.db, mailIDs)
}

func (h handlers) testSaved(r *page.Request) error {
	c, err := h.getVersion(r)
	if err != nil {
		return err
	}
	message, err := h.sendTest(r, c)
	if err != nil {
		return err
	}
	r.Flash(message)
	return r.Redirect(versionPath(c.ID, c.Letter(), "/review?"+url.Values{"reader": {r.Field("reader")}, "variant": {r.Field("variant")}}.Encode()))
}

// testUnsaved answers the editor's script. Without script, tests are sent from the review.
func (h handlers) testUnsaved(r *page.Request) error {
	c, _, err := h.unsaved(r)
	if err != nil {
		return err
	}
	message, err := h.sendTest(r, c)
	if err != nil {
		return err
	}
	return r.JSON(map[string]string{"message": message})
}
