// Package webhook tells other systems what happened, as Standard Webhooks.
//
// An event is recorded in the transaction of the change that it reports, and
// posted afterwards: at least once, in no particular order.
package webhook

import (
	"context"
	"encoding/json"
	"fmt"
	"slices"
	"time"

	"postlane/internal/platform/db"
	"postlane/internal/platform/email"
)

// Type is the kind of an event, as receivers see it.
type Type string

// The events that an endpoint can ask for.
const (
	Sent          Type = "mail.sent"
	MailDelivered Type = "mail.delivered"
	Opened        Type = "mail.opened"
	Clicked       Type = "mail.clicked"
	Failed        Type = "mail.failed"
	Skipped       Type = "mail.skipped"
	Bounced       Type = "mail.bounced"
	Complained    Type = "mail.complained"
	Finished      Type = "campaign.finished"
	Subscribed    Type = "contact.subscribed"
	Unsubscribed  Type = "contact.unsubscribed"
	Updated       Type = "contact.updated"
	Tagged        Type = "contact.tagged"
	Untagged      Type = "contact.untagged"
	Suppressed    Type = "contact.suppressed"
	Unsuppressed  Type = "contact.unsuppressed"
)

// Types lists the events that an endpoint can ask for.
func Types() []Type {
	return []Type{
		Sent, MailDelivered, Opened, Clicked, Failed, Skipped, Bounced, Complained, Finished,
		Subscribed, Unsubscribed, Updated, Tagged, Untagged, Suppressed, Unsuppressed,
	}
}

// Event is one thing that happened. Fields that do not apply stay zero, and
// receivers do not see them.
type Event struct {
	Type Type `json:"-"`

	Email      string          `json:"email,omitempty"`
	MailID     int64           `json:"mail_id,omitempty"` // the row in the ledger
	Kind       string          `json:"kind,omitempty"`    // the kind of mail, as the ledger names it
	CampaignID int64           `json:"campaign_id,omitempty"`
	ContactID  int64           `json:"contact_id,omitempty"`
	ExternalID string          `json:"external_id,omitempty"`
	ListID     int64           `json:"list_id,omitempty"`
	Bounce     string          `json:"bounce,omitempty"` // "hard" or "soft"
	Reason     string          `json:"reason,omitempty"`
	URL        string          `json:"url,omitempty"`      // the link that was clicked
	Metadata   json.RawMessage `json:"metadata,omitempty"` // a message's
	*Totals

	Changed     []string `json:"changed,omitempty"` // the names of a contact's details
	FormerEmail string   `json:"former_email,omitempty"`
	Tags        []string `json:"tags,omitempty"`
	Suppression string   `json:"suppression,omitempty"`
}

// Totals is how a campaign ended.
type Totals struct {
	Name    string `json:"name"`
	Sent    int64  `json:"sent"`
	Failed  int64  `json:"failed"`
	Skipped int64  `json:"skipped"`
}

// Record queues each event for the endpoints that asked for its type. When
// none did, it costs one read of a tiny table however many events there are.
func Record(ctx context.Context, tx db.Querier, events ...Event) error {
	events, err := OnlyWanted(ctx, tx, events)
	if err != nil || len(events) == 0 {
		return err
	}
	var types, keys, payloads []string
	now := time.Now()
	for _, event := range events {
		payload, err := event.payload(now)
		if err != nil {
			return err
		}
		types = append(types, string(event.Type))
		keys = append(keys, event.addressKey())
		payloads = append(payloads, payload)
	}
	_, err = tx.Exec(ctx, `
		INSERT INTO webhook_calls (endpoint_id, event, address_key, payload)
		SELECT endpoint.id, event.type, event.address_key, event.payload
		FROM unnest($1::text[], $2::text[], $3::text[]) AS event (type, address_key, payload)
		JOIN webhook_endpoints endpoint ON endpoint.enabled AND event.type = ANY (endpoint.events)`,
		types, keys, payloads)
	if err != nil {
		return fmt.Errorf("record webhook events: %w", err)
	}
	return nil
}

// OnlyWanted returns those of the events that some endpoint asked for.
func OnlyWanted(ctx context.Context, q db.Querier, events []Event) (kept []Event, err error) {
	if len(events) == 0 {
		return nil, nil
	}
	wanted, err := Wanted(ctx, q)
	for _, event := range events {
		if slices.Contains(wanted, event.Type) {
			kept = append(kept, event)
		}
	}
	return kept, err
}

// Wanted returns the types that some endpoint asked for. It serves callers
// whose events are costly to gather; Record checks by itself.
func Wanted(ctx context.Context, q db.Querier) ([]Type, error) {
	var wanted []Type
	err := q.QueryRow(ctx, `SELECT ARRAY(SELECT unnest(events) FROM webhook_endpoints WHERE enabled)`).Scan(&wanted)
	if err != nil {
		return nil, fmt.Errorf("read wanted webhook events: %w", err)
	}
	return wanted, nil
}

// payload has the shape that the Standard Webhooks specification recommends.
func (e Event) payload(at time.Time) (string, error) {
	body, err := json.Marshal(struct {
		Type      Type      `json:"type"`
		Timestamp time.Time `json:"timestamp"`
		Data      Event     `json:"data"`
	}{e.Type, at.UTC().Truncate(time.Millisecond), e})
	if err != nil {
		return "", fmt.Errorf("encode %s event: %w", e.Type, err)
	}
	return string(body), nil
}

// addressKey lets erasure find the event again.
func (e Event) addressKey() string {
	address, err := email.Parse(e.Email)
	if err != nil {
		return ""
	}
	return address.Key()
}
