package main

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
			call("PUT", "/brands", `{"name": "Set up"}`), call("PUT", "/layouts", `{"name": "Set up", "html": "<html><body>{{ content }}</body></html>"}`),
			call("PUT", "/lists", `{"name": "Set up", "public": true}`), call("PUT", "/segments", segment),
			call("PUT", "/forms", `{"name": "Set up", "list_ids": [${lists.id}]}`),
			call("PUT", "/automations", `{"name": "Set up", "list_id": ${lists.id}, "trigger": {"type": "subscribed"}}`),
		},
	}
}
