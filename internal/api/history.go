package api

import (
	"context"
	"time"

	"postlane/internal/access/staff"
	"postlane/internal/audience/contact"
	"postlane/internal/audience/history"
)

type contactEvent struct {
	ID          int64                     `json:"id"`
	At          time.Time                 `json:"at"`
	Kind        history.Kind              `json:"kind" doc:"Such as created, list, address, edited, tagged, untagged, suppressed, unsuppressed or event."`
	Source      history.Source            `json:"source" doc:"Such as form, confirmation, link, staff, api or import."`
	Detail      string                    `json:"detail,omitempty"`
	Wording     string                    `json:"wording,omitempty" doc:"What the reader agreed to in a form."`
	ListID      int64                     `json:"list_id,omitempty"`
	Status      string                    `json:"status,omitempty" doc:"On that list, from then on."`
	Changes     map[string]history.Change `json:"changes,omitempty" doc:"By the name of the detail or custom field."`
	Tags        []string                  `json:"tags,omitempty"`
	Suppression string                    `json:"suppression,omitempty"`
	Name        string                    `json:"name,omitempty" doc:"Of an application's event."`
	Data        object                    `json:"data,omitzero"`
}

type historyInput struct {
	ID int64 `path:"id"`
	Paging
}

func (s *server) addHistory(contacts section) {
	handle(contacts, call{
		Route: "GET /contacts/{id}/history", Summary: "Get a contact's history", Scope: staff.ScopeAudience, Details: "Every change, newest first.",
	}, s.contactHistory)
}

func (s *server) contactHistory(ctx context.Context, in *historyInput) (*reply[pageOf[contactEvent]], error) {
	if _, err := contact.Get(ctx, s.Pool, in.ID); err != nil {
		return nil, err
	}
	events, err := history.Of(ctx, s.Pool, in.ID, history.Filter{Before: in.Cursor, Limit: in.Limit + 1})
	events, next := cut(events, in.Limit, func(e history.Event) int64 { return e.ID })
	return newPage(events, next, func(e history.Event) contactEvent {
		return contactEvent{ID: e.ID, At: e.At, Kind: e.Kind, Source: e.Source, Detail: e.Detail, Wording: e.Wording,
			ListID: e.ListID, Status: e.Status, Changes: e.Changes, Tags: e.Tags, Suppression: e.Reason, Name: e.Name, Data: objectOf(e.Data)}
	}), err
}
