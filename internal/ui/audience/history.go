package audience

import (
	"postlane/internal/audience/contact"
	"postlane/internal/audience/history"
	"postlane/internal/audience/suppression"
	"postlane/internal/campaign"
	"postlane/internal/campaign/tracking"
	"postlane/internal/page"
	"postlane/internal/platform/email"
	"postlane/internal/sending/delivery"
)

const (
	eventsShown = 25
	mailsShown  = 20
)

// past is what has happened to a person, and what they were sent.
type past struct {
	FormerAddresses []email.Address
	Suppressions    []suppression.Reason
	Events          []history.Event
	OlderThan       int64 // The last event shown, if there are more.
	Mails           []mail
	MoreMails       bool
	Campaigns       map[int64]string // Names by id.
}

type mail struct {
	delivery.Row
	Opened, Clicked bool
}

func (h handlers) past(r *page.Request, c contact.Contact) (past past, err error) {
	ctx := r.Context()
	if past.Events, err = history.Of(ctx, h.db, c.ID, history.Filter{Before: r.Int("before"), Limit: eventsShown + 1}); err != nil {
		return past, err
	}
	if len(past.Events) > eventsShown {
		past.Events, past.OlderThan = past.Events[:eventsShown], past.Events[eventsShown-1].ID
	}
	addresses, err := contact.Addresses(ctx, h.db, c)
	if err != nil {
		return past, err
	}
	address := addresses[0]
	reasons, err := suppression.Lookup(ctx, h.db, address)
	if err != nil {
		return past, err
	}
	past.FormerAddresses, past.Suppressions = addresses[1:], reasons[0]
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
	for _, event := range past.Events {
		campaignIDs = append(campaignIDs, event.CampaignID)
	}
	past.MoreMails = log.Next != 0
	past.Campaigns, err = campaign.Names(ctx, h.db, campaignIDs)
	return past, err
}
