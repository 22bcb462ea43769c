package history

import (
	"context"
	"maps"
	"slices"

	"github.com/jackc/pgx/v5"

	"postlane/internal/webhook"
)

// announce queues a webhook call for each event that receivers hear of.
func announce(ctx context.Context, tx pgx.Tx, events []Event) error {
	var calls []webhook.Event
	for _, e := range events {
		// An import would flood the receiver with what its owner already knows.
		if e.Source == ByImport || e.Source == ByImportUndo {
			continue
		}
		if kind, heard := e.webhookType(); heard {
			calls = append(calls, webhook.Event{
				Type: kind, Email: e.Email, ContactID: e.ContactID, ExternalID: e.ExternalID,
				ListID: e.ListID, CampaignID: e.CampaignID, Reason: string(e.Source),
				Changed: slices.Sorted(maps.Keys(e.Changes)), FormerEmail: e.Changes["email"].From, Tags: e.Tags, Suppression: e.Reason,
			})
		}
	}
	return webhook.Record(ctx, tx, calls...)
}

func (e Event) webhookType() (kind webhook.Type, heard bool) {
	const subscribed = "subscribed"
	switch e.Kind {
	case OnList:
		if e.Status == subscribed {
			return webhook.Subscribed, e.Was != subscribed
		}
		return webhook.Unsubscribed, e.Was == subscribed
	case Readdressed, Edited:
		return webhook.Updated, true
	case Tagged:
		return webhook.Tagged, true
	case Untagged:
		return webhook.Untagged, true
	case Suppressed:
		return webhook.Suppressed, true
	case Unsuppressed:
		return webhook.Unsuppressed, true
	default:
		return "", false
	}
}
