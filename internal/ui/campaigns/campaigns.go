// Package campaigns has the dashboard, and the pages that write, review, send
// and report on campaigns.
package campaigns

import (
	"net/url"
	"strconv"

	"postlane/internal/access/staff"
	"postlane/internal/campaign"
	"postlane/internal/campaign/feed"
	"postlane/internal/campaign/newsletter"
	"postlane/internal/page"
	"postlane/internal/platform/config"
	"postlane/internal/platform/db"
	"postlane/internal/ui"
	"postlane/internal/writing/content"
)

const listPath = "/admin/campaigns"

type handlers struct {
	db          db.Querier
	config      config.Config
	launcher    campaign.Launcher
	newsletters *newsletter.Composer
	library     *content.Library
	feeds       *feed.Service
}

// Mount adds the pages to the admin.
func Mount(admin *ui.Admin, q db.Querier, cfg config.Config, newsletters *newsletter.Composer, library *content.Library) {
	h := handlers{db: q, config: cfg, launcher: campaign.Launcher{Config: cfg}, newsletters: newsletters, library: library, feeds: feed.NewService(q, cfg)}
	const one = listPath + "/{id}"
	// The form holds the attachments, and a body for each language.
	wholeForm := page.MaxBody(campaign.MaxAttachmentBytes + 10<<20)

	admin.Get(staff.Viewer, "/admin", h.dashboard)
	admin.Get(staff.Viewer, listPath, h.list)
	admin.Get(staff.Editor, listPath+"/new", h.chooseDesign)
	admin.Post(staff.Editor, listPath, h.create)

	for _, version := range []string{one, one + "/versions/{version}"} {
		admin.Get(staff.Editor, version+"/edit", h.edit, page.Heavy)
		admin.Post(staff.Editor, version+"/edit", page.Form(h.save, h.editAgain), wholeForm)
		admin.Get(staff.Viewer, version+"/preview", h.previewSaved, page.Heavy)
		admin.Post(staff.Editor, version+"/preview", h.previewUnsaved, wholeForm)
		admin.Post(staff.Editor, version+"/edit/test", h.testUnsaved, wholeForm)
		admin.Get(staff.Viewer, version+"/review", h.review, page.Heavy)
		admin.Post(staff.Editor, version+"/test", page.Form(h.testSaved, h.review), page.Heavy)
	}
	admin.Get(staff.Viewer, readersPath, h.suggestReaders)
	admin.Post(staff.Editor, one+"/duplicate", h.duplicate, page.Heavy)
	admin.Post(staff.Editor, one+"/delete", h.delete)

	admin.Get(staff.Editor, one+"/ab-test", h.abTest, page.Heavy)
	admin.Post(staff.Editor, one+"/ab-test", page.Form(h.saveABTest, h.abTest), page.Heavy)

	admin.Post(staff.Editor, one+"/ahead", page.Form(h.sendAhead, h.review), page.Heavy)
	admin.Post(staff.Editor, one+"/send", page.Form(h.send, h.review), page.Heavy)
	admin.Post(staff.Editor, one+"/schedule", page.Form(h.schedule, h.review), page.Heavy)

	h.mountFeeds(admin)

	admin.Get(staff.Viewer, one, h.report)
	admin.Post(staff.Editor, one+"/unschedule", page.Form(h.unschedule, h.report))
	admin.Post(staff.Editor, one+"/pause", page.Form(h.pause, h.report))
	admin.Post(staff.Editor, one+"/resume", page.Form(h.resume, h.report), page.Heavy)
	admin.Post(staff.Editor, one+"/cancel", page.Form(h.cancel, h.report))
	admin.Post(staff.Editor, one+"/archive", page.Form(h.archive, h.report), page.Heavy)
	admin.Post(staff.Editor, one+"/export", h.exportMails)
	admin.Get(staff.Editor, one+"/links.csv", h.exportLinks)
	admin.Get(staff.Viewer, one+"/readers", h.readers)
	admin.Post(staff.Editor, one+"/winner", page.Form(h.pickWinner, h.report), page.Heavy)
	admin.Post(staff.Editor, one+"/resend", page.Form(h.resend, h.report), page.Heavy)
}

// get returns the campaign that the path names.
func (h handlers) get(r *page.Request) (campaign.Campaign, error) {
	return campaign.Get(r.Context(), h.db, r.ID("id"))
}

// getVersion returns the campaign as one version has it: the one that the path names, or else A.
func (h handlers) getVersion(r *page.Request) (campaign.Campaign, error) {
	return campaign.GetVersion(r.Context(), h.db, r.ID("id"), r.PathValue("version"))
}

// versionPath is pathOf for the pages that each version has of its own.
func versionPath(id int64, letter, suffix string) string {
	if letter == "" || letter == campaign.Letter(0) {
		return pathOf(id, suffix)
	}
	return pathOf(id, "/versions/"+url.PathEscape(letter)+suffix)
}

// pathOf is the address of a campaign's report, followed by suffix.
func pathOf(id int64, suffix string) string {
	return listPath + "/" + strconv.FormatInt(id, 10) + suffix
}
