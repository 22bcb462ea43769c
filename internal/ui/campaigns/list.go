package campaigns

import (
	"time"

	"postlane/internal/campaign"
	"postlane/internal/campaign/feed"
	"postlane/internal/page"
)

const pageSize = 25

type listView struct {
	Queue []campaign.Place
	Feeds []feed.Feed
	Tabs  []tab
	Table table
	Pager page.Pager
	Any   bool // Whether there is a campaign at all.
}

type tab struct {
	Name, Label string
	Count       int64
	Current     bool
	statuses    []campaign.Status
}

// table sets campaigns side by side.
type table []campaign.Summary

// bar is a rate, and its length beside the highest of its column.
type bar struct {
	Part, Whole int64
	Length      float64 // From 0 to 1.
}

func (t table) bar(c campaign.Summary, part func(campaign.Summary) int64) bar {
	share := func(c campaign.Summary) float64 { return float64(part(c)) / float64(max(c.Sent, 1)) }
	b := bar{Part: part(c), Whole: c.Sent}
	if b.Part > 0 {
		highest := share(c)
		for _, other := range t {
			highest = max(highest, share(other))
		}
		b.Length = share(c) / highest
	}
	return b
}

// Opened is the bar of a campaign's opens.
func (t table) Opened(c campaign.Summary) bar {
	return t.bar(c, func(c campaign.Summary) int64 { return c.Opened })
}

// Clicked is the bar of a campaign's clicks.
func (t table) Clicked(c campaign.Summary) bar {
	return t.bar(c, func(c campaign.Summary) int64 { return c.Clicked })
}

func (h handlers) list(r *page.Request) error {
	// The page updates itself while the queue is not empty. Reading that first
	// makes sure that the last update has the final statuses.
	queue, err := h.queue(r)
	if err != nil {
		return err
	}
	counts, err := campaign.CountByStatus(r.Context(), h.db)
	if err != nil {
		return err
	}
	view := listView{Queue: queue.Places, Any: len(counts) > 0, Tabs: []tab{
		{Label: "campaign.tab_all", statuses: []campaign.Status{
			campaign.Drafting, campaign.Recurring, campaign.Scheduled, campaign.Sending, campaign.Paused, campaign.Cancelled, campaign.Finished,
		}},
		{Name: "drafts", Label: "campaign.tab_drafts", statuses: []campaign.Status{campaign.Drafting}},
		{Name: "under-way", Label: "campaign.under_way", statuses: []campaign.Status{campaign.Recurring, campaign.Scheduled, campaign.Sending, campaign.Paused}},
		{Name: "ended", Label: "campaign.tab_ended", statuses: []campaign.Status{campaign.Cancelled, campaign.Finished}},
	}}
	filter := campaign.Filter{Search: r.Field("q"), Before: r.Int("after"), Limit: pageSize + 1}
	for i, t := range view.Tabs {
		for _, status := range t.statuses {
			view.Tabs[i].Count += counts[status]
		}
		if t.Name == r.Field("show") {
			view.Tabs[i].Current, filter.Statuses = true, t.statuses
		}
	}
	if view.Table, err = h.table(r, filter); err != nil {
		return err
	}
	if view.Feeds, err = feed.Running(r.Context(), h.db); err != nil {
		return err
	}
	view.Table, view.Pager = page.Keyset(r, view.Table, pageSize, func(c campaign.Summary) int64 { return c.ID })
	return r.Render("campaigns/list", view)
}

func (h handlers) table(r *page.Request, filter campaign.Filter) (table, error) {
	campaigns, err := campaign.List(r.Context(), h.db, filter)
	if err != nil {
		return nil, err
	}
	return campaign.Summarize(r.Context(), h.db, campaigns)
}

func (h handlers) queue(r *page.Request) (campaign.Queue, error) {
	return campaign.LoadQueue(r.Context(), h.db, h.config.Relays, time.Now())
}
