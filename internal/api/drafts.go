package api

import (
	"cmp"
	"context"
	"net/http"

	"postlane/internal/access/staff"
	"postlane/internal/audience/segment"
	"postlane/internal/campaign"
	"postlane/internal/platform/db"
	"postlane/internal/platform/locale"
	"postlane/internal/platform/problem"
	"postlane/internal/sending/delivery"
	"postlane/internal/writing/document"
	"postlane/internal/writing/render"
)

// maxDraftBytes has room for a large body in several languages.
const maxDraftBytes = 8 << 20

// Writing is embedded in the bodies that hold what an editor writes and
// chooses. In a request, a missing field keeps its value.
type Writing struct {
	Name         *string        `json:"name,omitempty" example:"March"`
	Subject      *string        `json:"subject,omitempty" example:"Hello, {{ first_name }}"`
	Preheader    *string        `json:"preheader,omitempty" doc:"What an inbox shows after the subject."`
	Body         *string        `json:"body,omitempty" example:"Our **news** for March." doc:"Left out of listings."`
	Format       *render.Format `json:"format,omitempty" enum:"markdown,html,text,blocks" doc:"By default markdown. With blocks, the body is the block document, as a string of JSON."`
	Title        *string        `json:"title,omitempty" doc:"Its title in the public archive. By default the subject, without the reader's fields."`
	Language     *locale.Lang   `json:"language,omitempty" doc:"Of the subject and the body. By default en."`
	Translations *[]translation `json:"translations,omitempty" doc:"For readers of other languages."`

	BrandID           *int64   `json:"brand_id,omitempty" doc:"By default that of its lists, which must all be of one brand. Segments reach only this brand's subscribers."`
	ListIDs           *[]int64 `json:"list_ids,omitempty" maxItems:"1000" example:"[1]"`
	SegmentIDs        *[]int64 `json:"segment_ids,omitempty" maxItems:"100"`
	ExcludeListIDs    *[]int64 `json:"exclude_list_ids,omitempty" maxItems:"1000"`
	ExcludeSegmentIDs *[]int64 `json:"exclude_segment_ids,omitempty" maxItems:"100"`

	From      *string `json:"from,omitempty" doc:"By default the brand's, like reply_to, track, utm and in_archive."`
	ReplyTo   *string `json:"reply_to,omitempty"`
	LayoutID  *int64  `json:"layout_id,omitempty" doc:"From GET /layouts. 0 is the brand's default."`
	Track     *bool   `json:"track,omitempty" doc:"Records opens and clicks."`
	SendAhead *bool   `json:"send_ahead,omitempty" doc:"Goes before other campaigns."`
	InArchive *bool   `json:"in_archive,omitempty" doc:"Shown in the public archive once sent."`

	UTM         *bool   `json:"utm,omitempty" doc:"Adds utm_source, utm_medium and utm_campaign to the links, tracked or not."`
	UTMCampaign *string `json:"utm_campaign,omitempty" doc:"The value of that tag. By default it is made of the subject."`
	ABTest      *abTest `json:"ab_test,omitempty"`
}

type translation struct {
	Language  locale.Lang   `json:"language"`
	Format    render.Format `json:"format,omitempty" enum:"markdown,html,text,blocks" doc:"By default the campaign's."`
	Subject   string        `json:"subject"`
	Preheader string        `json:"preheader,omitempty"`
	Body      string        `json:"body"`
	Title     string        `json:"title,omitempty"`
	Copied    uint32        `json:"-"`
}

// ownFormats returns the variants without the formats that are the first one's.
// A caller who changes a document's format thus changes theirs too.
func ownFormats(d document.Document) []document.Variant {
	return convert(d.Variants, func(v document.Variant) document.Variant {
		if v.Format == d.Variants[0].Format {
			v.Format = ""
		}
		return v
	})
}

func showWriting(d campaign.Draft) Writing {
	if len(d.Variants) == 0 {
		return Writing{}
	}
	first := d.Variants[0]
	w := Writing{
		Name: &d.Name, Subject: &first.Subject, Preheader: &first.Preheader, Format: &first.Format, Title: &first.Title, Language: &first.Language,
		Translations: new(convert(ownFormats(d.Document)[1:], func(v document.Variant) translation { return translation(v) })),
		ListIDs:      new(orEmpty(d.Audience.ListIDs)), SegmentIDs: new(orEmpty(d.Audience.SegmentIDs)),
		ExcludeListIDs: new(orEmpty(d.Audience.ExcludeListIDs)), ExcludeSegmentIDs: new(orEmpty(d.Audience.ExcludeSegmentIDs)),
		From: &d.From, ReplyTo: &d.ReplyTo, LayoutID: &d.LayoutID, Track: &d.Track, SendAhead: &d.SendAhead, InArchive: &d.InArchive,
		BrandID: &d.Audience.BrandID, UTM: &d.UTM, UTMCampaign: &d.UTMCampaign, ABTest: showABTest(d.AB),
	}
	if first.Body != "" {
		w.Body = &first.Body
	}
	return w
}

// address applies what a request says of the audience. New lists bring their brand.
func (w Writing) address(a *segment.Audience) {
	if w.ListIDs != nil && len(*w.ListIDs) > 0 {
		a.BrandID = 0
	}
	patch(&a.BrandID, w.BrandID)
	patch(&a.ListIDs, w.ListIDs)
	patch(&a.SegmentIDs, w.SegmentIDs)
	patch(&a.ExcludeListIDs, w.ExcludeListIDs)
	patch(&a.ExcludeSegmentIDs, w.ExcludeSegmentIDs)
}

func (w Writing) apply(d *campaign.Draft) {
	d.Variants = append(d.Variants[:1], ownFormats(d.Document)[1:]...)
	if w.Translations != nil {
		d.Variants = append(d.Variants[:1], convert(*w.Translations, func(t translation) document.Variant { return document.Variant(t) })...)
	}
	patch(&d.Name, w.Name)
	patch(&d.Variants[0].Subject, w.Subject)
	patch(&d.Variants[0].Preheader, w.Preheader)
	patch(&d.Variants[0].Body, w.Body)
	patch(&d.Variants[0].Language, w.Language)
	patch(&d.Variants[0].Format, w.Format)
	patch(&d.Variants[0].Title, w.Title)
	w.address(&d.Audience)
	patch(&d.From, w.From)
	patch(&d.ReplyTo, w.ReplyTo)
	patch(&d.LayoutID, w.LayoutID)
	patch(&d.Track, w.Track)
	patch(&d.SendAhead, w.SendAhead)
	patch(&d.InArchive, w.InArchive)
	patch(&d.UTM, w.UTM)
	patch(&d.UTMCampaign, w.UTMCampaign)
	w.ABTest.apply(d)
}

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
			return true, campaign.SetInArchive(ctx, q, by, id, *shown)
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
			err = campaign.SetInArchive(ctx, s.Pool, by, c.ID, c.InArchive)
		}
	} else if err = campaign.CheckDraft(ctx, s.Pool, c.Draft); err == nil {
		_, err = campaign.Update(ctx, s.Pool, c.ID, c.Revision, c.Draft)
	}
	if err != nil {
		return nil, err
	}
	return s.getCampaign(ctx, &byID{c.ID})
}

// changesWhatIsFixed reports the fields that campaign.Correct would ignore.
func (w Writing) changesWhatIsFixed() bool {
	return cmp.Or(w.ListIDs, w.SegmentIDs, w.ExcludeListIDs, w.ExcludeSegmentIDs) != nil ||
		cmp.Or(w.Track, w.SendAhead, w.UTM) != nil || w.UTMCampaign != nil || w.BrandID != nil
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
