// Package post keeps the public archive: campaigns as web pages, without any
// reader's data.
//
// A post is a stored copy, rendered once. That of a sent campaign follows its
// corrections. That of a draft changes only when someone publishes it again, so
// work in progress stays private.
package post

import (
	"context"
	"errors"
	"fmt"
	"net/url"
	"strconv"
	"time"

	"github.com/jackc/pgx/v5"

	"postlane/internal/platform/db"
	"postlane/internal/platform/locale"
	"postlane/internal/platform/problem"
	"postlane/internal/writing/document"
)

// ArchivePath is the front page of a brand's archive.
const ArchivePath = "/archive"

// Post is a published campaign, without its bodies.
type Post struct {
	CampaignID             int64
	BrandID                int64
	Revision               int // Of the campaign that it was made from.
	Slug                   string
	PublishedAt, UpdatedAt time.Time
	Summaries              []Summary // One for each language, the fallback first.
}

// Summary is what listings and other sites show of a post.
type Summary struct {
	Language locale.Lang `json:"language"`
	Title    string      `json:"title"`
	Excerpt  string      `json:"excerpt"`
	Picture  string      `json:"picture,omitempty"` // An absolute address.
}

// Body is a post's text in one language. It holds no script and no form.
type Body struct {
	HTML string
	// Stylesheet is empty unless the post has a design of its own. It is one
	// rule for the class "pub-design", with the design's rules nested in it.
	Stylesheet string
}

// Path is the post's address within its brand.
func (p Post) Path() string { return ArchivePath + "/" + url.PathEscape(p.Slug) }

// PermanentPath is an address that no change of title affects.
func (p Post) PermanentPath() string { return ArchivePath + "/" + strconv.FormatInt(p.CampaignID, 10) }

// Summary returns the one in the language that suits lang.
func (p Post) Summary(lang locale.Lang) Summary { return p.Summaries[p.index(lang)] }

func (p Post) index(lang locale.Lang) int {
	var languages document.Document
	for _, s := range p.Summaries {
		languages.Variants = append(languages.Variants, document.Variant{Language: s.Language})
	}
	return languages.VariantIndex(lang)
}

// Body reads the text in the language that suits lang.
func (p Post) Body(ctx context.Context, q db.Querier, lang locale.Lang) (b Body, err error) {
	err = q.QueryRow(ctx, `SELECT bodies[$2], stylesheets[$2] FROM posts WHERE campaign_id = $1 AND bodies[$2] IS NOT NULL`,
		p.CampaignID, p.index(lang)+1).Scan(&b.HTML, &b.Stylesheet)
	if errors.Is(err, pgx.ErrNoRows) {
		return b, errMissing()
	}
	if err != nil {
		return b, fmt.Errorf("read the text of post %d: %w", p.CampaignID, err)
	}
	return b, nil
}

// errMissing answers alike for a draft, another brand's post and an unknown id, so
// that a visitor cannot tell which exist.
func errMissing() error { return problem.NotFound("archive.missing") }

// wanted holds for a campaign "c" that is meant to be public.
const wanted = `c.in_archive AND c.status <> 'cancelled'`

func selectShown(ctx context.Context, q db.Querier, clauses string, args ...any) ([]Post, error) {
	rows, _ := q.Query(ctx, `
		SELECT campaign_id, p.brand_id, p.revision, slug, published_at, p.updated_at, summaries
		FROM posts p JOIN campaigns c ON c.id = campaign_id
		WHERE `+wanted+` AND (by_hand OR c.started_at IS NOT NULL) AND summaries <> '[]' AND `+clauses, args...)
	posts, err := pgx.CollectRows(rows, pgx.RowToStructByPos[Post])
	if err != nil {
		return nil, fmt.Errorf("read posts: %w", err)
	}
	return posts, nil
}

// Latest returns a page of a brand's posts, the latest first.
func Latest(ctx context.Context, q db.Querier, brandID int64, offset, limit int) ([]Post, error) {
	return selectShown(ctx, q, `p.brand_id = $1 ORDER BY published_at DESC, campaign_id DESC OFFSET $2 LIMIT $3`, brandID, offset, limit)
}

// Find returns the post of a brand that has or had this slug, or whose campaign has this id.
func Find(ctx context.Context, q db.Querier, brandID int64, slugOrID string) (Post, error) {
	id, _ := strconv.ParseInt(slugOrID, 10, 64) // No slug is a number.
	return only(selectShown(ctx, q, `
		p.brand_id = $1 AND campaign_id = coalesce((SELECT campaign_id FROM post_slugs WHERE brand_id = $1 AND slug = $2), $3)`,
		brandID, slugOrID, id))
}

// Containing returns the posts of all brands that have a text, such as an image's name, in their HTML.
func Containing(ctx context.Context, q db.Querier, text string) ([]Post, error) {
	return selectShown(ctx, q, `strpos(array_to_string(p.bodies, ' '), $1) > 0 ORDER BY campaign_id`, text)
}

func of(ctx context.Context, q db.Querier, campaignID int64) (Post, error) {
	return only(selectShown(ctx, q, `campaign_id = $1`, campaignID))
}

func only(posts []Post, err error) (Post, error) {
	if err != nil {
		return Post{}, err
	}
	if len(posts) == 0 {
		return Post{}, errMissing()
	}
	return posts[0], nil
}

// ChangedAt returns when anything that an archive's pages show last changed.
func ChangedAt(ctx context.Context, q db.Querier) (at time.Time, err error) {
	if err := q.QueryRow(ctx, `SELECT changed_at FROM archive_version`).Scan(&at); err != nil {
		return at, fmt.Errorf("read the archive's version: %w", err)
	}
	return at, nil
}
