package main

import (
	"context"
	"errors"
	"time"

	"postlane/internal/audience/confirmation"
	"postlane/internal/audience/importer"
	"postlane/internal/platform/ops"
	"postlane/internal/public/preferences"
	"postlane/internal/public/subscribe"
	"postlane/internal/ui/audience"
	"postlane/internal/ui/forms"
	"postlane/internal/ui/imports"
	"postlane/internal/usage"
)

func (a *app) wireAudience() {
	views := subscribe.Mount(a.site, a.DB, a.confirmations)
	preferences.Mount(a.site, a.DB, a.Links, a.confirmations)
	audience.Mount(a.admin, a.DB)
	imports.Mount(a.admin, a.DB)
	forms.Mount(a.admin, a.DB, a.Links)

	a.jobs = append(a.jobs, importer.Job(a.DB, a.Listener.On(importer.Topic)), importer.PreviewJob(a.DB, a.Listener.On(importer.PreviewTopic)))
	a.jobs = append(a.jobs, ops.Job{
		Name: "store the forms' views", Every: 2 * time.Second, Timeout: time.Minute,
		Step: func(ctx context.Context, now time.Time) (bool, error) { return false, views.Store(ctx, a.DB, now) },
	}, ops.Job{
		Name: "finish changes that were cut off", Every: 2 * time.Second, Timeout: time.Hour,
		Step: func(ctx context.Context, _ time.Time) (bool, error) { return usage.ResumeTask(ctx, a.DB) },
	}, ops.Job{
		Name: "prune imports and confirmations", Every: time.Hour, Timeout: 5 * time.Minute,
		Step: func(ctx context.Context, now time.Time) (bool, error) {
			return false, errors.Join(importer.Prune(ctx, a.DB, now), confirmation.Prune(ctx, a.DB, now))
		},
	})
}
