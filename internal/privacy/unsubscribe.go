package privacy

import (
	"context"
	"slices"

	"postlane/internal/campaign"
	"postlane/internal/contact"
	"postlane/internal/db"
	"postlane/internal/delivery"
	"postlane/internal/email"
	"postlane/internal/link"
	"postlane/internal/problem"
	"postlane/internal/suppression"
)

// addressee returns the contact that a newsletter went to. If they have been
// deleted since, and perhaps imported again under a new id, the ledger knows
// their address: a contact with only an Email has no record any more, and the
// zero contact is unknown altogether.
func addressee(ctx context.Context, q db.Querier, recipient link.Recipient) (contact.Contact, error) {
	if recipient.ContactID == 0 {
		return contact.Contact{}, nil
	}
	person, err := contact.Get(ctx, q, recipient.ContactID)
	if !problem.Is(err, problem.KindNotFound) {
		return person, err
	}
	mails, err := delivery.Search(ctx, q, delivery.Filter{StreamID: recipient.CampaignID, ContactID: recipient.ContactID, Limit: 1})
	if err != nil || len(mails.Rows) == 0 {
		return contact.Contact{}, err
	}
	address, err := email.Parse(mails.Rows[0].To)
	if err != nil {
		return contact.Contact{}, err
	}
	if person, err = contact.ByAddress(ctx, q, address); problem.Is(err, problem.KindNotFound) {
		return contact.Contact{Email: address.String(), Status: contact.Unlisted}, nil
	}
	return person, err
}

// Addressee returns the holder of a newsletter's link. They see the campaign's brand.
func Addressee(ctx context.Context, q db.Querier, recipient link.Recipient) (Reader, error) {
	d, err := openDeparture(ctx, q, recipient)
	return d.Reader, err
}

// Departure is what the unsubscribe link of one newsletter does. It rests on
// the campaign and the contact, so it outlives the ledger's rows.
type Departure struct {
	Reader
	// Leaving are the lists through which the campaign reached the reader, and
	// Staying their other subscriptions, as far as the page may name them.
	Leaving, Staying []contact.List
	// HasMore reports that the brand has other subscriptions of theirs, named or not.
	HasMore bool

	campaign campaign.Campaign
	isDone   bool
}

func openDeparture(ctx context.Context, q db.Querier, recipient link.Recipient) (d Departure, err error) {
	// The link in a test of a deleted draft has no campaign.
	if d.campaign, err = campaign.Get(ctx, q, recipient.CampaignID); err != nil && recipient.ContactID != 0 {
		return d, err
	}
	d.BrandID, d.MailedTo = d.campaign.Audience.BrandID, d.campaign.Audience.ListIDs
	d.Contact, err = addressee(ctx, q, recipient)
	return d, err
}

// PlanDeparture changes nothing.
func PlanDeparture(ctx context.Context, q db.Querier, recipient link.Recipient) (Departure, error) {
	d, err := openDeparture(ctx, q, recipient)
	if err != nil || d.ID == 0 {
		d.isDone = d.Status != contact.Unlisted
		return d, err
	}
	leaving, err := contact.ListsReaching(ctx, q, d.ID, d.campaign.Audience)
	if err != nil {
		return d, err
	}
	known, err := d.knownLists(ctx, q)
	if err != nil {
		return d, err
	}
	for _, list := range known {
		if slices.Contains(leaving, list.ID) {
			d.Leaving = append(d.Leaving, list)
		} else if d.StatusOn(list.ID) == contact.Subscribed {
			d.Staying = append(d.Staying, list)
		}
	}
	own, err := d.ListsIn(ctx, q, d.campaign.Audience)
	d.HasMore = slices.ContainsFunc(own, func(id int64) bool { return d.StatusOn(id) == contact.Subscribed && !slices.Contains(leaving, id) })
	d.isDone = len(leaving) == 0 && (len(own) > 0 || d.Suppression != "" && d.Status != contact.Unlisted)
	return d, err
}

// IsDone reports whether Leave has nothing to record. Somebody who is on no
// list of the brand still has: the next import must hear of their opt-out.
func (d Departure) IsDone() bool { return d.isDone }

// Leave records the opt-out. Doing it twice changes nothing.
func (d Departure) Leave(ctx context.Context, q db.Querier, source contact.Source, ip string) error {
	if d.IsDone() {
		return nil
	}
	if d.ID != 0 {
		_, err := contact.Leave(ctx, q, d.ID, d.campaign.Audience, contact.Consent{Source: source, IP: ip, CampaignID: d.campaign.ID})
		return err
	}
	address, err := email.Parse(d.Email)
	if err == nil {
		_, err = suppression.AddBy(ctx, q, contact.Consent{Source: source, IP: ip}, suppression.Unsubscribed, "", address)
	}
	return err
}
