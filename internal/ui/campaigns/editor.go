package campaigns

import (
	"fmt"
	"slices"

	"postlane/internal/audience/contact"
	"postlane/internal/audience/segment"
	"postlane/internal/campaign"
	"postlane/internal/page"
	"postlane/internal/ui/editor"
	"postlane/internal/writing/document"
	"postlane/internal/writing/render"
)

type editorView struct {
	campaign.Campaign
	Editor      editor.View
	Correcting  bool // It is paused, and some readers have their mail already.
	Attachments []campaign.Attachment
	// The brand's.
	DefaultFrom, DefaultReplyTo string

	audienceChoices
	Layouts []page.Choice
}

// HasLayout reports whether any language is set in a layout. Blocks bring their own.
func (v editorView) HasLayout() bool {
	return slices.ContainsFunc(v.Variants, func(v document.Variant) bool { return v.Format != render.Blocks })
}

// MaxAttachmentBytes lets the browser refuse a file before it is uploaded.
func (editorView) MaxAttachmentBytes() int64 { return campaign.MaxAttachmentBytes }

func (h handlers) edit(r *page.Request) error {
	c, err := h.getVersion(r)
	if err != nil {
		return err
	}
	if c.IsAlternative() && c.AB.Varies != campaign.Content {
		return r.Redirect(pathOf(c.ID, "/ab-test"))
	}
	correcting := isCorrectable(c)
	if c.Status != campaign.Drafting && !correcting {
		return r.Redirect(pathOf(c.ID, ""))
	}
	return h.showEditor(r, c, editor.Shown(r, c.Document), correcting)
}

func isCorrectable(c campaign.Campaign) bool { return c.Status == campaign.Paused && c.Started() }

// editAgain shows a form that was not saved, whatever has become of the campaign.
func (h handlers) editAgain(r *page.Request) error {
	c, shown, err := h.unsaved(r)
	if err != nil {
		return err
	}
	return h.showEditor(r, c, shown, r.Checked("correcting"))
}

// unsaved returns the campaign as the editor's form has it, and the index of the variant to show.
func (h handlers) unsaved(r *page.Request) (c campaign.Campaign, shown int, err error) {
	if c, err = h.getVersion(r); err != nil {
		return c, 0, err
	}
	formerBrand := c.Audience.BrandID
	if !c.IsAlternative() {
		c.Draft = readSettings(r, c.Draft)
	}
	c.Document, shown = editor.Open(r, c.Document)
	if restyles(r) {
		c.Snapshot = nil
	}
	if c.Audience.BrandID != formerBrand {
		err = h.fitToBrand(r, &c.Draft)
	}
	return c, shown, err
}

func (h handlers) showEditor(r *page.Request, c campaign.Campaign, shown int, correcting bool) error {
	mail, err := h.mail(r, c, shown)
	if err != nil {
		return err
	}
	fields, err := c.MergeFields(r.Context(), h.db)
	if err != nil {
		return err
	}
	branding, err := h.library.Current(r.Context(), h.db)
	if err != nil {
		return err
	}
	brand := branding.Of(c.Audience.BrandID).Brand
	view := editorView{Campaign: c, Correcting: correcting, DefaultFrom: brand.Sender(h.config.From).String(), DefaultReplyTo: brand.ReplyTo, Editor: editor.View{
		Document: c.Document, Revision: c.Revision, Path: versionPath(c.ID, c.Letter(), "/edit"), Mail: mail, Fields: fields, Design: c.Design(branding),
		Autosave: !correcting, Newsletter: true, Addressed: true, CanCopy: true,
	}.For(r)}
	if view.Attachments, err = campaign.ListAttachments(r.Context(), h.db, c.ID); err != nil {
		return err
	}
	if view.audienceChoices, err = h.audienceChoices(r, brand.ID); err != nil {
		return err
	}
	view.ListsToExclude = withDeleted(r, view.ListsToExclude, c.Audience.ExcludeListIDs)
	view.Segments = withDeleted(r, view.Segments, c.Audience.ExcludeSegmentIDs)
	for _, layout := range branding.Layouts() {
		view.Layouts = append(view.Layouts, page.Choice{Value: fmt.Sprint(layout.ID), Label: layout.Title(r.Lang)})
	}
	return r.Render("campaigns/edit", view)
}

// withDeleted keeps a choice for each exclusion that no longer exists, as in the
// copy of an old campaign. Without it the next save would drop the exclusion,
// and the review would pass.
func withDeleted(r *page.Request, choices []page.Choice, excluded []int64) []page.Choice {
	for _, id := range excluded {
		value := fmt.Sprint(id)
		if !slices.ContainsFunc(choices, func(choice page.Choice) bool { return choice.Value == value }) {
			choices = slices.Insert(slices.Clone(choices), 0, page.Choice{Value: value, Label: r.T("usage.was_deleted", "ID", value), Hint: r.T("usage.was_deleted_hint")})
		}
	}
	return choices
}

// audienceChoices is what a campaign can go to or leave out.
type audienceChoices struct {
	Lists, Segments []page.Choice
	ListsToExclude  []page.Choice // Those of all brands.
}

func (h handlers) audienceChoices(r *page.Request, brandID int64) (all audienceChoices, err error) {
	allLists, err := contact.Lists(r.Context(), h.db)
	if err != nil {
		return all, err
	}
	for _, list := range allLists {
		choice := page.Choice{Value: fmt.Sprint(list.ID), Label: list.Label(), Hint: r.N("campaign.subscribers", list.Counts.Subscribed)}
		all.ListsToExclude = append(all.ListsToExclude, choice)
		if list.BrandID == brandID {
			all.Lists = append(all.Lists, choice)
		}
	}
	allSegments, err := segment.List(r.Context(), h.db)
	for _, saved := range allSegments {
		all.Segments = append(all.Segments, page.Choice{Value: fmt.Sprint(saved.ID), Label: saved.Name})
	}
	return all, err
}
