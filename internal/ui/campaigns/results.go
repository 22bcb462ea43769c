package campaigns

import (
	"net/url"
	"slices"
	"time"

	"postlane/internal/campaign"
	"postlane/internal/campaign/tracking"
	"postlane/internal/page"
)

// results are the figures that take a scan of the campaign's mails or readers.
type results struct {
	campaign.Report
	Chart    *chart
	Compared table // The campaign, then the earlier ones.
	Tested   []testedVersion
}

type testedVersion struct {
	campaign.Campaign
	campaign.Results
	Sender string
	Leads  bool
}

func (h handlers) results(r *page.Request, c campaign.Campaign) (*results, error) {
	report, err := campaign.LoadReport(r.Context(), h.db, c)
	if err != nil {
		return nil, err
	}
	view := results{Report: report, Chart: activityChart(r, report, time.Now()), Compared: append(table{report.Summary}, report.Earlier...)}
	for i, figures := range report.Versions.Results {
		leads := i == report.Versions.Leader() && report.Versions.Lead() != campaign.NoLead
		view.Tested = append(view.Tested, testedVersion{c.Version(i), figures, h.sender(r, c.Version(i)), leads})
	}
	return &view, nil
}

// activityChart draws the readers who had opened and clicked at each time.
func activityChart(r *page.Request, report campaign.Report, now time.Time) *chart {
	const steps = 96
	timeline, start := report.Timeline, report.StartedAt
	if len(timeline) == 0 || now.Sub(start) < time.Minute {
		return nil
	}
	span := min(busySpan(timeline, start), now.Sub(start))
	samples := make([]sample, steps+1)
	for i := range samples {
		s := sample{at: start.Add(span / steps * time.Duration(i))}
		// A moment is the end of its minute, so the one that is running lies ahead.
		if passed, _ := slices.BinarySearchFunc(timeline, s.at.Add(time.Minute), byTime); passed > 0 && i > 0 {
			s.value, s.second = timeline[passed-1].Opened, timeline[passed-1].Clicked
		}
		samples[i] = s
	}
	return new(newChart(r.T("report.over_time"), samples, timeLabel(r, span)))
}

func byTime(m tracking.Moment, at time.Time) int { return m.At.Compare(at) }

// busySpan is a round time in which nearly all readers opened. Drawn up to the
// last straggler, months later, the curve would be one step at its start.
func busySpan(timeline []tracking.Moment, start time.Time) time.Duration {
	const day = 24 * time.Hour
	last := timeline[len(timeline)-1]
	nearlyAll := slices.IndexFunc(timeline, func(m tracking.Moment) bool { return m.Opened*100 >= last.Opened*95 })
	busy := timeline[nearlyAll].At.Sub(start)
	for _, span := range []time.Duration{day, 2 * day, 4 * day, 8 * day} {
		if busy <= span {
			return span
		}
	}
	return busy.Truncate(day) + day
}

// ReadersPath is the page of the people behind a figure. Narrow is "link" or "version" and its value.
func (v results) ReadersPath(reaction campaign.Reaction, narrow ...string) string {
	query := url.Values{"who": {string(reaction)}}
	if len(narrow) == 2 {
		query.Set(narrow[0], narrow[1])
	}
	return pathOf(v.ID, "/readers?"+query.Encode())
}

type readersView struct {
	campaign.Campaign
	Filter    campaign.ReaderFilter
	Reactions []campaign.Reaction
	Readers   []campaign.Reader
	Pager     page.Pager
}

func (h handlers) readers(r *page.Request) error {
	const size = 50
	c, err := h.get(r)
	if err != nil {
		return err
	}
	view := readersView{Campaign: c, Reactions: campaign.Reactions(), Filter: campaign.ReaderFilter{
		Reaction: campaign.Reaction(r.Field("who")), Link: r.Field("link"), Version: r.Field("version"), After: r.Int("after"), Limit: size + 1,
	}}
	if view.Readers, err = c.Readers(r.Context(), h.db, view.Filter); err != nil {
		return err
	}
	view.Readers, view.Pager = page.Keyset(r, view.Readers, size, func(reader campaign.Reader) int64 { return reader.ContactID })
	return r.Render("campaigns/readers", view)
}

func (h handlers) exportMails(r *page.Request) error {
	file, err := campaign.ExportMails(r.Context(), h.db, r.Member.Actor(), r.ID("id"))
	if err != nil {
		return err
	}
	return r.DownloadCSV(file.Name, file.Write)
}

func (h handlers) exportLinks(r *page.Request) error {
	file, err := campaign.ExportLinks(r.Context(), h.db, r.ID("id"))
	if err != nil {
		return err
	}
	return r.DownloadCSV(file.Name, file.Write)
}

// resend leads to the review, or to the editor if other languages still have the old subject.
func (h handlers) resend(r *page.Request) error {
	resend, err := campaign.Resend(r.Context(), h.db, r.ID("id"), r.Field("subject"), r.Lang)
	if err != nil {
		return err
	}
	if resend.Variants[0].Subject != r.Field("subject") || resend.Status != campaign.Drafting {
		return r.Done(pathOf(r.ID("id"), ""), "report.resend_exists")
	}
	if len(resend.Variants) > 1 {
		return r.Done(pathOf(resend.ID, "/edit"), "report.resend_other_subjects")
	}
	return r.Redirect(pathOf(resend.ID, "/review"))
}
