package upgrade

import (
	"encoding/json"
	"fmt"
	"net/smtp"
	"strconv"
	"strings"

	"postlane/internal/testenv"
	"postlane/internal/testenv/relay"
)

const (
	receipt = `{"to": "buyer@example.org", "template": "receipt", "language": "fr", "data": {"name": "Zoé"}}`
	invoice = `{"to": "Wu <waiting@example.org>", "from": "Books <books@example.com>", "reply_to": "help@example.com", "subject": "Invoice", "priority": 1,
		"html": "<p>Due <img src=\"cid:seal\"></p>", "expires_in": 3600,
		"attachments": [{"name": "a.txt", "content": "SGk="}, {"name": "seal.png", "content": "UE5H", "content_id": "seal"}]}`
	submitted = "From: shop@example.com\r\nTo: to@example.org\r\nCc: cc@example.org\r\nSubject: By SMTP\r\n\r\nAs it was written.\r\n"
)

// fillMessages leaves one message sent, one retrying and one failed.
func (i *installation) fillMessages() {
	i.call("PUT /templates/receipt", `{"sample": {"name": "Sam"}, "variants": [{"language": "en", "subject": "Receipt", "body": "Thanks, {{ name }} {{ missing }}."},
		{"language": "fr", "subject": "Reçu", "body": "Merci, {{ name }} {{ missing }}."}]}`)
	i.call("POST /messages", receipt, "Idempotency-Key", "order-1")
	i.call("POST /messages", `{"to": "later@example.org", "subject": "Ticket", "text": "Seat 12.", "attachments": [{"name": "a.txt", "content": "SGk="}]}`)
	i.call("POST /messages", `{"to": "refused@example.org", "subject": "Voucher", "text": "Ten euros."}`)
	i.mail("buyer@example.org", 1)
	i.await("GET /deliveries?status=retrying", "later@example.org")
	i.await("GET /deliveries?status=failed", "refused@example.org")
}

// fillQueue leaves a mail of each urgent kind waiting, and returns the answer to the API's.
func (i *installation) fillQueue(submission string) json.RawMessage {
	login := smtp.PlainAuth("", "site", i.API.Key, "127.0.0.1")
	i.must(smtp.SendMail(submission, login, "shop@example.com", []string{"to@example.org", "cc@example.org"}, []byte(submitted)))
	i.post("/subscribe", "email", "late@example.org", "first_name", "Nell", "list_ids", "1")
	i.submit(i.newBrowser(), "/preferences/link", "email", "drought119@example.org")
	i.must(i.API.ForgotPassword(i.t.Context(), "unlisted@example.org"))
	i.post("/admin/settings/team", "email", "invited@example.org", "role", "editor")
	i.await("GET /deliveries?status=waiting&limit=1000", "unlisted@example.org")
	return i.call("POST /messages", invoice, "Idempotency-Key", "invoice-1")
}

// checkQueue repeats the waiting message's request, and then starts the new mailer.
func (i *installation) checkQueue(answer json.RawMessage) {
	if lost := lostFrom(answer, i.call("POST /messages", invoice, "Idempotency-Key", "invoice-1")); lost != "" {
		i.t.Errorf("the repeated request's %s", lost)
	}
	i.Relay.Set(relay.Faults{})
	_, err := i.DB.Exec(i.t.Context(), `UPDATE deliveries SET due_at = now(), queued_at = NULL WHERE state = 'retrying'`) // An hour passes.
	i.must(err)
	i.Mailer = i.Launch("mailer")

	mail := i.mail("waiting@example.org", 1)
	i.want("the waiting message", fmt.Sprintf("%s %s %s", mail.Header.Map(), mail.HTML, mail.Attachments),
		"books@example.com", "help@example.com", "Wu", "Invoice", "cid:seal", "a.txt", "Hi", "PNG")
	for _, to := range []string{"to@example.org", "cc@example.org"} {
		i.want("the mail that came by SMTP", i.mail(to, 1).Text, "As it was written.")
	}
	i.confirm("late@example.org")
	i.want("the waiting personal link", i.open(i.mail("drought119@example.org", 1)), "drought119@example.org")
	i.want("the waiting invitation", i.open(i.mail("invited@example.org", 1)), `type="password"`)
	reset := i.mail("unlisted@example.org", 1)
	i.want("the waiting reset", reset.Subject+i.open(reset), "Your own reset", `type="password"`)
}

func (i *installation) checkMessages() {
	if ticket := i.mail("later@example.org", 1); len(ticket.Attachments) != 1 {
		i.t.Errorf("the deferred message is %+v", ticket)
	}
	failed := i.find(`"id":(\d+)[^}]*refused@`, string(i.call("GET /deliveries?status=failed", "")))
	i.call("POST /deliveries/"+failed+"/retry", "")
	i.want("the failed message, retried", i.mail("refused@example.org", 1).Text, "Ten euros.")

	i.call("POST /messages", receipt, "Idempotency-Key", "order-1")
	i.call("POST /messages", invoice, "Idempotency-Key", "invoice-1")
	i.call("POST /messages", strings.Replace(receipt, "buyer", "next", 1))
	i.want("the template's mail", i.mail("next@example.org", 1).Text, "Merci, Zoé")
	for _, to := range []string{"buyer@example.org", "waiting@example.org"} {
		if copies := len(i.Relay.MailsTo(to)); copies != 1 {
			i.t.Errorf("%s got %d copies under one idempotency key", to, copies)
		}
	}
	i.wantPages(map[string]string{"/admin/templates/1": "Merci, {{ name }}"})
}

func (i *installation) checkQuota() {
	testenv.Eventually(i.t, "the day's quota counts the release's mail too", func() bool {
		metrics := i.read(i.admin.Get(i.Web.MetricsURL + "/metrics"))
		used, err := strconv.Atoi(i.find(`postlane_quota_used\{.*window="5000/day"\} (\d+)`, metrics))
		return err == nil && used >= i.Relay.Count()
	})
}
