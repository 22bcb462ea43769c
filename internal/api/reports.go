package api

import (
	"context"
	"time"

	"github.com/danielgtaylor/huma/v2"

	"postlane/internal/access/staff"
	"postlane/internal/campaign"
	"postlane/internal/campaign/tracking"
)

// Figures is embedded wherever mails are compared.
type Figures struct {
	Sent         int64 `json:"sent"`
	Opened       int64 `json:"opened" doc:"Readers, not opens. Like the clicks, 0 unless the campaign tracks."`
	Clicked      int64 `json:"clicked"`
	Unsubscribed int64 `json:"unsubscribed"`
}

type report struct {
	Figures
	HardBounces int64            `json:"hard_bounces"`
	SoftBounces int64            `json:"soft_bounces"`
	Complaints  int64            `json:"complaints"`
	Links       []linkClicks     `json:"links" nullable:"false"`
	Timeline    []moment         `json:"timeline" nullable:"false" doc:"Running totals, at the end of each minute in which they grew."`
	Earlier     []earlierFigures `json:"earlier" nullable:"false" doc:"Up to five earlier campaigns to the same lists or segments, the latest first."`
	ABTest      *comparison      `json:"ab_test,omitempty"`
}

type linkClicks struct {
	URL     string `json:"url" doc:"As it was written, with its Liquid."`
	Readers int64  `json:"readers"`
	Clicks  int64  `json:"clicks"`
}

type moment struct {
	At      time.Time `json:"at"`
	Opened  int64     `json:"opened"`
	Clicked int64     `json:"clicked"`
}

type earlierFigures struct {
	ID   int64  `json:"id"`
	Name string `json:"name"`
	Figures
}

type comparison struct {
	Versions []versionFigures `json:"versions" nullable:"false" doc:"Among the tested readers alone."`
	Leader   string           `json:"leader,omitempty" doc:"The version with the best rate so far."`
	Lead     campaign.Lead    `json:"lead" enum:"none,may_be_chance,clear"`
}

type versionFigures struct {
	Version string `json:"version"`
	Figures
}

type readersInput struct {
	ID int64 `path:"id"`
	Paging
	Who     campaign.Reaction `query:"who" enum:"opened,clicked,unsubscribed,bounced,complained" default:"opened"`
	Link    string            `query:"link" maxLength:"2000" doc:"With clicked: only this link, as the report gives it."`
	Version string            `query:"version" enum:"A,B,C,D" doc:"Only those who were tested with this version."`
}

type campaignReader struct {
	ContactID int64     `json:"contact_id"`
	Email     string    `json:"email"`
	FirstName string    `json:"first_name"`
	LastName  string    `json:"last_name"`
	FirstAt   time.Time `json:"first_at"`
	Times     int64     `json:"times"`
}

// addReports adds the calls that look at a campaign after it is sent.
func (s *server) addReports(campaigns section) {
	handle(campaigns, call{Route: "GET /campaigns/{id}/report", Summary: "Get a campaign's report", Scope: staff.ScopeCampaigns}, s.reportCampaign)
	handle(campaigns, call{
		Route: "GET /campaigns/{id}/readers", Summary: "List the people behind a figure", Scope: staff.ScopeRead,
		Details: "A contact who has been deleted stays in the report's figure, but is not listed.",
	}, s.listReaders)
	handle(campaigns, call{
		Route: "GET /campaigns/{id}/deliveries.csv", Summary: "Export a campaign's deliveries", Scope: staff.ScopeRead, Gives: "text/csv",
		Details: "One row for each mail: its result, its bounce, whether the reader left, and the opens, clicks and links if it tracks.",
	}, func(ctx context.Context, in *byID) (*huma.StreamResponse, error) {
		file, err := campaign.ExportMails(ctx, s.Pool, callerOf(ctx).key.Actor(), in.ID)
		return s.csvFile(ctx, file.Name, file.Write), err
	})
}

func (s *server) reportCampaign(ctx context.Context, in *byID) (*reply[report], error) {
	c, err := campaign.Get(ctx, s.Pool, in.ID)
	if err != nil {
		return nil, err
	}
	r, err := campaign.LoadReport(ctx, s.Pool, c)
	if err != nil {
		return nil, err
	}
	return &reply[report]{report{
		Figures: Figures(r.Results), HardBounces: r.Bounces.Hard, SoftBounces: r.Bounces.Soft, Complaints: r.Bounces.Complaints,
		Links:    convert(r.Links, func(l tracking.LinkCount) linkClicks { return linkClicks(l) }),
		Timeline: convert(r.Timeline, func(m tracking.Moment) moment { return moment(m) }),
		Earlier:  convert(r.Earlier, func(c campaign.Summary) earlierFigures { return earlierFigures{c.ID, c.Name, Figures(c.Results)} }),
		ABTest:   showComparison(r.Versions),
	}}, nil
}

func showComparison(c campaign.Comparison) *comparison {
	if len(c.Results) == 0 {
		return nil
	}
	shown := &comparison{Lead: c.Lead()}
	if shown.Lead != campaign.NoLead {
		shown.Leader = campaign.Letter(c.Leader())
	}
	for version, results := range c.Results {
		shown.Versions = append(shown.Versions, versionFigures{campaign.Letter(version), Figures(results)})
	}
	return shown
}

func (s *server) listReaders(ctx context.Context, in *readersInput) (*reply[pageOf[campaignReader]], error) {
	c, err := campaign.Get(ctx, s.Pool, in.ID)
	if err != nil {
		return nil, err
	}
	readers, err := c.Readers(ctx, s.Pool, campaign.ReaderFilter{Reaction: in.Who, Link: in.Link, Version: in.Version, After: in.Cursor, Limit: in.Limit + 1})
	readers, next := cut(readers, in.Limit, func(r campaign.Reader) int64 { return r.ContactID })
	return newPage(readers, next, func(r campaign.Reader) campaignReader { return campaignReader(r) }), err
}
