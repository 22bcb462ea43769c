package campaigntest

import (
	"time"

	"postlane/internal/campaign"
	"postlane/internal/campaign/tracking"
	"postlane/internal/platform/locale"
	"postlane/internal/sending/delivery"
	"postlane/internal/testenv"
	"postlane/internal/writing/document"
)

// SubjectTest returns a tracked draft that tries these subjects beside its own on a share of a list.
func SubjectTest(listID int64, share int, subjects ...string) campaign.Draft {
	d, test := Draft("Spring", listID), campaign.NewABTest()
	for _, subject := range subjects {
		test.Others = append(test.Others, campaign.Alternative{Variants: []document.Variant{{Language: locale.English, Subject: subject}}})
	}
	test.Share, d.Track, d.AB = share, true, &test
	return d
}

// Visit records that the readers of mails clicked a link, or opened them if url is empty.
func (f Fixture) Visit(mails []delivery.Mail, url string, at time.Time) {
	f.tb.Helper()
	visits := make([]tracking.Visit, len(mails))
	for i, mail := range mails {
		visits[i] = tracking.Visit{Reader: tracking.Reader{CampaignID: mail.StreamID, ContactID: mail.ContactID}, URL: url, At: at}
	}
	testenv.Must(f.tb, tracking.Store(f.tb.Context(), f.DB, visits))
}

// OfVersion returns those of the mails that have one version.
func OfVersion(mails []delivery.Mail, version int64) (some []delivery.Mail) {
	for _, mail := range mails {
		if mail.SourceID == version {
			some = append(some, mail)
		}
	}
	return some
}
