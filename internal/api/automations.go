package api

import (
	"context"
	"net/http"
	"time"

	"postlane/internal/access/staff"
	"postlane/internal/automation"
	"postlane/internal/campaign"
	"postlane/internal/platform/problem"
)

type automationState struct {
	ID int64 `json:"id"`
	AutomationPlan
	Status      automation.Status `json:"status" enum:"draft,live,paused"`
	PauseReason string            `json:"pause_reason,omitempty" doc:"Why it paused itself."`
	People      *automationPeople `json:"people,omitempty" doc:"Left out of listings."`
	CreatedAt   time.Time         `json:"created_at"`
	UpdatedAt   time.Time         `json:"updated_at"`
}

type automationPeople struct {
	Entered  int64                      `json:"entered"`
	UnderWay int64                      `json:"under_way"`
	Ended    map[automation.State]int64 `json:"ended" doc:"By how: finished, left, stopped, exited, removed or looped."`
}

type automationBacklog struct {
	People int64 `json:"people" minimum:"0" example:"0"`
}

type automationRun struct {
	ContactID int64            `json:"contact_id"`
	Email     string           `json:"email"`
	State     automation.State `json:"state" enum:"waiting,mailing,finished,left,stopped,exited,removed,looped"`
	Step      string           `json:"step,omitempty" doc:"The key of the step at which it is, or ended."`
	Round     int              `json:"round" doc:"How many times the person has entered."`
	StartedAt time.Time        `json:"started_at"`
	GoesOnAt  time.Time        `json:"goes_on_at,omitzero" doc:"When its wait ends."`
}

type automationRunsInput struct {
	ID int64 `path:"id"`
	Paging
	Step  string           `query:"step" doc:"Only those under way at the step with this key."`
	State automation.State `query:"state" enum:"waiting,mailing,finished,left,stopped,exited,removed,looped"`
}

type automationRunInput struct {
	ID        int64 `path:"id"`
	ContactID int64 `path:"contact_id"`
}

func (s *server) addAutomations() {
	automations := s.section("Automations", "Series of mails, waits and changes that people go through once something has happened.")
	const scope = staff.ScopeCampaigns
	handle(automations, call{
		Route: "POST /events", Summary: "Report an event", Scope: staff.ScopeAudience, Status: http.StatusAccepted, Light: true,
		Details: "Stores it in the contact's history, and starts or stops their automations before the answer. An address that is no contact is no error, and nothing is stored.",
	}, s.reportEvent)
	handle(automations, call{Route: "GET /automations", Summary: "List automations", Scope: scope, Details: "Without their steps."}, s.listAutomations)
	handle(automations, call{
		Route: "POST /automations", Summary: "Create an automation", Scope: scope, Status: http.StatusCreated, MaxBytes: maxDraftBytes,
		Details: "As a draft, which may be unfinished.",
	}, s.createAutomation)
	handle(automations, call{Route: "GET /automations/{id}", Summary: "Get an automation", Scope: scope, Heavy: true}, s.getAutomation)
	handle(automations, call{
		Route: "PUT /automations/{id}", Summary: "Replace an automation", Scope: scope, MaxBytes: maxDraftBytes,
		Details: "Also a live one, which must stay free of faults. Nobody gets a step twice, and those who have finished stay finished.",
	}, s.replaceAutomation)
	handle(automations, call{
		Route: "POST /automations/{id}/start", Summary: "Start an automation", Scope: scope, Heavy: true,
		Details: "Nobody enters by this. One that cannot work is refused, with the step that is wrong.",
	}, s.controlAutomation(func(ctx context.Context, e automation.Editor, id int64) (bool, error) {
		return e.Start(ctx, s.Pool, id, time.Now())
	}))
	handle(automations, call{Route: "POST /automations/{id}/pause", Summary: "Pause an automation", Scope: scope, Heavy: true},
		s.controlAutomation(func(ctx context.Context, e automation.Editor, id int64) (bool, error) {
			return e.Pause(ctx, s.Pool, id)
		}))
	handle(automations, call{Route: "POST /automations/{id}/resume", Summary: "Resume an automation", Scope: scope, Heavy: true},
		s.controlAutomation(func(ctx context.Context, e automation.Editor, id int64) (bool, error) {
			return e.Resume(ctx, s.Pool, id)
		}))
	handle(automations, call{
		Route: "GET /automations/{id}/backlog", Summary: "Count an automation's backlog", Scope: scope, Heavy: true,
		Details: "The subscribers who are already on the list, have the tag or are in the segment, and have never entered.",
	}, s.countBacklog)
	handle(automations, call{
		Route: "POST /automations/{id}/backlog", Summary: "Enrol an automation's backlog", Scope: scope, Heavy: true,
		Details: "Takes the count that you saw, and is refused if there are more by now. Gives how many are enrolled; their runs begin in the background.",
	}, s.enrolBacklog)
	handle(automations, call{Route: "GET /automations/{id}/runs", Summary: "List an automation's runs", Scope: staff.ScopeAudience, Heavy: true}, s.listRuns)
	handle(automations, call{Route: "DELETE /automations/{id}/runs/{contact_id}", Summary: "Take a contact out of an automation", Scope: staff.ScopeAudience}, s.endRun)
	handle(automations, call{
		Route: "DELETE /automations/{id}", Summary: "Delete an automation", Scope: scope, Details: "Ends its runs and cancels its waiting mail.",
	}, s.deleteAutomation)
}

func (s *server) automationEditor(ctx context.Context) automation.Editor {
	return automation.Editor{Launcher: campaign.Launcher{Config: s.Config}, By: callerOf(ctx).key.Actor()}
}

func showAutomation(ctx context.Context, a automation.Automation, counts automation.Counts) automationState {
	shown := automationState{ID: a.ID, AutomationPlan: showPlan(a.Plan, counts), Status: a.Status, CreatedAt: a.CreatedAt, UpdatedAt: a.UpdatedAt}
	if a.Pause.Reason != "" {
		shown.PauseReason = a.Pause.Text(callerOf(ctx).lang())
	}
	return shown
}

func (s *server) listAutomations(ctx context.Context, in *Paging) (*reply[pageOf[automationState]], error) {
	all, err := automation.List(ctx, s.Pool)
	return pageOfAll(all, *in, func(a automation.Automation) int64 { return a.ID }, func(a automation.Automation) automationState {
		a.Steps = nil
		return showAutomation(ctx, a, automation.Counts{})
	}), err
}

func (s *server) getAutomation(ctx context.Context, in *byID) (*reply[automationState], error) {
	a, err := automation.Get(ctx, s.Pool, in.ID)
	if err != nil {
		return nil, err
	}
	counts, err := a.Counts(ctx, s.Pool)
	shown := showAutomation(ctx, a, counts)
	shown.People = &automationPeople{counts.Entered(), counts.UnderWay, counts.Ended}
	return &reply[automationState]{shown}, err
}

func (s *server) createAutomation(ctx context.Context, in *withBody[AutomationPlan]) (*reply[automationState], error) {
	plan := in.Body.plan()
	if err := s.prepareMails(ctx, plan); err != nil {
		return nil, err
	}
	a, err := s.automationEditor(ctx).Create(ctx, s.Pool, plan)
	if err != nil {
		return nil, inSteps(err)
	}
	return s.getAutomation(ctx, &byID{a.ID})
}

func (s *server) replaceAutomation(ctx context.Context, in *byIDWithBody[AutomationPlan]) (*reply[automationState], error) {
	plan := in.Body.plan()
	if err := s.prepareMails(ctx, plan); err != nil {
		return nil, err
	}
	if _, err := s.automationEditor(ctx).Edit(ctx, s.Pool, in.ID, func(p *automation.Plan) error { *p = plan; return nil }); err != nil {
		return nil, inSteps(err)
	}
	return s.getAutomation(ctx, &byID{in.ID})
}

func (s *server) prepareMails(ctx context.Context, plan automation.Plan) error {
	for _, mail := range plan.Steps.Mails() {
		if err := s.checkLayout(ctx, &mail.LayoutID); err != nil {
			return problem.InField("steps", err)
		}
		if err := s.Library.StoreImages(ctx, s.Pool, mail.Document); err != nil {
			return err
		}
	}
	return nil
}

func (s *server) controlAutomation(apply func(context.Context, automation.Editor, int64) (bool, error)) func(context.Context, *byID) (*reply[automationState], error) {
	return func(ctx context.Context, in *byID) (*reply[automationState], error) {
		if _, err := apply(ctx, s.automationEditor(ctx), in.ID); err != nil {
			return nil, inSteps(err)
		}
		return s.getAutomation(ctx, in)
	}
}

func (s *server) countBacklog(ctx context.Context, in *byID) (*reply[automationBacklog], error) {
	a, err := automation.Get(ctx, s.Pool, in.ID)
	if err != nil {
		return nil, err
	}
	people, err := a.Backlog(ctx, s.Pool)
	return &reply[automationBacklog]{automationBacklog{people}}, err
}

func (s *server) enrolBacklog(ctx context.Context, in *byIDWithBody[automationBacklog]) (*reply[automationBacklog], error) {
	entered, err := s.automationEditor(ctx).Enrol(ctx, s.Pool, in.ID, in.Body.People)
	return &reply[automationBacklog]{automationBacklog{entered}}, err
}

func (s *server) listRuns(ctx context.Context, in *automationRunsInput) (*reply[pageOf[automationRun]], error) {
	a, err := automation.Get(ctx, s.Pool, in.ID)
	if err != nil {
		return nil, err
	}
	runs, err := a.Runs(ctx, s.Pool, automation.RunFilter{StepKey: in.Step, State: in.State, After: in.Cursor, Limit: in.Limit + 1})
	runs, next := cut(runs, in.Limit, func(r automation.Run) int64 { return r.ContactID })
	return newPage(runs, next, func(r automation.Run) automationRun {
		shown := automationRun{ContactID: r.ContactID, Email: r.Email, State: r.State, Round: r.Round, StartedAt: r.StartedAt, GoesOnAt: r.GoesOnAt}
		if r.Step.Step != nil {
			shown.Step = r.Step.Key
		}
		return shown
	}), err
}

func (s *server) endRun(ctx context.Context, in *automationRunInput) (*nothing, error) {
	_, err := s.automationEditor(ctx).TakeOut(ctx, s.Pool, in.ID, in.ContactID)
	return nil, err
}

func (s *server) deleteAutomation(ctx context.Context, in *byID) (*nothing, error) {
	return nil, s.automationEditor(ctx).Delete(ctx, s.Pool, in.ID)
}
