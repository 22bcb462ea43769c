package main

import (
	"context"
	"net/http"
	"time"

	"postlane/internal/bounce"
	"postlane/internal/bounce/intake"
	"postlane/internal/platform/ops"
	"postlane/internal/public/notifications"
	"postlane/internal/sending/deliverability"
	"postlane/internal/ui/bounces"
	"postlane/internal/ui/sending"
)

func (a *app) wireDeliverability() {
	notifications.Mount(a.site, a.DB, a.inbox.Notifications(http.DefaultTransport))
	bounces.Mount(a.admin, a.DB, a.Config)
	sending.Mount(a.admin, a.DB, deliverability.New(a.DB, a.Config, http.DefaultTransport))

	a.jobs = append(a.jobs, ops.Job{
		Name: "pause for bounces", Every: time.Second,
		Step: func(ctx context.Context, _ time.Time) (bool, error) { return false, intake.PauseEndangering(ctx, a.DB) },
	})
	if a.Config.Mailbox.IsSet() {
		a.jobs = append(a.jobs, ops.Job{
			Name: "read the mailbox", Every: 30 * time.Second, Timeout: intake.VisitTimeout + time.Minute,
			Step: a.inbox.Mailbox(a.Config.Mailbox, a.Config.OAuth).Visit,
		})
	}
	if days := a.Config.RetentionDays; days > 0 {
		a.jobs = append(a.jobs, ops.Job{
			Name: "expire bounces", Every: time.Hour,
			Step: func(ctx context.Context, now time.Time) (bool, error) {
				return bounce.Expire(ctx, a.DB, now.AddDate(0, 0, -days))
			},
		})
	}
}
