package api

import (
	"testing"

	"postlane/internal/access/staff"
)

func TestBrandIsMadeChangedAndDeletedOnceNothingBelongsToIt(t *testing.T) {
	c := newClient(t)
	c.want("POST /brands", `{"name": "Thé Club", "address": "1 Leaf Lane", "from": "hello@example.org"}`, 201, `{"id": 2, "slug": "the-club"}`)
	c.want("POST /brands", `{"name": "thé club"}`, 422, `{"errors": [{"location": "body.name"}]}`)
	c.want("POST /brands", `{"name": "Other"}`, 422, `{"errors": [{"location": "body.from"}]}`)
	c.want("PATCH /brands/2", `{"from": ""}`, 422, `{"errors": [{"location": "body.from"}]}`)
	c.want("POST /brands", `{"name": "Other", "from": "no address"}`, 422, `{"errors": [{"location": "body.from"}]}`)
	c.want("PATCH /brands/2", `{"slug": "tea", "track": true}`, 200, `{"slug": "tea", "address": "1 Leaf Lane"}`)
	c.want("POST /brands", `{"name": "Other", "slug": "the-club"}`, 422, `{"errors": [{"location": "body.slug"}]}`)
	c.want("GET /brands", "", 200, `{"items": [{"id": 1, "slug": ""}, {"id": 2}]}`)
	c.want("POST /lists", `{"name": "Leaves", "brand_id": 2}`, 201, `{"id": 1, "brand_id": 2}`)
	c.want("POST /lists", `{"name": "Lost", "brand_id": 9}`, 422, `{"errors": [{"location": "body.brand_id"}]}`)
	c.want("POST /campaigns", `{"name": "May", "subject": "May", "body": "Hi", "list_ids": [1]}`, 201, `{"brand_id": 2, "track": true}`)

	c.want("DELETE /brands/1", "", 409, "").Want(409, "first brand")
	c.want("DELETE /brands/2", "", 409, "").Want(409, "Leaves, May")
	c.want("PATCH /lists/1", `{"brand_id": 1}`, 200, `{"brand_id": 1}`)
	c.want("GET /campaigns/1", "", 200, `{"brand_id": 1}`)
	c.want("DELETE /brands/2", "", 204, "")
	c.want("GET /brands/2", "", 404, "")
}

func TestOnlyAKeyWithEveryScopeChangesWhatResetsAreSentIn(t *testing.T) {
	c := newClient(t)
	writer := c.with(staff.ScopeCampaigns)
	writer.want("POST /layouts", `{"name": "Plain", "html": "<html><body>No place</body></html>"}`, 422, `{"errors": [{"location": "body.html"}]}`)
	writer.want("POST /layouts", `{"name": "Plain", "html": "<html><body>{{ content }}</body></html>"}`, 201, `{"id": 4}`)
	writer.want("PATCH /layouts/4", `{"name": "Plainer"}`, 200, `{"name": "Plainer", "html": "<html><body>{{ content }}</body></html>"}`)
	writer.want("PATCH /layouts/1", `{"name": "Mine"}`, 409, "")

	writer.want("PATCH /brands/1", `{"layout_id": 4}`, 403, "")
	writer.want("PATCH /brands/1", `{"reply_to": "me@example.org"}`, 403, "")
	c.want("PATCH /brands/1", `{"layout_id": 4}`, 200, `{"layout_id": 4}`)
	writer.want("PATCH /layouts/4", `{"name": "Mine"}`, 403, "")
}

func TestCampaignIsPublishedWithoutSending(t *testing.T) {
	c := newClient(t)
	c.want("POST /campaigns", `{"subject": "May", "body": "Our news."}`, 201, "")
	c.want("GET /campaigns/1/post", "", 404, "")

	c.want("POST /campaigns/1/publish", "", 200, `{"title": "May", "excerpt": "Our news."}`)
	c.want("POST /campaigns/1/publish", `{"titles": {"de": "Mai"}}`, 422, "")
	c.want("POST /campaigns/1/publish", `{"titles": {"en": "In May"}}`, 200, `{"title": "In May"}`).Want(200, "/archive/in-may")

	c.want("GET /campaigns/1", "", 200, `{"status": "draft", "in_archive": true}`)
	c.want("PATCH /campaigns/1", `{"in_archive": false}`, 200, "")
	c.want("GET /campaigns/1/post", "", 404, "")
}
