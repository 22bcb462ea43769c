package delivery

import (
	"context"
	"fmt"
	"slices"

	"postlane/internal/platform/db"
	"postlane/internal/webhook"
)

// Announce tells the webhooks what happened to mails. An event comes with its
// Type, its MailID and what is particular to it; all that it says of the mail is
// added here. Nothing is told of an erased person's mail.
func Announce(ctx context.Context, tx db.Querier, events ...webhook.Event) error {
	events, err := webhook.OnlyWanted(ctx, tx, events)
	if err != nil || len(events) == 0 {
		return err
	}
	ids := make([]int64, len(events))
	for i, event := range events {
		ids[i] = event.MailID
	}
	mails, err := GetAll(ctx, tx, ids)
	if err != nil {
		return err
	}
	for i := range events {
		mails[events[i].MailID].describe(&events[i])
	}
	return webhook.Record(ctx, tx, slices.DeleteFunc(events, func(e webhook.Event) bool { return e.Email == "" })...)
}

// describe adds what every event about a mail says of it.
func (r Row) describe(event *webhook.Event) {
	event.Email, event.Kind, event.CampaignID, event.ContactID = r.To, string(r.Kind), r.StreamID, r.ContactID
	event.Tags, event.Metadata = r.Tags, r.Metadata
}

// MarkDelivered notes a provider's word that the recipient's server has taken a
// mail. Only the first such report counts. Run it in a transaction.
func MarkDelivered(ctx context.Context, tx db.Querier, id int64) error {
	tag, err := tx.Exec(ctx, `UPDATE deliveries SET delivered_at = now() WHERE id = $1 AND delivered_at IS NULL`, id)
	if err != nil {
		return fmt.Errorf("mark mail %d as delivered: %w", id, err)
	}
	if tag.RowsAffected() == 0 {
		return nil
	}
	return Announce(ctx, tx, webhook.Event{Type: webhook.MailDelivered, MailID: id})
}
