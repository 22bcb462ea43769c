package api

import (
	"net/http"
	"testing"
	"time"

	"postlane/internal/audience/signup"
	"postlane/internal/testenv"
	"postlane/internal/testenv/confirmtest"
)

func TestFormsAreBuiltByAPI(t *testing.T) {
	c := newClient(t)
	c.want("POST /lists", `{"name": "News", "public": true}`, http.StatusCreated, `{"id": 1}`)
	c.want("PUT /fields/city", `{"type": "text"}`, http.StatusOK, `{}`)

	c.want("POST /forms", `{"name": "Blog", "list_ids": [1], "questions": [{"field": "shoe"}]}`, http.StatusUnprocessableEntity, `{}`)
	c.want("POST /forms", `{"name": "Blog", "list_ids": [1], "questions": [{"field": "City", "required": true}]}`, http.StatusCreated,
		`{"id": 1, "url": "`+c.site.URL+`/forms/1", "questions": [{"field": "city", "required": true}], "tags": [], "counts": {"views": 0}}`)
	c.want("PATCH /forms/1", `{"tags": ["blog"], "consent": "Yes."}`, http.StatusOK, `{"name": "Blog", "tags": ["blog"], "questions": [{"field": "city"}]}`)
	c.want("GET /forms", "", http.StatusOK, `{"items": [{"consent": "Yes."}]}`)
	c.want("DELETE /lists/1", "", http.StatusConflict, `{"used_by": [{"name": "Blog"}]}`)
	c.want("PUT /brands/1/reader-fields", `{"questions": [{"field": "city", "required": true}]}`, http.StatusUnprocessableEntity, `{}`)
	c.want("PUT /brands/1/reader-fields", `{"questions": [{"field": "city"}]}`, http.StatusOK, `{}`)
	c.want("GET /brands/1/reader-fields", "", http.StatusOK, `{"questions": [{"field": "city"}]}`)
	c.want("DELETE /forms/1", "", http.StatusNoContent, "")
	c.want("GET /forms/1", "", http.StatusNotFound, `{}`)
}

func TestASignupsFieldsAndTagsWaitForItsConfirmation(t *testing.T) {
	c := newClient(t)
	c.want("POST /lists", `{"name": "News", "public": true}`, http.StatusCreated, `{"id": 1}`)
	c.want("POST /contacts", `{"email": "ana@example.org", "fields": {"city": "Oslo"}}`, http.StatusCreated, `{"id": 1}`)

	c.want("POST /signups", `{"email": "ana@example.org", "ip": "203.0.113.7", "fields": {"City": "Lyon", "seats": 1.250}, "tags": ["shop"], "consent": "Yes."}`,
		http.StatusAccepted, `{"needs_confirmation": true}`)
	c.want("GET /contacts/1", "", http.StatusOK, `{"fields": {"city": "Oslo"}, "tags": []}`)

	link := confirmtest.TakeOne(t, c.site).Link
	_, err := signup.Confirm(t.Context(), c.site.DB, link[len(c.site.URL+"/confirm/"):], 0, "203.0.113.7", time.Now())
	testenv.Must(t, err)
	c.want("GET /contacts/1", "", http.StatusOK, `{"fields": {"city": "Lyon", "seats": "1.250"}, "tags": ["shop"]}`)
	c.want("GET /contacts/1/history?limit=1", "", http.StatusOK, `{"items": [{"wording": "Yes."}]}`)
}
