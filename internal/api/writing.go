package api

import (
	"cmp"

	"postlane/internal/audience/segment"
	"postlane/internal/campaign"
	"postlane/internal/platform/locale"
	"postlane/internal/writing/document"
	"postlane/internal/writing/render"
)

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

// changesWhatIsFixed reports the fields that campaign.Correct would ignore.
func (w Writing) changesWhatIsFixed() bool {
	return cmp.Or(w.ListIDs, w.SegmentIDs, w.ExcludeListIDs, w.ExcludeSegmentIDs) != nil ||
		cmp.Or(w.Track, w.SendAhead, w.UTM) != nil || w.UTMCampaign != nil || w.BrandID != nil
}
