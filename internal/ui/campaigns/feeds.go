package campaigns

import (
	"cmp"
	"strconv"
	"time"

	"postlane/internal/access/staff"
	"postlane/internal/audience/contact"
	"postlane/internal/audience/segment"
	"postlane/internal/campaign"
	"postlane/internal/campaign/feed"
	"postlane/internal/page"
	"postlane/internal/ui"
	"postlane/internal/writing/content"
)

func (h handlers) mountFeeds(admin *ui.Admin) {
	const one = listPath + "/{id}/feed"
	admin.Get(staff.Editor, listPath+"/new/feed", h.feedForm)
	admin.Post(staff.Editor, listPath+"/new/feed", page.Form(h.createFeed, h.feedForm))
	admin.Get(staff.Editor, one, h.feedForm)
	admin.Post(staff.Editor, one, page.Form(h.changeFeed, h.feedForm))
	admin.Post(staff.Editor, one+"/start", page.Form(h.startFeed, h.review), page.Heavy)
	admin.Post(staff.Editor, one+"/stop", page.Form(h.stopFeed, h.report))
	admin.Post(staff.Editor, one+"/check", page.Form(h.checkFeed, h.report))
}

type feedFormView struct {
	feed.Feed // Without an ID if it is new.
	Periods   []page.Choice
	Weekdays  []page.Choice
}

// Weekday is the one to offer, also while the schedule is monthly.
func (v feedFormView) Weekday() int { return min(v.Day, 7) }

// Shown is the digest of what the form shows.
func (v feedFormView) Shown() string { return page.Digest(v.Settings) }

func (h handlers) feedForm(r *page.Request) (err error) {
	view := feedFormView{}
	if view.Schedule = feed.NewSchedule(cmp.Or(r.Member.TimeZone, "UTC")); r.PathValue("id") != "" {
		if view.Feed, err = feed.Get(r.Context(), h.db, r.ID("id")); err != nil {
			return err
		}
	}
	for _, period := range feed.Periods() {
		view.Periods = append(view.Periods, page.Choice{Value: string(period), Label: r.T("feed.every_" + string(period))})
	}
	for day := 1; day <= 7; day++ {
		view.Weekdays = append(view.Weekdays, page.Choice{Value: strconv.Itoa(day), Label: r.T("feed.weekday_" + strconv.Itoa(day))})
	}
	return r.Render("campaigns/feed-form", view)
}

func readFeed(r *page.Request) feed.Settings {
	schedule := feed.Schedule{Every: feed.Period(r.Field("every")), Day: int(r.Int("day")), Clock: r.Field("time"), Zone: r.Field("zone")}
	if schedule.Every != feed.Monthly {
		schedule.Day = int(r.Int("weekday"))
	}
	return feed.Settings{URL: r.Field("url"), Schedule: schedule, AsDraft: r.Checked("as_draft")}
}

func (h handlers) createFeed(r *page.Request) error {
	audience := segment.Audience{BrandID: content.FirstBrand}
	lists, err := contact.Lists(r.Context(), h.db)
	if err != nil {
		return err
	}
	if len(lists) == 1 {
		audience = segment.Audience{BrandID: lists[0].BrandID, ListIDs: []int64{lists[0].ID}}
	}
	lang, err := h.usualLanguage(r, audience.BrandID, r.Lang)
	if err != nil {
		return err
	}
	f, err := h.feeds.Create(r.Context(), readFeed(r), audience, lang)
	if err != nil {
		return err
	}
	return r.Done(pathOf(f.ID, "/edit"), "feed.created")
}

func (h handlers) changeFeed(r *page.Request) error {
	stored, err := feed.Get(r.Context(), h.db, r.ID("id"))
	if err != nil {
		return err
	}
	settings := readFeed(r)
	if settings == stored.Settings {
		return r.Done(pathOf(stored.ID, ""), "automation.unchanged")
	}
	if err := r.CheckShown(page.Digest(stored.Settings)); err != nil {
		return err
	}
	return confirm(r, "audience.saved", true, h.feeds.Change(r.Context(), r.Member.Actor(), stored.ID, settings, time.Now()))
}

func (h handlers) startFeed(r *page.Request) error {
	changed, err := h.feeds.Start(r.Context(), r.Member.Actor(), r.ID("id"), int(r.Int("revision")), time.Now())
	return confirm(r, "feed.is_started", changed, err)
}

func (h handlers) stopFeed(r *page.Request) error {
	changed, err := h.feeds.Stop(r.Context(), r.Member.Actor(), r.ID("id"))
	return goOn(r, "", changed, err)
}

func (h handlers) checkFeed(r *page.Request) error {
	checked, err := h.feeds.Check(r.Context(), r.ID("id"), time.Now())
	switch {
	case err != nil:
		return err
	case checked.NewPosts > 0:
		r.Flash(r.N("feed.found", checked.NewPosts))
	case !checked.Failed: // The page shows a fault.
		r.Flash(r.T("feed.found_nothing"))
	}
	return r.Redirect(pathOf(r.ID("id"), ""))
}

type feedView struct {
	campaign.Campaign
	Feed       feed.Feed
	Addressees addressees
	Issues     table
	Pager      page.Pager
}

// showFeed takes the place of a template's report.
func (h handlers) showFeed(r *page.Request, c campaign.Campaign) (err error) {
	view := feedView{Campaign: c}
	if view.Feed, err = feed.Get(r.Context(), h.db, c.ID); err != nil {
		return err
	}
	if view.Addressees, err = h.addressees(r, c.Audience); err != nil {
		return err
	}
	if view.Issues, err = h.table(r, campaign.Filter{FeedID: c.ID, Before: r.Int("after"), Limit: pageSize + 1}); err != nil {
		return err
	}
	view.Issues, view.Pager = page.Keyset(r, view.Issues, pageSize, func(c campaign.Summary) int64 { return c.ID })
	return r.Render("campaigns/feed", view)
}
