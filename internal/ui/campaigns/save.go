package campaigns

import (
	"strconv"

	"github.com/jackc/pgx/v5"

	"postlane/internal/campaign"
	"postlane/internal/page"
	"postlane/internal/platform/db"
	"postlane/internal/ui/editor"
	"postlane/internal/writing/document"
)

// save stores the editor's form. The field "then" names the button that was
// pressed; the autosave presses none.
func (h handlers) save(r *page.Request) error {
	if err := editor.CheckRearrangement(r); err != nil {
		return err
	}
	if r.Checked("correcting") && editor.Rearranges(r) {
		return h.editAgain(r)
	}
	c, shown, err := h.unsaved(r)
	if err != nil {
		return err
	}
	if err := h.library.StoreImages(r.Context(), h.db, c.Document); err != nil {
		return err
	}
	edit := editor.Edit(r, c.Revision)
	if r.Field("then") == "copy" {
		edit.Page = "" // The copy's revision says nothing about the original.
	}
	letter := c.Letter()
	revision, err := document.Save(r.Context(), h.db, versionPath(c.ID, letter, ""), edit, func(tx pgx.Tx, revision int) (_ int, err error) {
		if c, err = store(r, tx, c, revision); err != nil {
			return 0, err
		}
		return c.Revision, changeAttachments(r, tx, c.ID)
	})
	switch {
	case err != nil:
		return err
	case r.IsScripted():
		return r.JSON(map[string]int{"revision": revision})
	case r.Field("then") == "review":
		return r.Redirect(versionPath(c.ID, letter, "/review"))
	case r.Field("then") == "report":
		return r.Done(pathOf(c.ID, ""), "campaign.corrected")
	case r.Field("then") == "attach" || r.Checked("detach"):
		return r.Redirect(pathOf(c.ID, "/edit?variant="+strconv.Itoa(shown)+"#files"))
	}
	return r.Redirect(versionPath(c.ID, letter, "/edit?variant="+strconv.Itoa(shown)))
}

// store saves the campaign as the form has it, over the given revision.
func store(r *page.Request, tx db.Querier, c campaign.Campaign, revision int) (campaign.Campaign, error) {
	ctx := r.Context()
	if c.IsAlternative() {
		whole, err := campaign.Get(ctx, tx, c.ID)
		if err != nil {
			return c, err
		}
		if c.Draft, err = whole.WithContentOf(c); err != nil {
			return c, err
		}
	}
	if r.Field("then") == "copy" {
		twin, err := campaign.Duplicate(ctx, tx, c.ID, r.T("campaign.copy_name", "Name", c.Title(r.Lang)))
		if err != nil {
			return twin, err
		}
		if c.Name = twin.Name; c.IsResend() {
			c.Audience = twin.Audience
		}
		return campaign.Update(ctx, tx, twin.ID, twin.Revision, c.Draft)
	}
	// The form, not the stored status, says whether this is a correction. Otherwise
	// an editor left open since before Send could autosave into a paused campaign.
	if !r.Checked("correcting") {
		return campaign.Update(ctx, tx, c.ID, revision, c.Draft)
	}
	return campaign.Correct(ctx, tx, r.Member.Actor(), c.ID, revision, c.Draft, restyles(r))
}
