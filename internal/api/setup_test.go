package api

import (
	"strings"
	"sync"
	"testing"
)

var setUpScript = []struct{ path, body, gives string }{
	{"/layouts", `{"name": " Plain  page", "html": "<html><body>{{ content }}</body></html>"}`, `{"built_in": false}`},
	{"/brands", `{"name": "Tea  Club ", "from": "hello@example.org", "address": "1 Leaf Lane, Bath"}`, `{"id": 2}`},
	{"/lists", `{"name": "News ", "public": true}`, `{"id": 1}`},
	{"/lists", `{"name": "News", "brand_id": 2}`, `{"id": 2}`},
	{"/segments", `{"name": " Café", "rule": {"match": "all", "conditions": [{"subject": "tag", "operator": "is", "value": "vip"}]}}`, `{"id": 1}`},
	{"/forms", `{"name": "Blog\tside", "list_ids": [1]}`, `{"id": 1}`},
	{"/automations", `{"name": "Welcome ", "list_id": 1, "trigger": {"type": "subscribed"}, "steps": [{"type": "mail", "subject": "Hi", "body": "Hello"}]}`, `{"id": 1}`},
	{"/webhooks", `{"url": "https://example.org/hook ", "events": ["mail.bounced"]}`, `{"id": 1}`},
}

func TestSetUpScriptCanRunAgainAndBesideItself(t *testing.T) {
	c := newClient(t)
	for _, step := range setUpScript {
		var runs sync.WaitGroup
		answers := make([]string, 4)
		for i := range answers {
			runs.Go(func() { answers[i] = c.do("PUT "+step.path, step.body).Body })
		}
		runs.Wait()
		if all := strings.Join(answers, ""); strings.Contains(all, `"detail"`) || step.path == "/webhooks" && strings.Count(all, "whsec_") != 1 {
			t.Errorf("PUT %s gave %s", step.path, all)
		}
	}
	for range 2 {
		for _, step := range setUpScript {
			c.want("PUT "+step.path, step.body, 200, step.gives)
		}
		c.want("POST /automations/1/start", "", 200, `{"status": "live"}`)
	}

	for path, items := range map[string]string{
		"/brands": "{}, {}", "/lists": "{}, {}", "/segments": "{}", "/forms": "{}", "/automations": "{}", "/webhooks": "{}",
	} {
		c.want("GET "+path, "", 200, `{"items": [`+items+`]}`)
	}
}

func TestSetUpChangesWhatItFindsAndNeverGuesses(t *testing.T) {
	c := newClient(t)
	c.want("PUT /lists", `{"name": "News", "public": true}`, 200, `{"id": 1}`)
	c.want("PUT /lists", `{"name": "news", "description": "Weekly"}`, 200, `{"id": 1, "name": "news", "description": "Weekly", "public": true}`)
	c.want("PUT /lists", `{"public": false}`, 422, `{"errors": [{"location": "body.name"}]}`)
	c.want("PUT /automations", `{"name": " ", "list_id": 1, "trigger": {"type": "subscribed"}}`, 422, `{"errors": [{"location": "body.name"}]}`)

	c.want("POST /lists", `{"name": "News"}`, 201, `{"id": 2}`)
	c.want("PUT /lists", `{"name": "News", "description": "Daily"}`, 409, "")
	c.want("GET /lists", "", 200, `{"items": [{"description": "Weekly"}, {"description": ""}]}`)
}
