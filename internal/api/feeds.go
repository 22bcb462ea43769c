package api

import (
	"context"
	"net/http"
	"time"

	"postlane/internal/access/staff"
	"postlane/internal/audience/segment"
	"postlane/internal/campaign"
	"postlane/internal/campaign/feed"
	"postlane/internal/platform/locale"
)

// FeedSettings is embedded in the bodies that hold them. In a request, a missing field keeps its value.
type FeedSettings struct {
	URL     *string      `json:"url,omitempty" example:"https://blog.example.org/feed.xml" doc:"Of an RSS or Atom feed."`
	Every   *feed.Period `json:"every,omitempty" enum:"post,day,week,month" doc:"A mail for each post, which is the default, or a digest."`
	Day     *int         `json:"day,omitempty" doc:"Of a weekly digest, from 1 for Monday, or of a monthly one. By default 1."`
	Time    *string      `json:"time,omitempty" doc:"Of a digest. By default 08:00."`
	Zone    *string      `json:"zone,omitempty" doc:"By default UTC."`
	AsDraft *bool        `json:"as_draft,omitempty" doc:"Each mail is left as a draft."`
}

func (w FeedSettings) over(s feed.Settings) feed.Settings {
	patch(&s.URL, w.URL)
	patch(&s.Every, w.Every)
	patch(&s.Day, w.Day)
	patch(&s.Clock, w.Time)
	patch(&s.Zone, w.Zone)
	patch(&s.AsDraft, w.AsDraft)
	return s
}

type newFeed struct {
	FeedSettings
	ListIDs []int64 `json:"list_ids,omitempty" maxItems:"1000"`
}

type feedState struct {
	ID int64 `json:"id" doc:"Also that of the campaign which is its template."`
	FeedSettings
	Name         string    `json:"name"`
	Running      bool      `json:"running"`
	Waiting      int64     `json:"waiting" doc:"New posts that are in no mail yet."`
	CheckedAt    time.Time `json:"checked_at,omitzero" doc:"The last look that succeeded."`
	NextDigestAt time.Time `json:"next_digest_at,omitzero"`
	Error        string    `json:"error,omitempty" doc:"Why the last look failed."`
	FailingSince time.Time `json:"failing_since,omitzero"`
}

func showFeed(f feed.Feed, lang locale.Lang) feedState {
	shown := feedState{
		ID: f.ID, FeedSettings: FeedSettings{&f.URL, &f.Every, &f.Day, &f.Clock, &f.Zone, &f.AsDraft},
		Name: f.Name, Running: f.Running, Waiting: f.Waiting, CheckedAt: f.CheckedAt, FailingSince: f.FailingSince,
	}
	if f.Running {
		shown.NextDigestAt = f.DueAt
	}
	if f.Fault != nil {
		shown.Error = f.Fault.Text(lang)
	}
	return shown
}

type feedCalls struct {
	*server
	feeds *feed.Service
}

func (s *server) addFeeds() {
	feeds := s.section("Feeds", "Campaigns that recur with the posts of an RSS or Atom feed. A feed has the id of the campaign that is its template: "+
		"change, preview and delete that like any draft. GET /campaigns?feed_id= lists its mails.")
	const scope = staff.ScopeCampaigns
	f := feedCalls{s, feed.NewService(s.Pool, s.Config)}
	handle(feeds, call{Route: "GET /feeds", Summary: "List feeds", Scope: scope}, f.list)
	handle(feeds, call{
		Route: "POST /feeds", Summary: "Create a feed", Scope: scope, Status: http.StatusCreated,
		Details: "Reads the feed at url, and drafts a template that shows its posts. Nothing is sent until it is started.",
	}, f.create)
	handle(feeds, call{Route: "GET /feeds/{id}", Summary: "Get a feed", Scope: scope}, f.get)
	handle(feeds, call{Route: "PATCH /feeds/{id}", Summary: "Change a feed", Scope: scope}, f.change)
	handle(feeds, call{Route: "POST /feeds/{id}/start", Summary: "Start a feed", Scope: scope, Heavy: true, Details: "The posts that it has already are not sent."},
		func(ctx context.Context, in *byID) (*reply[feedState], error) {
			_, err := f.feeds.Start(ctx, callerOf(ctx).key.Actor(), in.ID, campaign.AnyRevision, time.Now())
			return f.after(ctx, in.ID, err)
		})
	handle(feeds, call{Route: "POST /feeds/{id}/stop", Summary: "Stop a feed", Scope: scope, Details: "Its template is a draft again."},
		func(ctx context.Context, in *byID) (*reply[feedState], error) {
			_, err := f.feeds.Stop(ctx, callerOf(ctx).key.Actor(), in.ID)
			return f.after(ctx, in.ID, err)
		})
	handle(feeds, call{Route: "POST /feeds/{id}/check", Summary: "Look at a feed now", Scope: scope, Details: "For a site that has just published a post."},
		func(ctx context.Context, in *byID) (*reply[feedState], error) {
			_, err := f.feeds.Check(ctx, in.ID, time.Now())
			return f.after(ctx, in.ID, err)
		})
}

func (f feedCalls) list(ctx context.Context, in *Paging) (*reply[pageOf[feedState]], error) {
	all, err := feed.List(ctx, f.Pool)
	lang := callerOf(ctx).lang()
	return pageOfAll(all, *in, func(f feed.Feed) int64 { return f.ID }, func(f feed.Feed) feedState { return showFeed(f, lang) }), err
}

func (f feedCalls) get(ctx context.Context, in *byID) (*reply[feedState], error) {
	found, err := feed.Get(ctx, f.Pool, in.ID)
	return &reply[feedState]{showFeed(found, callerOf(ctx).lang())}, err
}

// after answers a change with the feed, unless it has failed.
func (f feedCalls) after(ctx context.Context, id int64, err error) (*reply[feedState], error) {
	if err != nil {
		return nil, err
	}
	return f.get(ctx, &byID{id})
}

func (f feedCalls) create(ctx context.Context, in *withBody[newFeed]) (*reply[feedState], error) {
	created, err := f.feeds.Create(ctx, in.Body.over(feed.Settings{Schedule: feed.NewSchedule("UTC")}), segment.Audience{ListIDs: in.Body.ListIDs}, locale.English)
	return f.after(ctx, created.ID, err)
}

func (f feedCalls) change(ctx context.Context, in *byIDWithBody[FeedSettings]) (*reply[feedState], error) {
	stored, err := feed.Get(ctx, f.Pool, in.ID)
	if err != nil {
		return nil, err
	}
	return f.after(ctx, in.ID, f.feeds.Change(ctx, callerOf(ctx).key.Actor(), in.ID, in.Body.over(stored.Settings), time.Now()))
}
