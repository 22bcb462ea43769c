// Package notice tells the admins by mail that a campaign has finished or has
// paused itself.
package notice

import (
	"cmp"
	"context"
	"fmt"
	"strings"
	"time"

	"github.com/jackc/pgx/v5"

	"postlane/internal/access/staff"
	"postlane/internal/campaign"
	"postlane/internal/platform/db"
	"postlane/internal/platform/email"
	"postlane/internal/platform/link"
	"postlane/internal/platform/locale"
	"postlane/internal/sending/delivery"
	"postlane/internal/transactional"
	"postlane/internal/writing/content"
	"postlane/internal/writing/render"
)

// Sender sends the notices that are due.
type Sender struct {
	DB      db.Querier
	Library *content.Library
	Links   link.Builder
}

// Step stores the mails about one campaign. It takes the notice in the same
// transaction, so each admin is told once, whatever crashes.
func (s Sender) Step(ctx context.Context, _ time.Time) (more bool, err error) {
	err = pgx.BeginFunc(ctx, s.DB, func(tx pgx.Tx) error {
		c, found, err := campaign.TakeNotice(ctx, tx)
		if more = found; !found {
			return err
		}
		return s.tellAdmins(ctx, tx, c)
	})
	return more, err
}

func (s Sender) tellAdmins(ctx context.Context, tx db.Querier, c campaign.Campaign) error {
	admins, err := staff.Admins(ctx, tx)
	if err != nil {
		return err
	}
	counts, err := delivery.Tallies(ctx, tx, c.ID)
	if err != nil {
		return err
	}
	branding, err := s.Library.Current(ctx, tx)
	if err != nil {
		return err
	}
	for _, admin := range admins {
		message, err := s.write(branding, c, counts[c.ID], admin)
		if err != nil {
			return fmt.Errorf("write the notice about campaign %d: %w", c.ID, err)
		}
		if _, err := transactional.Store(ctx, tx, message); err != nil {
			return err
		}
	}
	return nil
}

func (s Sender) write(branding *content.Branding, c campaign.Campaign, counts delivery.Counts, admin staff.Member) (transactional.Message, error) {
	to, err := email.Parse(admin.Email)
	if err != nil {
		return transactional.Message{}, err
	}
	lang := cmp.Or(admin.Lang, locale.Match(string(c.Variants[0].Language)))
	mail := content.CampaignFinished
	if c.Status == campaign.Paused {
		mail = content.CampaignPaused
	}
	template, err := branding.SystemMail(mail, lang)
	if err != nil {
		return transactional.Message{}, err
	}
	written, err := template.Preview(render.Reader{Fields: render.Fields{
		render.FieldEmail: admin.Email, render.FieldFirstName: admin.Name,
		"campaign": c.Title(lang), "report_url": s.Links.URL(fmt.Sprintf("/admin/campaigns/%d", c.ID)),
		"sent": counts.Sent, "failed": counts.Failed, "skipped": counts.Skipped,
		"reason": strings.TrimSpace(c.Pause.Text(lang) + " " + c.Pause.Detail),
	}})
	return transactional.Message{
		Recipients: []email.Address{to}, Language: lang, Priority: delivery.PriorityTransactional,
		Subject: written.Subject, HTML: written.HTML, Text: written.Text,
	}, err
}
