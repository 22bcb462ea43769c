package privacy

import (
	"context"
	"slices"

	"postlane/internal/audience/contact"
	"postlane/internal/audience/history"
	"postlane/internal/audience/segment"
	"postlane/internal/audience/suppression"
	"postlane/internal/campaign"
	"postlane/internal/platform/db"
	"postlane/internal/platform/email"
	"postlane/internal/platform/link"
	"postlane/internal/platform/problem"
	"postlane/internal/sending/delivery"
)

// findAddressee gives the reader the contact that a newsletter went to. If they
// have been deleted since, and perhaps imported again under a new id, the ledger
// knows their address. If they were erased, they may have come back.
func (r *Reader) findAddressee(ctx context.Context, q db.Querier, contactID int64) (err error) {
	if r.Contact, err = contact.Get(ctx, q, contactID); !problem.Is(err, problem.KindNotFound) {
		return err
	}
	mails, err := delivery.Search(ctx, q, delivery.Filter{ContactID: contactID, Limit: 1})
	if err != nil {
		return err
	}
	if len(mails.Rows) > 0 {
		address, err := email.Parse(mails.Rows[0].To)
		if err == nil {
			r.Contact, err = holder(ctx, q, address)
		}
		return err
	}
	successorID, wasErased, err := contact.Successor(ctx, q, contactID)
	if err == nil && successorID != 0 {
		return r.findAddressee(ctx, q, successorID) // An erased id never lives again, so this ends.
	}
	r.IsErased = wasErased
	return err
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
	// Leaving are the lists through which the campaign reaches the reader, Left
	// those that did, and Staying their other subscriptions, as far as the page may name them.
	Leaving, Left, Staying []contact.List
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
	if recipient.ContactID == 0 {
		return d, nil
	}
	err = d.findAddressee(ctx, q, recipient.ContactID)
	return d, err
}

// PlanDeparture changes nothing.
func PlanDeparture(ctx context.Context, q db.Querier, recipient link.Recipient) (Departure, error) {
	d, err := openDeparture(ctx, q, recipient)
	if err != nil || d.ID == 0 {
		d.isDone = d.Email == "" || d.HasOptedOut()
		return d, err
	}
	leaving, err := segment.ListsReaching(ctx, q, d.ID, d.campaign.Audience)
	if err != nil {
		return d, err
	}
	known, err := d.knownLists(ctx, q)
	if err != nil {
		return d, err
	}
	for _, list := range known {
		switch status := d.StatusOn(list.ID); {
		case slices.Contains(leaving, list.ID):
			d.Leaving = append(d.Leaving, list)
		case status == contact.Subscribed:
			d.Staying = append(d.Staying, list)
		case status != contact.Unlisted && (slices.Contains(d.MailedTo, list.ID) || len(d.campaign.Audience.SegmentIDs) > 0):
			d.Left = append(d.Left, list)
		}
	}
	own, err := d.campaign.Audience.ListsOf(ctx, q, d.Contact)
	d.HasMore = slices.ContainsFunc(own, func(id int64) bool { return d.StatusOn(id) == contact.Subscribed && !slices.Contains(leaving, id) })
	d.isDone = len(leaving) == 0 && (len(own) > 0 || d.Suppression != "" && d.Status != contact.Unlisted)
	return d, err
}

// IsDone reports whether Leave has nothing to record. Somebody who is on no
// list of the brand still has: the next import must hear of their opt-out.
func (d Departure) IsDone() bool { return d.isDone }

// Leave records the opt-out. Doing it twice changes nothing.
func (d Departure) Leave(ctx context.Context, q db.Querier, source history.Source, ip string) error {
	if d.IsDone() {
		return nil
	}
	cause := history.Cause{Source: source, IP: ip, CampaignID: d.campaign.ID}
	if d.ID == 0 {
		return d.LeaveAll(ctx, q, cause)
	}
	_, err := segment.Leave(ctx, q, d.ID, d.campaign.Audience, cause)
	return err
}

// LeaveAll makes the reader leave their brand. For one whom staff have deleted,
// it keeps the next import from bringing them back.
func (r Reader) LeaveAll(ctx context.Context, q db.Querier, cause history.Cause) error {
	if r.ID != 0 {
		return contact.LeaveBrand(ctx, q, r.ID, r.BrandID, cause)
	}
	address, err := r.Address()
	if err == nil {
		_, err = suppression.AddBy(ctx, q, cause, suppression.Unsubscribed, "", address)
	}
	return err
}
