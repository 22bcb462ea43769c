package main

import (
	"context"

	"postlane/internal/campaign/tracking"
	"postlane/internal/public/mailed"
	"postlane/internal/ui/design"
	"postlane/internal/ui/languages"
)

func (a *app) wireDesign() {
	design.Mount(a.admin, a.DB, a.library, a.Links, a.Config.From)
	languages.Mount(a.admin, a.DB)

	recorder := tracking.NewRecorder(a.DB)
	mailed.Mount(a.site, a.DB, tracking.NewLinks(a.Links, a.Signer), recorder)
	a.starts = append(a.starts, func(ctx context.Context) error {
		a.Go(func() error { recorder.Run(ctx, a.Log); return nil })
		return nil
	})
}
