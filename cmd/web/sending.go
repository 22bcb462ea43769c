package main

import (
	"context"

	"postlane/internal/queue"
	"postlane/internal/sending/outbox"
	"postlane/internal/sending/presence"
	"postlane/internal/sending/status"
	"postlane/internal/ui/operations"
)

func (a *app) wireSending() {
	box := outbox.New(a.Sending, queue.New(a.Config), a.Log)
	a.jobs = append(a.jobs, box.Jobs(a.Listener)...)
	a.jobs = append(a.jobs, status.Housekeeping(a.DB, a.Config.RetentionDays)...)
	a.starts = append(a.starts, func(ctx context.Context) error {
		return a.StartHeartbeat(ctx, presence.Self(presence.Web), func() presence.Report {
			return presence.Report{BrokerFault: box.Fault()}
		})
	})

	a.admin.Banner = a.monitor.Banner
	a.Metrics.Watch(a.monitor.Gauges)
	operations.Mount(a.admin, a.DB, a.monitor)
}
