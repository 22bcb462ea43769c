package privacy

import (
	"context"
	"slices"

	"postlane/internal/audience/contact"
	"postlane/internal/audience/suppression"
	"postlane/internal/platform/db"
	"postlane/internal/platform/email"
	"postlane/internal/platform/problem"
	"postlane/internal/sending/delivery"
)

// person is all the names under which something may be stored about somebody.
type person struct {
	contact.Contact                 // It has no ID if staff have deleted it.
	ids             []int64         // In the ledger. There is at least one, which may be zero.
	addresses       []email.Address // The present one first.
}

// find returns a contact with all their addresses. The ledger may know of one
// that they gave up before the history kept addresses.
func find(ctx context.Context, q db.Querier, contactID int64) (p person, err error) {
	if p.Contact, err = contact.Get(ctx, q, contactID); err != nil {
		return p, err
	}
	p.ids = []int64{contactID}
	if p.addresses, err = contact.Addresses(ctx, q, p.Contact); err != nil {
		return p, err
	}
	mailed := map[string]email.Address{}
	err = delivery.Each(ctx, q, delivery.Filter{ContactID: contactID}, func(row delivery.Row) error {
		address, err := email.Parse(row.To)
		if !slices.ContainsFunc(p.addresses, func(known email.Address) bool { return known.Key() == address.Key() }) {
			mailed[address.Key()] = address
		}
		return err
	})
	if err != nil {
		return p, err
	}
	for _, address := range mailed {
		if _, err := contact.ByAddress(ctx, q, address); problem.Is(err, problem.KindNotFound) {
			p.addresses = append(p.addresses, address)
		} else if err != nil {
			return p, err
		}
	}
	return p, nil
}

// find also finds a reader whom staff have deleted, by what the ledger holds.
func (r Reader) find(ctx context.Context, q db.Querier) (person, error) {
	if r.ID != 0 {
		return find(ctx, q, r.ID)
	}
	address, err := r.Address()
	if err != nil {
		return person{}, err
	}
	mailedAs, err := delivery.ContactsAt(ctx, q, address)
	if err != nil {
		return person{}, err
	}
	p := person{Contact: r.Contact, ids: []int64{0}, addresses: []email.Address{address}}
	for _, id := range mailedAs {
		// One that still exists has moved to another address, and is asked there.
		if _, err := contact.Get(ctx, q, id); problem.Is(err, problem.KindNotFound) {
			p.ids = append(p.ids, id)
		} else if err != nil {
			return p, err
		}
	}
	return p, nil
}

// holder returns the contact of an address. Where there is none, the result has
// no ID, and only the address and its suppression.
func holder(ctx context.Context, q db.Querier, address email.Address) (contact.Contact, error) {
	c, err := contact.ByAddress(ctx, q, address)
	if !problem.Is(err, problem.KindNotFound) {
		return c, err
	}
	reasons, err := suppression.Lookup(ctx, q, address)
	if err != nil {
		return c, err
	}
	return contact.Contact{Email: address.String(), Status: contact.Unlisted, Suppression: suppression.Gravest(reasons[0])}, nil
}
