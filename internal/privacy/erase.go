package privacy

import (
	"context"
	"slices"

	"github.com/jackc/pgx/v5"

	"postlane/internal/bounce"
	"postlane/internal/campaign"
	"postlane/internal/confirmation"
	"postlane/internal/contact"
	"postlane/internal/db"
	"postlane/internal/delivery"
	"postlane/internal/email"
	"postlane/internal/history"
	"postlane/internal/importer"
	"postlane/internal/problem"
	"postlane/internal/suppression"
	"postlane/internal/transactional"
	"postlane/internal/webhook"
)

// Erase removes a person from every table, all or nothing. A hash of each of
// their addresses stays on the suppression list, and the counts of campaigns stay.
func Erase(ctx context.Context, q db.Querier, contactID int64) error {
	return suppression.Exclusively(ctx, q, func(tx pgx.Tx) error {
		_, addresses, err := find(ctx, tx, contactID)
		if err != nil {
			return err
		}
		// Their password, sessions, opens and clicks go with the contact's row.
		if err := contact.Erase(ctx, tx, contactID); err != nil {
			return err
		}
		if _, err := suppression.Add(ctx, tx, suppression.Erased, "", addresses...); err != nil {
			return err
		}
		for _, address := range addresses {
			if err := forget(ctx, tx, contactID, address); err != nil {
				return err
			}
		}
		return nil
	})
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

// find returns a person with all their addresses, the present one first. The
// ledger may know of one that they gave up before the history kept addresses.
func find(ctx context.Context, q db.Querier, contactID int64) (person contact.Contact, addresses []email.Address, err error) {
	if person, err = contact.Get(ctx, q, contactID); err != nil {
		return person, nil, err
	}
	if addresses, err = contact.Addresses(ctx, q, person); err != nil {
		return person, nil, err
	}
	mailed := map[string]email.Address{}
	err = delivery.Each(ctx, q, delivery.Filter{ContactID: contactID}, func(row delivery.Row) error {
		address, err := email.Parse(row.To)
		if !slices.ContainsFunc(addresses, func(known email.Address) bool { return known.Key() == address.Key() }) {
			mailed[address.Key()] = address
		}
		return err
	})
	if err != nil {
		return person, nil, err
	}
	for _, address := range mailed {
		if _, err := contact.ByAddress(ctx, q, address); problem.Is(err, problem.KindNotFound) {
			addresses = append(addresses, address)
		} else if err != nil {
			return person, nil, err
		}
	}
	return person, addresses, nil
}
