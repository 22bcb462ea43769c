package api

import "testing"

func (c client) threeOnAList() {
	c.Helper()
	c.want("POST /lists", `{"name": "News"}`, 201, `{"id": 1}`)
	c.want("POST /lists", `{"name": "Offers"}`, 201, `{"id": 2}`)
	for _, name := range []string{"ana", "bo", "cy"} {
		c.want("POST /lists/1/contacts", `{"email": "`+name+`@example.org"}`, 200, "")
	}
}

func TestBulkActionIsCountedDoneAuditedAndUndone(t *testing.T) {
	c := newClient(t)
	c.threeOnAList()
	c.want("POST /contacts/3/unsubscribe", `{"list_ids": [1]}`, 200, "")

	c.want("POST /bulk-actions", `{"contacts": {"list_id": 1}, "change": "add", "list_id": 2, "dry_run": true}`, 200, `{"id": null, "changed": 2}`)
	c.want("GET /lists/2", "", 200, `{"counts": {"subscribed": 0}}`)
	c.want("POST /bulk-actions", `{"contacts": {"list_id": 1}, "change": "add", "list_id": 2}`, 200, `{"id": 1, "changed": 2}`)
	c.want("POST /bulk-actions", `{"contacts": {"everyone": true}, "change": "unsubscribe", "list_id": 1}`, 200, `{"id": 2, "changed": 2}`)
	c.want("GET /bulk-actions?limit=1", "", 200, `{"items": [{"id": 2, "change": "unsubscribe", "list": "News", "can_undo": true}], "next_cursor": 1}`)
	c.want("GET /bulk-actions?limit=1&cursor=1", "", 200, `{"items": [{"id": 1, "people": 2}], "next_cursor": null}`)

	c.want("POST /contacts/2/unsubscribe", `{"list_ids": [1]}`, 200, "")
	c.want("POST /bulk-actions/2/undo", "", 200, `{"changed": 1}`)
	c.want("POST /bulk-actions/2/undo", "", 409, "")
	c.want("GET /contacts?list_id=1&status=subscribed", "", 200, `{"items": [{"email": "ana@example.org"}]}`)

	c.want("POST /bulk-actions", `{"contacts": {"ids": [1, 2]}, "change": "tag", "tags": ["vip", "old"]}`, 200, `{"id": null, "changed": 2}`)
	c.want("POST /bulk-actions", `{"contacts": {"q": "ana"}, "change": "untag", "tags": ["old"]}`, 200, `{"changed": 1}`)
	c.want("POST /bulk-actions", `{"contacts": {"tag": "vip"}, "change": "language", "language": "fr"}`, 200, `{"changed": 2}`)
	c.want("POST /bulk-actions", `{"contacts": {"tag": "old"}, "change": "delete", "dry_run": true}`, 200, `{"changed": 1}`)
	c.want("POST /bulk-actions", `{"contacts": {"tag": "old"}, "change": "delete"}`, 200, `{"changed": 1}`)
	c.want("GET /contacts", "", 200, `{"items": [{"id": 1, "tags": ["vip"], "language": "fr"}, {"id": 3, "tags": [], "language": ""}]}`)
	c.wantAudit("added", "unsubscribed", "undid", "deleted")
}

func TestEmptyValueInABulkActionNeverMeansEveryone(t *testing.T) {
	c := newClient(t)
	c.threeOnAList()
	for _, contacts := range []string{
		`{}`, `null`, `{"ids": null}`, `{"list_id": 0}`, `{"list_id": 9}`, `{"tag": ""}`, `{"list_id": 1, "tag": " "}`, `{"list_id": 1, "q": ""}`,
		`{"list_id": 1, "segment_id": 0}`, `{"list_id": 1, "status": ""}`, `{"list_id": 1, "tga": "old"}`,
		`{"list_id": 1, "ids": null}`, `{"list_id": 1, "tag": null}`, `{"list_id": 1, "segment_id": null}`, `{"list_id": 1, "Tag": "old"}`,
	} {
		if answer := c.do("POST /bulk-actions", `{"change": "delete", "dry_run": true, "contacts": `+contacts+`}`); answer.Status != 422 {
			t.Errorf("%s gives %d %s", contacts, answer.Status, answer.Body)
		}
	}
	c.want("POST /bulk-actions", `{"change": "delete", "contacts": {"segment_id": 9}}`, 404, "")
	c.want("POST /bulk-actions", `{"change": "delete", "contacts": {"ids": []}}`, 200, `{"changed": 0}`)
	for change, field := range map[string]string{"language": "language", "tag": "tags", "add": "list_id"} {
		c.want("POST /bulk-actions", `{"change": "`+change+`", "contacts": {"list_id": 1}}`, 422, `{"errors": [{"location": "body.`+field+`"}]}`)
	}
	c.want("GET /lists/1", "", 200, `{"counts": {"subscribed": 3}}`)
}
