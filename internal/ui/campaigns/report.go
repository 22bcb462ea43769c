package campaigns

import (
	"cmp"
	"net/http"
	"strconv"
	"time"

	"postlane/internal/access/staff"
	"postlane/internal/campaign"
	"postlane/internal/campaign/newsletter/post"
	"postlane/internal/page"
	"postlane/internal/sending/delivery"
	"postlane/internal/ui"
)

type reportView struct {
	campaign.Place
	Sender      string
	ArchivePath string
	Addressees  addressees
	LocalStart  string // The scheduled time, in its own zone.
	Segments    []barPart
	Chart       *chart
	Resend      campaign.Campaign // Zero if it has none.
	Results     *results          // Nil until they are counted.
}

// MailPath shows the mail that most readers get.
func (v reportView) MailPath() string { return versionPath(v.ID, v.Final().Letter(), "/preview") }

// Refresh is the seconds between two updates of the progress, or 0 for none.
func (v reportView) Refresh() int {
	switch {
	case v.AwaitsWinner() && v.Counts.Open() == 0:
		return 3
	case v.Status == campaign.Sending, v.Status == campaign.Cancelled && v.Counts.Open() > 0:
		return 1
	case v.Status == campaign.Paused, v.Status == campaign.Scheduled:
		return 3
	}
	return 0
}

// RefreshResults is Refresh for the results, which cost more the more mails there are.
func (v reportView) RefreshResults() int64 { return 3 + v.Counts.Total()/ui.ScannedAtOnce }

func (h handlers) report(r *page.Request) error {
	c, err := h.get(r)
	if err != nil {
		return err
	}
	if c.IsTemplate() {
		return h.showFeed(r, c)
	}
	if c.Status != campaign.Drafting {
		return h.reportOn(r, c)
	}
	if c.AutomationID != 0 {
		return r.Redirect("/admin/automations/" + strconv.FormatInt(c.AutomationID, 10))
	}
	if r.Member.Role.Includes(staff.Editor) && r.Method != http.MethodPost {
		return r.Redirect(pathOf(c.ID, "/edit"))
	}
	return h.review(r)
}

func (h handlers) reportOn(r *page.Request, c campaign.Campaign) (err error) {
	view := reportView{Sender: h.sender(r, c.Final()), ArchivePath: r.BrandOf(c.Audience.BrandID).Path() + post.ArchivePath}
	if view.Place, err = h.place(r, c); err != nil {
		return err
	}
	if view.Addressees, err = h.addressees(r, c.Audience); err != nil {
		return err
	}
	if view.Resend, err = campaign.ResendOf(r.Context(), h.db, c.ID); err != nil {
		return err
	}
	if !c.ScheduledAt.IsZero() {
		view.LocalStart = inZone(r, c.ScheduledLocally())
	}
	view.Segments = segments(view.Counts, view.Total())
	if view.Chart, err = h.progressChart(r, view.Place); err != nil {
		return err
	}
	if c.Started() && (r.Checked("count") || view.Counts.Total() <= ui.ScannedAtOnce && !r.IsScripted()) {
		if view.Results, err = h.results(r, c); err != nil {
			return err
		}
	}
	return r.Render("campaigns/report", view)
}

// inZone writes a time in its own zone, and not in the member's.
func inZone(r *page.Request, t time.Time) string {
	there := *r
	there.Zone = t.Location()
	return there.DateTime(t) + " (" + t.Location().String() + ")"
}

func (h handlers) place(r *page.Request, c campaign.Campaign) (campaign.Place, error) {
	if c.Status == campaign.Sending {
		queue, err := h.queue(r)
		if place, found := queue.Find(c.ID); found || err != nil {
			place.Draft = c.Draft // The queue has no versions.
			return place, err
		}
	}
	counts, err := delivery.Tallies(r.Context(), h.db, c.ID)
	return campaign.Place{Campaign: c, Counts: counts[c.ID]}, err
}

func (h handlers) progressChart(r *page.Request, place campaign.Place) (*chart, error) {
	end := cmp.Or(place.EndedAt, time.Now())
	// The ledger counts in steps of five seconds, so less has no course to show.
	if place.Counts.Sent == 0 || end.Sub(place.StartedAt) < 10*time.Second {
		return nil, nil
	}
	moments, err := delivery.Progress(r.Context(), h.db, place.ID)
	if err != nil {
		return nil, err
	}
	samples := []sample{{at: place.StartedAt}}
	for _, moment := range moments {
		if moment.At.After(place.StartedAt) && moment.At.Before(end) {
			samples = append(samples, sample{at: moment.At, value: moment.Sent})
		}
	}
	samples = append(samples, sample{at: end, value: place.Counts.Sent})
	return new(newChart(r.T("campaign.chart_sent"), samples, timeLabel(r, end.Sub(place.StartedAt)))), nil
}
