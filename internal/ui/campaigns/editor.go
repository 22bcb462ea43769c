package campaigns

import (
	"fmt"
	"slices"

	"postlane/internal/campaign"
	"postlane/internal/contact"
	"postlane/internal/document"
	"postlane/internal/page"
	"postlane/internal/render"
	"postlane/internal/ui/editor"
)

type editorView struct {
	campaign.Campaign
	Editor      editor.View
	Correcting  bool // It is paused, and some readers have their mail already.
	Attachments []campaign.Attachment
	DefaultFrom string

	Lists, Segments, Layouts []page.Choice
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
	if c, err = h.getVersion(r); !c.IsAlternative() {
		c.Draft = readSettings(r, c.Draft)
	}
	c.Document, shown = editor.Open(r, c.Document)
	if restyles(r) {
		c.Look = nil
	}
	return c, shown, err
}

func (h handlers) showEditor(r *page.Request, c campaign.Campaign, shown int, correcting bool) error {
	mail, err := h.mail(r, c, shown)
	if err != nil {
		return err
	}
	fields, err := campaign.MergeFields(r.Context(), h.db)
	if err != nil {
		return err
	}
	look, err := h.library.Current(r.Context(), h.db)
	if err != nil {
		return err
	}
	view := editorView{Campaign: c, Correcting: correcting, DefaultFrom: editor.Sender(h.config.From), Editor: editor.View{
		Document: c.Document, Revision: c.Revision, Path: versionPath(c.ID, c.Letter(), "/edit"), Mail: mail, Fields: fields, Design: c.Design(look),
		Autosave: !correcting, Newsletter: true, CanCopy: true,
	}.For(r)}
	if view.Attachments, err = campaign.ListAttachments(r.Context(), h.db, c.ID); err != nil {
		return err
	}
	if view.Lists, view.Segments, err = h.audienceChoices(r); err != nil {
		return err
	}
	for _, layout := range look.Layouts() {
		view.Layouts = append(view.Layouts, page.Choice{Value: fmt.Sprint(layout.ID), Label: layout.Title(r.Lang)})
	}
	return r.Render("campaigns/edit", view)
}

func (h handlers) audienceChoices(r *page.Request) (lists, segments []page.Choice, err error) {
	allLists, err := contact.Lists(r.Context(), h.db)
	if err != nil {
		return nil, nil, err
	}
	for _, list := range allLists {
		lists = append(lists, page.Choice{Value: fmt.Sprint(list.ID), Label: list.Name, Hint: r.N("campaign.subscribers", list.Counts.Subscribed)})
	}
	allSegments, err := contact.Segments(r.Context(), h.db)
	for _, segment := range allSegments {
		segments = append(segments, page.Choice{Value: fmt.Sprint(segment.ID), Label: segment.Name})
	}
	return lists, segments, err
}
