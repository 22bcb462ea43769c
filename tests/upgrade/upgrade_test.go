package upgrade

import (
	"bytes"
	"encoding/json"
	"fmt"
	"html"
	"image"
	"image/png"
	"net/http"
	"net/url"
	"regexp"
	"strings"
	"testing"

	"postlane/internal/testenv"
	"postlane/internal/testenv/programs"
	"postlane/internal/testenv/relay"
)

const contacts = `email,first_name,last_name,language,tags,city,spent,joined,trial,postcode
ana@example.org,Ana,Martin,en,vip,Bo's <Tea> & Co,25000,2026-03-15,yes,01234
bo@example.org,Bo,Nguyen,fr,,Lyon,50,2025-12-31,no,69001
chloe@example.org,Chloé,Lefèvre,fr,"vip, élève",Küche,600.5,,,
gone@example.org,,,,,,,,,
full@example.org,Di,,,,Oslo,n/a,,,
left@example.org,Ed,,,,,,,,
erased@example.org,Flo,,,,,,,,
`

// The ids of the campaigns, in the order in which they are made.
const finished, scheduled, draft, underWay = 1, 2, 3, 4

func TestEverythingThatTheReleaseStoredIsWholeAfterAnUpgrade(t *testing.T) {
	s := programs.Prepare(t, "POSTLANE_RATE=20/s,1000/day", "POSTLANE_RETRY_DELAYS=1h", "POSTLANE_WEBHOOKS_ALLOW_PRIVATE=true")
	i := &installation{Stack: s, t: t, admin: newBrowser(t)}
	today, todaysSettings := s.Bin, s.Settings
	_, err := s.DB.Exec(t.Context(), `DROP SCHEMA public CASCADE; CREATE SCHEMA public`)
	i.must(err)
	s.Bin, s.Settings = buildRelease(t), append(s.Settings, "POSTLANE_SMTP_URL=smtp://"+s.Relay.Addr())
	s.Start()
	i.fillSettings()
	i.fillAudience()
	i.fillMail()
	i.must(s.Mailer.Term())
	before, key, sent := i.answers(), s.API.Key, s.Relay.Mails()
	i.must(s.Web.Term())

	s.Bin, s.Settings = today, todaysSettings
	s.Web = s.Launch("web")
	s.AwaitWeb()
	s.API.Key = key

	for path, after := range i.answers() {
		if lost := lostFrom(before[path], after); lost != "" {
			t.Errorf("%s: %s", path, lost)
		}
	}
	i.checkPages()
	i.checkLinks(sent)
	i.checkSending()
}

func (i *installation) fillSettings() {
	i.post("/sign-in", "email", programs.AdminEmail, "password", programs.AdminPassword)
	i.post("/admin/settings/brand", "name", "Harbour News", "address", "1 Harbour Road", "color", "#204080", "background", "#f4f4f4")
	i.post("/admin/settings/layouts/new", "name", "Plain blue", "layout", `<html><body><h1>Blue header</h1>{{ content }}</body></html>`)
	i.post("/admin/settings/system-mails/reset/en", "subject", "Your own reset", "body", "[Choose one]({{ reset_url }})")
	i.post("/admin/settings/bounces/providers/brevo/on")
	i.post("/admin/settings/api-keys", "name", "Old shop", "scopes", "send", "priority", "2")
	i.post("/admin/settings/webhooks/new", "url", i.URL+"/old-hook", "events", "mail.failed")
	i.post("/admin/settings/team", "email", "editor@example.org", "role", "editor")
	i.post("/admin/settings/sending/keys", "domain", "example.com", "selector", "oldkey")
	var picture bytes.Buffer
	i.must(png.Encode(&picture, image.NewGray(image.Rect(0, 0, 40, 30))))
	i.upload("/admin/settings/images", "harbour.png", picture.Bytes())
}

func (i *installation) fillAudience() {
	i.call("POST /lists", `{"name": "Readers", "public": true}`)
	i.call("POST /lists", `{"name": "Private"}`)
	i.must(i.API.Import(i.t.Context(), 1, strings.NewReader(contacts+"no address,,,,,,,,,\n")))
	i.call("POST /lists/2/contacts", `{"email": "ana@example.org"}`)
	i.call("POST /contacts/6/unsubscribe", `{}`)
	i.must(i.API.Do(i.t.Context(), "POST", "/contacts/7/erase", nil, nil))
	i.must(i.API.Do(i.t.Context(), "POST", "/suppressions", map[string]string{"email": "blocked@example.org"}, nil))
	for n, condition := range []string{
		`"subject": "field", "field": "spent", "operator": "greater", "value": "100"`,
		`"subject": "field", "field": "joined", "operator": "after", "value": "2026-01-01"`,
		`"subject": "field", "field": "city", "operator": "is", "value": "lyon"`,
		`"subject": "tag", "operator": "is", "value": "vip"`,
	} {
		i.call("POST /segments", fmt.Sprintf(`{"name": "Segment %d", "rule": {"match": "all", "conditions": [{%s}]}}`, n, condition))
	}
	i.post("/subscribe", "email", "new@example.org", "list_ids", "1")
	i.must(i.API.ForgotPassword(i.t.Context(), "bo@example.org"))
	i.Relay.Wait(i.t, 3)
}

func (i *installation) fillMail() {
	i.Relay.Set(relay.Faults{Answer: relay.Recipients(map[string]string{
		"gone@example.org": "550 5.1.1 No such user", "full@example.org": "452 4.2.2 Mailbox full", "later@example.org": "452 4.2.2 Mailbox full",
	})})
	var uploads []struct{ URL string }
	i.must(json.Unmarshal([]byte(i.read(i.admin.Get(i.URL+"/admin/settings/images.json"))), &uploads))
	body := `{{ first_name }} of {{ city }} spent {{ spent }} on {{ joined }} at {{ postcode }}; {% if trial == 'yes' %}on trial{% endif %} ` +
		`[Shop](https://example.net/shop?who={{ email }}) ![Harbour](` + uploads[0].URL + `) [Online]({{ view_url }}) [Choose]({{ preferences_url }})`
	newCampaign := func(name, fields string) {
		i.call("POST /campaigns", `{"name": "`+name+`", "subject": "`+name+`", "format": "markdown", "body": "`+body+`", `+fields+`}`)
	}
	newCampaign("Spring", `"list_ids": [2], "track": true, "in_archive": true, "layout_id": 4`)
	newCampaign("Summer", `"segment_ids": [1], "exclude_list_ids": [2]`)
	newCampaign("Autumn", `"list_ids": [1], "from": "Shop <shop@example.com>", "reply_to": "help@example.com"`)
	newCampaign("Winter", fmt.Sprintf(`"list_ids": [1, %d]`, i.List(200)))
	i.call("POST /campaigns/3/attachments?name=notes.txt", "Notes")
	i.call("POST /campaigns/2/schedule", `{"at": "2099-01-01T00:00:00Z"}`)
	i.call("PUT /templates/receipt", `{"variants": [{"language": "en", "subject": "Receipt", "body": "Thanks, {{ name }} {{ missing }}."},
		{"language": "fr", "subject": "Reçu", "body": "Merci, {{ name }} {{ missing }}."}]}`)
	i.call("POST /messages", receipt, "Idempotency-Key", "order-1")
	i.call("POST /messages", `{"to": "later@example.org", "subject": "Ticket", "text": "Seat 12.", "attachments": [{"name": "a.txt", "content": "SGk="}]}`)

	i.Control(finished, "send")
	spring := i.Relay.WaitFor(i.t, "ana@example.org", 1)[0]
	i.open(spring)
	i.call("POST /bounces", "Content-Type: multipart/report; report-type=delivery-status; boundary=b\r\n\r\n--b\r\nContent-Type: message/delivery-status\r\n\r\n"+
		"Final-Recipient: rfc822; ana@example.org\r\nAction: failed\r\nStatus: 5.2.2\r\n\r\n--b\r\nContent-Type: message/rfc822\r\n\r\n"+string(spring.Data)+"\r\n--b--\r\n")
	testenv.Eventually(i.t, "the open is counted", func() (counted bool) {
		i.must(i.DB.QueryRow(i.t.Context(), `SELECT count(*) >= 2 FROM activity`).Scan(&counted))
		return counted
	})
	i.Relay.WaitFor(i.t, programs.AdminEmail, 1)
	i.Control(underWay, "send")
	testenv.Eventually(i.t, "the campaign is under way", func() bool {
		counts := i.Campaign(underWay).Counts
		return counts.Failed == 1 && counts.Retrying == 1 && counts.Sent > 10
	})
}

const receipt = `{"to": "buyer@example.org", "template": "receipt", "language": "fr", "data": {"name": "Zoé"}}`

// answers reads all that the API shows of what is stored.
func (i *installation) answers() map[string]json.RawMessage {
	answers := map[string]json.RawMessage{}
	for path := range strings.FieldsSeq(`/lists /contacts?list_id=1 /contacts/1/consent /contacts/6/consent /segments /suppressions /imports/1
		/segments/1/count /segments/2/count /segments/3/count /segments/4/count /layouts /templates /templates/receipt
		/campaigns /campaigns/1 /campaigns/2 /campaigns/3 /campaigns/4 /campaigns/1/report /campaigns/3/attachments
		/deliveries?limit=1000 /deliveries?status=retrying /deliveries/6`) {
		answers[path] = i.call("GET "+path, "")
	}
	return answers
}

// checkPages looks at what only pages show, with the session from before the upgrade.
func (i *installation) checkPages() {
	for path, want := range map[string]string{
		"/admin/settings/brand": "1 Harbour Road", "/admin/settings/layouts/4": "Blue header", "/admin/settings/images": "harbour.png",
		"/admin/settings/system-mails/reset": "Your own reset", "/admin/settings/api-keys": "Old shop", "/admin/settings/webhooks/1/edit": "/old-hook",
		"/admin/settings/team": "editor@example.org", "/admin/settings/sending": "oldkey", "/admin/settings/bounces": "ana@example.org",
		"/admin/settings/audit": "Winter", "/admin/contacts/3": "élève", "/admin/campaigns/3/edit": "shop@example.com",
		"/admin/imports/1": "no address", "/archive": "Spring", "/archive/1": "spent", "/archive/feed.xml": "Spring", "/subscribe": "Harbour News",
	} {
		if page := i.read(i.admin.Get(i.URL + path)); !strings.Contains(page, want) {
			i.t.Errorf("%s lacks %q", path, want)
		}
	}
}

// open follows every link and image of a mail to this Postlane, and returns what they show.
func (i *installation) open(mail relay.Mail) (shown string) {
	i.t.Helper()
	for _, link := range regexp.MustCompile(`(?:href|src)="(`+regexp.QuoteMeta(i.URL)+`[^"]*)"`).FindAllStringSubmatch(mail.Parse(i.t).HTML, -1) {
		request, err := http.NewRequestWithContext(i.t.Context(), http.MethodGet, html.UnescapeString(link[1]), nil)
		i.must(err)
		request.Header.Set("User-Agent", "Mozilla/5.0 Firefox/140.0") // A program's visits are not counted.
		shown += i.read(newBrowser(i.t).Do(request))
	}
	return shown
}

func (i *installation) checkLinks(sent []relay.Mail) {
	for to, want := range map[string][]string{
		"ana@example.org":    {"https://example.net/shop?who=ana", "Blue header", "spent 25000", "Readers", "PNG"},
		"new@example.org":    {"Readers"},
		"bo@example.org":     {`type="password"`},
		"editor@example.org": {`type="password"`},
	} {
		shown := i.open(i.Relay.MailsTo(to)[0])
		for _, text := range want {
			if !strings.Contains(shown, text) {
				i.t.Errorf("no link in the mail to %s shows %q", to, text)
			}
		}
	}
	last := sent[len(sent)-1]
	header := last.Parse(i.t).Header
	i.read(newBrowser(i.t).PostForm(strings.Trim(header.Get("List-Unsubscribe"), "<>"), url.Values{"List-Unsubscribe": {"One-Click"}}))
	if reader := i.call("GET /contacts?email="+last.To, ""); !bytes.Contains(reader, []byte(`"status":"unsubscribed"`)) {
		i.t.Errorf("after an old one-click link, the reader is %s", reader)
	}
}

func (i *installation) checkSending() {
	i.Relay.Set(relay.Faults{})
	_, err := i.DB.Exec(i.t.Context(), `UPDATE deliveries SET due_at = now(), queued_at = NULL WHERE state = 'retrying'`) // An hour passes.
	i.must(err)
	i.Launch("mailer")
	testenv.Eventually(i.t, "the campaign finishes", func() bool { return i.Campaign(underWay).Status == "finished" })

	if counts := i.Campaign(underWay).Counts; counts != (programs.Counts{Total: 205, Sent: 204, Failed: 1}) {
		i.t.Errorf("it finished with %+v", counts)
	}
	for number := range 200 {
		if copies := len(i.Relay.MailsTo(programs.Reader(number))); copies != 1 {
			i.t.Errorf("reader %d got %d copies", number, copies)
		}
	}
	if text := i.Relay.WaitFor(i.t, "full@example.org", 1)[0].Parse(i.t).Text; !strings.Contains(text, "Di of Oslo spent n/a") {
		i.t.Errorf("the deferred newsletter reads %q", text)
	}
	if ticket := i.Relay.WaitFor(i.t, "later@example.org", 1)[0].Parse(i.t); len(ticket.Attachments) != 1 {
		i.t.Errorf("the deferred message is %+v", ticket)
	}
	i.call("POST /messages", receipt, "Idempotency-Key", "order-1")
	i.call("POST /messages", strings.Replace(receipt, "buyer", "next", 1))
	if i.Relay.WaitFor(i.t, "next@example.org", 1)[0].Parse(i.t).Subject != "Reçu" || len(i.Relay.MailsTo("buyer@example.org")) != 1 {
		i.t.Error("the template or the idempotency key has changed")
	}
	i.Control(draft, "send")
	const want = "Ana of Bo's <Tea> & Co spent 25000 on 2026-03-15 at 01234; on trial"
	if mail := i.Relay.WaitFor(i.t, "ana@example.org", 3)[2].Parse(i.t); !strings.Contains(strings.Join(strings.Fields(mail.Text), " "), want) || len(mail.Attachments) != 1 {
		i.t.Errorf("the draft went out as %q", mail.Text)
	}
	if status := i.Campaign(scheduled).Status; status != "scheduled" {
		i.t.Errorf("the scheduled campaign is %s", status)
	}
}
