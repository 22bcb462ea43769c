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
	if r.IsErased = wasErased; err != nil || wasErased {
		return err
	}
	return r.findDeleted(ctx, q, contactID)
}

// findDeleted goes by the hash of the address, which outlasts the ledger.
func (r *Reader) findDeleted(ctx context.Context, q db.Querier, contactID int64) error {
	keyHash, holderID, err := contact.Deleted(ctx, q, contactID)
	if err != nil {
		return err
	}
	if holderID != 0 {
		return r.findAddressee(ctx, q, holderID)
	}
	reasons, err := suppression.LookupHash(ctx, q, keyHash)
	r.KeyHash, r.Suppression, r.IsErased = keyHash, suppression.Gravest(reasons), slices.Contains(reasons, suppression.Erased)
	return err
}

// Addressee returns the holder of a newsletter's link. They see the campaign's brand.
func Addressee(ctx context.Context, q db.Querier, recipient link.Recipient) (Reader, error) {
	u, err := openUnsubscription(ctx, q, recipient)
	return u.Reader, err
}

// Unsubscription is what the unsubscribe link of one newsletter does. It rests on
// the campaign and the contact, so it outlives the ledger's rows.
type Unsubscription struct {
	Reader
	// Leaving are the lists through which the campaign reaches the reader, Left
	// those that did, and Staying their other subscriptions, as far as the page may name them.
	Leaving, Left, Staying []contact.List
	// HasMore reports that the brand has other subscriptions of theirs, named or not.
	HasMore bool

	campaign campaign.Campaign
	isDone   bool
}

func openUnsubscription(ctx context.Context, q db.Querier, recipient link.Recipient) (u Unsubscription, err error) {
	// The link in a test of a deleted draft has no campaign.
	if u.campaign, err = campaign.Get(ctx, q, recipient.CampaignID); err != nil && recipient.ContactID != 0 {
		return u, err
	}
	u.BrandID, u.MailedTo = u.campaign.Audience.BrandID, u.campaign.Audience.ListIDs
	if recipient.ContactID == 0 {
		return u, nil
	}
	err = u.findAddressee(ctx, q, recipient.ContactID)
	return u, err
}

// PlanUnsubscription changes nothing.
func PlanUnsubscription(ctx context.Context, q db.Querier, recipient link.Recipient) (Unsubscription, error) {
	u, err := openUnsubscription(ctx, q, recipient)
	if err != nil || u.ID == 0 {
		u.isDone = u.Email == "" && u.KeyHash == nil || u.HasOptedOut()
		return u, err
	}
	leaving, err := segment.ListsReaching(ctx, q, u.ID, u.campaign.Audience)
	if err != nil {
		return u, err
	}
	known, err := u.knownLists(ctx, q)
	if err != nil {
		return u, err
	}
	for _, list := range known {
		switch status := u.StatusOn(list.ID); {
		case slices.Contains(leaving, list.ID):
			u.Leaving = append(u.Leaving, list)
		case status == contact.Subscribed:
			u.Staying = append(u.Staying, list)
		case status != contact.Unlisted && (slices.Contains(u.MailedTo, list.ID) || len(u.campaign.Audience.SegmentIDs) > 0):
			u.Left = append(u.Left, list)
		}
	}
	own, err := u.campaign.Audience.ListsOf(ctx, q, u.Contact)
	u.HasMore = slices.ContainsFunc(own, func(id int64) bool { return u.StatusOn(id) == contact.Subscribed && !slices.Contains(leaving, id) })
	u.isDone = len(leaving) == 0 && (len(own) > 0 || u.Suppression != "" && u.Status != contact.Unlisted)
	return u, err
}

// IsDone reports whether Leave has nothing to record. Somebody who is on no
// list of the brand still has: the next import must hear of their opt-out.
func (u Unsubscription) IsDone() bool { return u.isDone }

// Leave records the opt-out. Doing it twice changes nothing.
func (u Unsubscription) Leave(ctx context.Context, q db.Querier, source history.Source, ip string) error {
	if u.IsDone() {
		return nil
	}
	cause := history.Cause{Source: source, IP: ip, CampaignID: u.campaign.ID}
	if u.ID == 0 {
		return u.LeaveAll(ctx, q, cause)
	}
	_, err := segment.Leave(ctx, q, u.ID, u.campaign.Audience, cause)
	return err
}

// LeaveAll makes the reader leave their brand. For one whom staff have deleted,
// it keeps the next import from bringing them back.
func (r Reader) LeaveAll(ctx context.Context, q db.Querier, cause history.Cause) error {
	if r.ID != 0 {
		return contact.LeaveBrand(ctx, q, r.ID, r.BrandID, cause)
	}
	if r.KeyHash != nil {
		return suppression.OptOutHash(ctx, q, r.KeyHash)
	}
	address, err := r.Address()
	if err == nil {
		_, err = suppression.AddBy(ctx, q, cause, suppression.Unsubscribed, "", address)
	}
	return err
}
