package campaigns

import (
	"fmt"
	"io"
	"net/http"
	"time"

	"postlane/internal/bounce"
	"postlane/internal/campaign"
	"postlane/internal/contact"
	"postlane/internal/delivery"
	"postlane/internal/page"
	"postlane/internal/staff"
	"postlane/internal/tracking"
)

type reportView struct {
	campaign.Place
	Sender     string
	Addressees addressees
	LocalStart string // The scheduled time, in its own zone.
	Segments   []segment
	Chart      *chart
	Results    *results // Nil until they are counted.
}

// results are the figures that take a scan of the campaign's mails or readers.
type results struct {
	Reasons      []delivery.Group
	Bounces      bounce.Counts
	Unsubscribes int64
	Activity     tracking.Summary
}

// Bounced counts the mails that came back.
func (r results) Bounced() int64 { return r.Bounces.Hard + r.Bounces.Soft }

// Retryable counts the failed mails that could still be sent.
func (r results) Retryable() (count int64) {
	for _, group := range r.Reasons {
		count += group.Retryable
	}
	return count
}

// Refresh is the seconds between two updates of the progress, or 0 for none.
func (v reportView) Refresh() int {
	switch {
	case v.Status == campaign.Sending, v.Status == campaign.Cancelled && v.Counts.Open() > 0:
		return 1
	case v.Status == campaign.Paused, v.Status == campaign.Scheduled:
		return 3
	}
	return 0
}

// RefreshResults is Refresh for the results, which cost more the more mails there are.
func (v reportView) RefreshResults() int64 { return 3 + v.Counts.Total()/countedAtOnce }

func (h handlers) report(r *page.Request) error {
	c, err := h.get(r)
	if err != nil {
		return err
	}
	if c.Status != campaign.Drafting {
		return h.reportOn(r, c)
	}
	if r.Member.Role.Includes(staff.Editor) && r.Method != http.MethodPost {
		return r.Redirect(pathOf(c.ID, "/edit"))
	}
	return h.review(r)
}

func (h handlers) reportOn(r *page.Request, c campaign.Campaign) (err error) {
	view := reportView{Sender: h.sender(c)}
	if view.Place, err = h.place(r, c); err != nil {
		return err
	}
	if view.Addressees, err = h.addressees(r, c.Audience); err != nil {
		return err
	}
	if !c.ScheduledAt.IsZero() {
		view.LocalStart = inZone(r, c.ScheduledLocally())
	}
	view.Segments = segments(view.Counts)
	if view.Chart, err = h.progressChart(r, view.Place); err != nil {
		return err
	}
	if c.Started() && (r.Checked("count") || view.Counts.Total() <= countedAtOnce && !r.IsScripted()) {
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
			return place, err
		}
	}
	counts, err := delivery.Tallies(r.Context(), h.db, c.ID)
	return campaign.Place{Campaign: c, Counts: counts[c.ID]}, err
}

func (h handlers) progressChart(r *page.Request, place campaign.Place) (*chart, error) {
	if place.Counts.Sent == 0 {
		return nil, nil
	}
	moments, err := delivery.Progress(r.Context(), h.db, place.ID)
	if err != nil {
		return nil, err
	}
	end := place.EndedAt
	if end.IsZero() {
		end = time.Now()
	}
	samples := []sample{{at: place.StartedAt}}
	for _, moment := range moments {
		if moment.At.After(place.StartedAt) && moment.At.Before(end) {
			samples = append(samples, sample{at: moment.At, value: moment.Sent})
		}
	}
	samples = append(samples, sample{at: end, value: place.Counts.Sent})
	label := r.DateTime
	switch span := end.Sub(place.StartedAt); {
	case span < 10*time.Minute:
		label = func(t time.Time) string { return t.In(r.Zone).Format(time.TimeOnly) }
	case span < 12*time.Hour:
		label = func(t time.Time) string { return t.In(r.Zone).Format("15:04") }
	}
	return new(newChart(r.T("campaign.chart_sent"), samples, label)), nil
}

func (h handlers) results(r *page.Request, c campaign.Campaign) (_ *results, err error) {
	var found results
	if found.Reasons, err = delivery.Reasons(r.Context(), h.db, c.ID); err != nil {
		return nil, err
	}
	if found.Bounces, err = bounce.Count(r.Context(), h.db, c.ID); err != nil {
		return nil, err
	}
	unsubscribes, err := contact.Unsubscribes(r.Context(), h.db, c.ID)
	if err != nil {
		return nil, err
	}
	found.Unsubscribes = unsubscribes[c.ID]
	if c.Track {
		found.Activity, err = tracking.Summarize(r.Context(), h.db, c.ID)
	}
	return &found, err
}

func (h handlers) export(r *page.Request) error {
	c, err := h.get(r)
	if err != nil {
		return err
	}
	if err := audit(r, h.db, staff.Exported, c); err != nil {
		return err
	}
	return r.DownloadCSV(fmt.Sprintf("campaign-%d.csv", c.ID), func(w io.Writer) error {
		return campaign.Export(r.Context(), h.db, c, w)
	})
}
