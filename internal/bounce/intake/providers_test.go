package intake_test

import (
	"fmt"
	"slices"
	"testing"

	"postlane/internal/audience/contact"
	"postlane/internal/audience/suppression"
	"postlane/internal/bounce"
	"postlane/internal/campaign"
	"postlane/internal/sending/delivery"
	"postlane/internal/testenv"
)

// tell posts a provider's event about a mail. The fields are those that say what happened.
func (p providers) tell(name bounce.Source, mail delivery.Mail, fields string) {
	p.t.Helper()
	body := map[bounce.Source]string{
		bounce.Brevo:    `{"email": "` + mail.To + `", "X-Mailin-custom": "` + mail.Reference + `", ` + fields + `}`,
		bounce.Postmark: `{"Recipient": "` + mail.To + `", "Metadata": {"postlane-id": "` + mail.Reference + `"}, ` + fields + `}`,
		bounce.Amazon:   `{"mail": {"headers": [{"name": "X-Postlane-Id", "value": "` + mail.Reference + `"}]}, ` + fields + `}`,
	}[name]
	if name == bounce.Amazon {
		body = p.amazon.sign("2", certURL, map[string]string{"Message": body})
	}
	p.post(name, body, 200)
}

func TestMailThatAProviderRejectsFailsAndCountsTowardAPause(t *testing.T) {
	p := startProviders(t)
	id := p.sendingCampaign()
	mails := p.sendNewsletters(id, 100)
	rejections := []struct {
		provider bounce.Source
		fields   string
	}{
		{bounce.Brevo, `"event": "error", "reason": "No credits"`}, {bounce.Brevo, `"event": "blocked", "reason": "No credits"`},
		{bounce.Postmark, `"RecordType": "Bounce", "Type": "SMTPApiError", "Details": "No credits"`},
		{bounce.Amazon, `"eventType": "Reject", "reject": {"reason": "No credits"}`},
	}
	for i, mail := range mails[:12] {
		for range 2 {
			p.tell(rejections[i%4].provider, mail, rejections[i%4].fields)
		}
		if row, err := delivery.Get(t.Context(), p.db, mail.ID); err != nil || row.State != delivery.Failed || row.Reason != delivery.Rejected || row.Reply != "No credits" {
			t.Errorf("after %s it is %+v (%v)", rejections[i%4].fields, row, err)
		}
		p.wantSuppressed(mail.To)
	}
	p.wantPause(id, campaign.Cause{Reason: campaign.BounceRate, Detail: "12 / 88"})
}

func TestAddressOnAmazonsOwnListIsSuppressedAndDoesNotCountTowardAPause(t *testing.T) {
	p := startProviders(t)
	id := p.sendingCampaign()
	for _, mail := range p.sendNewsletters(id, 12) {
		p.tell(bounce.Amazon, mail, `"notificationType": "Bounce", "bounce": {"bounceType": "Permanent",
			"bounceSubType": "OnAccountSuppressionList", "bouncedRecipients": [{"emailAddress": "`+mail.To+`"}]}`)
		p.wantSuppressed(mail.To, suppression.Bounced)
	}
	p.wantPause(id, campaign.Cause{})
}

func TestReaderWhoLeavesByAProvidersLinkIsUnsubscribedHereToo(t *testing.T) {
	p := startProviders(t)
	mails := p.sendNewsletters(p.sendingCampaign(), 4)
	for _, mail := range mails {
		p.exec(`INSERT INTO contacts (email, email_key) VALUES ($1, $1)`, mail.To)
	}
	const change = `"RecordType": "SubscriptionChange", "SuppressionReason": "ManualSuppression", "SuppressSending": `
	p.tell(bounce.Brevo, mails[0], `"event": "unsubscribed"`)
	p.tell(bounce.Postmark, mails[1], change+"true")
	p.tell(bounce.Postmark, delivery.Mail{To: mails[2].To}, change+"true")
	p.tell(bounce.Postmark, mails[3], change+"false")
	p.tell(bounce.Postmark, delivery.Mail{To: "stranger@example.org"}, change+"true")

	for i, mail := range mails {
		person, err := contact.ByAddress(t.Context(), p.db, p.address(mail.To))
		testenv.Must(t, err)
		if left := person.Suppression == suppression.Unsubscribed; left != (i < 3) {
			t.Errorf("reader %d has left: %v", i, left)
		}
	}
	p.wantSuppressed("stranger@example.org")
}

func TestMailIsDeliveredOnceHoweverOftenItsProviderSaysSo(t *testing.T) {
	p := startProviders(t)
	heard := testenv.Listen(t, p.db, "mail.delivered", "mail.bounced")
	id := p.sendingCampaign()
	mails := p.sendNewsletters(id, 4)
	for range 2 {
		p.tell(bounce.Amazon, mails[0], `"eventType": "Delivery", "delivery": {"recipients": ["`+mails[0].To+`"], "smtpResponse": "250 ok"}`)
		p.tell(bounce.Postmark, mails[1], `"RecordType": "Delivery", "DeliveredAt": "2027-01-02T16:33:54.9070259Z", "Details": "smtp;250 ok"`)
		p.tell(bounce.Brevo, mails[2], `"event": "delivered", "ts_event": 1798907634`)
		p.tell(bounce.Brevo, mails[3], `"event": "request"`)
		p.tell(bounce.Brevo, delivery.Mail{To: "stranger@example.org"}, `"event": "delivered"`)
	}

	var want []string
	for i, mail := range mails {
		row, err := delivery.Get(t.Context(), p.db, mail.ID)
		if delivered := !row.DeliveredAt.IsZero(); err != nil || delivered != (i < 3) || row.State != delivery.Sent {
			t.Errorf("mail %d is %+v (%v)", i, row, err)
		}
		want = append(want, fmt.Sprintf(`mail.delivered {"kind": "newsletter", "email": %q, "mail_id": %d, "campaign_id": %d}`,
			mail.To, mail.ID, id))
	}
	if got := heard(); !slices.Equal(got, want[:3]) {
		t.Errorf("the calls are %q, want %q", got, want[:3])
	}
}
