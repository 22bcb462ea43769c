package api

import (
	"context"

	"postlane/internal/audience/history"
	"postlane/internal/platform/email"
	"postlane/internal/platform/problem"
)

type eventInput struct {
	Key  string `header:"Idempotency-Key" doc:"A second event of this contact with the same key is not stored."`
	Body struct {
		Email string `json:"email" example:"ana@example.org"`
		Name  string `json:"name" example:"cart"`
		Data  object `json:"data,omitzero" doc:"Mail reads it as event. At most 100 KB."`
	}
}

type eventReceipt struct {
	ContactID int64 `json:"contact_id,omitempty" doc:"Missing if the address is no contact."`
}

func (s *server) reportEvent(ctx context.Context, in *eventInput) (*reply[eventReceipt], error) {
	address, err := email.Parse(in.Body.Email)
	if err != nil {
		return nil, problem.InField("email", err)
	}
	id, err := s.events.Record(ctx, history.AppEvent{
		Address: address, Name: in.Body.Name, Data: string(in.Body.Data.RawMessage), Key: in.Key, KeyName: callerOf(ctx).key.Name,
	})
	return &reply[eventReceipt]{eventReceipt{id}}, err
}
