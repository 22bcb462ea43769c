package newsletter

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"strings"

	"github.com/jackc/pgx/v5"

	"postlane/internal/campaign"
	"postlane/internal/platform/email"
	"postlane/internal/platform/locale"
	"postlane/internal/platform/problem"
	"postlane/internal/sending/delivery"
	"postlane/internal/transactional"
	"postlane/internal/writing/render"
)

// TestViewPath starts the address of a test mail's web version.
const TestViewPath = "/view/test/"

// testViewLife is how long that address works.
const testViewLife = `interval '7 days'`

// SendTest sends the Preview, with the campaign's attachments, as urgent mail.
// Its web version is a stored copy, since the text may be unsaved.
func (n *Composer) SendTest(ctx context.Context, c campaign.Campaign, lang locale.Lang, contactID int64, to []email.Address) (mailIDs []int64, _ error) {
	alone := c.Draft
	alone.AB = nil // Its other versions may be unfinished.
	if err := campaign.CheckContent(ctx, n.db, alone); err != nil {
		return nil, err
	}
	branding, err := n.library.Current(ctx, n.db)
	if err != nil {
		return nil, err
	}
	token := rand.Text()
	view := branding.Of(c.Audience.BrandID).Brand.Links(n.links).URL(TestViewPath + token)
	e, preview, err := n.preview(ctx, c, lang, contactID, render.Fields{render.FieldViewURL: view})
	if err != nil {
		return nil, err
	}
	if e.senderProblem != nil {
		return nil, e.senderProblem
	}
	attachments, err := n.attachments(ctx, c.ID)
	if err != nil {
		return nil, err
	}
	err = pgx.BeginFunc(ctx, n.db, func(tx pgx.Tx) error {
		_, err := tx.Exec(ctx, `
			WITH expired AS (DELETE FROM test_views WHERE created_at < now() - `+testViewLife+`)
			INSERT INTO test_views (token, contact_id, html) VALUES ($1, nullif($2::bigint, 0), $3)`, token, contactID, preview.HTML)
		if err != nil {
			return fmt.Errorf("store the web version of a test: %w", err)
		}
		mailIDs, err = transactional.Store(ctx, tx, transactional.Message{
			Recipients: to, BrandID: c.Audience.BrandID, From: e.from, ReplyTo: e.replyTo, Language: lang, Priority: delivery.PriorityTransactional,
			Subject: strings.TrimSpace(locale.T(lang, "newsletter.test_subject", "Subject", preview.Subject)),
			HTML:    preview.HTML, Text: preview.Text, Attachments: attachments,
		})
		return err
	})
	return mailIDs, err
}

// ViewTest returns the HTML of the test mail whose address ends in token.
func (n *Composer) ViewTest(ctx context.Context, token string) (html string, err error) {
	err = n.db.QueryRow(ctx, `SELECT html FROM test_views WHERE token = $1 AND created_at >= now() - `+testViewLife, token).Scan(&html)
	if errors.Is(err, pgx.ErrNoRows) {
		return "", problem.NotFound("newsletter.test_view_gone")
	}
	if err != nil {
		return "", fmt.Errorf("read the web version of a test: %w", err)
	}
	return html, nil
}
