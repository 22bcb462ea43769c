package api

import (
	"context"
	"net/http"
	"strings"
	"time"

	"postlane/internal/access/staff"
	"postlane/internal/campaign"
	"postlane/internal/platform/db"
	"postlane/internal/platform/locale"
	"postlane/internal/sending/delivery"
)

type campaignState struct {
	ID          int64           `json:"id"`
	Status      campaign.Status `json:"status" enum:"draft,recurring,scheduled,sending,paused,cancelled,finished"`
	Counts      mailCounts      `json:"counts"`
	PauseReason string          `json:"pause_reason,omitempty" doc:"Why it paused itself."`
	Winner      string          `json:"winner,omitempty" doc:"The letter of the version that won the A/B test."`
	WinnerDueAt time.Time       `json:"winner_due_at,omitzero" doc:"When the winner is picked. Set once the test mails have left."`
	ResendOf    int64           `json:"resend_of,omitempty" doc:"It goes only to those who were sent that campaign and did not open it."`
	FeedID      int64           `json:"feed_id,omitempty" doc:"The feed that made it. A feed's template has its own id here."`
	Writing
	CreatedAt   time.Time `json:"created_at"`
	ScheduledAt time.Time `json:"scheduled_at,omitzero"`
	StartedAt   time.Time `json:"started_at,omitzero"`
	EndedAt     time.Time `json:"ended_at,omitzero"`
}

type mailCounts struct {
	Total    int64 `json:"total" doc:"It grows for a moment after sending starts."`
	Waiting  int64 `json:"waiting"`
	Retrying int64 `json:"retrying"`
	Sent     int64 `json:"sent"`
	Failed   int64 `json:"failed"`
	Skipped  int64 `json:"skipped"`
	Held     int64 `json:"held,omitempty" doc:"Readers who wait for the winner of an A/B test. They are not in the total yet."`
}

func showCampaign(c campaign.Campaign, n delivery.Counts, lang locale.Lang) campaignState {
	shown := campaignState{
		ID: c.ID, Status: c.Status, Writing: showWriting(c.Draft),
		Counts: mailCounts{n.Total(), n.Waiting, n.Retrying, n.Sent, n.Failed, n.Skipped, c.ABState.Held},
		Winner: c.ABState.WinnerLetter(), WinnerDueAt: c.ABState.DueAt, ResendOf: c.Audience.Unopened, FeedID: c.FeedID,
		CreatedAt: c.CreatedAt, ScheduledAt: c.ScheduledAt, StartedAt: c.StartedAt, EndedAt: c.EndedAt,
	}
	if c.Pause.Reason != "" {
		shown.PauseReason = strings.TrimSpace(c.Pause.Text(lang) + " " + c.Pause.Detail)
	}
	return shown
}

type campaignFilter struct {
	Paging
	Status []campaign.Status `query:"status" enum:"draft,recurring,scheduled,sending,paused,cancelled,finished" doc:"One, or several with commas."`
	Search string            `query:"q" maxLength:"300" doc:"Part of the name or of a subject."`
	FeedID int64             `query:"feed_id" doc:"Only the mails that this feed has made."`
}

type schedule struct {
	At time.Time `json:"at" example:"2099-03-29T09:00:00+01:00"`
}

type winner struct {
	Version string `json:"version" enum:"A,B,C,D" example:"B"`
}

type resend struct {
	Subject string `json:"subject" example:"Did you miss this?"`
}

func (s *server) addCampaigns() {
	campaigns := s.section("Campaigns", "Newsletters. Sending, pausing, resuming and cancelling are safe to repeat.")
	const scope = staff.ScopeCampaigns
	handle(campaigns, call{Route: "GET /campaigns", Summary: "List campaigns", Scope: scope, Details: "Newest first."}, s.listCampaigns)
	handle(campaigns, call{Route: "GET /campaigns/{id}", Summary: "Get a campaign", Scope: scope}, s.getCampaign)
	s.addDrafts(campaigns)
	s.addAttachments(campaigns)
	s.addPosts(campaigns)
	s.addReview(campaigns)
	s.addReports(campaigns)

	launcher := campaign.Launcher{Config: s.Config}
	handle(campaigns, call{Route: "POST /campaigns/{id}/send", Summary: "Send a campaign", Scope: scope, Heavy: true, Details: "Answers at once."},
		s.control(func(ctx context.Context, q db.Querier, by staff.Actor, id int64) (bool, error) {
			return launcher.Send(ctx, q, by, id, campaign.AnyRevision, time.Now())
		}))
	handle(campaigns, call{Route: "POST /campaigns/{id}/schedule", Summary: "Schedule a campaign", Scope: scope, Heavy: true},
		func(ctx context.Context, in *byIDWithBody[schedule]) (*reply[campaignState], error) {
			return s.control(func(ctx context.Context, q db.Querier, by staff.Actor, id int64) (bool, error) {
				return launcher.Schedule(ctx, q, by, id, campaign.AnyRevision, in.Body.At.UTC(), time.Now())
			})(ctx, &byID{in.ID})
		})
	handle(campaigns, call{Route: "POST /campaigns/{id}/unschedule", Summary: "Unschedule a campaign", Scope: scope, Details: "It is a draft again."},
		s.control(campaign.Unschedule))
	handle(campaigns, call{Route: "POST /campaigns/{id}/pause", Summary: "Pause a campaign", Scope: scope}, s.control(campaign.Pause))
	handle(campaigns, call{Route: "POST /campaigns/{id}/resume", Summary: "Resume a campaign", Scope: scope, Heavy: true},
		s.control(func(ctx context.Context, q db.Querier, by staff.Actor, id int64) (bool, error) {
			return launcher.Resume(ctx, q, by, id, time.Now())
		}))
	handle(campaigns, call{Route: "POST /campaigns/{id}/cancel", Summary: "Cancel a campaign", Scope: scope, Details: "Its waiting mail is skipped."},
		s.control(campaign.Cancel))
	handle(campaigns, call{
		Route: "POST /campaigns/{id}/winner", Summary: "Pick the winner of an A/B test", Scope: scope, Heavy: true,
		Details: "That version goes to the readers who are held. The first decision stands.",
	}, func(ctx context.Context, in *byIDWithBody[winner]) (*reply[campaignState], error) {
		return s.control(func(ctx context.Context, q db.Querier, by staff.Actor, id int64) (bool, error) {
			return campaign.PickWinner(ctx, q, by, id, in.Body.Version)
		})(ctx, &byID{in.ID})
	})
	handle(campaigns, call{
		Route: "POST /campaigns/{id}/resend", Summary: "Draft a resend", Scope: scope, Heavy: true, Status: http.StatusCreated,
		Details: "Makes a draft for those who were sent this tracked campaign and did not open it. A second call gives the same campaign.",
	}, s.resendCampaign)
	s.addFeeds()
}

func (s *server) listCampaigns(ctx context.Context, in *campaignFilter) (*reply[pageOf[campaignState]], error) {
	found, err := campaign.List(ctx, s.Pool, campaign.Filter{Statuses: in.Status, Search: in.Search, FeedID: in.FeedID, Before: in.Cursor, Limit: in.Limit + 1})
	if err != nil {
		return nil, err
	}
	id := func(c campaign.Campaign) int64 { return c.ID }
	found, next := cut(found, in.Limit, id)
	counts, err := delivery.Tallies(ctx, s.Pool, convert(found, id)...)
	lang := callerOf(ctx).lang()
	return newPage(found, next, func(c campaign.Campaign) campaignState { return showCampaign(c, counts[c.ID], lang) }), err
}

// getCampaign reads the counts last, so that those of a finished campaign are final.
func (s *server) getCampaign(ctx context.Context, in *byID) (*reply[campaignState], error) {
	c, err := campaign.Get(ctx, s.Pool, in.ID)
	if err != nil {
		return nil, err
	}
	counts, err := delivery.Tallies(ctx, s.Pool, c.ID)
	return &reply[campaignState]{showCampaign(c, counts[c.ID], callerOf(ctx).lang())}, err
}

func (s *server) resendCampaign(ctx context.Context, in *byIDWithBody[resend]) (*reply[campaignState], error) {
	c, err := campaign.Resend(ctx, s.Pool, in.ID, in.Body.Subject, callerOf(ctx).lang())
	if err != nil {
		return nil, err
	}
	return s.getCampaign(ctx, &byID{c.ID})
}

// control makes the handler of a change of status, which answers with the campaign.
func (s *server) control(
	change func(context.Context, db.Querier, staff.Actor, int64) (changed bool, err error),
) func(context.Context, *byID) (*reply[campaignState], error) {
	return func(ctx context.Context, in *byID) (*reply[campaignState], error) {
		if _, err := change(ctx, s.Pool, callerOf(ctx).key.Actor(), in.ID); err != nil {
			return nil, err
		}
		return s.getCampaign(ctx, in)
	}
}
