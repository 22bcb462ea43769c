package main

import (
	"time"

	"postlane/internal/campaign"
	"postlane/internal/campaign/feed"
	"postlane/internal/campaign/newsletter/post"
	"postlane/internal/campaign/notice"
	"postlane/internal/platform/ops"
	"postlane/internal/public/archive"
	"postlane/internal/ui/campaigns"
	"postlane/internal/ui/posts"
)

func (a *app) wireCampaigns() {
	campaigns.Mount(a.admin, a.DB, a.Config, a.newsletters, a.library)
	archive.Mount(a.site, a.DB, a.Links, a.newsletters)
	publisher := post.Publisher{DB: a.DB, Newsletters: a.newsletters}
	posts.Mount(a.admin, a.DB, a.Links, publisher)
	// The archive's first visitor would do this too, but then has to wait.
	a.jobs = append(a.jobs, ops.Job{Name: "render posts", Every: time.Minute, Step: publisher.Step})

	worker := campaign.Worker{DB: a.DB, Launcher: campaign.Launcher{Config: a.Config}}
	notices := notice.Sender{DB: a.DB, Library: a.library, Links: a.Links}
	a.jobs = append(a.jobs, worker.Jobs(a.Listener)...)
	a.jobs = append(a.jobs, feed.NewService(a.DB, a.Config).Job())
	a.jobs = append(a.jobs, ops.Job{Name: "tell admins of campaigns", Every: 10 * time.Second, Wake: a.Listener.On(campaign.Topic), Step: notices.Step})
}
