package main

// Campaign 27 was an A/B test. The feed is that of Postlane's own archive.

func reportPages() []script {
	return append(gets("/admin/campaigns/", `
		28/readers?who=opened 28/readers?who=clicked 28/readers?who=clicked&link=https://example.org/articles/3 28/readers?who=unsubscribed
		28/readers?who=bounced 27/readers?who=clicked&version=B 28/links.csv 30/ab-test 27/versions/B/preview new/feed`),
		script{call("GET", "/campaigns/28/readers", "")}, script{call("GET", "/feeds", "")})
}

// comparisons count the readers of a test or of a resend.
func comparisons() []script {
	return []script{
		{{route: "GET /admin/campaigns/27?count=1"}}, {call("GET", "/campaigns/27/report", "")},
		{adminForm("/campaigns/28/resend", "subject=Again"), {route: "GET /admin" + newCampaign + "/review?count=1"}, adminForm(newCampaign+"/delete?", "")},
	}
}

func testsAndFeeds() []script {
	const (
		feedForm = "url=$site/archive/feed.xml&every=week&weekday=1&time=07:00&zone=UTC"
		newFeed  = "/feeds/${feeds.id}"
		// Its held reader does not exist, so a winner sends nothing.
		undecided = `
			WITH held AS (INSERT INTO ab_held VALUES (27, 0, '{0}') ON CONFLICT DO NOTHING)
			UPDATE campaigns SET status = 'paused', held = 1, decided_at = NULL WHERE id = 27`
	)
	byPage, byAPI := adminForm("/campaigns/27/winner", "version=B"), call("POST", "/campaigns/27/winner", `{"version": "B"}`)
	byPage.before, byAPI.before = undecided, undecided
	return []script{
		{byPage}, {byAPI},
		{
			call("POST", "/campaigns/28/resend", `{"subject": "Again"}`),
			adminForm(newCampaign+"/ab-test", "revision=${campaigns.revision}&varies=subject&B:subject=Other&share=30&metric=clicked&wait=240"),
			call("DELETE", newCampaign+"?", ""),
		},
		{
			call("POST", "/feeds", `{"url": "$site/archive/feed.xml", "list_ids": [1]}`), call("GET", newFeed, ""), call("PATCH", newFeed, `{"every": "week"}`),
			call("POST", newFeed+"/start", ""), call("POST", newFeed+"/check", ""), call("POST", newFeed+"/stop", ""),
			adminForm(newCampaign+"/feed", feedForm), adminForm(newCampaign+"/feed/start", ""), {route: "GET /admin" + newCampaign},
			adminForm(newCampaign+"/feed/check", ""), adminForm(newCampaign+"/feed/stop", ""),
		},
		{adminForm("/campaigns/new/feed", feedForm)},
	}
}
