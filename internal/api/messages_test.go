package api

import (
	"strings"
	"testing"
	"time"

	"postlane/internal/access/staff"
	"postlane/internal/sending/delivery"
	"postlane/internal/testenv"
	"postlane/internal/testenv/relay"
)

func TestMessageIsStoredWithAllItsParts(t *testing.T) {
	c := newClient(t)
	c.want("POST /messages", "\uFEFF"+`{
		"to": "Jeanne <d'arc@example.org>", "from": "Shop <shop@example.com>", "reply_to": "help@example.com",
		"subject": "Hi {{ a }}", "html": "<p>See <img src=\"cid:logo\"></p>", "text": null, "priority": 0, "expires_in": 600,
		"attachments": [{"name": "logo.png", "content_id": "logo", "content": "AA\nEC"}]
	}`, 202, `{"id": 1}`)
	c.want("GET /messages/1", "", 200, `{"status": "waiting", "attempts": 0, "error": "", "priority": 0, "to": "d'arc@example.org"}`)
	var expiresIn time.Duration
	testenv.Must(t, c.site.DB.QueryRow(t.Context(), `SELECT expires_at - created_at FROM deliveries`).Scan(&expiresIn))
	if expiresIn > 10*time.Minute || expiresIn < 9*time.Minute {
		t.Errorf("it expires after %s", expiresIn)
	}
	mail := relay.Mail{Data: c.firstMail()}.Parse(t)
	if mail.Subject != "Hi {{ a }}" || mail.Header.Get("Reply-To") != "<help@example.com>" || string(mail.Attachments[0].Data) != "\x00\x01\x02" {
		t.Errorf("got %+v", mail)
	}
}

func TestMessageStatusExplainsAFailure(t *testing.T) {
	c := newClient(t)
	c.want("POST /messages", `{"to": "ana@example.org", "subject": "Code", "text": "481516"}`, 202, "")
	mails, err := delivery.Claim(t.Context(), c.site.DB, testenv.Signer(), 1, []int64{1})
	testenv.Must(t, err)
	result := delivery.Result{Mail: mails[0], Outcome: delivery.OutcomeFailed, Reason: delivery.NoMailbox, Reply: "550 5.1.1 Unknown"}
	testenv.Must(t, delivery.Record(t.Context(), c.site.DB, 1, []delivery.Result{result}))

	c.with(staff.ScopeSend).want("GET /messages/1", "", 200,
		`{"status": "failed", "attempts": 1, "priority": 2, "error": "No such mailbox: 550 5.1.1 Unknown", "to": null, "subject": null}`)
	c.want("GET /deliveries/1", "", 200, `{"history": [{"reply": "550 5.1.1 Unknown", "accepted": false}]}`).Without("481516")
	c.want("GET /deliveries?status=failed&email=ANA@example.org", "", 200, `{"items": [{"id": 1}]}`)
	c.want("GET /deliveries?status=sent", "", 200, `{"items": []}`)

	c.want("POST /deliveries/0/retry", "", 404, "")
	c.want("POST /deliveries/1/retry", "", 204, "")
	c.want("POST /deliveries/1/retry", "", 409, "")
	c.want("GET /messages/1", "", 200, `{"status": "waiting"}`)
	c.wantAudit("sent")
}

func TestIdempotencyKey(t *testing.T) {
	c := newClient(t)
	c.want("PUT /templates/code", `{"variants": [{"subject": "Code", "body": "{{ a }}{{ b }}"}]}`, 200, "")
	c.http.Header.Set("Idempotency-Key", "order-7")
	c.want("POST /messages", `{"to": "ana", "template": "code"}`, 422, "") // A refusal does not use the key up.
	c.want("POST /messages", `{"to": "ana@example.org", "template": "code", "data": {"a": 1, "b": 2}, "expires_in": 60}`, 202, `{"id": 1}`)
	c.want("DELETE /templates/code", "", 204, "")
	c.want("POST /messages", `{"expires_in":60,"data":{"b":2,"a":1},"template":"code","to":"ana@example.org"}`, 202, `{"id": 1}`)
	c.want("POST /messages", `{"to": "ana@example.org", "subject": "Other", "text": "t"}`, 409, "")
	c.want("GET /deliveries", "", 200, `{"items": [{"id": 1}]}`)
	c.http.Header.Set("Idempotency-Key", strings.Repeat("k", 256))
	c.want("POST /messages", `{"to": "ana@example.org", "subject": "Other", "text": "t"}`, 422, "")
}

func TestTemplates(t *testing.T) {
	c := newClient(t)
	c.want("PUT /templates/reset", `{"variants": [{"subject": "Reset", "body": "\n{% if %}"}]}`, 422,
		`{"errors": [{"location": "body.variants[0].body"}]}`).Want(422, "2")
	c.want("PUT /templates/reset", `{"variants": [{"subject": "Old", "body": "b"}]}`, 200, `{"format": "markdown", "sample": null}`)
	c.want("PUT /templates/reset", `{"sample": {"url": "u"}, "variants": [
		{"subject": "Reset", "body": "[Go]({{ url }})"}, {"language": "fr", "subject": "Réinitialiser", "body": "[Allez]({{ url }})"}]}`, 200, "")
	c.want("GET /templates/reset", "", 200, `{"sample": {"url": "u"}, "variants": [{"language": "en"}, {"language": "fr"}]}`)
	c.want("GET /templates", "", 200, `{"items": [{"name": "reset"}]}`)
	c.want("POST /templates/reset/preview", "", 200, `{"subject": "Reset"}`)
	c.want("POST /templates/reset/preview", `{"language": "fr-CA", "data": {"url": "https://example.org/given"}}`, 200,
		`{"subject": "Réinitialiser"}`).Want(200, "example.org/given")

	c.want("POST /messages", `{"to": "ana@example.org", "template": "reset", "language": "fr_FR", "data": {"url": "https://example.org/r?a=1&b=2"}}`, 202, "")
	if mail := (relay.Mail{Data: c.firstMail()}).Parse(t); mail.Subject != "Réinitialiser" || !strings.Contains(mail.HTML, `href="https://example.org/r?a=1&amp;b=2"`) {
		t.Errorf("got %q, %s", mail.Subject, mail.HTML)
	}
}

func TestReturnedMessageIsMatched(t *testing.T) {
	c := newClient(t)
	c.want("POST /messages", `{"to": "gone@example.org", "subject": "Hi", "text": "t"}`, 202, "")
	report := "Content-Type: multipart/report; report-type=delivery-status; boundary=b\r\n\r\n" +
		"--b\r\nContent-Type: message/delivery-status\r\n\r\nReporting-MTA: dns; mx.example.org\r\n\r\n" +
		"Final-Recipient: rfc822; gone@example.org\r\nAction: failed\r\nStatus: 5.1.1\r\n\r\n" +
		"--b\r\nContent-Type: message/rfc822\r\n\r\n" + string(c.firstMail()) + "\r\n--b--\r\n"
	c.want("POST /bounces", report, 200, `{"kind": "hard", "recipient": "gone@example.org", "matched": true}`)
	c.want("GET /suppressions", "", 200, `{"items": [{"email": "gone@example.org", "reason": "bounced"}]}`)
	c.want("GET /deliveries/1", "", 200, `{"to": "gone@example.org", "bounces": [{"kind": "hard", "reason": "5.1.1"}]}`)
	c.want("POST /bounces", "Subject: Hello\r\n\r\nA reply.", 200, `{"kind": "none", "matched": false}`)
}

func TestSendingKeyLearnsNoAddressFromTheRelaysWords(t *testing.T) {
	c := newClient(t)
	c.want("POST /messages", `{"to": "ana@example.org", "subject": "s", "text": "t"}`, 202, "")
	mails, err := delivery.Claim(t.Context(), c.site.DB, testenv.Signer(), 1, []int64{1})
	testenv.Must(t, err)
	result := delivery.Result{Mail: mails[0], Outcome: delivery.OutcomeFailed, Reason: delivery.NoMailbox, Reply: "550 5.1.1 <ana@example.org>: Unknown"}
	testenv.Must(t, delivery.Record(t.Context(), c.site.DB, 1, []delivery.Result{result}))
	c.with(staff.ScopeSend).want("GET /messages/1", "", 200, `{"error": "No such mailbox: 550 5.1.1 Unknown"}`)
	c.want("GET /messages/1", "", 200, `{"error": "No such mailbox: 550 5.1.1 <ana@example.org>: Unknown"}`)
}

func TestFailedMailIsRetriedSinglyOrAllAtOnce(t *testing.T) {
	c := newClient(t)
	for range 3 {
		c.want("POST /messages", `{"to": "ana@example.org", "subject": "s", "text": "t"}`, 202, "")
	}
	mails, err := delivery.Claim(t.Context(), c.site.DB, testenv.Signer(), 1, []int64{1, 2, 3})
	testenv.Must(t, err)
	testenv.Must(t, delivery.Record(t.Context(), c.site.DB, 1, convert(mails, func(mail delivery.Mail) delivery.Result {
		return delivery.Result{Mail: mail, Outcome: delivery.OutcomeFailed, Reason: delivery.Refused}
	})))
	c.want("POST /deliveries/0/retry", "", 404, "")
	c.want("POST /deliveries/1/retry", "", 204, "")
	c.want("POST /deliveries/1/retry", "", 409, "")
	c.want("POST /deliveries/retry", "", 200, `{"retried": 2}`)
	c.want("POST /deliveries/retry", "", 200, `{"retried": 0}`)
	c.want("GET /deliveries?status=failed", "", 200, `{"items": []}`)
	c.wantAudit("sent", "sent")
}

func TestSubjectOfAResetStaysOutOfTheLog(t *testing.T) {
	c := newClient(t)
	c.want("POST /messages", `{"to": "ana@example.org", "subject": "481516 is your code", "text": "t", "priority": 3}`, 202, "")
	c.want("GET /deliveries", "", 200, `{"items": [{"id": 1}]}`).Without("481516")
	if mail := string(c.firstMail()); !strings.Contains(mail, "Subject: 481516 is your code") {
		t.Errorf("the mail lost its subject: %.500s", mail)
	}
}
