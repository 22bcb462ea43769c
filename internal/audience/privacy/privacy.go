// Package privacy keeps readers in charge: it lets them leave, choose what they
// get, see all that is stored about them, and have it erased.
//
// The link in a newsletter travels with every forward and never expires, so it
// opens only the preferences. The data and the erasure need proof of the
// mailbox: a sign-in, or a short-lived link that is mailed on request.
// Whichever way a reader comes, they see one brand.
package privacy

import (
	"context"
	"time"

	"github.com/jackc/pgx/v5"

	"postlane/internal/audience/confirmation"
	"postlane/internal/audience/contact"
	"postlane/internal/audience/suppression"
	"postlane/internal/platform/db"
)

// MailLink sends a person the link to their data, from the brand that
// contact.BrandFor chooses. For an address that is neither a contact nor
// suppressed it does nothing, and answers the same. WasMailed says that a
// newsletter's link has shown it to be in the ledger.
func MailLink(ctx context.Context, q db.Querier, confirmations *confirmation.Sender, request confirmation.Request, wasMailed bool, now time.Time) error {
	person, err := holder(ctx, q, request.Address)
	if err != nil {
		return err
	}
	isKnown := wasMailed || person.ID != 0 || person.Suppression != "" && person.Suppression != suppression.Erased
	request.Purpose = confirmation.Access
	if request.BrandID, err = contact.BrandFor(ctx, q, person.ID, request.BrandID); err != nil {
		return err
	}
	return confirmations.Ask(ctx, request, now, func(pgx.Tx) (bool, error) { return isKnown, nil })
}

// OpenLink returns the reader whose mailed link this is.
func OpenLink(ctx context.Context, q db.Querier, secret string, now time.Time) (Reader, error) {
	pending, err := confirmation.Read(ctx, q, confirmation.Access, secret, now)
	if err != nil {
		return Reader{}, err
	}
	person, err := holder(ctx, q, pending.Address)
	return Reader{Contact: person, Proven: true, BrandID: pending.BrandID}, err
}

// SignedIn returns a contact who has signed in, at the page of a brand.
func SignedIn(ctx context.Context, q db.Querier, contactID, brandID int64) (r Reader, err error) {
	if r.Contact, err = contact.Get(ctx, q, contactID); err != nil {
		return r, err
	}
	r.Proven = true
	r.BrandID, err = contact.BrandFor(ctx, q, contactID, brandID)
	return r, err
}
