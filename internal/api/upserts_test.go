package api

import (
	"fmt"
	"strings"
	"testing"

	"postlane/internal/audience/contact"
	"postlane/internal/audience/history"
	"postlane/internal/platform/email"
	"postlane/internal/testenv"
)

func TestExternalIDFindsAContactWhoseAddressHasChanged(t *testing.T) {
	c := newClient(t)
	heard := testenv.Listen(t, c.site.DB, "contact.updated")
	c.want("POST /lists", `{"name": "News"}`, 201, "")
	c.want("POST /contacts", `{"email": "ana@example.org", "list_ids": [1]}`, 201, `{"id": 1}`)
	c.want("POST /contacts", `{"email": "bo@example.org", "external_id": "007"}`, 201, `{"id": 2, "external_id": "007"}`)

	c.want("PUT /contacts", `{"external_id": 9007199254740993, "email": "ANA@example.org"}`, 200, `{"id": 1, "external_id": "9007199254740993"}`)
	c.want("PUT /contacts", `{"external_id": "9007199254740993", "email": "anna@example.org"}`, 200, `{"id": 1, "email": "anna@example.org", "status": "subscribed"}`)
	c.want("POST /lists/1/contacts", `{"external_id": "007", "email": "bob@example.org"}`, 200, `{"id": 2, "email": "bob@example.org"}`)

	c.want("GET /contacts?external_id=007", "", 200, `{"items": [{"id": 2}]}`)
	c.want("GET /contacts?external_id=7", "", 200, `{"items": []}`)
	c.want("GET /contacts?external_id=007&email=anna@example.org", "", 200, `{"items": []}`)
	c.want("GET /contacts/2/data", "", 200, `{"fields": {"external_id": "007"}, "former_emails": ["bo@example.org"]}`)
	if file := c.do("GET /lists/1/contacts.csv", "").Body; !strings.Contains(file, "status,external_id") || !strings.Contains(file, "007") {
		t.Errorf("the export is %q", file)
	}
	if calls := heard(); len(calls) != 3 || !strings.Contains(calls[2], `"external_id": "007", "former_email": "bo@example.org"`) {
		t.Errorf("the calls are %q", calls)
	}

	c.want("POST /contacts/2/erase", "", 204, "")
	c.want("GET /contacts?external_id=007", "", 200, `{"items": []}`)
	c.want("PUT /contacts", `{"external_id": "007", "email": "bob@example.org"}`, 409, "")
}

func TestUpsertNeverMergesTwoPeople(t *testing.T) {
	c := newClient(t)
	c.want("PUT /contacts", `{"external_id": "a", "email": "ana@example.org"}`, 200, `{"id": 1}`)
	c.want("PUT /contacts", `{"email": "bo@example.org"}`, 200, `{"id": 2}`)

	c.want("PUT /contacts", `{"external_id": "a", "email": "bo@example.org", "first_name": "Ana"}`, 409,
		`{"detail": "This address belongs to contact 2, who does not have this external_id. Nothing was changed.", "errors": [{"location": "body.email"}]}`)
	c.want("PUT /contacts", `{"external_id": "b", "email": "ana@example.org"}`, 409, "")
	c.want("PUT /contacts", `{"external_id": "b"}`, 422, `{"errors": [{"location": "body.email"}]}`)
	c.want("PATCH /contacts/2", `{"external_id": "a"}`, 409, `{"detail": "Contact 1 already has this external_id."}`)
	c.want("POST /contacts", `{"email": "cy@example.org", "external_id": "a"}`, 409, "")
	c.want("GET /contacts", "", 200, `{"items": [{"email": "ana@example.org", "first_name": "", "external_id": "a"}, {"external_id": null}]}`)

	_, err := c.site.DB.Exec(t.Context(), `UPDATE contacts SET fields = '{"external_id": "a"}'`) // As a file may.
	testenv.Must(t, err)
	c.want("PUT /contacts", `{"external_id": "a", "email": "cy@example.org"}`, 409, `{"errors": [{"location": "body.external_id"}]}`)
	c.want("PUT /contacts", `{"external_id": "a", "email": "bo@example.org"}`, 200, `{"id": 2}`)
	c.want("PATCH /contacts/1", `{"external_id": ""}`, 200, `{"external_id": null}`)
	c.want("PUT /contacts", `{"external_id": "a", "email": "cy@example.org"}`, 200, `{"id": 2}`)

	c.want("POST /lists", `{"name": "News", "public": true}`, 201, "")
	c.want("POST /forms", `{"name": "Blog", "list_ids": [1], "questions": [{"field": "external_id"}]}`, 422,
		`{"detail": "external_id comes from your application. Readers cannot be asked for it."}`)
}

func TestUpsertClearsOnlyWhatItNames(t *testing.T) {
	c := newClient(t)
	c.want("PUT /contacts", `{"external_id": "a", "email": "ana@example.org", "first_name": "Ana", "last_name": "Lee",
		"fields": {"city": "Oslo", "plan": "pro"}, "tags": ["trial", "vip"], "tracking_refused": true}`, 200, "")
	c.want("PUT /contacts", `{"external_id": "a", "last_name": "", "fields": {"Plan": null}, "tags": ["paid"], "remove_tags": ["TRIAL"], "tracking_refused": false}`, 200,
		`{"first_name": "Ana", "last_name": "", "fields": {"city": "Oslo", "plan": null}, "tags": ["vip", "paid"], "tracking_refused": true}`)
}

func TestUpsertKeepsAnAddressThatTheReaderCorrected(t *testing.T) {
	c := newClient(t)
	const stale = `{"external_id": "a", "email": "old@example.org", "first_name": "Ana"}`
	c.want("PUT /contacts", `{"external_id": "a", "email": "old@example.org"}`, 200, "")
	c.want("PUT /contacts", `{"external_id": "a", "email": "typo@example.org"}`, 200, `{"email": "typo@example.org"}`)
	c.want("PUT /contacts", `{"external_id": "a", "email": "old@example.org"}`, 200, `{"email": "old@example.org"}`)

	corrected, err := email.Parse("new@example.org")
	testenv.Must(t, err)
	_, err = contact.ChangeAddress(t.Context(), c.site.DB, 1, history.Cause{Source: history.ByPreferences}, corrected)
	testenv.Must(t, err)
	c.want("PUT /contacts", stale, 200, `{"email": "new@example.org", "first_name": "Ana"}`)
}

func TestBadItemOfABatchFailsAlone(t *testing.T) {
	c := newClient(t)
	c.want("POST /lists", `{"name": "News"}`, 201, "")
	c.want("PUT /contacts", `{"external_id": "a", "email": "ana@example.org"}`, 200, `{"id": 1}`)
	var manyFields strings.Builder
	for n := range contact.MaxKnownFields - 2 {
		fmt.Fprintf(&manyFields, `, "f%d": 1`, n)
	}
	refused := func(status int, field string) string {
		return fmt.Sprintf(`{"id": null, "error": {"status": %d, "errors": [{"location": "body.%s"}]}}`, status, field)
	}
	var items, results []string
	for _, item := range [][2]string{
		{`{"external_id": "b", "email": "bo@example.org", "list_ids": [1], "fields": {"city": "Oslo"}}`, `{"id": 2, "created": true}`},
		{`{"email": "nonsense"}`, refused(422, "email")},
		{`{"email": 5}`, refused(422, "email")},
		{`{"email": "cy@example.org", "nmae": "Cy"}`, refused(422, "nmae")},
		{`{"email": "cy@example.org", "fields": {"city": ["Oslo"]}}`, refused(422, "fields.city")},
		{`{"email": "cy@example.org", "first_name": "\u0000"}`, refused(422, "first_name")},
		{`{"email": "cy@example.org", "external_id": "\u0000"}`, refused(422, "external_id")},
		{`{"email": "cy@example.org", "list_ids": [1, 9]}`, refused(422, "list_ids")},
		{`{"email": "cy@example.org", "fields": {"f": 1` + manyFields.String() + `}}`, refused(422, "fields")},
		{`null`, refused(422, "email")},
		{`{"external_id": "a", "email": "bo@example.org", "first_name": "No"}`, refused(409, "email")},
		{`{"external_id": "a", "email": "anna@example.org"}`, `{"id": 1, "created": null}`},
		{`{"email": "ana@example.org"}`, refused(409, "email")},
		{`{"external_id": "b", "email": "bob@example.org"}`, refused(409, "email")},
		{`{"external_id": "b", "tags": ["vip"]}`, `{"id": 2, "created": null}`},
	} {
		items, results = append(items, item[0]), append(results, item[1])
	}

	c.want("POST /contacts/batch", `{"contacts": [`+strings.Join(items, ",")+`]}`, 200, `{"items": [`+strings.Join(results, ",")+`]}`)

	c.want("GET /contacts", "", 200, `{"items": [
		{"email": "anna@example.org", "first_name": ""},
		{"email": "bo@example.org", "status": "subscribed", "fields": {"city": "Oslo"}, "tags": ["vip"]}]}`)
	c.want("POST /contacts/batch", `{"contacts": []}`, 200, `{"items": []}`)
	c.want("POST /contacts/batch", `{}`, 422, "")
	c.want("POST /contacts/batch", `{"contacts": [{}`+strings.Repeat(",{}", maxUpserts)+`]}`, 413, "")
}
