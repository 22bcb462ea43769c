package campaigns

import (
	"github.com/jackc/pgx/v5"

	"postlane/internal/campaign"
	"postlane/internal/contact"
	"postlane/internal/document"
	"postlane/internal/page"
	"postlane/internal/staff"
)

// create starts a draft, addressed to the list that the form names or to the only one.
func (h handlers) create(r *page.Request) error {
	draft := campaign.Draft{Document: document.Of(document.Variant{Language: r.Lang}), Audience: readAudience(r)}
	lists, err := contact.Lists(r.Context(), h.db)
	if err != nil {
		return err
	}
	if len(lists) == 1 && len(draft.Audience.SegmentIDs) == 0 {
		draft.Audience.ListIDs = []int64{lists[0].ID}
	}
	c, err := campaign.Create(r.Context(), h.db, draft)
	if err != nil {
		return err
	}
	return r.Redirect(pathOf(c.ID, "/edit"))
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
	err = pgx.BeginFunc(r.Context(), h.db, func(tx pgx.Tx) error {
		if err := campaign.Delete(r.Context(), tx, c.ID); err != nil {
			return err
		}
		return audit(r, tx, staff.Deleted, c)
	})
	if err != nil {
		return err
	}
	return r.Done(listPath, "campaign.deleted", "Name", c.Title(r.Lang))
}
