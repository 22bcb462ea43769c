package account

import (
	"context"
	"fmt"
	"time"

	"github.com/jackc/pgx/v5"

	"postlane/internal/audience/suppression"
	"postlane/internal/platform/config"
	"postlane/internal/platform/db"
	"postlane/internal/platform/email"
	"postlane/internal/platform/link"
	"postlane/internal/platform/locale"
	"postlane/internal/sending/delivery"
	"postlane/internal/writing/content"
	"postlane/internal/writing/render"
)

// Composer is the delivery.Composer of resets and of invitations.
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

// letter is what the mail of one request says.
type letter struct {
	RequestID           int64
	Closed              bool
	ExpiresAt           time.Time
	OwnLang, PageLang   string
	FirstName, LastName string
	Inviter, Role       string
}

// Compose mints a link for each mail that is still wanted.
func (c *Composer) Compose(ctx context.Context, mails []delivery.Mail) ([]delivery.Draft, error) {
	ids := make([]int64, len(mails))
	for i, mail := range mails {
		ids[i] = mail.SourceID
	}
	letters, err := c.letters(ctx, ids)
	if err != nil {
		return nil, err
	}
	branding, err := c.library.Current(ctx, c.db)
	if err != nil {
		return nil, err
	}
	bounced, err := c.bouncedInvitations(ctx, mails)
	if err != nil {
		return nil, err
	}
	secrets, err := mintLinks(ctx, c.db, ids...)
	if err != nil {
		return nil, err
	}
	drafts := make([]delivery.Draft, len(mails))
	for i, mail := range mails {
		switch l, found := letters[mail.SourceID]; {
		case !found:
			drafts[i].Skip = delivery.Gone
		case l.Closed:
			drafts[i].Skip = delivery.Expired
		case bounced[mail.ID]:
			drafts[i].Skip = delivery.Suppressed
		default:
			branding := branding.Of(mail.BrandID)
			drafts[i].From = branding.Brand.Sender(c.from).Address.Wire()
			drafts[i].Write = func(dst []byte) ([]byte, error) { return c.write(dst, branding, mail, l, secrets[i]) }
		}
	}
	return drafts, nil
}

func (c *Composer) letters(ctx context.Context, requestIDs []int64) (map[int64]letter, error) {
	rows, _ := c.db.Query(ctx, `
		SELECT r.id, r.closed, r.expires_at, coalesce(m.language, c.language), r.language,
			coalesce(m.name, c.first_name), coalesce(c.last_name, ''), r.inviter, coalesce(m.role, '')
		FROM password_requests r
		LEFT JOIN staff m ON m.id = r.staff_id
		LEFT JOIN contacts c ON c.id = r.contact_id
		WHERE r.id = ANY ($1) AND r.email_key = coalesce(m.email_key, c.email_key)`, requestIDs)
	all, err := pgx.CollectRows(rows, pgx.RowToStructByPos[letter])
	if err != nil {
		return nil, fmt.Errorf("load password requests: %w", err)
	}
	byID := make(map[int64]letter, len(all))
	for _, l := range all {
		byID[l.RequestID] = l
	}
	return byID, nil
}

// bouncedInvitations asks nothing for a batch of resets, which no suppression stops.
func (c *Composer) bouncedInvitations(ctx context.Context, mails []delivery.Mail) (map[int64]bool, error) {
	var ids []int64
	var addresses []email.Address
	for _, mail := range mails {
		if address, err := email.Parse(mail.To); err == nil && mail.Kind == delivery.Invitation {
			ids, addresses = append(ids, mail.ID), append(addresses, address)
		}
	}
	bounced := map[int64]bool{}
	if len(ids) == 0 {
		return bounced, nil
	}
	reasons, err := suppression.Blocked(ctx, c.db, suppression.Transactional, addresses...)
	for i, reason := range reasons {
		bounced[ids[i]] = reason != ""
	}
	return bounced, err
}

func (c *Composer) write(dst []byte, branding *content.Branding, mail delivery.Mail, l letter, secret string) ([]byte, error) {
	name, lang := content.Reset, branding.LanguageOf(content.Reset, l.OwnLang, l.PageLang)
	fields := render.Fields{"reset_url": branding.Brand.Links(c.links).URL(ResetPath + secret), "minutes": content.TimeLeft(l.ExpiresAt, time.Minute)}
	if mail.Kind == delivery.Invitation {
		lang = branding.LanguageOf(content.Invitation, l.OwnLang, l.PageLang)
		name, fields = content.Invitation, render.Fields{
			"invitation_url": branding.Brand.Links(c.links).URL(InvitationPath + secret), "days": content.TimeLeft(l.ExpiresAt, day),
			"inviter": l.Inviter, "role": locale.T(lang, "staff.role_"+l.Role),
		}
	}
	return branding.Append(dst, content.Letter{
		Mail: name, Language: lang, Installation: c.from, To: mail.To, Reference: mail.Reference,
		FirstName: l.FirstName, LastName: l.LastName, Fields: fields,
	})
}
