package main

import (
	"context"
	"errors"
	"time"

	"postlane/internal/confirmation"
	"postlane/internal/importer"
	"postlane/internal/ops"
	"postlane/internal/public/preferences"
	"postlane/internal/public/subscribe"
	"postlane/internal/ui/audience"
	"postlane/internal/ui/imports"
	"postlane/internal/ui/signupform"
)

func (a *app) wireAudience() {
	subscribe.Mount(a.site, a.DB, a.desk)
	preferences.Mount(a.site, a.DB, a.Links, a.desk)
	audience.Mount(a.admin, a.DB)
	imports.Mount(a.admin, a.DB)
	signupform.Mount(a.admin, a.DB, a.Links)

	a.jobs = append(a.jobs, importer.Job(a.DB, a.Listener.On(importer.Topic)), importer.PreviewJob(a.DB, a.Listener.On(importer.PreviewTopic)))
	a.jobs = append(a.jobs, ops.Job{
		Name: "prune imports and confirmations", Every: time.Hour, Timeout: 5 * time.Minute,
		Step: func(ctx context.Context, now time.Time) (bool, error) {
			return false, errors.Join(importer.Prune(ctx, a.DB, now), confirmation.Prune(ctx, a.DB, now))
		},
	})
}
