package api

import (
	"context"
	"strings"
	"time"

	"postlane/internal/access/staff"
	"postlane/internal/bounce"
	"postlane/internal/campaign"
	"postlane/internal/platform/locale"
	"postlane/internal/sending/delivery"
)

// Mail is a row of the delivery log. Like every embedded type it is exported,
// or huma would leave its fields out of the OpenAPI document.
type Mail struct {
	ID          int64             `json:"id"`
	Status      delivery.State    `json:"status" enum:"waiting,retrying,sent,failed,skipped"`
	Attempts    int               `json:"attempts" doc:"The successful one included."`
	Error       string            `json:"error" doc:"Why it has not been sent, with the relay's words. Empty when nothing is wrong."`
	Reason      delivery.Reason   `json:"reason,omitempty" doc:"A code for why it failed or was skipped, such as no_mailbox, suppressed or expired."`
	Kind        delivery.Kind     `json:"kind" enum:"newsletter,automation,message,reset,invitation,confirmation"`
	Priority    delivery.Priority `json:"priority"`
	To          string            `json:"to,omitempty" doc:"Only for a key with the scope read, like the subject."`
	Subject     string            `json:"subject,omitempty"`
	Relay       string            `json:"relay,omitempty" doc:"Which relay was last offered it."`
	CampaignID  int64             `json:"campaign_id,omitempty"`
	ContactID   int64             `json:"contact_id,omitempty"`
	CreatedAt   time.Time         `json:"created_at"`
	FinishedAt  time.Time         `json:"finished_at,omitzero"`
	DeliveredAt time.Time         `json:"delivered_at,omitzero" doc:"When the provider reported that the recipient's server had taken it."`

	From      string    `json:"from,omitempty" doc:"Known once the mail is composed, unless its message named it."`
	KeyID     int64     `json:"key_id,omitempty" doc:"The API key that sent a message."`
	Template  string    `json:"template,omitempty"`
	Tags      []string  `json:"tags,omitempty"`
	Metadata  object    `json:"metadata,omitzero"`
	SendAt    time.Time `json:"send_at,omitzero"`
	OpenedAt  time.Time `json:"opened_at,omitzero" doc:"The first open of a tracked message."`
	ClickedAt time.Time `json:"clicked_at,omitzero"`
}

func showMail(row delivery.Row, lang locale.Lang) Mail {
	shown := Mail{
		ID: row.ID, Status: row.State, Attempts: row.Attempts, Reason: row.Reason, Kind: row.Kind, Priority: row.Priority,
		To: row.To, Subject: row.Subject, Relay: row.Relay, CampaignID: row.StreamID, ContactID: row.ContactID,
		CreatedAt: row.CreatedAt, FinishedAt: row.FinishedAt, DeliveredAt: row.DeliveredAt,
		From: row.Sender, KeyID: row.KeyID, Template: row.Template, Tags: row.Tags, Metadata: object{row.Metadata},
		SendAt: row.SendAt, OpenedAt: row.OpenedAt, ClickedAt: row.ClickedAt,
	}
	if row.State != delivery.Sent {
		shown.Error = strings.Trim(row.Reason.Text(lang)+": "+row.Reply, ": ")
	}
	return shown
}

type attempt struct {
	At       time.Time `json:"at"`
	Reply    string    `json:"reply"`
	Relay    string    `json:"relay,omitempty"`
	Accepted bool      `json:"accepted"`
}

type mailHistory struct {
	Mail
	History []attempt    `json:"history" nullable:"false"`
	Bounces []mailBounce `json:"bounces" nullable:"false" doc:"What came back after the relay had taken it."`
}

type mailBounce struct {
	At     time.Time   `json:"at"`
	Kind   bounce.Kind `json:"kind" enum:"hard,soft,complaint"`
	Reason string      `json:"reason" doc:"The server's words."`
}

type retried struct {
	Count int64 `json:"retried"`
}

type deliveryFilter struct {
	Paging
	Status     delivery.State `query:"status" enum:"waiting,retrying,sent,failed,skipped"`
	Kind       delivery.Kind  `query:"kind" enum:"newsletter,automation,message,reset,invitation,confirmation"`
	CampaignID int64          `query:"campaign_id"`
	Since      time.Time      `query:"since" doc:"Stored at this time or later."`
	Until      time.Time      `query:"until" doc:"Stored before this time."`
	Scheduled  bool           `query:"scheduled" doc:"Only messages that wait for their send_at."`
	Tag        string         `query:"tag"`
	Template   string         `query:"template"`
	KeyID      int64          `query:"key_id"`
	Metadata   string         `query:"metadata" pattern:"=" maxLength:"4096" example:"order=1042" doc:"A name, = and its value."`
	Email      string         `query:"email" doc:"All mail to this address."`
	Search     string         `query:"q" maxLength:"300" doc:"Part of the address, the subject or the relay's words."`
}

func (s *server) addDeliveries() {
	deliveries := s.section("Deliveries", "The log of every mail. It never shows a body.")
	handle(deliveries, call{
		Route: "GET /deliveries", Summary: "List deliveries", Scope: staff.ScopeRead,
		Details: "Newest first. A search can give a short or empty page that still has a next_cursor.",
	}, s.listDeliveries)
	handle(deliveries, call{Route: "GET /deliveries/{id}", Summary: "Get a delivery", Scope: staff.ScopeRead}, s.getDelivery)
	handle(deliveries, call{Route: "POST /deliveries/{id}/retry", Summary: "Retry a failed delivery", Scope: staff.ScopeCampaigns}, s.retryDelivery)
	handle(deliveries, call{Route: "POST /deliveries/{id}/cancel", Summary: "Cancel a waiting delivery", Scope: staff.ScopeCampaigns}, s.cancelDelivery)
	handle(deliveries, call{
		Route: "POST /campaigns/{id}/give-up", Summary: "Give up a campaign's remaining deliveries", Scope: staff.ScopeCampaigns,
		Details: "They fail with the reason given_up, and the campaign finishes.",
	}, s.giveUp)
	handle(deliveries, call{Route: "POST /deliveries/retry", Summary: "Retry all failed deliveries", Scope: staff.ScopeCampaigns}, s.retryDeliveries)
}

func (s *server) listDeliveries(ctx context.Context, in *deliveryFilter) (*reply[pageOf[Mail]], error) {
	filter := delivery.Filter{
		State: in.Status, Kind: in.Kind, StreamID: in.CampaignID, Text: in.Search, Before: in.Cursor, Limit: in.Limit,
		Since: in.Since, Until: in.Until, Scheduled: in.Scheduled, Tag: in.Tag, Template: in.Template, KeyID: in.KeyID, Metadata: in.Metadata,
	}
	if in.Email != "" {
		var err error
		if filter.Address, filter.ContactID, err = s.lookUp(ctx, in.Email); err != nil {
			return nil, err
		}
	}
	found, err := delivery.Search(ctx, s.Pool, filter)
	lang := callerOf(ctx).lang()
	return newPage(found.Rows, found.Next, func(row delivery.Row) Mail { return showMail(row, lang) }), err
}

func (s *server) getDelivery(ctx context.Context, in *byID) (*reply[mailHistory], error) {
	row, err := delivery.Get(ctx, s.Pool, in.ID)
	if err != nil {
		return nil, err
	}
	attempts, err := delivery.Attempts(ctx, s.Pool, in.ID)
	if err != nil {
		return nil, err
	}
	bounces, err := bounce.OfMail(ctx, s.Pool, in.ID)
	return &reply[mailHistory]{mailHistory{
		Mail:    showMail(row, callerOf(ctx).lang()),
		History: convert(attempts, func(a delivery.Attempt) attempt { return attempt(a) }),
		Bounces: convert(bounces, func(b bounce.Record) mailBounce { return mailBounce{b.ReceivedAt, b.Kind, b.Reason} }),
	}}, err
}

func (s *server) retryDelivery(ctx context.Context, in *byID) (*nothing, error) {
	// This also keeps out the id 0, which would select every failed mail.
	if _, err := delivery.Get(ctx, s.Pool, in.ID); err != nil {
		return nil, err
	}
	_, err := campaign.RetryFailed(ctx, s.Pool, callerOf(ctx).key.Actor(), delivery.Selection{ID: in.ID})
	return nil, err
}

func (s *server) cancelDelivery(ctx context.Context, in *byID) (*reply[Mail], error) {
	if _, err := campaign.CancelMail(ctx, s.Pool, callerOf(ctx).key.Actor(), in.ID); err != nil {
		return nil, err
	}
	row, err := delivery.Get(ctx, s.Pool, in.ID)
	return &reply[Mail]{showMail(row, callerOf(ctx).lang())}, err
}

type givenUp struct {
	Count int64 `json:"given_up"`
}

func (s *server) giveUp(ctx context.Context, in *byID) (*reply[givenUp], error) {
	count, err := campaign.GiveUp(ctx, s.Pool, callerOf(ctx).key.Actor(), in.ID)
	return &reply[givenUp]{givenUp{count}}, err
}

func (s *server) retryDeliveries(ctx context.Context, _ *nothing) (*reply[retried], error) {
	count, err := campaign.RetryFailed(ctx, s.Pool, callerOf(ctx).key.Actor(), delivery.Selection{})
	return &reply[retried]{retried{count}}, err
}
