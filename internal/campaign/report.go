package campaign

import (
	"context"

	"postlane/internal/audience/history"
	"postlane/internal/bounce"
	"postlane/internal/campaign/tracking"
	"postlane/internal/platform/db"
	"postlane/internal/sending/delivery"
)

// Results are what mails are compared by. Each but Sent counts readers.
type Results struct{ Sent, Opened, Clicked, Unsubscribed int64 }

// Summary is a campaign with its main figures.
type Summary struct {
	Campaign
	Counts delivery.Counts
	Results
}

// Summarize adds their figures to campaigns.
func Summarize(ctx context.Context, q db.Querier, campaigns []Campaign) ([]Summary, error) {
	ids := IDs(campaigns)
	counts, err := delivery.Tallies(ctx, q, ids...)
	if err != nil {
		return nil, err
	}
	activity, err := tracking.Totals(ctx, q, ids)
	if err != nil {
		return nil, err
	}
	unsubscribes, err := history.Unsubscribes(ctx, q, ids...)
	if err != nil {
		return nil, err
	}
	summaries := make([]Summary, len(campaigns))
	for i, c := range campaigns {
		summaries[i] = Summary{Campaign: c, Counts: counts[c.ID], Results: Results{
			Sent: counts[c.ID].Sent, Opened: activity[c.ID].Opened, Clicked: activity[c.ID].Clicked, Unsubscribed: unsubscribes[c.ID],
		}}
	}
	return summaries, nil
}

// Report is what has come of a campaign. Loading it takes longer the more mails there are.
type Report struct {
	Summary
	Bounces  bounce.Counts
	Reasons  []delivery.Group // Why mails failed or were skipped.
	Links    []tracking.LinkCount
	Timeline []tracking.Moment
	Versions Comparison // Empty without an A/B test.
	// Earlier are the last campaigns to the same readers, the latest first.
	Earlier []Summary
}

// LoadReport reports on a campaign as Get returns it. List leaves out the versions of an A/B test.
func LoadReport(ctx context.Context, q db.Querier, c Campaign) (r Report, err error) {
	earlier, err := c.earlier(ctx, q)
	if err != nil {
		return r, err
	}
	summaries, err := Summarize(ctx, q, append([]Campaign{c}, earlier...))
	if err != nil {
		return r, err
	}
	r.Summary, r.Earlier = summaries[0], summaries[1:]
	if r.Bounces, err = bounce.Count(ctx, q, c.ID); err != nil {
		return r, err
	}
	if r.Reasons, err = delivery.Reasons(ctx, q, c.ID); err != nil {
		return r, err
	}
	if r.Versions, err = c.compareVersions(ctx, q); err != nil || !c.Track {
		return r, err
	}
	if r.Links, err = tracking.LinkCounts(ctx, q, c.ID); err != nil {
		return r, err
	}
	r.Timeline, err = tracking.Timeline(ctx, q, c.ID)
	return r, err
}

// earlier finds the campaigns that c can fairly be compared with. A resend goes
// to the least eager readers, so it is compared with resends alone.
func (c Campaign) earlier(ctx context.Context, q db.Querier) ([]Campaign, error) {
	const count = 5
	return collect(ctx, q, `
		WHERE status = 'finished' AND `+standsAlone+` AND started_at < $1 AND (list_ids && $2 OR segment_ids && $3)
			AND (track OR NOT $4) AND (resend_of <> 0) = $5
		ORDER BY started_at DESC LIMIT $6`, c.StartedAt, c.Audience.ListIDs, c.Audience.SegmentIDs, c.Track, c.IsResend(), count)
}

// Usual adds up the Earlier campaigns.
func (r Report) Usual() (sum Results) {
	for _, c := range r.Earlier {
		sum = Results{sum.Sent + c.Sent, sum.Opened + c.Opened, sum.Clicked + c.Clicked, sum.Unsubscribed + c.Unsubscribed}
	}
	return sum
}

// Bounced counts the mails that came back.
func (r Report) Bounced() int64 { return r.Bounces.Hard + r.Bounces.Soft }

// Retryable counts the failed mails that could still be sent.
func (r Report) Retryable() (count int64) {
	for _, group := range r.Reasons {
		count += group.Retryable
	}
	return count
}
