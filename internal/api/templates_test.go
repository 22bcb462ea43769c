package api

import "testing"

func TestTemplateCanRequireItsFields(t *testing.T) {
	c := newClient(t)
	const receipt = `"variants": [{"subject": "Receipt", "body": "{% for item in items %}{{ item.price }}{% endfor %} {{ total }} [Pay]({{ url }})"}]`
	const lacking = `{"to": "ana@example.org", "template": "receipt", "data": {"items": [{"price": 1}, {}]}}`
	c.want("PUT /templates/receipt", `{`+receipt+`}`, 200, `{"require_fields": false}`)
	c.want("POST /messages", lacking, 202, "")

	c.want("PUT /templates/receipt", `{"require_fields": true, `+receipt+`}`, 200, "")
	c.want("PUT /templates/receipt", `{`+receipt+`}`, 200, `{"require_fields": true}`)
	c.want("POST /messages", lacking, 422, `{"errors": [{"location": "body.data"}]}`).Want(422, "items[1].price, total, url.")
	c.want("POST /templates/receipt/preview", `{"data": {"items": [], "total": 0}}`, 422, "").Want(422, ": url.")
	c.want("POST /templates/receipt/preview", "", 200, `{"subject": "Receipt"}`)
	c.want("GET /deliveries", "", 200, `{"items": [{"id": 1}]}`)

	c.want("POST /contacts", `{"email": "ana@example.org", "fields": {"url": "https://example.org/ana"}}`, 201, "")
	c.want("POST /messages", `{"to": "ana@example.org", "template": "receipt", "data": {"items": [], "total": 0}}`, 202, "")
}

func TestTemplateIsRolledBack(t *testing.T) {
	c := newClient(t)
	const first = `{"variants": [{"subject": "Old", "body": "b"}, {"language": "de", "subject": "Alt", "body": "b"}]}`
	c.want("PUT /templates/code", first, 200, `{"version": 1}`)
	c.want("PUT /templates/code", first, 200, `{"version": 1}`)
	c.want("PUT /templates/code", `{"require_fields": true, "variants": [{"subject": "New", "body": "b"}]}`, 200, `{"version": 2}`)
	c.want("GET /templates/code/versions/1", "", 200, `{"version": 1, "variants": [{"subject": "Old"}, {"subject": "Alt"}]}`)

	c.want("POST /templates/code/versions/1/restore", "", 200, `{"version": 3, "require_fields": false}`)
	c.want("POST /templates/code/versions/1/restore", "", 200, `{"version": 3}`)
	c.want("POST /templates/code/versions/9/restore", "", 404, "")
	c.want("POST /messages", `{"to": "ana@example.org", "template": "code"}`, 202, "")
	c.want("GET /deliveries", "", 200, `{"items": [{"subject": "Old"}]}`)
	c.want("GET /templates/code/versions", "", 200, `{"items": [
		{"version": 3, "restored_from": 1},
		{"version": 2, "changes": [{"part": "require_fields"}, {"part": "subject", "language": "en"}, {"part": "language_removed", "language": "de"}]},
		{"version": 1, "changes": []}]}`).Want(200, `"key":`)
}
