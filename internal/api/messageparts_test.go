package api

import (
	"bytes"
	"encoding/json"
	"fmt"
	"net/mail"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"postlane/internal/access/staff"
	"postlane/internal/campaign/tracking"
	"postlane/internal/sending/delivery"
	"postlane/internal/testenv"
	"postlane/internal/testenv/relay"
)

// note is a valid message with more members.
func note(more string) string {
	return `{"to": "ana@example.org", "subject": "s", "text": "t"` + more + `}`
}

func inTime(d time.Duration) string { return time.Now().Add(d).Format(time.RFC3339) }

func TestEachRecipientIsOneMailAndNoneSeesTheBlindCopy(t *testing.T) {
	c := newClient(t)
	c.want("POST /messages", `{
		"to": ["Zoé <zoe@example.org>", "bo@example.org"], "cc": ["\"Lee, Cy\" <cy@example.org>", "BO@example.org"], "bcc": "books@example.com",
		"subject": "s", "text": "t"
	}`, 202, `{"id": 1, "ids": [1, 2, 3, 4]}`)
	c.want("GET /deliveries", "", 200,
		`{"items": [{"to": "books@example.com"}, {"to": "cy@example.org"}, {"to": "bo@example.org"}, {"to": "zoe@example.org"}]}`)
	for id := range int64(4) {
		data := c.mail(id + 1)
		parsed, err := mail.ReadMessage(bytes.NewReader(data))
		testenv.Must(t, err)
		to, _ := parsed.Header.AddressList("To")
		cc, _ := parsed.Header.AddressList("Cc")
		if len(to) != 2 || *to[0] != (mail.Address{Name: "Zoé", Address: "zoe@example.org"}) || len(cc) != 2 || cc[0].Name != "Lee, Cy" {
			t.Errorf("mail %d is to %v and %v", id+1, to, cc)
		}
		if bytes.Contains(data, []byte("books@")) {
			t.Errorf("mail %d shows the blind copy:\n%s", id+1, data)
		}
	}
}

func TestCustomHeadersArriveAsGiven(t *testing.T) {
	c := newClient(t)
	references := strings.TrimSpace(strings.Repeat("<earlier-mail@example.org> ", 100))
	c.want("POST /messages", note(`, "headers": {"X-Order": "1042", "X-Shop": "Thé & café", "References": "`+references+`"}`), 202, "")
	data := c.firstMail()
	header := relay.Mail{Data: data}.Parse(t).Header
	if shop, _ := header.Text("X-Shop"); header.Get("X-Order") != "1042" || shop != "Thé & café" || header.Get("References") != references {
		t.Errorf("got %s", data)
	}
	for line := range bytes.Lines(data) {
		if len(line) > 1000 {
			t.Errorf("a line has %d bytes", len(line))
		}
	}
}

func TestEmptyCopiesAndAContentIDWithItsPrefixAreTaken(t *testing.T) {
	c := newClient(t)
	c.want("POST /messages", note(`, "cc": "", "bcc": null, "html": "<img src='cid:logo'>",
		"attachments": [{"name": "logo.png", "content_id": "cid:logo", "content": "AAAA"}]`), 202, `{"id": 1, "ids": null}`)
	if data := bytes.ToLower(c.firstMail()); !bytes.Contains(data, []byte("content-id: <logo>")) || bytes.Contains(data, []byte("\ncc:")) {
		t.Errorf("got %s", data)
	}
}

func TestWebhooksTellOfAMessageThatIsNotSent(t *testing.T) {
	c := newClient(t)
	heard := testenv.Listen(t, c.site.DB, "mail.skipped")
	c.want("POST /messages", note(""), 202, "")
	c.want("POST /messages", note(`, "tags": ["late"]`), 202, "")

	mails, err := delivery.Claim(t.Context(), c.site.DB, testenv.Signer(), 1, []int64{1})
	testenv.Must(t, err)
	for range 2 {
		testenv.Must(t, delivery.Record(t.Context(), c.site.DB, 1, []delivery.Result{{Mail: mails[0], Outcome: delivery.OutcomeSkipped, Reason: delivery.Suppressed}}))
		c.want("POST /messages/2/cancel", "", 200, "")
	}

	if got := heard(); !slices.Equal(got, []string{
		`mail.skipped {"kind": "message", "email": "ana@example.org", "reason": "suppressed", "mail_id": 1}`,
		`mail.skipped {"kind": "message", "tags": ["late"], "email": "ana@example.org", "reason": "cancelled", "mail_id": 2}`,
	}) {
		t.Errorf("heard %q", got)
	}
}

func TestBadPartsAreRefusedByName(t *testing.T) {
	c := newClient(t)
	for more, location := range map[string]string{
		`"headers": {"bCC": "eve@example.org"}`:                     "headers.bCC",
		`"headers": {"X-Postlane-Id": "1"}`:                         "headers.X-Postlane-Id",
		`"headers": {"Content-Type": "text/html"}`:                  "headers.Content-Type",
		`"headers": {"X-Note": "a\r\nBcc: eve@example.org"}`:        "headers.X-Note",
		`"headers": {"X-Note": "a\nb"}`:                             "headers.X-Note",
		`"headers": {"X-Note": "` + strings.Repeat("a", 901) + `"}`: "headers.X-Note",
		`"headers": {"X-Note: a\nBcc": "b"}`:                        "headers",
		`"headers": {"X-Count": 1}`:                                 "headers.X-Count",
		`"cc": ["bo@example.org", "cy"]`:                            "cc[1]",
		`"cc": "bo@example.org, Cy <cy@example.org>"`:               "cc",
		`"bcc": [7]`:                                    "bcc[0]",
		`"tags": ["a", ""]`:                             "tags[1]",
		`"tags": ["a\nb"]`:                              "tags[0]",
		`"metadata": ["a"]`:                             "metadata",
		`"metadata": {"a": {"b": "\u0000"}}`:            "metadata",
		`"metadata": {"a": 1e999999}`:                   "metadata",
		`"brand_id": 99`:                                "brand_id",
		`"layout_id": 99`:                               "layout_id",
		`"track": true, "priority": 3`:                  "track",
		`"send_at": "tomorrow"`:                         "send_at",
		`"send_at": "` + inTime(400*24*time.Hour) + `"`: "send_at",
		fmt.Sprintf(`"send_at": %q, "expires_at": %q`, inTime(2*time.Hour), inTime(time.Hour)): "expires_at",
	} {
		c.want("POST /messages", note(", "+more), 422, `{"errors": [{"location": "body.`+location+`"}]}`)
	}
	c.want("POST /messages", note(`, "headers": {"Subject": "x"}`), 422, `{"detail": "The header “Subject” is reserved: Postlane or the relay writes it."}`)
	c.want("POST /messages", note(`, "tags": "order"`), 422, `{"detail": "“tags” must be an array."}`)
	c.want("POST /messages", note(`, "headers": [{"Name": "X-A"}]`), 422, `{"detail": "“headers” must be an object."}`)
	c.want("POST /messages", `{"to": [], "bcc": ["bo@example.org"], "subject": "s", "text": "t"}`, 422, `{"errors": [{"location": "body.to"}]}`)
	c.want("GET /deliveries", "", 200, `{"items": []}`)
}

func TestLabelsFilterTheLogAndComeBackInWebhooks(t *testing.T) {
	c := newClient(t)
	heard := testenv.Listen(t, c.site.DB, "mail.sent")
	c.want("PUT /templates/receipt", `{"variants": [{"subject": "Receipt", "body": "b"}]}`, 200, "")
	c.want("POST /messages", note(`, "tags": ["order", " eu ", "order"], "metadata": {"order": 1042, "shop": "lyon"}`), 202, "")
	c.want("POST /messages", `{"to": "bo@example.org", "template": "Receipt", "tags": ["order"], "metadata": {"order": "1043"}}`, 202, "")
	sender := c.with(staff.ScopeSend)
	sender.want("POST /messages", note(`, "from": "Shop <shop@example.com>", "tags": ["secret"]`), 202, "")

	for query, items := range map[string]string{
		"tag=order": `{"id": 2}, {"id": 1}`, "tag=eu": `{"tags": ["order", "eu"]}`, "tag=ord": "",
		"metadata=order=1042": `{"id": 1}`, "metadata=order=1043": `{"id": 2}`, "metadata=shop=1042": "",
		"template=receipt": `{"id": 2, "template": "receipt"}`, "key_id=2": `{"id": 3, "from": "shop@example.com"}`,
	} {
		c.want("GET /deliveries?"+query, "", 200, `{"items": [`+items+`]}`)
	}
	c.want("GET /deliveries?metadata=order", "", 422, "")
	sender.want("GET /messages/1", "", 200, `{"tags": null, "metadata": null}`)

	mails, err := delivery.Claim(t.Context(), c.site.DB, testenv.Signer(), 1, []int64{1})
	testenv.Must(t, err)
	testenv.Must(t, delivery.Record(t.Context(), c.site.DB, 1, []delivery.Result{{Mail: mails[0], Outcome: delivery.OutcomeSent}}))
	want := `mail.sent {"kind": "message", "tags": ["order", "eu"], "email": "ana@example.org", "mail_id": 1, "metadata": {"shop": "lyon", "order": 1042}}`
	if got := heard(); !slices.Equal(got, []string{want}) {
		t.Errorf("heard %q", got)
	}
}

func TestMessageTakesABrandAndALayout(t *testing.T) {
	c := newClient(t)
	c.want("POST /brands", `{"name": "Tea Room", "address": "1 Tea Lane", "from": "tea@example.com"}`, 201, `{"id": 2}`)
	var layout struct{ ID int64 }
	made := c.want("POST /layouts", `{"name": "Slip", "html": "<html><body>Slip of {{ brand_name }}: {{ content }}</body></html>"}`, 201, "")
	testenv.Must(t, json.Unmarshal([]byte(made.Body), &layout))
	c.want("PUT /templates/receipt", `{"variants": [{"subject": "Receipt", "body": "Thanks"}]}`, 200, "")
	design := fmt.Sprintf(`, "brand_id": 2, "layout_id": %d`, layout.ID)

	c.want("POST /messages", note(`, "brand_id": 2`), 202, "")
	c.want("POST /messages", note(design), 202, "")
	c.want("POST /messages", `{"to": "ana@example.org", "template": "receipt"`+design+`}`, 202, "")
	c.want(fmt.Sprint("DELETE /layouts/", layout.ID), "", 204, "")

	for i, want := range []string{"1 Tea Lane", "Slip of Tea Room", "Slip of Tea Room"} {
		got := relay.Mail{Data: c.mail(int64(i) + 1)}.Parse(t)
		if !strings.Contains(got.HTML, want) || !strings.Contains(got.Header.Get("From"), "tea@example.com") {
			t.Errorf("mail %d is from %s, and lacks %q:\n%s", i+1, got.Header.Get("From"), want, got.HTML)
		}
	}
}

func TestScheduledMessageWaitsOutsideTheSendPath(t *testing.T) {
	c := newClient(t)
	ctx, db, at := t.Context(), c.site.DB, time.Now().Add(time.Hour).Truncate(time.Second)
	c.want("POST /messages", note(`, "expires_in": 60, "send_at": "`+at.Format(time.RFC3339)+`"`), 202, "")
	c.want("POST /messages", note(`, "send_at": "`+inTime(-time.Hour)+`"`), 202, "")
	c.want("GET /deliveries?status=waiting", "", 200, `{"items": [{"id": 2, "send_at": null}, {"id": 1}]}`)
	c.want("GET /deliveries?scheduled=true", "", 200, `{"items": [{"id": 1, "status": "waiting"}]}`)
	queued := func() (ids []int64, waiting int64) {
		_, err := delivery.ReleaseScheduled(ctx, db, 10)
		testenv.Must(t, err)
		tickets, err := delivery.QueueDirect(ctx, db, 10)
		testenv.Must(t, err)
		counts, err := delivery.Tallies(ctx, db, delivery.NoStream)
		testenv.Must(t, err)
		return convert(tickets, func(ticket delivery.Ticket) int64 { return ticket.ID }), counts[delivery.NoStream].Waiting
	}
	if ids, waiting := queued(); !slices.Equal(ids, []int64{2}) || waiting != 1 {
		t.Fatalf("before its time, %v are queued and %d wait", ids, waiting)
	}

	var expiry time.Time
	testenv.Must(t, db.QueryRow(ctx, `UPDATE deliveries SET due_at = now() WHERE id = 1 RETURNING expires_at`).Scan(&expiry))
	if ids, waiting := queued(); !slices.Equal(ids, []int64{1}) || waiting != 2 {
		t.Fatalf("at its time, %v are queued and %d wait", ids, waiting)
	}
	header := relay.Mail{Data: c.firstMail()}.Parse(t).Header
	if date, _ := header.Date(); !date.Equal(at) || expiry.Sub(at) != time.Minute {
		t.Errorf("for %s, it is dated %s and expires at %s", at, date, expiry)
	}
}

func TestCancellingAMessageStopsAllItsWaitingMails(t *testing.T) {
	c := newClient(t)
	shop, other := c.with(staff.ScopeSend), c.with(staff.ScopeSend)
	shop.want("POST /messages", note(`, "cc": "bo@example.org", "send_at": "`+inTime(time.Hour)+`"`), 202, `{"ids": [1, 2]}`)
	shop.want("POST /messages", note(""), 202, `{"id": 3}`)

	other.want("POST /messages/1/cancel", "", 403, "")
	shop.want("POST /messages/1/cancel", "", 200, `{"id": 1, "status": "skipped", "reason": "cancelled"}`)
	shop.want("POST /messages/1/cancel", "", 200, `{"status": "skipped"}`)
	c.want("GET /deliveries", "", 200, `{"items": [{"status": "waiting"}, {"status": "skipped"}, {"status": "skipped"}]}`)
	c.want("GET /deliveries?scheduled=true", "", 200, `{"items": []}`)

	c.mail(3) // A mailer has it now.
	c.want("POST /messages/3/cancel", "", 409, "")
	c.want("POST /messages/4/cancel", "", 404, "")
}

func TestErasureEndsAScheduledMessageAndItsLabels(t *testing.T) {
	c := newClient(t)
	c.want("POST /contacts", `{"email": "ana@example.org"}`, 201, `{"id": 1}`)
	c.want("POST /messages", note(`, "metadata": {"name": "Ana Lee"}, "send_at": "`+inTime(time.Hour)+`"`), 202, "")
	c.do("GET /contacts/1/data", "").Want(200, "Ana Lee")
	c.want("POST /contacts/1/erase", "", 204, "")
	c.want("GET /deliveries/1", "", 200, `{"status": "skipped", "reason": "erased", "metadata": null}`)
}

func TestOneBadMessageInABatchFailsAlone(t *testing.T) {
	c := newClient(t)
	c.want("PUT /templates/hello", `{"variants": [{"subject": "Hello {{ first_name }}{{ n }}", "body": "b"}]}`, 200, "")
	c.want("POST /contacts", `{"email": "bo@example.org", "first_name": "Bo"}`, 201, "")
	batch := `{"messages": [` + strings.Join([]string{
		note(""), note(`, "colour": 1`), `7`, note(`, "reply_to": "\ud83d"`), note(`, "headers": {"To": "x"}`), note(`, "text": "again"`),
		`{"to": "cy@example.org", "template": "later"}`, `{"to": "cy@example.org", "template": "nul\u0000"}`,
		`{"to": "bo@example.org", "cc": "cy@example.org", "template": "hello"}`, `{"to": "cy@example.org", "template": "hello", "data": {"n": 7}}`,
	}, ",") + `]}`
	answer := func(later int) string {
		return fmt.Sprintf(`{"items": [
			{"id": 1, "error": null}, {"id": null, "error": {"status": 422, "errors": [{"location": "body.colour"}]}}, {"error": {"status": 422}},
			{"error": {"status": 400}}, {"error": {"status": 422}}, {"error": {"status": 400}},
			{"error": {"status": %d}}, {"error": {"status": 422}}, {"id": 2, "ids": [2, 3]}, {"id": 4}]}`, later)
	}
	c.http.Header.Set("Idempotency-Key", "night-7")
	c.want("POST /messages/batch", batch, 202, answer(422))
	c.want("POST /messages/batch", batch, 202, answer(422))
	c.want("PUT /templates/later", `{"variants": [{"subject": "s", "body": "b"}]}`, 200, "")
	c.want("POST /messages/batch", batch, 202, answer(409))
	c.want("POST /messages/batch", `{"messages": [`+note("")+`]}`, 409, "")
	c.want("POST /messages", note(""), 409, "")
	c.want("GET /deliveries", "", 200, `{"items": [{"subject": "Hello 7"}, {"subject": "Hello Bo"}, {"subject": "Hello Bo"}, {"subject": "s"}]}`)
}

func TestBatchHoldsAThousandMessages(t *testing.T) {
	c := newClient(t)
	of := func(count int, message string) string {
		return `{"messages": [` + strings.Repeat(message+",", count-1) + message + `]}`
	}
	c.want("POST /messages/batch", of(1001, note("")), 413, "")
	c.want("POST /messages/batch", `{"messages": []}`, 422, "")
	c.want("PUT /templates/long", `{"format": "text", "variants": [{"subject": "s", "body": "`+strings.Repeat("word ", 20_000)+`"}]}`, 200, "")
	c.want("POST /messages/batch", of(1000, `{"to": "ana@example.org", "template": "long"}`), 413, "").Want(413, "smaller batches")
	var copies strings.Builder
	for i := range 20 {
		fmt.Fprintf(&copies, `"copy%d@example.org", `, i)
	}
	c.want("POST /messages/batch", of(1000, note(`, "bcc": [`+copies.String()+`"cy@example.org"], "metadata": {"a": "`+strings.Repeat("a", 4000)+`"}`)), 413, "")
	c.want("GET /deliveries", "", 200, `{"items": []}`)

	var results messageResults
	answer := c.want("POST /messages/batch", of(1000, note(`, "html": "`+strings.Repeat("word ", 1000)+`"`)), 202, "")
	testenv.Must(t, json.Unmarshal([]byte(answer.Body), &results))
	for i, item := range results.Items {
		if item.ID != int64(i)+1 {
			t.Fatalf("message %d got %+v", i, item)
		}
	}
	if got := (relay.Mail{Data: c.mail(1000)}).Parse(t); len(results.Items) != 1000 || !strings.Contains(got.HTML, "word word") {
		t.Errorf("%d results, and the last mail is %.200s", len(results.Items), got.HTML)
	}
}

func TestTrackedMessageTellsOfEachRecipientsFirstOpenAndClick(t *testing.T) {
	c := newClient(t)
	heard := testenv.Listen(t, c.site.DB, "mail.opened", "mail.clicked")
	c.want("POST /contacts", `{"email": "cy@example.org", "tracking_refused": true}`, 201, "")
	message := `{"to": ["ana@example.org", "bo@example.org", "cy@example.org"], "subject": "s", "tags": ["order"], "html":
		"<a href='https://shop.example/o?a=1&amp;b=2'>Order</a> <a data-no-track href='https://shop.example/pay'>Pay</a> <a href='mailto:a@shop.example'>Ask</a>"`
	c.want("POST /messages", message+`, "track": true}`, 202, "")
	c.want("POST /messages", message+`}`, 202, "")
	tracked := regexp.MustCompile(`/([co])/([^"]+)"`)
	for _, untracked := range []int64{3, 4} {
		if html := (relay.Mail{Data: c.mail(untracked)}).Parse(t).HTML; tracked.MatchString(html) {
			t.Errorf("mail %d is tracked: %s", untracked, html)
		}
	}

	found := tracked.FindAllStringSubmatch(relay.Mail{Data: c.mail(2)}.Parse(t).HTML, -1)
	if len(found) != 2 {
		t.Fatalf("want one link and the pixel, got %q", found)
	}
	links := tracking.NewLinks(c.site.Links, testenv.Signer())
	click, _ := links.ReadClick(found[0][2])
	reader, _ := links.ReadOpen(found[1][2])
	visits := []tracking.Visit{{Reader: click.Reader, URL: click.URL, At: time.Now()}, {Reader: reader, At: time.Now()}}
	testenv.Must(t, tracking.Store(t.Context(), c.site.DB, visits))
	testenv.Must(t, tracking.Store(t.Context(), c.site.DB, visits))

	const about = `"kind": "message", "tags": ["order"], "email": "bo@example.org", "mail_id": 2}`
	if got := heard(); !slices.Equal(got, []string{`mail.opened {` + about, `mail.clicked {"url": "https://shop.example/o?a=1&b=2", ` + about}) {
		t.Errorf("heard %q", got)
	}
	c.want("GET /messages/1", "", 200, `{"opened_at": null, "clicked_at": null}`)
	c.do("GET /messages/2", "").Want(200, "opened_at", "clicked_at").Without("shop.example")
}
