package api

import (
	"context"
	"reflect"
	"strconv"

	"github.com/danielgtaylor/huma/v2"

	"postlane/internal/access/staff"
	"postlane/internal/audience/contact"
	"postlane/internal/platform/email"
	"postlane/internal/platform/locale"
	"postlane/internal/platform/problem"
)

const (
	maxUpserts     = 1000
	maxUpsertBytes = 8 << 20
)

type contactUpsert struct {
	ExternalID      externalID   `json:"external_id,omitempty" doc:"Their id in your application. It finds them when their address has changed."`
	Email           string       `json:"email,omitempty" example:"ana@example.org" doc:"Needed unless external_id finds a contact."`
	FirstName       *string      `json:"first_name,omitempty" example:"Ana" doc:"Empty removes it, as with the next two."`
	LastName        *string      `json:"last_name,omitempty"`
	Language        *locale.Lang `json:"language,omitempty"`
	Fields          fieldValues  `json:"fields,omitempty" doc:"Changes the fields that it names. Null or an empty value removes one."`
	Tags            []string     `json:"tags,omitempty" doc:"Added to those that they have."`
	RemoveTags      []string     `json:"remove_tags,omitempty"`
	TrackingRefused bool         `json:"tracking_refused,omitempty" doc:"False does not undo a refusal."`
	ListIDs         []int64      `json:"list_ids,omitempty" doc:"Subscribes them, without a confirmation mail, unless they have left."`
}

func (u contactUpsert) upsert() (upsert contact.Upsert, err error) {
	upsert = contact.Upsert{ExternalID: string(u.ExternalID), AddTags: u.Tags, RemoveTags: u.RemoveTags, ListIDs: u.ListIDs}
	upsert.Change = func(p *contact.Profile) {
		contactChange{FirstName: u.FirstName, LastName: u.LastName, Language: u.Language, Fields: u.Fields}.apply(p)
		p.TrackingRefused = p.TrackingRefused || u.TrackingRefused
	}
	if u.Email != "" || u.ExternalID == "" {
		upsert.Email, err = email.Parse(u.Email)
	}
	return upsert, err
}

// upsertItem keeps a fault in its JSON to itself.
type upsertItem struct {
	upsert contact.Upsert
	fault  error
}

// Schema implements huma.SchemaProvider.
func (upsertItem) Schema(registry huma.Registry) *huma.Schema {
	return registry.Schema(reflect.TypeFor[contactUpsert](), true, "")
}

// UnmarshalJSON implements json.Unmarshaler.
func (item *upsertItem) UnmarshalJSON(data []byte) error {
	var given contactUpsert
	if item.fault = decodeJSON(data, &given); item.fault == nil {
		item.upsert, item.fault = given.upsert()
	}
	return nil
}

type upsertBatch struct {
	Contacts []upsertItem `json:"contacts" maxItems:"1000"`
}

type upsertResults struct {
	Items []upsertResult `json:"items" nullable:"false" doc:"In the order of the request."`
}

type upsertResult struct {
	ID      int64            `json:"id,omitempty"`
	Created bool             `json:"created,omitempty"`
	Error   *huma.ErrorModel `json:"error,omitempty" doc:"What PUT /contacts would have answered."`
}

func (s *server) addUpserts(contacts section) {
	const scope = staff.ScopeAudience
	handle(contacts, call{
		Route: "PUT /contacts", Summary: "Upsert a contact", Scope: scope,
		Details: "Changes the contact with this external_id, their address included, or else the one with this email, or else creates one. " +
			"What it leaves out stays, and so does an opt-out. An address that is another user's gets 409.",
	}, s.upsertContact)
	handle(contacts, call{
		Route: "POST /contacts/batch", Summary: "Upsert a batch of contacts", Scope: scope, MaxBytes: maxUpsertBytes, ChecksItself: true,
		Details: "Each is a body of PUT /contacts, and fails alone.",
	}, s.upsertContacts)
}

func (s *server) upsertContact(ctx context.Context, in *withBody[contactUpsert]) (*reply[person], error) {
	upsert, err := in.Body.upsert()
	if err != nil {
		return nil, err
	}
	return s.upsertOne(ctx, upsert)
}

func (s *server) upsertOne(ctx context.Context, upsert contact.Upsert) (*reply[person], error) {
	results, err := contact.UpsertAll(ctx, s.Pool, callerOf(ctx).consent(), []contact.Upsert{upsert})
	if err != nil {
		return nil, err
	}
	if results[0].Problem != nil {
		return nil, results[0].Problem
	}
	return contactReply(contact.Get(ctx, s.Pool, results[0].ID))
}

func (s *server) upsertContacts(ctx context.Context, in *withBody[upsertBatch]) (*reply[upsertResults], error) {
	switch items := in.Body.Contacts; {
	case items == nil:
		return nil, problem.Invalid("contacts", "api.needs_contacts")
	case len(items) > maxUpserts:
		return nil, problem.TooLarge("contacts", "api.too_many_contacts", "Max", strconv.Itoa(maxUpserts))
	}
	var upserts []contact.Upsert
	for _, item := range in.Body.Contacts {
		if item.fault == nil {
			upserts = append(upserts, item.upsert)
		}
	}
	results, err := contact.UpsertAll(ctx, s.Pool, callerOf(ctx).consent(), upserts)
	if err != nil {
		return nil, err
	}
	return &reply[upsertResults]{upsertResults{convert(in.Body.Contacts, func(item upsertItem) upsertResult {
		result := contact.Upserted{Problem: item.fault}
		if item.fault == nil {
			result, results = results[0], results[1:]
		}
		if result.Problem != nil {
			return upsertResult{Error: s.explain(ctx, result.Problem)}
		}
		return upsertResult{ID: result.ID, Created: result.Created}
	})}}, nil
}
