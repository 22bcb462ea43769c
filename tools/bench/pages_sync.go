package main

import (
	"strconv"
	"strings"
)

// setUpCalls are the calls of webhooks, and those that change a thing by its name.
func setUpCalls() []script {
	const hook = "/webhooks/${webhook_endpoints.id}"
	const segment = `{"name": "Set up", "rule": {"match": "all", "conditions": [{"subject": "language", "operator": "is", "value": "fr"}]}}`
	return []script{
		{
			call("POST", "/webhooks", `{"url": "$site/healthz", "events": ["mail.failed"]}`), call("GET", "/webhooks", ""), call("GET", hook, ""),
			call("PUT", "/webhooks", `{"url": "$site/healthz", "events": ["mail.bounced"]}`), call("PATCH", hook, `{"enabled": false}`),
			call("POST", hook+"/secret", ""), call("POST", hook+"/test", ""), call("DELETE", hook, ""),
		},
		{
			call("PUT", "/brands", `{"name": "Set up", "from": "brand@example.org"}`), call("PUT", "/layouts", `{"name": "Set up", "html": "<html><body>{{ content }}</body></html>"}`),
			call("PUT", "/lists", `{"name": "Set up", "public": true}`), call("PUT", "/segments", segment),
			call("PUT", "/forms", `{"name": "Set up", "list_ids": [${lists.id}]}`),
			call("PUT", "/automations", `{"name": "Set up", "list_id": ${lists.id}, "trigger": {"type": "subscribed"}}`),
		},
	}
}

// upsertCalls keep an application's users in step, one at a time.
func upsertCalls() []script {
	const selected = `{"contacts": {"ids": [${contacts.id}]}, `
	return []script{{
		call("PUT", "/contacts", `{"external_id": "user-$n", "email": "user$n@example.org", "list_ids": [1], "tags": ["trial"]}`),
		call("PUT", "/contacts?&", `{"external_id": "mover", "email": "mover$n@example.org", "remove_tags": ["trial"]}`),
		call("GET", "/contacts?external_id=mover", ""),
		call("POST", "/bulk-actions", selected+`"change": "add", "list_id": 2}`), call("GET", "/bulk-actions", ""),
		call("POST", "/bulk-actions/${status_actions.id}/undo", ""),
	}}
}

// upsertBatches are of new contacts, unchanged ones, a new value for each, and a new
// address for each. The ampersands tell their routes apart.
func upsertBatches() []script {
	batch := func(route, item string) request {
		items := make([]string, 1000)
		for i := range items {
			items[i] = strings.ReplaceAll(item, "#", strconv.Itoa(i))
		}
		return call("POST", route, `{"contacts": [`+strings.Join(items, ",")+`]}`)
	}
	const details = `"first_name": "Ana", "list_ids": [1], "tags": ["app"], "fields": {"city": `
	return []script{
		{batch("/contacts/batch", `{"external_id": "new-$n-#", "email": "new$n-#@example.org", `+details+`"Oslo"}}`)},
		{batch("/contacts/batch?&", `{"external_id": "same-#", "email": "same#@example.org", `+details+`"Oslo"}}`)},
		{batch("/contacts/batch?&&", `{"external_id": "same-#", "email": "same#@example.org", `+details+`"Town $n"}}`)},
		{batch("/contacts/batch?&&&", `{"external_id": "same-#", "email": "moved$n-#@example.org"}`)},
	}
}
