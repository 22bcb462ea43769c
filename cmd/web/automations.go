package main

import (
	"context"
	"time"

	"postlane/internal/automation"
	"postlane/internal/platform/ops"
	"postlane/internal/ui/automations"
)

func (a *app) wireAutomations() {
	automations.Mount(a.admin, a.DB, a.Config, a.newsletters, a.library)
	a.jobs = append(a.jobs, automation.Worker{DB: a.DB}.Jobs()...)
	if days := a.Config.RetentionDays; days > 0 {
		a.jobs = append(a.jobs, ops.Job{
			Name: "expire events", Every: time.Hour,
			Step: func(ctx context.Context, now time.Time) (bool, error) {
				return automation.Prune(ctx, a.DB, now.AddDate(0, 0, -days))
			},
		})
	}
}
