package newsletter

import (
	"context"
	"maps"
	"slices"
	"strings"
	"time"

	"postlane/internal/audience/segment"
	"postlane/internal/audience/suppression"
	"postlane/internal/campaign"
	"postlane/internal/platform/email"
	"postlane/internal/platform/link"
	"postlane/internal/sending/delivery"
	"postlane/internal/writing/render"
	"postlane/internal/writing/render/mimemail"
)

// Compose checks each mail again, against its campaign and its reader as they
// are now. It implements delivery.Composer.
func (n *Composer) Compose(ctx context.Context, mails []delivery.Mail) ([]delivery.Draft, error) {
	var campaignIDs []int64
	for _, mail := range mails {
		if !slices.Contains(campaignIDs, mail.StreamID) {
			campaignIDs = append(campaignIDs, mail.StreamID)
		}
	}
	states, err := campaign.States(ctx, n.db, campaignIDs)
	if err != nil {
		return nil, err
	}
	drafts := make([]delivery.Draft, len(mails))
	for _, id := range campaignIDs {
		draft, err := n.drafter(ctx, id, states, mails)
		if err != nil {
			return nil, err
		}
		for i := range mails {
			if mails[i].StreamID == id {
				drafts[i] = draft(&mails[i])
			}
		}
	}
	return drafts, nil
}

// drafter reads in one go what the mails of one campaign need, and returns the
// function that decides about each of them.
func (n *Composer) drafter(ctx context.Context, id int64, states map[int64]campaign.State, mails []delivery.Mail) (func(*delivery.Mail) delivery.Draft, error) {
	forAll := func(draft delivery.Draft) func(*delivery.Mail) delivery.Draft {
		return func(*delivery.Mail) delivery.Draft { return draft }
	}
	state, exists := states[id]
	switch {
	case !exists:
		return forAll(delivery.Draft{Skip: delivery.Gone}), nil
	case state.Status == campaign.Cancelled:
		return forAll(delivery.Draft{Skip: delivery.Cancelled}), nil
	case state.Status != campaign.Sending && state.Status != campaign.Finished:
		return forAll(delivery.Draft{Hold: true}), nil
	}
	editions := make([]*edition, state.Versions)
	for version := range editions {
		var err error
		if editions[version], err = n.edition(ctx, id, state.Revision, version, byMail); err != nil {
			return nil, err
		}
	}
	contactIDs := make([]int64, 0, len(mails))
	for _, mail := range mails {
		if mail.StreamID == id {
			contactIDs = append(contactIDs, mail.ContactID)
		}
	}
	readers, err := segment.Readers(ctx, n.db, editions[0].campaign.Audience, contactIDs)
	if err != nil {
		return nil, err
	}
	lastChecks, err := n.lastChecks(ctx, editions[0].campaign, mails)
	if err != nil {
		return nil, err
	}
	return func(mail *delivery.Mail) delivery.Draft {
		checked := lastChecks[mail.ID]
		reader, exists := readers[mail.ContactID]
		switch {
		// An address that the contact has given up must not get the contact's links.
		case !exists || (reader.Email != mail.To && !sameMailbox(reader.Email, mail.To)):
			return delivery.Draft{Skip: delivery.Gone}
		case !reader.Allowed && (reader.Suppression == "" || reader.Suppression == suppression.Unsubscribed):
			return delivery.Draft{Skip: delivery.Unsubscribed}
		case !reader.Allowed:
			return delivery.Draft{Skip: delivery.Suppressed}
		case checked.Exited:
			return delivery.Draft{Skip: delivery.Exited}
		case checked.Hold:
			return delivery.Draft{Hold: true}
		}
		e := editions[0]
		if state.Versions > 1 {
			e = editions[mail.SourceID]
		}
		recipient, reference := link.Recipient{CampaignID: id, ContactID: mail.ContactID}, mail.Reference
		return delivery.Draft{From: e.envelopeFrom, Write: func(dst []byte) ([]byte, error) {
			return n.write(dst, e, reader, checked.Fields, recipient, reference)
		}}
	}, nil
}

func sameMailbox(a, b string) bool {
	first, err := email.Parse(a)
	second, _ := email.Parse(b)
	return err == nil && first.Key() == second.Key()
}

func (n *Composer) write(dst []byte, e *edition, reader segment.Reader, data render.Fields, recipient link.Recipient, reference string) ([]byte, error) {
	if e.senderProblem != nil {
		return dst, e.senderProblem
	}
	to, err := email.Parse(reader.Email)
	if err != nil {
		return dst, err
	}
	template, err := e.template(reader.Language)
	if err != nil {
		return dst, err
	}
	header := mimemail.Header{
		From: e.from, ReplyTo: e.replyTo, To: mimemail.Mailbox{Name: strings.TrimSpace(reader.FirstName + " " + reader.LastName), Address: to},
		Reference: reference, Date: time.Now(), UnsubscribeURL: e.links.Unsubscribe(recipient),
	}
	shown := render.Reader{Fields: e.fields(template, reader, recipient, header.UnsubscribeURL)}
	maps.Copy(shown.Fields, data)
	if e.campaign.Track && !reader.TrackingRefused {
		shown.Tracking = n.tracking.For(recipient)
	}
	return template.Append(dst, header, shown)
}
