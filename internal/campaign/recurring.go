package campaign

import (
	"context"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"time"

	"postlane/internal/access/staff"
	"postlane/internal/platform/db"
	"postlane/internal/platform/problem"
	"postlane/internal/writing/blocks"
	"postlane/internal/writing/content"
	"postlane/internal/writing/document"
)

// IsTemplate reports whether the campaign is the template of a feed. It is
// never sent itself: while it is Recurring, its feed adds issues that are.
func (c Campaign) IsTemplate() bool { return c.ID != 0 && c.FeedID == c.ID }

// CreateTemplate stores the draft that a feed's issues are copies of, and returns its id.
func CreateTemplate(ctx context.Context, tx db.Querier, d Draft) (int64, error) {
	c, err := Create(ctx, tx, d)
	if err != nil {
		return 0, err
	}
	_, err = change(ctx, tx, `feed_id = id WHERE id = $1`, c.ID)
	return c.ID, err
}

// SetSamplePosts sets the posts with which a template is previewed.
func SetSamplePosts(ctx context.Context, q db.Querier, id int64, sample blocks.Feed) error {
	if _, err := q.Exec(ctx, `UPDATE campaigns SET posts = $2 WHERE id = $1 AND feed_id = id`, id, sample); err != nil {
		return fmt.Errorf("set the posts of campaign %d: %w", id, err)
	}
	return nil
}

// StartRecurring checks the revision of a template that was reviewed, and keeps
// it from being edited, so that no issue is a copy of half-typed work.
func (l Launcher) StartRecurring(ctx context.Context, q db.Querier, by staff.Actor, id int64, revision int) (changed bool, err error) {
	return audited(ctx, q, by, staff.Scheduled, id, func(tx db.Querier) (bool, error) {
		c, err := getLocked(ctx, tx, id)
		switch {
		case err != nil || c.Status == Recurring:
			return false, err
		case revision != AnyRevision && revision != c.Revision:
			return false, problem.Conflict("campaign.changed_since_review")
		}
		if err := l.Check(ctx, tx, c); err != nil {
			return false, err
		}
		return transition{from: []Status{Drafting}, set: `status = 'recurring'`, and: `feed_id = id`}.apply(ctx, tx, id)
	})
}

// StopRecurring makes a template a draft again.
func StopRecurring(ctx context.Context, q db.Querier, by staff.Actor, id int64) (changed bool, err error) {
	return transition{from: []Status{Recurring}, set: `status = 'draft'`, done: []Status{Drafting}}.applyAs(ctx, q, by, staff.Paused, id)
}

// Issue is one mail of a feed.
type Issue struct {
	Posts   []blocks.Post // At least one.
	At      time.Time
	Zone    string
	AsDraft bool
}

// AddIssue copies a template into an ordinary campaign. Unless that is left as a
// draft it is scheduled, and so gets the checks of any campaign when it starts.
func (l Launcher) AddIssue(ctx context.Context, tx db.Querier, templateID int64, issue Issue) error {
	template, err := Get(ctx, tx, templateID)
	if err != nil {
		return err
	}
	d, title := template.Draft, issue.Posts[0].Title
	d.Name, d.Posts = fmt.Sprintf("%.*s", MaxName, d.Name+" · "+title), &blocks.Feed{Title: d.Posts.Title, Posts: issue.Posts}
	d.InArchive = d.InArchive && !l.RepeatsArchive(d)
	if d.UTMCampaign == "" {
		d.UTMCampaign = asTag(title)
	}
	c, err := Create(ctx, tx, d)
	if err != nil {
		return err
	}
	if err := copyAttachments(ctx, tx, templateID, c.ID); err != nil {
		return err
	}
	if issue.AsDraft {
		_, err = change(ctx, tx, `feed_id = $2 WHERE id = $1`, c.ID, templateID)
	} else {
		_, err = change(ctx, tx, `feed_id = $2, status = 'scheduled', scheduled_at = $3, schedule_zone = $4 WHERE id = $1`, c.ID, templateID, issue.At, issue.Zone)
	}
	return err
}

// archivePost matches the address of a post in any brand's archive, after the base URL.
var archivePost = regexp.MustCompile(`^(` + content.BrandsPath + `[^/]+)?/archive/`)

// RepeatsArchive reports whether a feed's mail shows posts of this Postlane's own archive.
// Such a mail stays out of the archive: it would be the feed's next post, for ever.
func (l Launcher) RepeatsArchive(d Draft) bool {
	return d.Posts != nil && slices.ContainsFunc(d.Posts.Posts, func(post blocks.Post) bool {
		path, isOwn := strings.CutPrefix(post.URL, l.Config.BaseURL.String())
		return isOwn && archivePost.MatchString(path)
	})
}

// showsPosts finds the block for posts in a cleaned document, or a field of a post in Liquid.
var showsPosts = regexp.MustCompile(`"type":"posts"|(?:\{[{%][^}]*\b|data-field=\\")post(?:s|_[a-z]+)\b`)

// checkPosts refuses a template that would send the same mail for every post.
func (c Campaign) checkPosts() error {
	for i, v := range c.Variants {
		if c.IsTemplate() && !showsPosts.MatchString(v.Body) {
			return problem.Invalid(document.Field("body", i), "feed.shows_no_posts", "Tag", "{{ posts }}")
		}
	}
	return nil
}
