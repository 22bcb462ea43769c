package confirmation

import (
	"context"
	"fmt"
	"time"

	"github.com/jackc/pgx/v5"

	"postlane/internal/platform/config"
	"postlane/internal/platform/db"
	"postlane/internal/platform/link"
	"postlane/internal/platform/locale"
	"postlane/internal/platform/token"
	"postlane/internal/sending/delivery"
	"postlane/internal/writing/content"
	"postlane/internal/writing/render"
)

// Composer is the delivery.Composer of the kind Confirmation.
type Composer struct {
	db      db.Querier
	from    config.Sender
	links   link.Builder
	library *content.Library
}

// NewComposer returns a Composer that writes in the name of each mail's brand.
func NewComposer(q db.Querier, cfg config.Config, links link.Builder, library *content.Library) *Composer {
	return &Composer{db: q, from: cfg.From, links: links, library: library}
}

// letter is what one mail says.
type letter struct {
	Position                      int // in the batch
	Purpose                       Purpose
	FirstName, LastName, Language string
	Lists                         []string
}

// Compose mints a link for each mail whose request is still stored. No
// suppression stops these mails: they are how a person comes back. A contact
// gets it in their own language, and anybody else in that of their request.
func (c *Composer) Compose(ctx context.Context, mails []delivery.Mail) ([]delivery.Draft, error) {
	branding, err := c.library.Current(ctx, c.db)
	if err != nil {
		return nil, err
	}
	drafts, secrets := make([]delivery.Draft, len(mails)), make([]string, len(mails))
	ids, hashes := make([]int64, len(mails)), make([][]byte, len(mails))
	for i, mail := range mails {
		drafts[i].Skip, secrets[i] = delivery.Gone, token.New()
		ids[i], hashes[i] = mail.SourceID, token.Hash(secrets[i])
	}
	rows, _ := c.db.Query(ctx, `
		WITH wanted AS (
			SELECT mail.position, mail.hash, c.* FROM unnest($1::bigint[], $2::bytea[]) WITH ORDINALITY AS mail (id, hash, position)
			JOIN confirmations c ON c.id = mail.id
		), minted AS (
			INSERT INTO confirmation_links (hash, confirmation_id) SELECT hash, id FROM wanted
		)
		SELECT position - 1, purpose, first_name, last_name,
		       coalesce((SELECT nullif(language, '') FROM contacts WHERE email_key = wanted.email_key), language),
		       ARRAY(SELECT name FROM lists WHERE lists.id = ANY (list_ids) ORDER BY name)
		FROM wanted`, ids, hashes)
	letters, err := pgx.CollectRows(rows, pgx.RowToStructByPos[letter])
	if err != nil {
		return nil, fmt.Errorf("mint confirmation links: %w", err)
	}
	for _, l := range letters {
		branding := branding.Of(mails[l.Position].BrandID)
		drafts[l.Position] = delivery.Draft{From: branding.Brand.Sender(c.from).Address.Wire(), Write: func(dst []byte) ([]byte, error) {
			return c.write(dst, branding, mails[l.Position], l, branding.Brand.Links(c.links).URL(l.Purpose.Path()+secrets[l.Position]))
		}}
	}
	return drafts, nil
}

func (c *Composer) write(dst []byte, branding *content.Branding, mail delivery.Mail, l letter, url string) ([]byte, error) {
	name, fields := content.Confirmation, render.Fields{"confirm_url": url, "lists": l.Lists}
	if l.Purpose == Access {
		name, fields = content.Preferences, render.Fields{"preferences_url": url, "minutes": content.TimeLeft(mail.ExpiresAt, time.Minute)}
	}
	return branding.Append(dst, content.Letter{
		Mail: name, Language: locale.Lang(l.Language), Installation: c.from, To: mail.To, Reference: mail.Reference,
		FirstName: l.FirstName, LastName: l.LastName, Fields: fields,
	})
}
