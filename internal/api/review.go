package api

import (
	"context"
	"fmt"
	"io"
	"net/http"

	"github.com/danielgtaylor/huma/v2"

	"postlane/internal/bounce"
	"postlane/internal/campaign"
	"postlane/internal/contact"
	"postlane/internal/email"
	"postlane/internal/locale"
	"postlane/internal/problem"
	"postlane/internal/staff"
	"postlane/internal/tracking"
)

type previewInput struct {
	ID       int64       `path:"id"`
	Language locale.Lang `query:"language" maxLength:"35"`
}

type preview struct {
	Subject   string `json:"subject"`
	Preheader string `json:"preheader"`
	HTML      string `json:"html"`
	Text      string `json:"text"`
}

type testSend struct {
	To       []string    `json:"to" minItems:"1" maxItems:"10" nullable:"false" example:"[\"ana@example.org\"]"`
	Language locale.Lang `json:"language,omitempty" maxLength:"35"`
}

type report struct {
	Opened       int64        `json:"opened" doc:"Readers, not opens. Like the clicks, 0 unless the campaign tracks."`
	Clicked      int64        `json:"clicked"`
	Unsubscribed int64        `json:"unsubscribed"`
	HardBounces  int64        `json:"hard_bounces"`
	SoftBounces  int64        `json:"soft_bounces"`
	Complaints   int64        `json:"complaints"`
	Links        []linkClicks `json:"links" nullable:"false"`
}

type linkClicks struct {
	URL     string `json:"url"`
	Readers int64  `json:"readers"`
	Clicks  int64  `json:"clicks"`
}

// addReview adds the calls that look at a campaign before and after it is sent.
func (s *server) addReview(campaigns section) {
	const scope = staff.ScopeCampaigns
	handle(campaigns, call{Route: "GET /campaigns/{id}/preview", Summary: "Preview a campaign", Scope: scope, Heavy: true, Details: "With a sample reader's fields."}, s.previewCampaign)
	handle(campaigns, call{Route: "POST /campaigns/{id}/test", Summary: "Send a test of a campaign", Scope: scope, Heavy: true, Status: http.StatusAccepted}, s.testCampaign)
	handle(campaigns, call{Route: "GET /campaigns/{id}/report", Summary: "Get a campaign's report", Scope: scope}, s.reportCampaign)
	handle(campaigns, call{
		Route: "GET /campaigns/{id}/deliveries.csv", Summary: "Export a campaign's deliveries", Scope: staff.ScopeRead, Gives: "text/csv",
		Details: "One row for each mail: its result, its bounce, whether the reader left, and the opens and clicks if it tracks.",
	}, s.exportCampaign)
}

func (s *server) previewCampaign(ctx context.Context, in *previewInput) (*reply[preview], error) {
	c, err := campaign.Get(ctx, s.Pool, in.ID)
	if err != nil {
		return nil, err
	}
	shown, err := s.Press.Preview(ctx, c, in.Language, 0)
	return &reply[preview]{preview(shown)}, err
}

func (s *server) testCampaign(ctx context.Context, in *byIDWithBody[testSend]) (*nothing, error) {
	c, err := campaign.Get(ctx, s.Pool, in.ID)
	if err != nil {
		return nil, err
	}
	to := make([]email.Address, len(in.Body.To))
	for i, text := range in.Body.To {
		if to[i], err = email.Parse(text); err != nil {
			return nil, problem.InField("to", err)
		}
	}
	return nil, s.Press.SendTest(ctx, c, in.Body.Language, 0, to)
}

func (s *server) exportCampaign(ctx context.Context, in *byID) (*huma.StreamResponse, error) {
	c, err := campaign.Get(ctx, s.Pool, in.ID)
	if err != nil {
		return nil, err
	}
	return s.csvFile(ctx, fmt.Sprintf("campaign-%d.csv", c.ID), func(w io.Writer) error {
		return campaign.Export(ctx, s.Pool, c, w)
	}), audit(ctx, s.Pool, staff.Exported, campaignNoun, c.Title(locale.English))
}

func (s *server) reportCampaign(ctx context.Context, in *byID) (*reply[report], error) {
	if _, err := campaign.Get(ctx, s.Pool, in.ID); err != nil {
		return nil, err
	}
	activity, err := tracking.Summarize(ctx, s.Pool, in.ID)
	if err != nil {
		return nil, err
	}
	bounces, err := bounce.Count(ctx, s.Pool, in.ID)
	if err != nil {
		return nil, err
	}
	unsubscribes, err := contact.Unsubscribes(ctx, s.Pool, in.ID)
	return &reply[report]{report{
		Opened: activity.Opened, Clicked: activity.Clicked, Unsubscribed: unsubscribes[in.ID],
		HardBounces: bounces.Hard, SoftBounces: bounces.Soft, Complaints: bounces.Complaints,
		Links: convert(activity.Links, func(l tracking.LinkCount) linkClicks { return linkClicks(l) }),
	}}, err
}
