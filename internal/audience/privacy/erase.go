package privacy

import (
	"context"

	"github.com/jackc/pgx/v5"

	"postlane/internal/access/staff"
	"postlane/internal/audience/confirmation"
	"postlane/internal/audience/contact"
	"postlane/internal/audience/history"
	"postlane/internal/audience/importer"
	"postlane/internal/audience/suppression"
	"postlane/internal/bounce"
	"postlane/internal/campaign"
	"postlane/internal/platform/db"
	"postlane/internal/platform/email"
	"postlane/internal/sending/delivery"
	"postlane/internal/transactional"
	"postlane/internal/webhook"
)

// Erase removes a person from every table, all or nothing. A hash of each of
// their addresses stays on the suppression list, and the counts of campaigns stay.
func Erase(ctx context.Context, q db.Querier, by staff.Actor, contactID int64) error {
	p, err := find(ctx, q, contactID)
	if err != nil {
		return err
	}
	return p.erase(ctx, q, "", func(tx pgx.Tx) error { return contact.Audit(ctx, tx, by, staff.Erased, contactID) })
}

// Erase is the reader's own act. Proof is the secret of their link or session,
// by which contact.IsErasedBy knows them afterwards.
func (r Reader) Erase(ctx context.Context, q db.Querier, proof string) error {
	p, err := r.find(ctx, q) // For a deleted contact this reads the whole ledger, so it takes no lock.
	if err != nil {
		return err
	}
	return p.erase(ctx, q, proof, func(pgx.Tx) error { return nil })
}

func (p person) erase(ctx context.Context, q db.Querier, proof string, audit func(pgx.Tx) error) error {
	if err := importer.DiscardPreviews(ctx, q, p.addresses); err != nil {
		return err
	}
	return suppression.Exclusively(ctx, q, func(tx pgx.Tx) (err error) {
		if p.ID != 0 { // Their address may have changed meanwhile.
			if p, err = find(ctx, tx, p.ID); err != nil {
				return err
			}
		}
		if err := p.eraseRows(ctx, tx, proof); err != nil {
			return err
		}
		return audit(tx)
	})
}

func (p person) eraseRows(ctx context.Context, tx pgx.Tx, proof string) error {
	if p.ID != 0 {
		// Their password, sessions, opens and clicks go with the contact's row.
		if err := contact.Erase(ctx, tx, p.ID); err != nil {
			return err
		}
	}
	if _, err := suppression.Add(ctx, tx, suppression.Erased, "", p.addresses...); err != nil {
		return err
	}
	for _, id := range p.ids {
		for _, address := range p.addresses {
			if err := forget(ctx, tx, id, address); err != nil {
				return err
			}
		}
		if err := contact.NoteErasure(ctx, tx, id, p.addresses[0], proof); err != nil {
			return err
		}
	}
	return nil
}

func forget(ctx context.Context, tx pgx.Tx, contactID int64, address email.Address) error {
	for _, forget := range []func(context.Context, db.Querier, email.Address) error{
		transactional.Forget, bounce.Forget, webhook.Forget, confirmation.Forget, importer.Forget, campaign.Forget, history.Forget,
	} {
		if err := forget(ctx, tx, address); err != nil {
			return err
		}
	}
	// Last, because stored messages are found through the ledger.
	return delivery.Forget(ctx, tx, contactID, address)
}
