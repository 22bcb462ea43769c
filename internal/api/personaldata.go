package api

import (
	"bytes"
	"context"

	"postlane/internal/access/staff"
	"postlane/internal/audience/privacy"
)

func (s *server) addPersonalData(contacts section) {
	const scope = staff.ScopeAudience
	handle(contacts, call{
		Route: "GET /contacts/{id}/data", Summary: "Export a contact's data", Scope: scope,
		Details: "All that is stored about them, as they can download it themselves.",
	}, s.exportPerson)
	handle(contacts, call{
		Route: "POST /contacts/{id}/erase", Summary: "Erase a contact", Scope: scope,
		Details: "Removes them from every table, the delivery log included. Only a hash of the address stays, as a suppression.",
	}, s.erasePerson)
}

func (s *server) exportPerson(ctx context.Context, in *byID) (*reply[object], error) {
	var data bytes.Buffer
	err := privacy.Export(ctx, s.Pool, callerOf(ctx).key.Actor(), in.ID, &data)
	return &reply[object]{object{data.Bytes()}}, err
}

func (s *server) erasePerson(ctx context.Context, in *byID) (*nothing, error) {
	return nil, privacy.Erase(ctx, s.Pool, callerOf(ctx).key.Actor(), in.ID)
}
