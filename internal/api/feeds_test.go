package api

import (
	"testing"
	"time"

	"postlane/internal/testenv/feedtest"
)

func TestFeedFromDraftToItsFirstMail(t *testing.T) {
	c, blog := newClient(t, feedtest.AllowLoopback), feedtest.Start(t)
	c.want("POST /lists", `{"name": "News"}`, 201, "")
	c.want("POST /lists/1/contacts", `{"email": "ana@example.org"}`, 200, "")
	c.want("POST /feeds", `{}`, 422, "")
	c.want("POST /feeds", `{"url": "`+blog.URL+`", "every": "week", "day": 8}`, 422, "")
	c.want("POST /feeds", `{"url": "`+blog.URL+`", "every": "week", "list_ids": [1]}`, 201, `{"id": 1, "name": "The tea blog", "time": "08:00", "running": false}`)
	c.want("PATCH /campaigns/1", `{"format": "markdown", "body": "{{ posts }}"}`, 200, `{"feed_id": 1}`)
	c.want("POST /campaigns/1/send", "", 409, "")
	c.want("POST /feeds/1/check", "", 409, "")
	for range 2 {
		c.want("POST /feeds/1/start", "", 200, `{"running": true}`).Want(200, "next_digest_at")
	}
	c.want("POST /feeds/1/check", "", 200, `{"waiting": 0}`)

	blog.Publish(feedtest.Post("Sencha", time.Now()))
	c.want("POST /feeds/1/check", "", 200, `{"waiting": 1}`)
	c.want("PATCH /feeds/1", `{"every": "post"}`, 200, `{"every": "post", "next_digest_at": null}`)
	c.want("POST /feeds/1/check", "", 200, `{"waiting": 0}`)

	c.want("GET /campaigns?feed_id=1", "", 200, `{"items": [{"id": 2, "status": "scheduled", "feed_id": 1}]}`)
	c.want("GET /campaigns/2/preview", "", 200, `{"subject": "Sencha"}`)
	c.want("GET /campaigns/1", "", 200, `{"status": "recurring"}`)
	c.want("POST /feeds/1/stop", "", 200, `{"running": false}`)
	c.want("DELETE /campaigns/1", "", 204, "")
	c.want("GET /feeds", "", 200, `{"items": []}`)
	c.wantAudit("scheduled", "changed", "paused", "deleted")
}
