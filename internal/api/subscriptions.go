package api

import (
	"context"
	"time"

	"postlane/internal/access/staff"
	"postlane/internal/audience/contact"
	"postlane/internal/audience/history"
	"postlane/internal/audience/segment"
	"postlane/internal/platform/email"
)

type newMember struct {
	Email string `json:"email" example:"ana@example.org"`
	Profile
	Resubscribe bool `json:"resubscribe,omitempty" doc:"Also subscribes someone who had unsubscribed. Set it only on their own request."`
}

type unsubscription struct {
	ListIDs []int64 `json:"list_ids,omitempty" minItems:"1" maxItems:"1000" example:"[1]" doc:"Without it they leave all lists, future ones too."`
}

type unsubscribeInput struct {
	ID   int64 `path:"id"`
	Body *unsubscription
}

type consentEvent struct {
	At         time.Time      `json:"at"`
	ListID     int64          `json:"list_id,omitempty"`
	Status     contact.Status `json:"status"`
	Source     history.Source `json:"source" doc:"Such as form, confirmation, link, staff, api or import."`
	Detail     string         `json:"detail,omitempty"`
	IP         string         `json:"ip,omitempty"`
	CampaignID int64          `json:"campaign_id,omitempty"`
}

type consentHistory struct {
	Items []consentEvent `json:"items" nullable:"false"`
}

func (s *server) addSubscriptions(contacts section) {
	const scope = staff.ScopeAudience
	handle(contacts, call{
		Route: "POST /lists/{id}/contacts", Summary: "Subscribe an address", Scope: scope,
		Details: "Creates the contact, or adds to what is known. No confirmation mail is sent, and an opt-out stays, so it is safe to repeat.",
	}, s.subscribe)
	handle(contacts, call{Route: "POST /contacts/{id}/unsubscribe", Summary: "Unsubscribe a contact", Scope: scope}, s.unsubscribe)
	handle(contacts, call{Route: "GET /contacts/{id}/consent", Summary: "Get a contact's consent history", Scope: scope}, s.consentHistory)
}

func (s *server) subscribe(ctx context.Context, in *byIDWithBody[newMember]) (*reply[person], error) {
	address, err := email.Parse(in.Body.Email)
	if err != nil {
		return nil, err
	}
	if _, err := contact.GetList(ctx, s.Pool, in.ID); err != nil {
		return nil, err
	}
	news, err := in.Body.stored().Clean()
	if err != nil {
		return nil, err
	}
	return s.upsertOne(ctx, contact.Upsert{
		ExternalID: string(in.Body.ExternalID), Email: address, Change: func(p *contact.Profile) { p.Merge(news) },
		ListIDs: []int64{in.ID}, Resubscribe: in.Body.Resubscribe,
	})
}

func (s *server) unsubscribe(ctx context.Context, in *unsubscribeInput) (*reply[person], error) {
	consent := callerOf(ctx).consent()
	if in.Body == nil || in.Body.ListIDs == nil {
		return contactReply(contact.UnsubscribeAll(ctx, s.Pool, in.ID, consent))
	}
	// A wrong id must not look like an honoured opt-out.
	if err := (segment.Audience{ListIDs: in.Body.ListIDs}).Check(ctx, s.Pool); err != nil {
		return nil, err
	}
	return contactReply(contact.Unsubscribe(ctx, s.Pool, in.ID, in.Body.ListIDs, consent))
}

func (s *server) consentHistory(ctx context.Context, in *byID) (*reply[consentHistory], error) {
	if _, err := contact.Get(ctx, s.Pool, in.ID); err != nil {
		return nil, err
	}
	events, err := history.Of(ctx, s.Pool, in.ID, history.Filter{Kind: history.OnList})
	return &reply[consentHistory]{consentHistory{convert(events, func(e history.Event) consentEvent {
		return consentEvent{At: e.At, ListID: e.ListID, Status: contact.Status(e.Status), Source: e.Source, Detail: e.Detail, IP: e.IP, CampaignID: e.CampaignID}
	})}}, err
}
