package api

import (
	"context"
	"maps"
	"net/http"
	"slices"
	"strings"
	"time"

	"github.com/jackc/pgx/v5"

	"postlane/internal/access/staff"
	"postlane/internal/audience/contact"
	"postlane/internal/audience/segment"
	"postlane/internal/audience/suppression"
	"postlane/internal/platform/email"
	"postlane/internal/platform/locale"
	"postlane/internal/platform/problem"
)

// Profile is embedded in the bodies that describe a person.
type Profile struct {
	ExternalID      externalID  `json:"external_id,omitempty" doc:"Their id in your application."`
	FirstName       string      `json:"first_name,omitempty" example:"Ana"`
	LastName        string      `json:"last_name,omitempty"`
	Language        locale.Lang `json:"language,omitempty" doc:"A code such as fr."`
	Fields          fieldValues `json:"fields,omitempty" doc:"Custom fields, by name. Each is kept as written, and understood by its field's type."`
	Tags            []string    `json:"tags,omitempty"`
	TrackingRefused bool        `json:"tracking_refused,omitempty"`
}

func (p Profile) stored() contact.Profile {
	profile := contact.Profile{FirstName: p.FirstName, LastName: p.LastName, Language: p.Language, Tags: p.Tags, TrackingRefused: p.TrackingRefused}
	p.Fields.putInto(&profile, strings.TrimSpace) // Clean refuses two names for one field.
	if p.ExternalID != "" {
		profile.Fields[contact.ExternalIDField] = string(p.ExternalID)
	}
	return profile
}

type newContact struct {
	Email string `json:"email" example:"ana@example.org"`
	Profile
	ListIDs []int64 `json:"list_ids,omitempty" maxItems:"1000" doc:"Subscribes them, without a confirmation mail."`
}

type contactChange struct {
	Email           *string      `json:"email,omitempty"`
	ExternalID      *externalID  `json:"external_id,omitempty" doc:"Empty removes it."`
	FirstName       *string      `json:"first_name,omitempty" example:"Ana"`
	LastName        *string      `json:"last_name,omitempty"`
	Language        *locale.Lang `json:"language,omitempty"`
	Fields          fieldValues  `json:"fields,omitempty" doc:"Changes the fields that it names. Null or an empty value removes one."`
	Tags            *[]string    `json:"tags,omitempty" doc:"Replaces all tags."`
	TrackingRefused *bool        `json:"tracking_refused,omitempty"`
}

type person struct {
	ID              int64              `json:"id"`
	Email           string             `json:"email"`
	ExternalID      string             `json:"external_id,omitempty" doc:"Their id in your application. It is among the fields too."`
	FirstName       string             `json:"first_name"`
	LastName        string             `json:"last_name"`
	Language        locale.Lang        `json:"language"`
	Fields          map[string]string  `json:"fields"`
	Tags            []string           `json:"tags" nullable:"false"`
	TrackingRefused bool               `json:"tracking_refused"`
	Status          contact.Status     `json:"status" enum:"subscribed,unconfirmed,unsubscribed,bounced,unlisted" doc:"Over all lists."`
	Suppression     suppression.Reason `json:"suppression,omitempty"`
	Lists           []membership       `json:"lists" nullable:"false"`
	CreatedAt       time.Time          `json:"created_at"`
	ConsentedAt     time.Time          `json:"consented_at,omitzero" doc:"When they first subscribed, here or at a former mailer."`
}

type membership struct {
	ListID int64          `json:"list_id"`
	Status contact.Status `json:"status" enum:"subscribed,unconfirmed,unsubscribed,bounced"`
}

func showContact(c contact.Contact) person {
	fields := map[string]string{}
	maps.Copy(fields, c.Fields)
	return person{
		ID: c.ID, Email: c.Email, ExternalID: c.ExternalID(), FirstName: c.FirstName, LastName: c.LastName, Language: c.Language,
		Fields: fields, Tags: orEmpty(c.Tags), TrackingRefused: c.TrackingRefused,
		Status: c.Status, Suppression: c.Suppression, CreatedAt: c.CreatedAt, ConsentedAt: c.ConsentedAt,
		Lists: convert(c.ListIDs(), func(id int64) membership { return membership{id, c.StatusOn(id)} }),
	}
}

func contactReply(c contact.Contact, err error) (*reply[person], error) {
	return &reply[person]{showContact(c)}, err
}

type contactFilter struct {
	Paging
	Email      string         `query:"email" doc:"Finds the one contact with this address."`
	ExternalID string         `query:"external_id" doc:"Finds the contact with this id in your application."`
	Search     string         `query:"q" maxLength:"300" doc:"Words that are each in the address or the name."`
	ListID     int64          `query:"list_id"`
	SegmentID  int64          `query:"segment_id"`
	Status     contact.Status `query:"status" enum:"subscribed,unconfirmed,unsubscribed,bounced,unlisted" doc:"On the list if one is given, else over all lists."`
	Tag        string         `query:"tag" maxLength:"100"`
}

func (s *server) addContacts() {
	contacts := s.section("Contacts", "One mailbox is one contact, on any number of lists.")
	const scope = staff.ScopeAudience
	handle(contacts, call{Route: "GET /contacts", Summary: "List contacts", Scope: scope, Details: "Oldest first."}, s.listContacts)
	handle(contacts, call{
		Route: "POST /contacts", Summary: "Create a contact", Scope: scope, Status: http.StatusCreated,
		Details: "An address that is a contact already gets 409.",
	}, s.createContact)
	handle(contacts, call{Route: "GET /contacts/{id}", Summary: "Get a contact", Scope: scope}, s.getContact)
	handle(contacts, call{Route: "PATCH /contacts/{id}", Summary: "Change a contact", Scope: scope}, s.changeContact)
	handle(contacts, call{
		Route: "DELETE /contacts/{id}", Summary: "Delete a contact", Scope: scope,
		Details: "If they had unsubscribed, their address is suppressed, so that an import does not bring them back.",
	}, s.deleteContact)
	s.addUpserts(contacts)
	s.addSubscriptions(contacts)
	s.addBulkActions(contacts)
	s.addHistory(contacts)
	s.addSignups(contacts)
	s.addPersonalData(contacts)
}

func (s *server) listContacts(ctx context.Context, in *contactFilter) (*reply[pageOf[person]], error) {
	filter := contact.Filter{Text: in.Search, ListID: in.ListID, Within: segment.Members(in.SegmentID), Status: in.Status, Tag: in.Tag}
	if in.ListID != 0 {
		if _, err := contact.GetList(ctx, s.Pool, in.ListID); err != nil {
			return nil, err
		}
	}
	if in.Email != "" {
		_, id, err := s.lookUp(ctx, in.Email)
		if err != nil {
			return nil, err
		}
		filter.IDs = []int64{id}
	}
	if in.ExternalID != "" {
		holders, err := contact.IDsByExternalID(ctx, s.Pool, in.ExternalID)
		if err != nil {
			return nil, problem.InField("", err)
		}
		filter.IDs = slices.DeleteFunc(holders, func(id int64) bool { return in.Email != "" && id != filter.IDs[0] })
	}
	found, err := contact.Search(ctx, s.Pool, filter, contact.Oldest, in.Cursor, in.Limit)
	var next int64
	if found.More {
		next = found.Contacts[len(found.Contacts)-1].ID
	}
	return newPage(found.Contacts, next, showContact), err
}

// lookUp reads an address from a query. The id is 0 if it is no contact's.
func (s *server) lookUp(ctx context.Context, text string) (address email.Address, contactID int64, err error) {
	if address, err = addressInURL(text); err != nil {
		return address, 0, err
	}
	found, err := contact.ByAddress(ctx, s.Pool, address)
	if problem.Is(err, problem.KindNotFound) {
		err = nil
	}
	return address, found.ID, err
}

// addressInURL takes a space for the plus sign that a client did not escape.
func addressInURL(text string) (email.Address, error) {
	address, err := email.Parse(text)
	if err != nil {
		address, err = email.Parse(strings.ReplaceAll(text, " ", "+"))
	}
	return address, problem.InField("", err)
}

func (s *server) createContact(ctx context.Context, in *withBody[newContact]) (*reply[person], error) {
	address, err := email.Parse(in.Body.Email)
	if err != nil {
		return nil, err
	}
	return contactReply(contact.Create(ctx, s.Pool, address, in.Body.stored(), in.Body.ListIDs, callerOf(ctx).consent()))
}

func (s *server) getContact(ctx context.Context, in *byID) (*reply[person], error) {
	return contactReply(contact.Get(ctx, s.Pool, in.ID))
}

func (s *server) changeContact(ctx context.Context, in *byIDWithBody[contactChange]) (*reply[person], error) {
	var changed contact.Contact
	err := pgx.BeginFunc(ctx, s.Pool, func(tx pgx.Tx) (err error) {
		if changed, err = contact.Update(ctx, tx, in.ID, callerOf(ctx).consent(), in.Body.apply); err != nil || in.Body.Email == nil {
			return err
		}
		address, err := email.Parse(*in.Body.Email)
		if err == nil {
			changed, err = contact.ChangeAddress(ctx, tx, in.ID, callerOf(ctx).consent(), address)
		}
		return err
	})
	return contactReply(changed, err)
}

func (c contactChange) apply(p *contact.Profile) {
	patch(&p.FirstName, c.FirstName)
	patch(&p.LastName, c.LastName)
	patch(&p.Language, c.Language)
	patch(&p.Tags, c.Tags)
	patch(&p.TrackingRefused, c.TrackingRefused)
	c.Fields.putInto(p, contact.FieldName)
	if c.ExternalID != nil {
		p.Fields[contact.ExternalIDField] = string(*c.ExternalID)
	}
}

func (s *server) deleteContact(ctx context.Context, in *byID) (*nothing, error) {
	return nil, contact.Delete(ctx, s.Pool, callerOf(ctx).key.Actor(), in.ID)
}
