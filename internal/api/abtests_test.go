package api

import (
	"testing"
	"time"

	"postlane/internal/testenv/campaigntest"
)

func TestABTestFromDraftToResend(t *testing.T) {
	c := newClient(t)
	f := campaigntest.New(t, c.site.DB, c.site.Config)
	f.List("News", 10)
	const draft = `"subject": "First", "body": "[Go](https://example.org/p?x=1#top)", "list_ids": [1], "track": true, "utm": true`
	c.want("POST /campaigns", `{`+draft+`, "ab_test": {"versions": [{"from": "bo@example.com"}]}}`, 422, "")
	c.want("POST /campaigns", `{`+draft+`, "ab_test": {"versions": [{"subject": "{{ typo }}"}]}}`, 422, "").Want(422, "B:subject")
	c.want("POST /campaigns", `{`+draft+`, "ab_test": {"wait_minutes": 9223372036854775, "versions": [{"subject": "B"}]}}`, 422, "")
	c.want("POST /campaigns", `{`+draft+`, "ab_test": {"versions": [{"subject": "Second"}]}}`, 201,
		`{"utm": true, "ab_test": {"varies": "subject", "share": 30, "metric": "clicked", "wait_minutes": 240, "versions": [{"subject": "Second"}]}}`)
	c.want("PATCH /campaigns/1", `{"ab_test": {"share": 40}}`, 200, `{"ab_test": {"share": 40, "versions": [{"subject": "Second"}]}}`)
	c.want("GET /campaigns/1/preview?version=B", "", 200, `{"subject": "Second"}`).Want(200, "utm_source=newsletter", "utm_content=b#top")
	c.want("POST /campaigns/1/winner", `{"version": "B"}`, 409, "")

	c.want("POST /campaigns/1/send", "", 200, "")
	f.Drain(f.Worker.FanOut)
	f.Visit(campaigntest.OfVersion(f.Deliver(1, 10), 1), "https://example.org/p?x=1#top", time.Now())
	c.want("GET /campaigns", "", 200, `{"items": [{"counts": {"total": 4, "held": 6}, "ab_test": {"share": 40}}]}`)
	c.want("GET /campaigns/1/report", "", 200, `{"sent": 4, "links": [{"url": "https://example.org/p?x=1#top", "readers": 2}], "timeline": [{"clicked": 2}],
		"ab_test": {"leader": "B", "lead": "may_be_chance", "versions": [{"version": "A", "sent": 2, "clicked": 0}, {"version": "B", "sent": 2, "clicked": 2}]}}`)
	c.want("GET /campaigns/1/readers?who=clicked&version=B&limit=1", "", 200, `{"items": [{"first_name": "Reader", "times": 1}]}`).Want(200, "next_cursor")
	c.want("GET /campaigns/1/readers?who=clicked&version=A", "", 200, `{"items": []}`)
	c.want("POST /campaigns/1/winner", `{"version": "B"}`, 200, `{"winner": "B"}`)
	c.want("POST /campaigns/1/resend", `{"subject": "Again"}`, 409, "")

	f.Drain(f.Worker.FanOut)
	f.Deliver(1, 10)
	f.Drain(f.Worker.Finish)
	c.want("GET /campaigns/1/deliveries.csv", "", 200, "").Want(200, "links,version", ",A", ",B")
	c.want("POST /campaigns/1/resend", `{"subject": "Again"}`, 201, `{"id": 2, "status": "draft", "resend_of": 1, "subject": "Again", "ab_test": null}`)
	c.wantAudit("sent", "sent", "exported")
}

func TestVersionOfTheContentKeepsWhatItLeavesOut(t *testing.T) {
	c := newClient(t)
	c.want("POST /campaigns", `{"subject": "Hi", "body": "One", "translations": [{"language": "fr", "subject": "Salut", "body": "Un"}],
		"ab_test": {"varies": "content", "versions": [{"body": "Two"}]}}`, 201,
		`{"ab_test": {"versions": [{"subject": "Hi", "body": "Two", "translations": [{"language": "fr", "body": "Un"}]}]}}`)
	c.want("PATCH /campaigns/1", `{"ab_test": {"versions": []}}`, 200, `{"ab_test": null, "body": "One"}`)
}

func TestBrokenDraftIsNotSentAsATest(t *testing.T) {
	c := newClient(t)
	draft := campaigntest.Draft("Spring")
	draft.Variants[0].Body = "{{ frist_name }}"
	campaigntest.New(t, c.site.DB, c.site.Config).Create(draft)
	c.want("POST /campaigns/1/test", `{"to": ["ana@example.org"]}`, 422, "")
}
