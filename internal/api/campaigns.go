package api

import (
	"context"
	"strings"
	"time"

	"github.com/jackc/pgx/v5"

	"postlane/internal/campaign"
	"postlane/internal/db"
	"postlane/internal/delivery"
	"postlane/internal/locale"
	"postlane/internal/staff"
)

const campaignNoun = "campaign.audit_noun"

type campaignState struct {
	ID          int64           `json:"id"`
	Status      campaign.Status `json:"status" enum:"draft,scheduled,sending,paused,cancelled,finished"`
	Counts      mailCounts      `json:"counts"`
	PauseReason string          `json:"pause_reason,omitempty" doc:"Why it paused itself."`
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
}

func showCampaign(c campaign.Campaign, n delivery.Counts, lang locale.Lang) campaignState {
	shown := campaignState{
		ID: c.ID, Status: c.Status, Writing: showWriting(c.Draft),
		Counts:    mailCounts{n.Total(), n.Waiting, n.Retrying, n.Sent, n.Failed, n.Skipped},
		CreatedAt: c.CreatedAt, ScheduledAt: c.ScheduledAt, StartedAt: c.StartedAt, EndedAt: c.EndedAt,
	}
	if c.Pause.Reason != "" {
		shown.PauseReason = strings.TrimSpace(c.Pause.Text(lang) + " " + c.Pause.Detail)
	}
	return shown
}

type campaignFilter struct {
	Paging
	Status []campaign.Status `query:"status" enum:"draft,scheduled,sending,paused,cancelled,finished" doc:"One, or several with commas."`
	Search string            `query:"q" maxLength:"300" doc:"Part of the name or of a subject."`
}

type schedule struct {
	At time.Time `json:"at" example:"2099-03-29T09:00:00+01:00"`
}

func (s *server) addCampaigns() {
	campaigns := s.section("Campaigns", "Newsletters. Sending, pausing, resuming and cancelling are safe to repeat.")
	const scope = staff.ScopeCampaigns
	handle(campaigns, call{Route: "GET /campaigns", Summary: "List campaigns", Scope: scope, Details: "Newest first."}, s.listCampaigns)
	handle(campaigns, call{Route: "GET /campaigns/{id}", Summary: "Get a campaign", Scope: scope}, s.getCampaign)
	s.addDrafts(campaigns)
	s.addAttachments(campaigns)
	s.addLayouts(campaigns)
	s.addReview(campaigns)

	launcher := campaign.Launcher{Config: s.Config}
	handle(campaigns, call{Route: "POST /campaigns/{id}/send", Summary: "Send a campaign", Scope: scope, Heavy: true, Details: "Answers at once."},
		s.control(staff.Sent, func(ctx context.Context, q db.Querier, id int64) (bool, error) {
			return launcher.Send(ctx, q, id, campaign.AnyRevision, time.Now())
		}))
	handle(campaigns, call{Route: "POST /campaigns/{id}/schedule", Summary: "Schedule a campaign", Scope: scope, Heavy: true},
		func(ctx context.Context, in *byIDWithBody[schedule]) (*reply[campaignState], error) {
			return s.control(staff.Scheduled, func(ctx context.Context, q db.Querier, id int64) (bool, error) {
				return launcher.Schedule(ctx, q, id, campaign.AnyRevision, in.Body.At.UTC(), time.Now())
			})(ctx, &byID{in.ID})
		})
	handle(campaigns, call{Route: "POST /campaigns/{id}/unschedule", Summary: "Unschedule a campaign", Scope: scope, Details: "It is a draft again."},
		s.control(staff.Changed, campaign.Unschedule))
	handle(campaigns, call{Route: "POST /campaigns/{id}/pause", Summary: "Pause a campaign", Scope: scope},
		s.control(staff.Paused, campaign.Pause))
	handle(campaigns, call{Route: "POST /campaigns/{id}/resume", Summary: "Resume a campaign", Scope: scope},
		s.control(staff.Resumed, func(ctx context.Context, q db.Querier, id int64) (bool, error) {
			return launcher.Resume(ctx, q, id, time.Now())
		}))
	handle(campaigns, call{Route: "POST /campaigns/{id}/cancel", Summary: "Cancel a campaign", Scope: scope, Details: "Its waiting mail is skipped."},
		s.control(staff.Cancelled, campaign.Cancel))
}

func (s *server) listCampaigns(ctx context.Context, in *campaignFilter) (*reply[pageOf[campaignState]], error) {
	found, err := campaign.List(ctx, s.Pool, campaign.Filter{Statuses: in.Status, Search: in.Search, Before: in.Cursor, Limit: in.Limit + 1})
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

// control makes the handler of a change of status, which is audited unless it is a repeat.
func (s *server) control(
	action staff.Action, change func(context.Context, db.Querier, int64) (changed bool, err error),
) func(context.Context, *byID) (*reply[campaignState], error) {
	return func(ctx context.Context, in *byID) (*reply[campaignState], error) {
		err := pgx.BeginFunc(ctx, s.Pool, func(tx pgx.Tx) error {
			if changed, err := change(ctx, tx, in.ID); err != nil || !changed {
				return err
			}
			c, err := campaign.Get(ctx, tx, in.ID)
			if err != nil {
				return err
			}
			return audit(ctx, tx, action, campaignNoun, c.Title(locale.English))
		})
		if err != nil {
			return nil, err
		}
		return s.getCampaign(ctx, in)
	}
}
