package newsletter

import (
	"context"
	"slices"

	"postlane/internal/automation"
	"postlane/internal/campaign"
	"postlane/internal/platform/email"
	"postlane/internal/platform/locale"
	"postlane/internal/sending/delivery"
	"postlane/internal/writing/render"
)

// lastChecks applies the exit rules to those of the mails that are a step's.
// Any other campaign has none, and the zero CheckResult lets a mail go.
func (n *Composer) lastChecks(ctx context.Context, c campaign.Campaign, mails []delivery.Mail) (map[int64]automation.CheckResult, error) {
	if c.AutomationID == 0 {
		return map[int64]automation.CheckResult{}, nil
	}
	own := slices.DeleteFunc(slices.Clone(mails), func(mail delivery.Mail) bool { return mail.StreamID != c.ID })
	return automation.LastCheck(ctx, n.db, c.AutomationID, own)
}

// eventFields returns the data that a step's mail shows on a screen: see automation.Fields.
func (n *Composer) eventFields(ctx context.Context, c campaign.Campaign, contactID int64) (render.Fields, error) {
	if c.AutomationID == 0 {
		return render.Fields{}, nil
	}
	return automation.Fields(ctx, n.db, c.AutomationID, contactID)
}

// SendTests sends each mail of an automation as a test, from top to bottom, or
// none if one cannot be made.
func (n *Composer) SendTests(ctx context.Context, a automation.Automation, lang locale.Lang, to []email.Address) (mailIDs []int64, err error) {
	mails, err := a.Testable(ctx, n.db)
	if err != nil {
		return nil, err
	}
	for _, c := range mails {
		ids, err := n.SendTest(ctx, c, c.Variant(lang).Language, 0, to)
		if mailIDs = append(mailIDs, ids...); err != nil {
			return mailIDs, err
		}
	}
	return mailIDs, nil
}
