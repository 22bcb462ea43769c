package api

import (
	"strings"
	"testing"
	"time"

	"postlane/internal/campaign"
	"postlane/internal/campaign/tracking"
	"postlane/internal/testenv"
	"postlane/internal/testenv/relay"
)

func (c client) draft() {
	c.Helper()
	c.want("POST /lists", `{"name": "News", "public": true}`, 201, "")
	c.want("POST /lists/1/contacts", `{"email": "ana@example.org"}`, 200, "")
	c.want("POST /campaigns", `{"name": "March", "subject": "Hi {{ first_name }}", "list_ids": [1], "format": "html", "body": "<p>News</p>", "track": true}`,
		201, `{"id": 1, "status": "draft", "track": true, "counts": {"total": 0}}`)
}

func TestCampaignFromDraftToCancelled(t *testing.T) {
	c := newClient(t)
	c.draft()
	c.want("POST /campaigns/1/pause", "", 409, "")
	c.want("POST /campaigns/1/schedule", `{"at": "2020-01-01T09:00:00Z"}`, 422, "")
	c.want("POST /campaigns/1/schedule", `{"at": "2099-03-29T09:00:00+02:00"}`, 200, `{"status": "scheduled"}`)
	c.want("POST /campaigns/1/unschedule", "", 200, `{"status": "draft", "scheduled_at": null}`)
	c.want("POST /campaigns/1/send", "", 200, `{"status": "sending"}`)
	c.want("POST /campaigns/1/send", "", 200, `{"status": "sending"}`)
	_, err := campaign.Worker{DB: c.site.DB}.FanOut(t.Context(), time.Now())
	testenv.Must(t, err)
	c.want("GET /campaigns/1", "", 200, `{"counts": {"total": 1, "waiting": 1, "retrying": 0, "sent": 0, "failed": 0, "skipped": 0}}`)
	c.want("GET /messages/1", "", 404, "")
	c.want("GET /deliveries?campaign_id=1&email=ana@example.org", "", 200, `{"items": [{"kind": "newsletter"}]}`)

	c.want("PATCH /campaigns/1", `{"subject": "Late"}`, 409, "")
	c.want("POST /campaigns/1/pause", "", 200, `{"status": "paused"}`)
	c.want("PATCH /campaigns/1", `{"list_ids": []}`, 409, "")
	c.want("PATCH /campaigns/1", `{"subject": "Mended"}`, 200, `{"subject": "Mended", "body": "<p>News</p>"}`)
	c.want("POST /campaigns/1/resume", "", 200, `{"status": "sending"}`)
	c.want("POST /campaigns/1/cancel", "", 200, `{"status": "cancelled"}`)
	c.want("DELETE /campaigns/1", "", 409, "")
	c.want("PATCH /campaigns/1", `{"in_archive": true}`, 200, `{"in_archive": true}`)
	c.want("PATCH /campaigns/1", `{"in_archive": false, "name": "Other"}`, 409, "")
	c.want("PATCH /campaigns/9", `{"in_archive": true}`, 404, "")
	c.want("GET /campaigns/1/deliveries.csv", "", 200, "").Want(200, "email,status,", "ana@example.org,")
	c.want("POST /campaigns/1/duplicate", "", 201, `{"id": 2, "status": "draft", "subject": "Mended", "body": "<p>News</p>", "list_ids": [1]}`)
	c.wantAudit("scheduled", "changed", "sent", "paused", "changed", "resumed", "cancelled", "changed", "exported")
}

func TestDrafts(t *testing.T) {
	c := newClient(t)
	c.draft()
	c.want("POST /campaigns", `{"subject": "s", "body": "a\n{{ frist_name }}", "list_ids": [1]}`, 422, "").Want(422, "frist_name", "2")
	c.want("POST /campaigns", `{"subject": "s", "body": "b", "list_ids": [9]}`, 422, "")
	c.want("POST /campaigns", `{"subject": "s", "body": "b", "format": "rtf"}`, 422, "")
	c.want("POST /campaigns", `{"subject": "April", "body": "b"}`, 201, `{"id": 2, "format": "markdown"}`)
	c.want("GET /layouts?limit=1", "", 200, `{"items": [{"id": 1}], "next_cursor": 1}`)
	c.want("PATCH /campaigns/2", `{"layout_id": 1}`, 200, `{"layout_id": 1}`)
	c.want("PATCH /campaigns/2", `{"layout_id": 99}`, 422, `{"errors": [{"location": "body.layout_id"}]}`)
	c.want("POST /campaigns", `{"subject": "s", "body": "b", "layout_id": 99}`, 422, "")
	c.want("POST /campaigns/2/send", "", 422, "")
	c.want("PATCH /campaigns/1", `{"track": false, "translations": [{"language": "fr", "subject": "Salut", "body": "b"}]}`, 200,
		`{"name": "March", "track": false, "list_ids": [1], "translations": [{"subject": "Salut"}]}`)
	c.want("GET /campaigns?limit=1&status=draft,paused", "", 200, `{"items": [{"id": 2, "body": null}], "next_cursor": 2}`)
	c.want("DELETE /campaigns/2", "", 204, "")
	c.want("GET /campaigns?q=salut", "", 200, `{"items": [{"id": 1}]}`)
}

func TestCampaignIsPreviewedTestedAndReported(t *testing.T) {
	c := newClient(t)
	c.draft()
	c.want("POST /campaigns/1/attachments?name=plan.pdf", "%PDF-1.4", 201, `{"items": [{"id": 1, "content_type": "application/pdf", "size": 8}]}`)
	c.want("GET /campaigns/1/preview", "", 200, "").Want(200, "News</p>").Without("{{")
	c.want("POST /campaigns/1/test", `{"to": ["me@example.org"]}`, 202, "")
	if files := (relay.Mail{Data: c.firstMail()}).Parse(t).Attachments; len(files) != 1 || string(files[0].Data) != "%PDF-1.4" {
		t.Errorf("the test has the attachments %+v", files)
	}
	c.want("DELETE /campaigns/1/attachments/1", "", 204, "")
	c.want("GET /campaigns/1/attachments", "", 200, `{"items": []}`)

	click := tracking.Visit{Reader: tracking.Reader{CampaignID: 1, ContactID: 1}, URL: "https://example.org/", At: time.Now()}
	testenv.Must(t, tracking.Store(t.Context(), c.site.DB, []tracking.Visit{click}))
	c.want("GET /campaigns/1/report", "", 200, `{"opened": 1, "clicked": 1, "complaints": 0, "links": [{"url": "https://example.org/", "readers": 1}]}`)
}

func TestCampaignOfBlocksWithATranslationInAnotherFormat(t *testing.T) {
	c := newClient(t)
	const design = `"{\"version\":1,\"sections\":[{\"columns\":[{\"blocks\":[{\"type\":\"heading\",\"text\":\"Spring\"}]}]}]}"`
	c.want("POST /campaigns", `{"subject": "s", "format": "blocks", "body": `+design+`,
		"translations": [{"language": "fr", "format": "text", "subject": "s", "body": "Printemps"}]}`,
		201, `{"format": "blocks", "body": `+design+`, "translations": [{"format": "text"}]}`)
	c.want("GET /campaigns/1/preview", "", 200, "").Want(200, "Spring")

	c.want("PATCH /campaigns/1", `{"body": `+strings.Replace(design, "heading", "poster", 1)+`}`, 422, "").Want(422, "Section 1, column 1, block 1", "poster")
	c.want("GET /campaigns/1", "", 200, `{"body": `+design+`}`)

	// A translation without a format of its own follows the campaign's.
	c.want("PATCH /campaigns/1", `{"format": "html", "body": "Hi", "translations": [{"language": "fr", "subject": "s", "body": "*Salut*"}]}`, 200, "")
	c.want("PATCH /campaigns/1", `{"format": "markdown"}`, 200, "")
	c.want("GET /campaigns/1/preview?language=fr", "", 200, "").Want(200, "Salut").Without("*Salut*")
}
