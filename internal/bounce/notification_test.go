package bounce

import (
	"slices"
	"strings"
	"testing"

	"postlane/internal/platform/problem"
)

type reader func([]byte) ([]Report, error)

func amazon(typeField, event string) string {
	return `{` + typeField + `, "mail": {"messageId": "theirs", "headers": [{"name": "X-POSTLANE-ID", "value": "ourref"}]}, ` + event + `}`
}

func amazonBounce(kind, subtype, fields string) string {
	return amazon(`"notificationType": "Bounce"`, `"bounce": {"bounceType": "`+kind+`", "bounceSubType": "`+subtype+
		`", "bouncedRecipients": [{"emailAddress": "\"Ana\" <ana@example.org>"`+fields+`}]}`)
}

func postmark(recordType, kind, details string) string {
	return `{"RecordType": "` + recordType + `", "Type": "` + kind + `", "ID": 7, "Email": "ana@example.org", "Details": "` + details +
		`", "Metadata": {"Postlane-Id": "ourref"}}`
}

func brevo(event, reason string) string {
	return `{"event": "` + event + `", "email": "ana@example.org", "id": 7, "reason": "` + reason +
		`", "message-id": "<theirs@relay.example.com>", "X-Mailin-custom": "ourref"}`
}

var notifications = []struct {
	read       reader
	body, want string
}{
	{ReadAmazon, amazonBounce("Permanent", "General", `, "status": "5.3.0", "diagnosticCode": "smtp; 550 No"`), "hard ana@example.org"},
	{ReadAmazon, amazonBounce("Permanent", "OnAccountSuppressionList", ""), "hard ana@example.org"},
	{ReadAmazon, amazonBounce("Permanent", "General", `, "status": "5.7.1", "diagnosticCode": "smtp; 550 5.7.1 DMARC"`), "blocked ana@example.org"},
	{ReadAmazon, amazonBounce("Transient", "MailboxFull", ""), "soft ana@example.org"},
	{ReadAmazon, amazonBounce("Transient", "General", `, "status": "4.4.7", "diagnosticCode": "smtp; 554 4.4.7 Message expired"`), "soft ana@example.org"},
	{ReadAmazon, amazonBounce("Transient", "ContentRejected", ""), "blocked ana@example.org"},
	{ReadAmazon, amazonBounce("Transient", "General", ""), ""}, // a holiday reply
	{ReadAmazon, amazon(`"eventType": "Complaint"`, `"complaint": {"complaintSubType": null}`), "complaint"},
	{ReadAmazon, amazon(`"eventType": "Complaint"`, `"complaint": {"complaintFeedbackType": "not-spam"}`), ""},
	{ReadAmazon, amazon(`"notificationType": "Delivery"`, `"delivery": {"recipients": ["ana@example.org"]}`), "delivered"},
	{ReadAmazon, "The topic works.", ""},

	{ReadPostmark, postmark("Bounce", "HardBounce", "smtp;550 No"), "hard ana@example.org"},
	{ReadPostmark, postmark("Bounce", "SoftBounce", "smtp;550 5.1.1 No"), "soft ana@example.org"},
	{ReadPostmark, postmark("Bounce", "DMARCPolicy", ""), "blocked ana@example.org"},
	{ReadPostmark, postmark("Bounce", "Transient", ""), "delayed ana@example.org"},
	{ReadPostmark, postmark("Bounce", "AutoResponder", ""), ""},
	{ReadPostmark, postmark("SpamComplaint", "SpamComplaint", ""), "complaint ana@example.org"},
	{ReadPostmark, postmark("Delivery", "", ""), "delivered ana@example.org"},
	{ReadPostmark, postmark("Open", "", ""), ""},

	{ReadBrevo, brevo("hard_bounce", "550 No"), "hard ana@example.org"},
	{ReadBrevo, "[" + brevo("soft_bounce", "") + "," + brevo("opened", "") + "," + brevo("spam", "") + "]", "soft ana@example.org, complaint ana@example.org"},
	{ReadBrevo, brevo("delivered", "sent"), "delivered ana@example.org"},
	{ReadBrevo, brevo("deferred", ""), "delayed ana@example.org"},
	{ReadBrevo, brevo("blocked", ""), "blocked ana@example.org"},
	{ReadBrevo, brevo("unsubscribed", ""), "unsubscribed ana@example.org"},
}

func TestProvidersNotificationsAreRead(t *testing.T) {
	for _, c := range notifications {
		reports, err := c.read([]byte(c.body))
		if got := summary(reports...); err != nil || got != c.want {
			t.Errorf("%s\ngives %q (%v), want %q", c.body, got, err, c.want)
		} else if c.want != "" && !slices.Contains(reports[0].IDs, "ourref") {
			t.Errorf("%s\nnames %q, not our reference", c.body, reports[0].IDs)
		}
	}
	for _, read := range []reader{ReadAmazon, ReadPostmark, ReadBrevo} {
		if reports, err := read([]byte(`{"event": "hard_bounce", `)); !problem.Is(err, problem.KindInvalid) || len(reports) > 0 {
			t.Errorf("half a body gives %v and %v", reports, err)
		}
	}
}

func FuzzNotification(f *testing.F) {
	for _, c := range notifications {
		f.Add([]byte(c.body))
	}
	f.Fuzz(func(t *testing.T, body []byte) {
		for _, read := range []reader{ReadAmazon, ReadPostmark, ReadBrevo} {
			reports, _ := read(body)
			wantStorable(t, reports...)
		}
	})
}

func TestBatchHasALimit(t *testing.T) {
	batch := func(events int) []byte {
		return []byte("[" + strings.Repeat(`{"event": "spam"},`, events-1) + `{"event": "spam"}]`)
	}
	if reports, err := ReadBrevo(batch(maxObjects)); err != nil || len(reports) != maxObjects {
		t.Errorf("at the limit: %d reports, %v", len(reports), err)
	}
	if _, err := ReadBrevo(batch(maxObjects + 1)); !problem.Is(err, problem.KindTooLarge) {
		t.Errorf("past the limit: %v", err)
	}
}
