package api

import (
	"context"
	"net/http"

	"postlane/internal/access/staff"
	"postlane/internal/campaign"
	"postlane/internal/platform/email"
	"postlane/internal/platform/locale"
	"postlane/internal/platform/problem"
	"postlane/internal/sending/status"
)

type previewInput struct {
	ID       int64       `path:"id"`
	Language locale.Lang `query:"language" maxLength:"35"`
	Version  string      `query:"version" enum:"A,B,C,D" doc:"Of an A/B test. By default A."`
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
	Version  string      `json:"version,omitempty" enum:"A,B,C,D" doc:"Of an A/B test. By default A."`
}

// addReview adds the calls that look at a campaign before it is sent.
func (s *server) addReview(campaigns section) {
	const scope = staff.ScopeCampaigns
	handle(campaigns, call{Route: "GET /campaigns/{id}/preview", Summary: "Preview a campaign", Scope: scope, Heavy: true, Details: "With a sample reader's fields."}, s.previewCampaign)
	handle(campaigns, call{Route: "POST /campaigns/{id}/test", Summary: "Send a test of a campaign", Details: "Answers 409 with the relay's words if it refuses the mail within five seconds.", Scope: scope, Heavy: true, Status: http.StatusAccepted}, s.testCampaign)
}

func (s *server) previewCampaign(ctx context.Context, in *previewInput) (*reply[preview], error) {
	c, err := campaign.GetVersion(ctx, s.Pool, in.ID, in.Version)
	if err != nil {
		return nil, err
	}
	shown, err := s.Newsletters.Preview(ctx, c, in.Language, 0)
	return &reply[preview]{preview(shown)}, err
}

func (s *server) testCampaign(ctx context.Context, in *byIDWithBody[testSend]) (*nothing, error) {
	c, err := campaign.GetVersion(ctx, s.Pool, in.ID, in.Body.Version)
	if err != nil {
		return nil, err
	}
	to := make([]email.Address, len(in.Body.To))
	for i, text := range in.Body.To {
		if to[i], err = email.Parse(text); err != nil {
			return nil, problem.InField("to", err)
		}
	}
	mailIDs, err := s.Newsletters.SendTest(ctx, c, in.Body.Language, 0, to)
	if err != nil {
		return nil, err
	}
	return nil, status.AwaitAnswer(ctx, s.Pool, mailIDs...)
}
