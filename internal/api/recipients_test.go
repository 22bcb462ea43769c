package api

import (
	"bytes"
	"encoding/json"
	"fmt"
	"maps"
	"mime"
	"net/mail"
	"slices"
	"strings"
	"testing"
	"time"

	"postlane/internal/campaign/tracking"
	"postlane/internal/testenv"
	"postlane/internal/testenv/campaigntest"
)

// These tests follow data from where it comes in to the mail that leaves.

// create makes something, and returns its id.
func (c client) create(route, body string) int64 {
	c.Helper()
	var created struct{ ID int64 }
	testenv.Must(c, json.Unmarshal([]byte(c.want(route, body, 201, "").Body), &created))
	return created.ID
}

func (c client) importList(name, file string) {
	c.Helper()
	c.want(fmt.Sprintf("POST /lists/%d/imports", c.create("POST /lists", fmt.Sprintf(`{"name": %q}`, name))), file, 202, "")
	c.runImport()
}

// rule writes a segment of one condition, such as "field:total less 100".
func rule(condition string) string {
	words := strings.SplitN(condition+" ", " ", 3)
	subject, name, _ := strings.Cut(words[0], ":")
	return fmt.Sprintf(`{"name": %q, "rule": {"match": "all", "conditions": [{"subject": %q, "field": %q, "operator": %q, "value": %q}]}}`,
		condition, subject, name, words[1], strings.TrimSpace(words[2]))
}

// deliver sends a campaign to its end, and returns each reader's subject by
// the local part of their address.
func (c client) deliver(id int64) map[string]string {
	c.Helper()
	c.want(fmt.Sprintf("POST /campaigns/%d/send", id), "", 200, "")
	f := campaigntest.New(c, c.site.DB, c.site.Config)
	f.Drain(f.Worker.FanOut)
	mails := f.Deliver(id, 1000)
	drafts, err := c.described.Newsletters.Compose(c.Context(), mails)
	testenv.Must(c, err)
	subjects := map[string]string{}
	for i, draft := range drafts {
		name, _, _ := strings.Cut(mails[i].To, "@")
		if draft.Skip != "" {
			c.Fatalf("the mail to %s is skipped: %s", name, draft.Skip)
		}
		data, err := draft.Write(nil)
		testenv.Must(c, err)
		message, err := mail.ReadMessage(bytes.NewReader(data))
		testenv.Must(c, err)
		subjects[name], err = new(mime.WordDecoder).DecodeHeader(message.Header.Get("Subject"))
		testenv.Must(c, err)
	}
	return subjects
}

func (c client) wantMailed(condition string, names ...string) {
	c.Helper()
	segment := c.create("POST /segments", rule(condition))
	subjects := c.deliver(c.create("POST /campaigns", fmt.Sprintf(`{"subject": "News", "body": "Hello", "segment_ids": [%d]}`, segment)))
	if got := slices.Sorted(maps.Keys(subjects)); !slices.Equal(got, slices.Sorted(slices.Values(names))) {
		c.Errorf("%s: mailed %v, want %v", condition, got, names)
	}
}

func (c client) wantSubjects(subject string, want map[string]string) {
	c.Helper()
	got := c.deliver(c.create("POST /campaigns", fmt.Sprintf(`{"subject": %q, "body": "Hello", "list_ids": [1]}`, subject)))
	if !maps.Equal(got, want) {
		c.Errorf("%s: got %v, want %v", subject, got, want)
	}
}

func TestASpreadsheetsNumbersAndDatesSelectWhomTheyMean(t *testing.T) {
	c := newClient(t)
	c.importList("Customers", "email,total,joined\n"+
		`a@example.org,"25,000",15/03/2026`+"\n"+`b@example.org,"1,200",02/01/2026`+"\nc@example.org,600,31/12/2025\nd@example.org,50,\n")

	c.wantMailed("field:total less 100", "d")
	c.wantMailed("field:joined after 2026-01-01", "a", "b")
	c.wantSubjects("{{ total }} {% if total > 1000 %}large{% endif %}", map[string]string{"a": "25,000 large", "b": "1,200 large", "c": "600", "d": "50"})
}

func TestAFalseFieldIsFalseInAMail(t *testing.T) {
	c := newClient(t)
	c.create("POST /lists", `{"name": "Users"}`)
	for name, trial := range map[string]string{"a": "false", "b": "true"} {
		c.create("POST /contacts", fmt.Sprintf(`{"email": "%s@example.org", "list_ids": [1], "fields": {"trial": %s}}`, name, trial))
	}
	c.create("POST /contacts", `{"email": "c@example.org", "list_ids": [1], "fields": {"trial": "Non"}}`)

	c.wantSubjects("{% if trial %}On trial{% else %}Paying{% endif %}: {{ trial }}",
		map[string]string{"a": "Paying: false", "b": "On trial: true", "c": "Paying: Non"})
	c.wantMailed("field:trial is false", "a", "c")
	c.want("PUT /templates/plan", `{"variants": [{"subject": "{% if trial %}On trial{% else %}Paying{% endif %}", "body": "Hello"}]}`, 200, "")
	c.want("POST /messages", `{"to": "a@example.org", "template": "plan"}`, 202, "")
	c.want("GET /deliveries?kind=message", "", 200, `{"items": [{"subject": "Paying"}]}`)
}

func TestOnlyThoseWhoWereSentMailDidNotOpenIt(t *testing.T) {
	c := newClient(t)
	c.importList("Few", "a@example.org\nb@example.org\nc@example.org\n")
	c.importList("Many", "d@example.org\ne@example.org\n")
	first := c.create("POST /campaigns", `{"subject": "First", "body": "Hello", "list_ids": [1], "track": true}`)
	c.deliver(first)
	c.deliver(c.create("POST /campaigns", `{"subject": "Untracked", "body": "Hello", "list_ids": [2], "track": false}`))
	const shop = "https://example.org/shop"
	testenv.Must(t, tracking.Store(t.Context(), c.site.DB, []tracking.Visit{
		{Reader: tracking.Reader{CampaignID: first, ContactID: 1}, At: time.Now()},
		{Reader: tracking.Reader{CampaignID: first, ContactID: 2}, At: time.Now(), URL: shop},
	}))
	_, err := c.site.DB.Exec(t.Context(), `DELETE FROM deliveries`) // As retention does.
	testenv.Must(t, err)

	c.wantMailed("opened not_within 90", "c")
	c.wantMailed("opened is_not 1", "c")
	c.wantMailed("sent is 1", "a", "b", "c")
	c.wantMailed("sent is_not 1", "d", "e")
	c.wantMailed("link is "+shop, "b")
	c.wantMailed("link is_not "+shop, "a", "c")
}

func TestWhatADraftLeavesOutCannotBeDeleted(t *testing.T) {
	c := newClient(t)
	c.importList("Everyone", "email,code\na@example.org,A1\nb@example.org,B2\n")
	c.importList("Already paid", "b@example.org\n")
	draft := c.create("POST /campaigns", `{"name": "Reminder", "subject": "Your code is {{ code }}", "body": "Pay", "list_ids": [1], "exclude_list_ids": [2]}`)
	usedBy := fmt.Sprintf(`{"used_by": [{"kind": "campaign", "id": 1, "name": "Reminder", "url": "%s/admin/campaigns/1"}]}`, c.site.URL)

	c.want("DELETE /lists/2", "", 409, usedBy).Want(409, "“Already paid” cannot be deleted, because it is used by: Reminder.")
	c.want("DELETE /fields/code", "", 409, usedBy)

	if got := c.deliver(draft); !maps.Equal(got, map[string]string{"a": "Your code is A1"}) {
		t.Errorf("mailed %v", got)
	}
	c.want("POST /campaigns/1/cancel", "", 200, "")
	c.want("DELETE /fields/code", "", 204, "")
	c.want("DELETE /lists/2", "", 204, "")
	c.want("GET /imports/2", "", 200, `{"status": "done", "added": 1}`)
}

func TestFieldsByAPI(t *testing.T) {
	c := newClient(t)
	c.importList("Customers", "email,joined,total\na@example.org,03/04/2026,\"1.200,50\"\nb@example.org,05/06/2026,n/a\n")
	c.want("GET /fields", "", 200, `{"items": [{"name": "joined", "type": "text"},
		{"name": "total", "type": "number", "spelling": "decimal_comma", "values": 2, "misfits": 1}]}`)
	c.want("POST /segments", rule("field:joined after 2026-06-01"), 422, "").Want(422, "the day or the month may come first")
	c.want("PUT /fields/joined", `{"type": "date"}`, 422, `{"errors": [{"location": "body.spelling"}]}`)
	c.want("PUT /fields/joined", `{"type": "date", "spelling": "decimal_comma"}`, 422, "")
	c.want("PUT /fields/email", `{"type": "text"}`, 422, "")

	c.want("PUT /fields/joined", `{"type": "date", "spelling": "day_first"}`, 200, `{"type": "date", "values": 2, "misfits": 0}`)
	c.want("PUT /fields/Seats", `{"type": "number"}`, 200, `{"name": "seats", "values": 0}`)
	c.want("PATCH /contacts/2", `{"fields": {"total": 1.234, "seats": "2.500"}}`, 200, `{"fields": {"total": "1.234"}}`)

	c.wantMailed("field:joined after 2026-06-01", "b")
	c.wantMailed("field:total less 2", "b")
	c.wantMailed("field:seats is 2.5", "b")
	c.want("PUT /fields/joined", `{"type": "text"}`, 409, "")
	c.want("POST /segments", rule("field:total greater 1,000"), 422, "")
}
