package api

import (
	"bytes"
	"context"
	"fmt"

	"github.com/jackc/pgx/v5"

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
	if err := privacy.Export(ctx, s.Pool, in.ID, &data); err != nil {
		return nil, err
	}
	return &reply[object]{object{data.Bytes()}}, audit(ctx, s.Pool, staff.Exported, contactNoun, contactName(in.ID))
}

func (s *server) erasePerson(ctx context.Context, in *byID) (*nothing, error) {
	return nil, s.audited(ctx, staff.Erased, contactNoun, contactName(in.ID), func(tx pgx.Tx) error {
		return privacy.Erase(ctx, tx, in.ID)
	})
}

const contactNoun = "audience.audit_contact"

// contactName stands for a person in the audit log, which is never erased.
func contactName(id int64) string { return fmt.Sprintf("#%d", id) }
