package api

import (
	"context"
	"net/http"
	"time"

	"github.com/danielgtaylor/huma/v2"

	"postlane/internal/access/staff"
	"postlane/internal/webhook"
)

type webhookEvents []webhook.Type

// Schema implements huma.SchemaProvider.
func (webhookEvents) Schema(huma.Registry) *huma.Schema {
	names := convert(webhook.Types(), func(t webhook.Type) any { return string(t) })
	return &huma.Schema{Type: huma.TypeArray, Items: &huma.Schema{Type: huma.TypeString, Enum: names}}
}

type newWebhook struct {
	URL     string        `json:"url" example:"https://example.org/postlane"`
	Events  webhookEvents `json:"events" example:"[\"mail.bounced\"]"`
	Enabled *bool         `json:"enabled,omitempty" doc:"A new one is on by default."`
}

type webhookChange struct {
	URL     *string        `json:"url,omitempty" doc:"Its waiting calls go there too."`
	Events  *webhookEvents `json:"events,omitempty" example:"[\"mail.bounced\"]"`
	Enabled *bool          `json:"enabled,omitempty" doc:"While it is off, new events are not kept for it."`
}

type webhookState struct {
	ID      int64         `json:"id"`
	URL     string        `json:"url,omitempty" doc:"Only for a key with the scope webhooks, since it may hold a secret."`
	Label   string        `json:"label" doc:"The url without such parts."`
	Events  webhookEvents `json:"events"`
	Enabled bool          `json:"enabled"`
	GoneAt  *time.Time    `json:"gone_at,omitempty" doc:"When the receiver turned it off, by answering 410."`
	Failing bool          `json:"failing" doc:"A refused call waits for its next attempt."`
	GivenUp int64         `json:"given_up" doc:"Calls in the log that have used up their attempts."`
	Secret  string        `json:"secret,omitempty" doc:"Signs its calls. Given once, when it is made."`
}

type webhookTest struct {
	Accepted bool   `json:"accepted"`
	Status   int    `json:"status,omitempty" doc:"Missing if the receiver did not answer."`
	Outcome  string `json:"outcome" doc:"The status in words, or why there was none."`
}

func (s *server) addWebhooks() {
	webhooks := s.section("Webhooks", "Calls to your application when something happens. They name people, so they have a scope of their own.")
	const scope = staff.ScopeWebhooks
	handle(webhooks, call{Route: "GET /webhooks", Summary: "List webhooks", Scope: scope}, s.listWebhooks)
	handle(webhooks, call{
		Route: "POST /webhooks", Summary: "Create a webhook", Scope: scope, Status: http.StatusCreated,
		Details: "A url that gets one of the events already is refused with 409.",
	}, s.createWebhook)
	handle(webhooks, call{Route: "GET /webhooks/{id}", Summary: "Get a webhook", Scope: scope}, s.getWebhook)
	handle(webhooks, call{Route: "PATCH /webhooks/{id}", Summary: "Change a webhook", Scope: scope}, s.changeWebhook)
	handle(webhooks, call{Route: "POST /webhooks/{id}/secret", Summary: "Replace a webhook's secret", Scope: scope}, s.replaceWebhookSecret)
	handle(webhooks, call{
		Route: "POST /webhooks/{id}/test", Summary: "Test a webhook", Scope: scope, Light: true,
		Details: "Posts the event webhook.test once, and waits for the answer.",
	}, s.testWebhook)
	handle(webhooks, call{Route: "DELETE /webhooks/{id}", Summary: "Delete a webhook", Scope: scope, Details: "With its log and its waiting calls."}, s.deleteWebhook)
}

func showWebhook(ctx context.Context, w webhook.Summary) webhookState {
	shown := webhookState{ID: w.ID, Label: w.Label(), Events: w.Events, Enabled: w.Enabled, GoneAt: w.GoneAt, Failing: w.Failing, GivenUp: w.GivenUp}
	if callerOf(ctx).key.Allows(staff.ScopeWebhooks) {
		shown.URL = w.URL
	}
	return shown
}

func (s *server) listWebhooks(ctx context.Context, in *Paging) (*reply[pageOf[webhookState]], error) {
	all, err := webhook.List(ctx, s.Pool)
	show := func(w webhook.Summary) webhookState { return showWebhook(ctx, w) }
	return pageOfAll(all, *in, func(w webhook.Summary) int64 { return w.ID }, show), err
}

func (s *server) getWebhook(ctx context.Context, in *byID) (*reply[webhookState], error) {
	w, err := webhook.Get(ctx, s.Pool, in.ID)
	return &reply[webhookState]{showWebhook(ctx, w)}, err
}

func (s *server) webhookWithSecret(ctx context.Context, id int64, secret string) (*reply[webhookState], error) {
	shown, err := s.getWebhook(ctx, &byID{id})
	shown.Body.Secret = secret
	return shown, err
}

func (s *server) createWebhook(ctx context.Context, in *withBody[newWebhook]) (*reply[webhookState], error) {
	endpoint := webhook.Endpoint{URL: in.Body.URL, Events: in.Body.Events, Enabled: true}
	patch(&endpoint.Enabled, in.Body.Enabled)
	id, secret, err := webhook.Create(ctx, s.Pool, callerOf(ctx).key.Actor(), s.guard, endpoint)
	if err != nil {
		return nil, err
	}
	return s.webhookWithSecret(ctx, id, secret)
}

func (s *server) changeWebhook(ctx context.Context, in *byIDWithBody[webhookChange]) (*reply[webhookState], error) {
	w, err := webhook.Get(ctx, s.Pool, in.ID)
	if err != nil {
		return nil, err
	}
	patch(&w.URL, in.Body.URL)
	patch((*webhookEvents)(&w.Events), in.Body.Events)
	patch(&w.Enabled, in.Body.Enabled)
	if err := webhook.Update(ctx, s.Pool, callerOf(ctx).key.Actor(), s.guard, w.Endpoint); err != nil {
		return nil, err
	}
	return s.getWebhook(ctx, &byID{in.ID})
}

func (s *server) replaceWebhookSecret(ctx context.Context, in *byID) (*reply[webhookState], error) {
	secret, err := webhook.ReplaceSecret(ctx, s.Pool, callerOf(ctx).key.Actor(), in.ID)
	if err != nil {
		return nil, err
	}
	return s.webhookWithSecret(ctx, in.ID, secret)
}

func (s *server) testWebhook(ctx context.Context, in *byID) (*reply[webhookTest], error) {
	answer, err := s.webhooks.Test(ctx, in.ID, time.Now())
	return &reply[webhookTest]{webhookTest{answer.Accepted(), answer.Status, answer.Outcome}}, err
}

func (s *server) deleteWebhook(ctx context.Context, in *byID) (*nothing, error) {
	return nil, webhook.Delete(ctx, s.Pool, callerOf(ctx).key.Actor(), in.ID)
}
