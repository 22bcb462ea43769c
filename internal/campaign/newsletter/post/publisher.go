package post

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/jackc/pgx/v5"

	"postlane/internal/access/staff"
	"postlane/internal/campaign"
	"postlane/internal/campaign/newsletter"
	"postlane/internal/platform/db"
	"postlane/internal/platform/locale"
	"postlane/internal/platform/memory"
	"postlane/internal/platform/problem"
	"postlane/internal/writing/document"
	"postlane/internal/writing/plaintext"
)

// maxSlug is in characters, before any number that tells two posts apart.
const maxSlug = 70

// Publisher renders and stores posts.
type Publisher struct {
	DB          db.Querier
	Newsletters *newsletter.Composer
}

// Step renders one sent campaign whose post is missing or out of date.
func (p Publisher) Step(ctx context.Context, _ time.Time) (more bool, err error) {
	var id int64
	err = p.DB.QueryRow(ctx, `
		SELECT c.id FROM campaigns c LEFT JOIN posts p ON p.campaign_id = c.id
		WHERE `+wanted+` AND c.started_at IS NOT NULL
		  AND (p.revision IS DISTINCT FROM c.revision OR NOT by_hand AND published_at <> c.started_at)
		ORDER BY c.started_at, c.id LIMIT 1`).Scan(&id)
	if errors.Is(err, pgx.ErrNoRows) {
		return false, nil
	}
	if err != nil {
		return false, fmt.Errorf("look for campaigns to publish: %w", err)
	}
	if err := memory.Need(ctx, memory.Heavy); err != nil {
		return false, err
	}
	c, err := campaign.Get(ctx, p.DB, id)
	if err != nil {
		return false, err
	}
	texts, err := p.render(ctx, c)
	// A campaign whose Liquid fails without a reader's fields must not stop the other posts.
	if _, needsAReader := problem.As(err); err != nil && !needsAReader {
		return false, err
	}
	return true, pgx.BeginFunc(ctx, p.DB, func(tx pgx.Tx) error { return store(ctx, tx, c, texts) })
}

// CatchUp repeats Step until every post is up to date.
func (p Publisher) CatchUp(ctx context.Context) error {
	for {
		if more, err := p.Step(ctx, time.Now()); err != nil || !more {
			return err
		}
	}
}

// Current returns a campaign's post, which it renders first if that is due. The
// problem is of the kind NotFound if the archive does not show the campaign.
func (p Publisher) Current(ctx context.Context, id int64) (Post, error) {
	if err := p.CatchUp(ctx); err != nil {
		return Post{}, err
	}
	return of(ctx, p.DB, id)
}

// Publish shows a campaign in the archive now, and sends nothing. Revision is
// the one that the publisher has seen, or campaign.AnyRevision. Titles, which
// may be empty, replace the public titles of their languages.
func (p Publisher) Publish(ctx context.Context, by staff.Actor, id int64, revision int, titles map[locale.Lang]string) (Post, error) {
	c, err := campaign.Get(ctx, p.DB, id)
	switch {
	case err != nil:
		return Post{}, err
	case !CanPublish(c):
		return Post{}, problem.Conflict("post.cannot_publish")
	case revision != campaign.AnyRevision && revision != c.Revision:
		return Post{}, problem.Conflict("campaign.changed_since_review")
	}
	if err := retitle(c.Variants, titles); err != nil {
		return Post{}, err
	}
	if !c.Started() {
		if err := campaign.CheckContent(ctx, p.DB, c.Draft); err != nil {
			return Post{}, err
		}
	}
	texts, err := p.render(ctx, c)
	if err != nil {
		return Post{}, err
	}
	err = pgx.BeginFunc(ctx, p.DB, func(tx pgx.Tx) (err error) {
		if c.Revision, err = campaign.MarkPublished(ctx, tx, by, c); err != nil {
			return err
		}
		return store(ctx, tx, c, texts)
	})
	if err != nil {
		return Post{}, err
	}
	return of(ctx, p.DB, id)
}

func retitle(variants []document.Variant, titles map[locale.Lang]string) error {
	for lang, title := range titles {
		i := slices.IndexFunc(variants, func(v document.Variant) bool { return v.Language == lang })
		if i < 0 {
			return problem.Invalid("titles", "post.no_such_language", "Language", string(lang))
		}
		variants[i].Title = strings.TrimSpace(title)
		if err := document.CheckLine("title."+string(lang), variants[i].Title, document.MaxLine); err != nil {
			return err
		}
	}
	return nil
}

// CanPublish is false for a cancelled campaign, and for one that stands for many mails.
func CanPublish(c campaign.Campaign) bool {
	return c.Status == campaign.Drafting || c.Status == campaign.Scheduled || c.Started() && c.Status != campaign.Cancelled
}

// text is a post in one language.
type text struct {
	Summary
	Body
}

func (p Publisher) render(ctx context.Context, c campaign.Campaign) ([]text, error) {
	c = c.AsPost()
	mails, err := p.Newsletters.ForArchive(ctx, c)
	if err != nil {
		return nil, err
	}
	texts := make([]text, len(mails))
	for i, mail := range mails {
		if texts[i], err = fromMail(mail, c.Variants[i]); err != nil {
			return nil, err
		}
	}
	return texts, nil
}

// store leaves a post alone that another process has made from a later revision.
func store(ctx context.Context, tx pgx.Tx, c campaign.Campaign, texts []text) error {
	summaries, bodies, stylesheets := []Summary{}, []string{}, []string{}
	for _, t := range texts {
		summaries, bodies, stylesheets = append(summaries, t.Summary), append(bodies, t.HTML), append(stylesheets, t.Stylesheet)
	}
	var title string
	if len(texts) > 0 {
		title = texts[0].Title
	}
	slug, err := takeSlug(ctx, tx, c, title)
	if err != nil {
		return err
	}
	_, err = tx.Exec(ctx, `
		INSERT INTO posts AS old (campaign_id, brand_id, revision, by_hand, slug, published_at, summaries, bodies, stylesheets)
		VALUES ($1, $2, $3, $4, $5, $6, $7, $8, $9)
		ON CONFLICT (campaign_id) DO UPDATE SET brand_id = $2, revision = $3, by_hand = old.by_hand OR $4, slug = $5,
			published_at = CASE WHEN old.by_hand THEN old.published_at ELSE $6 END, updated_at = now(),
			summaries = $7, bodies = $8, stylesheets = $9
		WHERE old.revision <= $3`,
		c.ID, c.Audience.BrandID, c.Revision, !c.Started(), slug, cmp.Or(c.StartedAt, time.Now()), summaries, bodies, stylesheets)
	if err != nil {
		return fmt.Errorf("store post %d: %w", c.ID, err)
	}
	return nil
}

// takeSlug makes a slug from the title. If another post has or had it, a number follows.
func takeSlug(ctx context.Context, tx pgx.Tx, c campaign.Campaign, title string) (string, error) {
	base := plaintext.Slug(title, maxSlug)
	if strings.Trim(base, "0123456789") == "" { // A bare number would be a campaign's id.
		base = "post-" + cmp.Or(base, strconv.FormatInt(c.ID, 10))
	}
	for { // Another post may take the same slug at this moment.
		var slug string
		var owner int64
		err := tx.QueryRow(ctx, `
			WITH taken AS (SELECT slug FROM post_slugs WHERE brand_id = $1 AND starts_with(slug, $2) AND campaign_id <> $3)
			INSERT INTO post_slugs AS old (brand_id, slug, campaign_id)
			SELECT $1, slug, $3 FROM generate_series(1, (SELECT count(*) + 1 FROM taken)) n, concat($2, '-' || nullif(n, 1)) slug
			WHERE slug NOT IN (TABLE taken) ORDER BY n LIMIT 1
			ON CONFLICT (brand_id, slug) DO UPDATE SET campaign_id = old.campaign_id RETURNING slug, campaign_id`,
			c.Audience.BrandID, base, c.ID).Scan(&slug, &owner)
		if err != nil {
			return "", fmt.Errorf("take a slug for post %d: %w", c.ID, err)
		}
		if owner == c.ID {
			return slug, nil
		}
	}
}
