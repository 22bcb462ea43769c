package main

import (
	"context"
	"time"

	"postlane/internal/access/staff"
	"postlane/internal/api"
	"postlane/internal/platform/ops"
	"postlane/internal/submission"
	"postlane/internal/transactional"
	"postlane/internal/ui/templates"
	"postlane/internal/ui/webhooks"
	"postlane/internal/webhook"
)

// wireApplications connects what applications use: the API, SMTP submission
// and webhooks, with their admin pages.
func (a *app) wireApplications() error {
	keys := staff.NewKeys(a.Sending)
	messages := transactional.NewIntake(a.Sending)
	renderer := transactional.NewRenderer(a.Sending, a.library)
	guard := webhook.Guard{AllowPrivate: a.Config.WebhooksAllowPrivateTargets}
	sender := webhook.NewSender(a.DB, guard)
	cleanup, laterCleanup := &transactional.Cleanup{DB: a.Sending}, &transactional.Cleanup{DB: a.Sending, ForLater: true}

	a.jobs = append(a.jobs,
		ops.Job{Name: "message cleanup", Every: 10 * time.Second, Step: cleanup.Step},
		ops.Job{Name: "scheduled message cleanup", Every: 10 * time.Minute, Step: laterCleanup.Step},
		ops.Job{Name: "idempotency keys", Every: time.Hour, Step: func(ctx context.Context, now time.Time) (bool, error) {
			return transactional.PruneKeys(ctx, a.DB, now)
		}},
		ops.Job{Name: "webhook log", Every: time.Hour, Step: func(ctx context.Context, now time.Time) (bool, error) {
			return webhook.Prune(ctx, a.DB, now)
		}},
	)
	a.starts = append(a.starts, func(ctx context.Context) error {
		a.Go(func() error { sender.Run(ctx, a.Log); return nil })
		if a.Config.SubmissionListen == "" {
			return nil
		}
		server, err := submission.Listen(ctx, a.Config, keys, messages, a.budget, a.Log)
		if err == nil {
			a.Go(func() error { return server.Serve(ctx) })
		}
		return err
	})

	templates.Mount(a.admin, a.DB, renderer, a.library, a.Links, a.Config.From)
	webhooks.Mount(a.admin, a.DB, guard, sender)
	return api.Mount(a.site, api.Services{
		Pool: a.DB, Config: a.Config, Log: a.Log,
		Keys: keys, Intake: messages, Templates: renderer, Library: a.library, Inbox: a.inbox,
		Newsletters: a.newsletters, Confirmations: a.confirmations,
	})
}
