package campaigns

import (
	"slices"
	"time"

	"postlane/internal/access/staff"
	"postlane/internal/audience/contact"
	"postlane/internal/campaign"
	"postlane/internal/campaign/feed"
	"postlane/internal/page"
	"postlane/internal/platform/config"
)

const growthDays = 30

type dashboardView struct {
	Checklist    []step // Empty once a campaign has been sent.
	Subscribers  int64
	Gained, Lost int64
	Days         int
	Growth       chart
	Sent         int64 // The number of campaigns, not of mails.
	Queue        []campaign.Place
	Feeds        []feed.Feed
	Recent       table
}

// step is one item of the first-run checklist. Its texts are ids.
type step struct {
	Title, Hint, Button string
	Path                string     // Empty for the button that starts a draft.
	Role                staff.Role // The lowest role that may do it.
	Done                bool
}

func (h handlers) dashboard(r *page.Request) error {
	days, err := contact.Growth(r.Context(), h.db, time.Now(), growthDays)
	if err != nil {
		return err
	}
	view := dashboardView{Days: growthDays, Subscribers: days[len(days)-1].Subscribers}
	samples := make([]sample, len(days))
	for i, day := range days {
		view.Gained, view.Lost = view.Gained+day.Gained, view.Lost+day.Lost
		samples[i] = sample{at: day.Date, value: day.Subscribers}
	}
	inUTC := *r // The days are UTC's, whatever the member's zone.
	inUTC.Zone = time.UTC
	view.Growth = newChart(r.T("campaign.growth"), samples, inUTC.Date)

	queue, err := h.queue(r)
	if err != nil {
		return err
	}
	view.Queue = queue.Places
	if view.Feeds, err = feed.Running(r.Context(), h.db); err != nil {
		return err
	}
	view.Recent, err = h.table(r, campaign.Filter{Statuses: []campaign.Status{campaign.Drafting, campaign.Cancelled, campaign.Finished}, Limit: 5})
	if err != nil {
		return err
	}
	if view.Sent, err = campaign.CountSent(r.Context(), h.db); err != nil {
		return err
	}
	if view.Sent == 0 {
		if view.Checklist, err = h.checklist(r, view); err != nil {
			return err
		}
	}
	return r.Render("campaigns/dashboard", view)
}

func (h handlers) checklist(r *page.Request, view dashboardView) ([]step, error) {
	branding, err := h.library.Current(r.Context(), h.db)
	if err != nil {
		return nil, err
	}
	reachesReaders := h.config.MailpitURL == "" && h.config.LinksReachReaders() && !config.IsLoopback(h.config.BaseURL.Hostname())
	send := step{Title: "campaign.step_send", Hint: "campaign.step_send_hint", Button: "campaign.step_send_button", Role: staff.Editor}
	if i := slices.IndexFunc(view.Recent, func(c campaign.Summary) bool { return c.Status == campaign.Drafting }); i >= 0 {
		send.Button, send.Path = "campaign.step_continue_button", pathOf(view.Recent[i].ID, "/edit")
	}
	return []step{
		{"campaign.step_brand", "campaign.step_brand_hint", "campaign.step_brand_button", "/admin/settings/brand", staff.Admin, branding.Brand.Address != ""},
		{"campaign.step_contacts", "campaign.step_contacts_hint", "campaign.step_contacts_button", "/admin/imports", staff.Editor, view.Subscribers > 0},
		{"campaign.step_relay", "campaign.step_relay_hint", "campaign.step_relay_button", "/admin/settings/sending", staff.Admin, reachesReaders},
		send,
	}, nil
}
