package api

import (
	"cmp"
	"context"
	"time"

	"postlane/internal/access/staff"
	"postlane/internal/campaign"
	"postlane/internal/campaign/newsletter/post"
	"postlane/internal/platform/link"
	"postlane/internal/platform/locale"
	"postlane/internal/writing/content"
)

type publication struct {
	Titles map[locale.Lang]string `json:"titles,omitempty" doc:"New public titles, by language. They can change after sending too."`
}

type archivedPost struct {
	URL         string    `json:"url"`
	Title       string    `json:"title" doc:"In the campaign's first language, like the excerpt."`
	Excerpt     string    `json:"excerpt"`
	PublishedAt time.Time `json:"published_at"`
}

func (s *server) addPosts(campaigns section) {
	handle(campaigns, call{
		Route: "POST /campaigns/{id}/publish", Summary: "Publish a campaign", Scope: staff.ScopeCampaigns, Heavy: true,
		Details: "Shows it in its brand's archive now, and sends nothing. A draft's later changes stay private until it is published again or sent. " +
			"To withdraw it, set in_archive to false.",
	}, s.publishCampaign)
	handle(campaigns, call{
		Route: "GET /campaigns/{id}/post", Summary: "Get a campaign's post", Scope: staff.ScopeCampaigns, Details: "404 unless the archive shows it.",
	}, s.getPost)
}

func (s *server) publisher() post.Publisher {
	return post.Publisher{DB: s.Pool, Newsletters: s.Newsletters}
}

func (s *server) publishCampaign(ctx context.Context, in *byIDWithBody[*publication]) (*reply[archivedPost], error) {
	titles := cmp.Or(in.Body, &publication{}).Titles
	p, err := s.publisher().Publish(ctx, callerOf(ctx).key.Actor(), in.ID, campaign.AnyRevision, titles)
	if err != nil {
		return nil, err
	}
	return s.showPost(ctx, p)
}

func (s *server) getPost(ctx context.Context, in *byID) (*reply[archivedPost], error) {
	p, err := s.publisher().Current(ctx, in.ID)
	if err != nil {
		return nil, err
	}
	return s.showPost(ctx, p)
}

func (s *server) showPost(ctx context.Context, p post.Post) (*reply[archivedPost], error) {
	brand, err := content.GetBrand(ctx, s.Pool, p.BrandID)
	address := brand.Links(link.New(s.Config.BaseURL, nil)).URL(p.Path())
	return &reply[archivedPost]{archivedPost{address, p.Summaries[0].Title, p.Summaries[0].Excerpt, p.PublishedAt}}, err
}
