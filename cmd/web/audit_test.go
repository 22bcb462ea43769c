package main

import (
	"fmt"
	"net/http"
	"slices"
	"strings"
	"testing"

	"postlane/internal/access/staff"
	"postlane/internal/testenv"
	"postlane/internal/testenv/site"
)

// dotImage is a GIF of one pixel.
const dotImage = "data:image/gif;base64,R0lGODlhAQABAIAAAAAAAP///ywAAAAAAQABAAACAkQBADs="

// sameActions are each a form, the call that does the same, and what the audit log says.
var sameActions = []struct{ page, call, entry string }{
	{"/lists/1/export", "GET /lists/1/contacts.csv", "exported audience.audit_list News"},
	{"/contacts/fields/city type=number", `PUT /fields/city {"type": "number"}`, "changed audience.audit_field city"},
	{"/contacts/1/export", "GET /contacts/1/data", "exported audience.audit_contact #1"},
	{"/contacts/1/delete", "DELETE /contacts/1", "deleted audience.audit_contact #1"},
	{"/contacts/2/erase", "POST /contacts/2/erase", "erased audience.audit_contact #2"},
	{"/suppressions/remove email=cy@example.org", "DELETE /suppressions/cy@example.org", "deleted audience.audit_suppression @example.org"},
	{"/settings/brand/new name=Tea&from=tea%40example.org&color=%23204080&background=%23f4f4f4", `POST /brands {"name": " Tea ", "from": "tea@example.org"}`, "created design.audit_brand Tea"},
	{
		"/settings/layouts/new name=Own&layout=<html><body><img+src='" + strings.ReplaceAll(dotImage, ";", "%3B") + "'>{{content}}</body></html>",
		`POST /layouts {"name": "Own", "html": "<html><body><img src='` + dotImage + `'>{{content}}</body></html>"}`, "created design.audit_layout Own",
	},
}

func TestPageAndAPIDoAndAuditTheSame(t *testing.T) {
	t.Parallel()
	for _, entrance := range []string{"page", "API"} {
		_, s, _ := wired(t)
		member, application := s.As(staff.Admin), withEveryScope(t, s)
		for _, call := range []string{
			`POST /lists {"name": "News"}`, `POST /suppressions {"email": "cy@example.org"}`,
			`POST /lists/1/contacts {"email": "ana@example.org", "fields": {"city": "7"}}`, `POST /lists/1/contacts {"email": "bo@example.org"}`,
		} {
			request(t, application, "/api/v1", call)
		}

		for _, action := range sameActions {
			before := auditLog(t, s)
			if entrance == "page" {
				request(t, member, "/admin", "POST "+action.page)
			} else {
				request(t, application, "/api/v1", action.call)
			}
			if after := auditLog(t, s); !slices.Equal(after, slices.Insert(before, 0, action.entry)) {
				t.Errorf("by %s, want one entry %q, and the log has %q", entrance, action.entry, after)
			}
		}
		if layout := request(t, application, "/api/v1", "GET /layouts/4"); !strings.Contains(layout, "/uploads/") {
			t.Errorf("by %s, a pasted image did not become an upload: %s", entrance, layout)
		}
	}
}

func TestPageOnlyActionsAreAuditedUnlessRefused(t *testing.T) {
	t.Parallel()
	_, s, _ := wired(t)
	admin := s.As(staff.Admin)
	for _, action := range []struct{ page, entry string }{
		{"/designs/new name=Plain&design=markdown&format=markdown&body=Hi", "created editor.audit_design Plain"},
		{"/designs/1 name=Bare&revision=1&format=markdown&body=Hi", "changed editor.audit_design Bare"},
		{"/designs/1/delete", "deleted editor.audit_design Bare"},
		{"/settings/bounces/providers/ses/on", "created bounces.audit_address Amazon SES"},
		{"/settings/bounces/providers/ses/off", "revoked bounces.audit_address Amazon SES"},
		{"/settings/languages/de revision=0&render.unsubscribe=Weg", "changed texts.audit_texts German"},
		{"/settings/system-mails/reset revision=0&language=en&format=markdown&subject=Reset&body={{reset_url}}", "changed design.audit_system_mail Password reset"},
	} {
		path, form, _ := strings.Cut(action.page, " ")
		want := slices.Insert(auditLog(t, s), 0, action.entry)

		request(t, admin, "/admin", "POST "+action.page)
		again := admin.Do(http.MethodPost, "/admin"+path, "application/x-www-form-urlencoded", strings.NewReader(form))

		if got := auditLog(t, s); again.Status < http.StatusBadRequest || !slices.Equal(got, want) {
			t.Errorf("%s answers %d the second time, and the log has %q, want %q", path, again.Status, got, want)
		}
	}
}

func withEveryScope(t *testing.T, s *site.Site) *site.Client {
	t.Helper()
	secret, err := staff.CreateKey(t.Context(), s.DB, staff.Operator(), staff.NewKey{Name: "all", Scopes: staff.Scopes()})
	testenv.Must(t, err)
	application := s.Visitor()
	application.Header.Set("Authorization", "Bearer "+secret)
	return application
}

// request takes a method, a path and perhaps a body, between spaces.
func request(t *testing.T, client *site.Client, prefix, line string) string {
	t.Helper()
	method, rest, _ := strings.Cut(line, " ")
	path, body, _ := strings.Cut(rest, " ")
	answer := client.Do(method, prefix+path, "application/x-www-form-urlencoded", strings.NewReader(body))
	if answer.Status >= http.StatusBadRequest {
		t.Fatalf("%s: %d %.500s", line, answer.Status, answer.Body)
	}
	return answer.Body
}

func auditLog(t *testing.T, s *site.Site) (lines []string) {
	t.Helper()
	entries, err := staff.AuditLog(t.Context(), s.DB, "", 0, 100)
	testenv.Must(t, err)
	for _, e := range entries {
		lines = append(lines, fmt.Sprint(e.Action, " ", e.Noun, " ", e.Name))
	}
	return lines
}
