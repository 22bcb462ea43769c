package main

import (
	"time"

	"postlane/internal/campaign/tracking"
	"postlane/internal/platform/ops"
	"postlane/internal/public/mailed"
	"postlane/internal/ui/design"
	"postlane/internal/ui/languages"
)

func (a *app) wireDesign() {
	design.Mount(a.admin, a.DB, a.library, a.Links, a.Config.From)
	languages.Mount(a.admin, a.DB)

	recorder := tracking.NewRecorder(a.DB)
	mailed.Mount(a.site, a.DB, tracking.NewLinks(a.Links, a.Signer), recorder)
	a.jobs = append(a.jobs, ops.Job{Name: "count opens and clicks", Every: time.Second, Step: recorder.Count})
}
