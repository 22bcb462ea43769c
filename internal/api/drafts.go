package api

import (
	"context"
	"net/http"

	"postlane/internal/access/staff"
	"postlane/internal/audience/segment"
	"postlane/internal/campaign"
	"postlane/internal/platform/db"
	"postlane/internal/platform/locale"
	"postlane/internal/platform/problem"
	"postlane/internal/sending/delivery"
)

// maxDraftBytes has room for a large body in several languages.
const maxDraftBytes = 8 << 20

func (s *server) addDrafts(campaigns section) {
	const scope = staff.ScopeCampaigns
	handle(campaigns, call{
		Route: "POST /campaigns", Summary: "Create a campaign", Scope: scope, Status: http.StatusCreated, MaxBytes: maxDraftBytes,
		Details: "Makes a draft. It needs a subject and a body, whose Liquid and merge fields are checked.",
	}, s.createCampaign)
	handle(campaigns, call{
		Route: "PATCH /campaigns/{id}", Summary: "Change a campaign", Scope: scope, MaxBytes: maxDraftBytes,
		Details: "Changes a draft, or the content of a paused campaign. Alone, in_archive can change at any time.",
	}, s.changeCampaign)
	handle(campaigns, call{
		Route: "POST /campaigns/{id}/duplicate", Summary: "Duplicate a campaign", Scope: scope, Heavy: true, Status: http.StatusCreated,
		Details: "Makes a new draft, with the attachments.",
	}, s.duplicateCampaign)
	handle(campaigns, call{
		Route: "DELETE /campaigns/{id}", Summary: "Delete a campaign", Scope: scope,
		Details: "One that has sent mail stays, because its unsubscribe links need it.",
	}, s.deleteCampaign)
}

// write applies a request to a draft, and turns the images that it embeds into uploads.
func (s *server) write(ctx context.Context, w Writing, d *campaign.Draft) error {
	if err := s.checkLayout(ctx, w.LayoutID); err != nil {
		return err
	}
	w.apply(d)
	for _, version := range (campaign.Campaign{Draft: *d}).AllVersions() {
		if err := s.Library.StoreImages(ctx, s.Pool, version.Document); err != nil {
			return err
		}
	}
	return nil
}

func (s *server) createCampaign(ctx context.Context, in *withBody[Writing]) (*reply[campaignState], error) {
	var audience segment.Audience
	in.Body.address(&audience)
	draft, err := campaign.NewDraft(ctx, s.Pool, audience)
	if err != nil {
		return nil, err
	}
	if err := s.write(ctx, in.Body, &draft); err != nil {
		return nil, err
	}
	if err := campaign.CheckDraft(ctx, s.Pool, draft); err != nil {
		return nil, err
	}
	created, err := campaign.Create(ctx, s.Pool, draft)
	if err != nil {
		return nil, err
	}
	return s.getCampaign(ctx, &byID{created.ID})
}

func (s *server) changeCampaign(ctx context.Context, in *byIDWithBody[Writing]) (*reply[campaignState], error) {
	if shown := in.Body.InArchive; shown != nil && in.Body == (Writing{InArchive: shown}) {
		return s.control(func(ctx context.Context, q db.Querier, by staff.Actor, id int64) (bool, error) {
			return campaign.SetInArchive(ctx, q, by, id, *shown)
		})(ctx, &byID{in.ID})
	}
	c, err := campaign.Get(ctx, s.Pool, in.ID)
	if err != nil {
		return nil, err
	}
	if err := s.write(ctx, in.Body, &c.Draft); err != nil {
		return nil, err
	}
	if by := callerOf(ctx).key.Actor(); c.Status == campaign.Paused {
		if in.Body.changesWhatIsFixed() {
			return nil, problem.Conflict("api.fixed_once_started")
		}
		_, err = campaign.Correct(ctx, s.Pool, by, c.ID, c.Revision, c.Draft, in.Body.LayoutID != nil)
		if err == nil && in.Body.InArchive != nil {
			_, err = campaign.SetInArchive(ctx, s.Pool, by, c.ID, c.InArchive)
		}
	} else if err = campaign.CheckDraft(ctx, s.Pool, c.Draft); err == nil {
		_, err = campaign.Update(ctx, s.Pool, c.ID, c.Revision, c.Draft)
	}
	if err != nil {
		return nil, err
	}
	return s.getCampaign(ctx, &byID{c.ID})
}

func (s *server) duplicateCampaign(ctx context.Context, in *byID) (*reply[campaignState], error) {
	original, err := campaign.Get(ctx, s.Pool, in.ID)
	if err != nil {
		return nil, err
	}
	lang := callerOf(ctx).lang()
	twin, err := campaign.Duplicate(ctx, s.Pool, original.ID, locale.T(lang, "campaign.copy_name", "Name", original.Title(lang)))
	return &reply[campaignState]{showCampaign(twin, delivery.Counts{}, lang)}, err
}

func (s *server) deleteCampaign(ctx context.Context, in *byID) (*nothing, error) {
	return nil, campaign.Delete(ctx, s.Pool, callerOf(ctx).key.Actor(), in.ID)
}
