package feed

import (
	"cmp"
	"context"
	"fmt"
	"net/http"
	"strings"
	"time"

	"github.com/jackc/pgx/v5"

	"postlane/internal/access/staff"
	"postlane/internal/audience/segment"
	"postlane/internal/campaign"
	"postlane/internal/platform/config"
	"postlane/internal/platform/db"
	"postlane/internal/platform/locale"
	"postlane/internal/platform/problem"
	"postlane/internal/webhook"
	"postlane/internal/writing/blocks"
	"postlane/internal/writing/document"
	"postlane/internal/writing/render"
)

// Service changes and checks feeds.
type Service struct {
	db       db.Querier
	launcher campaign.Launcher
	guard    webhook.Guard
	client   *http.Client
}

// NewService returns a Service that reaches the addresses which webhooks may.
func NewService(q db.Querier, cfg config.Config) *Service {
	guard := webhook.Guard{AllowPrivate: cfg.WebhooksAllowPrivateTargets}
	return &Service{db: q, launcher: campaign.Launcher{Config: cfg}, guard: guard, client: newClient(guard)}
}

// try returns the settings as they are stored, and what their feed holds now.
// The address of a blog gives way to that of the feed which it names.
func (s *Service) try(ctx context.Context, settings Settings) (_ Settings, found reading, err error) {
	settings.URL = strings.TrimSpace(settings.URL)
	if settings.Zone, err = db.ZoneName(ctx, s.db, settings.Zone); err != nil {
		return settings, found, err
	}
	if err := settings.check(); err != nil {
		return settings, found, err
	}
	found, err = s.fetch(ctx, settings.URL, validators{})
	if p, ok := problem.As(err); ok && p.Arg("Feed") != "" {
		settings.URL = p.Arg("Feed")
		found, err = s.fetch(ctx, settings.URL, validators{})
	}
	return settings, found, err
}

// Create reads a feed, and drafts the template of its mails. Nothing is sent until Start.
func (s *Service) Create(ctx context.Context, settings Settings, audience segment.Audience, lang locale.Lang) (f Feed, err error) {
	d, err := campaign.NewDraft(ctx, s.db, audience)
	if err == nil {
		err = d.Audience.Check(ctx, s.db)
	}
	if err != nil {
		return f, err
	}
	settings, found, err := s.try(ctx, settings)
	if err != nil {
		return f, err
	}
	d.Name, d.Posts = cmp.Or(found.title, Feed{Settings: settings}.Place()), new(found.sample(settings.Every))
	d.Document = document.Of(document.Variant{
		Language: lang, Format: render.Blocks, Subject: "{{ post_title }}", Preheader: "{{ post_summary | truncate: 120 }}", Body: blocks.ForFeed(),
	})
	err = pgx.BeginFunc(ctx, s.db, func(tx pgx.Tx) error {
		id, err := campaign.CreateTemplate(ctx, tx, d)
		if err != nil {
			return err
		}
		_, err = tx.Exec(ctx, `INSERT INTO feeds (id, url, every, day, clock, zone, as_draft) VALUES ($1, $2, $3, $4, $5, $6, $7)`,
			id, settings.URL, settings.Every, settings.Day, settings.Clock, settings.Zone, settings.AsDraft)
		if err != nil {
			return fmt.Errorf("create a feed: %w", err)
		}
		f, err = Get(ctx, tx, id)
		return err
	})
	return f, err
}

// Change stores other settings, also while the feed runs. The posts that a new
// URL has already are not sent. Only a new URL must be readable.
func (s *Service) Change(ctx context.Context, by staff.Actor, id int64, settings Settings, now time.Time) error {
	before, err := Get(ctx, s.db, id)
	if err != nil {
		return err
	}
	settings, found, err := s.try(ctx, settings)
	if fault, ok := problem.As(err); err != nil && (!ok || fault.Field != "url" || settings.URL != before.URL) {
		return err
	}
	return pgx.BeginFunc(ctx, s.db, func(tx pgx.Tx) error {
		f, err := getLocked(ctx, tx, id)
		if err != nil || f.Settings == settings {
			return err
		}
		if f.URL != settings.URL {
			err = f.update(ctx, tx, `has_baseline = false, etag = '', last_modified = '', since = CASE WHEN $2 THEN $3::timestamptz END`, f.Running, now)
		}
		if f.Schedule != settings.Schedule {
			f.DueAt = settings.Next(now)
		}
		if err == nil && found.changed {
			err = campaign.SetSamplePosts(ctx, tx, id, found.sample(settings.Every))
		}
		return cmp.Or(err,
			f.update(ctx, tx, `url = $2, every = $3, day = $4, clock = $5, zone = $6, as_draft = $7`,
				settings.URL, settings.Every, settings.Day, settings.Clock, settings.Zone, settings.AsDraft),
			f.plan(ctx, tx, now, f.DueAt),
			staff.Audit(ctx, tx, by, staff.Changed, "feed.audit_noun", f.Name))
	})
}

// Start lets a feed make mail from the revision of its template that was
// reviewed. After a stop, it goes on with the posts that have come since.
func (s *Service) Start(ctx context.Context, by staff.Actor, id int64, revision int, now time.Time) (changed bool, err error) {
	err = pgx.BeginFunc(ctx, s.db, func(tx pgx.Tx) error {
		f, err := getLocked(ctx, tx, id)
		if err != nil {
			return err
		}
		if changed, err = s.launcher.StartRecurring(ctx, tx, by, id, revision); err != nil || !changed {
			return err
		}
		return cmp.Or(f.update(ctx, tx, `since = coalesce(since, $2), fault = NULL, failing_since = NULL`, now), f.plan(ctx, tx, now, f.Next(now)))
	})
	return changed, err
}

// Stop makes a feed's template a draft again. The mails that it has made go on.
func (s *Service) Stop(ctx context.Context, by staff.Actor, id int64) (changed bool, err error) {
	if _, err := Get(ctx, s.db, id); err != nil {
		return false, err
	}
	return campaign.StopRecurring(ctx, s.db, by, id)
}
