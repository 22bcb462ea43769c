package audience

import (
	"context"
	"fmt"

	"postlane/internal/campaign"
	"postlane/internal/contact"
	"postlane/internal/delivery"
	"postlane/internal/email"
	"postlane/internal/tracking"
)

const mailsShown = 20

// history is how a person consented, and what they were sent.
type history struct {
	Consents  []contact.Event
	Mails     []mail
	MoreMails bool
	Campaigns map[int64]string // Names by id.
}

type mail struct {
	delivery.Row
	Opened, Clicked bool
}

func (h handlers) history(ctx context.Context, c contact.Contact) (past history, err error) {
	if past.Consents, err = contact.History(ctx, h.db, c.ID); err != nil {
		return past, err
	}
	address, err := email.Parse(c.Email)
	if err != nil {
		return past, fmt.Errorf("read the address of contact %d: %w", c.ID, err)
	}
	log, err := delivery.Search(ctx, h.db, delivery.Filter{ContactID: c.ID, Address: address, Limit: mailsShown})
	if err != nil {
		return past, err
	}
	activity, err := tracking.History(ctx, h.db, c.ID)
	if err != nil {
		return past, err
	}
	opened, clicked := map[int64]bool{}, map[int64]bool{}
	for _, a := range activity {
		opened[a.CampaignID], clicked[a.CampaignID] = true, clicked[a.CampaignID] || a.URL != ""
	}
	var campaignIDs []int64
	for _, row := range log.Rows {
		past.Mails = append(past.Mails, mail{row, opened[row.StreamID], clicked[row.StreamID]})
		campaignIDs = append(campaignIDs, row.StreamID)
	}
	for _, event := range past.Consents {
		campaignIDs = append(campaignIDs, event.CampaignID)
	}
	past.MoreMails = log.Next != 0
	past.Campaigns, err = campaign.Names(ctx, h.db, campaignIDs)
	return past, err
}
