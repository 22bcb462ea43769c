package link

// Preferences is the page where a recipient chooses their lists. It takes the
// token of their Unsubscribe link, so ReadUnsubscribe verifies it.
func (b Builder) Preferences(r Recipient) string {
	return b.URL("/preferences/" + b.signer.Sign("/unsubscribe/", r.CampaignID, r.ContactID))
}
