package campaigns

import (
	"time"

	"postlane/internal/campaign"
	"postlane/internal/delivery"
	"postlane/internal/page"
	"postlane/internal/tracking"
)

const pageSize = 25

type listView struct {
	Queue []campaign.Place
	Tabs  []tab
	Rows  []row
	Pager page.Pager
	Any   bool // Whether there is a campaign at all.
}

type tab struct {
	Name, Label string
	Count       int64
	Current     bool
	statuses    []campaign.Status
}

// row is a campaign in a table.
type row struct {
	campaign.Campaign
	Counts   delivery.Counts
	Activity tracking.Summary
}

func (h handlers) list(r *page.Request) error {
	counts, err := campaign.CountByStatus(r.Context(), h.db)
	if err != nil {
		return err
	}
	view := listView{Any: len(counts) > 0, Tabs: []tab{
		{Label: "campaign.tab_all", statuses: []campaign.Status{
			campaign.Drafting, campaign.Scheduled, campaign.Sending, campaign.Paused, campaign.Cancelled, campaign.Finished,
		}},
		{Name: "drafts", Label: "campaign.tab_drafts", statuses: []campaign.Status{campaign.Drafting}},
		{Name: "under-way", Label: "campaign.under_way", statuses: []campaign.Status{campaign.Scheduled, campaign.Sending, campaign.Paused}},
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
	if view.Rows, err = h.rows(r, filter); err != nil {
		return err
	}
	view.Rows, view.Pager = page.Keyset(r, view.Rows, pageSize, func(c row) int64 { return c.ID })
	queue, err := h.queue(r)
	if err != nil {
		return err
	}
	view.Queue = queue.Places
	return r.Render("campaigns/list", view)
}

func (h handlers) rows(r *page.Request, filter campaign.Filter) ([]row, error) {
	campaigns, err := campaign.List(r.Context(), h.db, filter)
	if err != nil {
		return nil, err
	}
	counts, err := delivery.Tallies(r.Context(), h.db, campaign.IDs(campaigns)...)
	if err != nil {
		return nil, err
	}
	activity, err := tracking.Totals(r.Context(), h.db, campaign.IDs(campaigns))
	if err != nil {
		return nil, err
	}
	rows := make([]row, len(campaigns))
	for i, c := range campaigns {
		rows[i] = row{Campaign: c, Counts: counts[c.ID], Activity: activity[c.ID]}
	}
	return rows, nil
}

func (h handlers) queue(r *page.Request) (campaign.Queue, error) {
	return campaign.LoadQueue(r.Context(), h.db, h.config.Relays, time.Now())
}
