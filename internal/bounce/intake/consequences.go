package intake

import (
	"cmp"
	"context"
	"slices"
	"time"

	"github.com/jackc/pgx/v5"

	"postlane/internal/audience/contact"
	"postlane/internal/audience/history"
	"postlane/internal/audience/suppression"
	"postlane/internal/bounce"
	"postlane/internal/platform/db"
	"postlane/internal/platform/email"
	"postlane/internal/platform/problem"
	"postlane/internal/sending/delivery"
	"postlane/internal/webhook"
)

// Soft bounces suppress an address only for mails in a row. A few within one day
// may be a single outage, so it then takes more of them.
const (
	softStreak        = 3
	softStreakSpan    = 24 * time.Hour
	softStreakInOneGo = 5
)

// apply records a notice together with its suppression and its webhook event.
func (in *Inbox) apply(ctx context.Context, source bounce.Source, mail delivery.Row, to email.Address, notice bounce.Notice) error {
	record := bounce.Record{
		MailID: mail.ID, CampaignID: mail.StreamID, SentAt: mail.FinishedAt,
		Kind: notice.Kind, Blocked: notice.Blocked, Harmless: notice.Harmless, Source: source,
	}
	if record.SentAt.IsZero() { // The report has overtaken the mailer's own record.
		record.SentAt = time.Now()
	}
	if !to.IsZero() {
		record.AddressKey, record.Reason = to.Key(), notice.Reason
	}
	return pgx.BeginFunc(ctx, in.db, func(tx pgx.Tx) error {
		first, err := bounce.Add(ctx, tx, record)
		if err == nil && notice.Rejected {
			return delivery.Reject(ctx, tx, mail.ID, notice.Reason)
		}
		if err != nil || !first || to.IsZero() {
			return err
		}
		reason, err := suppressionFor(ctx, tx, mail, to, notice)
		if err == nil && reason != "" {
			_, err = suppression.Add(ctx, tx, reason, notice.Reason, to)
		}
		if err != nil {
			return err
		}
		return delivery.Announce(ctx, tx, eventFor(mail, notice))
	})
}

// unsubscribe takes a reader off every list, since the provider will send them nothing more.
func (in *Inbox) unsubscribe(ctx context.Context, source bounce.Source, mail delivery.Row, named email.Address) error {
	sentTo, _ := email.Parse(mail.To)
	person, err := contact.ByAddress(ctx, in.db, cmp.Or(sentTo, named))
	switch {
	case err == nil:
		_, err = contact.UnsubscribeAll(ctx, in.db, person.ID, history.Cause{Source: history.ByReport, Detail: string(source), CampaignID: mail.StreamID})
	case problem.Is(err, problem.KindNotFound) && sentTo.IsZero():
		return nil // The provider's account also serves others.
	case problem.Is(err, problem.KindNotFound):
		_, err = suppression.Add(ctx, in.db, suppression.Unsubscribed, string(source), sentTo)
	}
	return err
}

// suppressionFor is empty for a notice that does not suppress.
func suppressionFor(ctx context.Context, q db.Querier, mail delivery.Row, to email.Address, notice bounce.Notice) (suppression.Reason, error) {
	switch {
	case notice.Kind == bounce.Complaint:
		return suppression.Complained, nil
	case notice.Kind == bounce.Hard:
		return suppression.Bounced, nil
	case notice.Blocked:
		return "", nil
	}
	repeated, err := bouncesSoftlyInARow(ctx, q, mail.ContactID, to)
	if repeated {
		return suppression.Bounced, nil
	}
	return "", err
}

func bouncesSoftlyInARow(ctx context.Context, q db.Querier, contactID int64, to email.Address) (bool, error) {
	records, err := bounce.OfAddress(ctx, q, to)
	records = slices.DeleteFunc(records, func(r bounce.Record) bool { return r.Kind != bounce.Soft || r.Blocked })
	if err != nil || len(records) < softStreak {
		return false, err
	}
	sent, err := delivery.Search(ctx, q, delivery.Filter{
		ContactID: contactID, Address: to, State: delivery.Sent,
		Before: records[0].MailID + 1, Limit: softStreakInOneGo,
	})
	if err != nil {
		return false, err
	}
	streak := 0
	for streak < min(len(records), len(sent.Rows)) && sent.Rows[streak].ID == records[streak].MailID {
		streak++
	}
	return streak == softStreakInOneGo ||
		streak >= softStreak && records[0].SentAt.Sub(records[streak-1].SentAt) >= softStreakSpan, nil
}

func eventFor(mail delivery.Row, notice bounce.Notice) webhook.Event {
	event := webhook.Event{Type: webhook.Complained, MailID: mail.ID, Reason: notice.Reason}
	if notice.Kind != bounce.Complaint {
		event.Type, event.Bounce = webhook.Bounced, string(notice.Kind)
	}
	return event
}
