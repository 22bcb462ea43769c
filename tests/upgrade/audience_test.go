package upgrade

import (
	"fmt"
	"net/http"
	"strings"
)

// Their ids are those of their rows.
const contacts = `email,first_name,last_name,language,tags,city,spent,joined,trial,postcode
ana@example.org,Ana,Martin,en,vip,Bo's <Tea> & Co,25000,2026-03-15,yes,01234
bo@example.org,Bo,Nguyen,fr,,Lyon,50,2025-12-31,no,69001
chloe@example.org,Chloé,Lefèvre,fr,"vip, élève",Küche,600.5,,,
gone@example.org,,,,,,,,,
full@example.org,Di,,,,Oslo,n/a,,,
left@example.org,Ed,,,,,,,,
erased@example.org,Flo,,,,,,,,
no address,,,,,,,,,
`

// conditions has each subject of a segment with its operators, and a value for them.
// "Did not open" and "did not click" are left out: the changelog says what they mean now.
var conditions = [][3]string{
	{"field:spent", "greater less", "100"}, {"field:joined", "before after", "2026-01-01"}, {"field:spent", "is is_not contains", "50"},
	{"field:city", "is is_not empty not_empty", "lyon"}, {"field:city", "contains not_contains starts_with ends_with", "ku"},
	{"field:postcode", "is", "1234"}, {"tag", "is is_not", "vip"}, {"list", "is is_not", "2"}, {"language", "is is_not empty not_empty", "fr"},
	{"email", "starts_with not_contains", "bo@"}, {"first_name", "is empty", "chloe"}, {"last_name", "ends_with not_empty", "in"},
	{"added", "within not_within", "7"}, {"added", "before after", "2020-01-01"}, {"opened", "within is", "1"}, {"clicked", "within is", "1"},
}

// fillAudience returns the browser of a reader who is signed in.
func (i *installation) fillAudience() (reader *http.Client) {
	i.call("POST /lists", `{"name": "Readers", "description": "Every month", "public": true}`)
	i.call("POST /lists", `{"name": "Private", "single_opt_in": true}`)
	i.must(i.API.Import(i.t.Context(), 1, strings.NewReader(contacts)))
	i.call("POST /lists/2/imports", "email,city\nnobody at all,Lyon\n")
	i.await("GET /imports/2", `"rejected":1`)
	i.call("POST /lists/2/contacts", `{"email": "ana@example.org"}`)
	i.call("POST /contacts", `{"email": "unlisted@example.org", "tracking_refused": true}`)
	i.call("POST /contacts/6/unsubscribe", `{}`)
	i.call("POST /contacts/7/erase", "")
	i.upload("/admin/imports/new", "file", "later.csv", []byte("email,city\npreviewed@example.org,Porto\n"), "list_id", "2")
	for _, reason := range []string{"manual", "unsubscribed", "complained"} {
		i.call("POST /suppressions", fmt.Sprintf(`{"email": "%s@example.org", "reason": %[1]q, "detail": "By letter"}`, reason))
	}

	i.call("POST /segments", `{"name": "Spenders", "rule": {"match": "all", "conditions": [{"subject": "tag", "operator": "is", "value": "vip"}]}}`)
	i.call("PUT /segments/1", `{"name": "Spenders", "rule": {"match": "any", "conditions": [{"subject": "language", "operator": "is", "value": "fr"}],
		"groups": [{"match": "none", "conditions": [{"subject": "field", "field": "spent", "operator": "less", "value": "100,5"}]}]}}`)
	i.call("POST /segments", `{"name": "Deleted", "rule": {"match": "all", "conditions": [{"subject": "tag", "operator": "is", "value": "vip"}]}}`)
	i.call("DELETE /segments/2", "")

	i.post("/subscribe", "email", "new@example.org", "first_name", "Nell", "list_ids", "1")
	i.submit(i.newBrowser(), "/preferences/link", "email", "left@example.org")
	i.must(i.API.ForgotPassword(i.t.Context(), "bo@example.org"))
	i.must(i.API.ForgotPassword(i.t.Context(), "chloe@example.org"))
	reader = i.newBrowser()
	i.submit(reader, i.link(i.mail("chloe@example.org", 1), "/reset-password/"), "password", password)
	return reader
}

// fillSegments needs a campaign to ask about.
func (i *installation) fillSegments() {
	for _, c := range conditions {
		subject, field, _ := strings.Cut(c[0], ":")
		for operator := range strings.FieldsSeq(c[1]) {
			i.call("POST /segments", fmt.Sprintf(`{"name": "%s %s", "rule": {"match": "all", "conditions": [
				{"subject": %q, "field": %q, "operator": %[2]q, "value": %[5]q}]}}`, c[0], operator, subject, field, c[2]))
		}
	}
}

func (i *installation) checkAudience(reader *http.Client) {
	i.wantPages(map[string]string{
		"/admin/contacts/3": "élève", "/admin/imports/1": "no address", "/admin/imports/2": "nobody at all", "/admin/imports": "later.csv",
		"/admin/segments/1": "Spenders", "/admin/suppressions": "By letter", "/admin/lists/1/edit": "Every month",
	})
	i.want("the export", string(i.call("GET /lists/1/contacts.csv", "")), `chloe@example.org,Chloé,Lefèvre,subscribed,Küche,600.5,`, `"vip, élève",fr`)
	i.want("the rejected rows", string(i.call("GET /imports/1/rejected.csv", "")), "no address")

	i.want("the import in its preview", i.visit(i.admin, "/admin/imports/3"), "previewed@example.org")
	i.post("/admin/imports/3", "0", "subscribed", "0.0", "email", "0.1", "field", "0.1.field", "city", "start", "yes")
	i.await("GET /contacts?email=previewed@example.org", "Porto")
	i.must(i.API.Import(i.t.Context(), 2, strings.NewReader("email\nerased@example.org\n")))
	if found := string(i.call("GET /contacts?email=erased@example.org", "")); strings.Contains(found, "erased") {
		i.t.Errorf("an old file brought back %s", found)
	}

	i.want("the reader's session", i.visit(reader, "/preferences"), "chloe@example.org")
	i.want("the reader's password", i.submit(i.newBrowser(), "/sign-in", "email", "chloe@example.org", "password", password), "Lefèvre")
	i.want("an old reset link", i.submit(i.newBrowser(), i.link(i.mail("bo@example.org", 1), "/reset-password/"), "password", password), "Nguyen")
	personal := i.link(i.mail("left@example.org", 1), "/my-data/")
	i.want("an old personal link", i.submit(i.newBrowser(), personal+"/data"), `"Ed"`)
	i.confirm("new@example.org")
}

// confirm follows the link of a sign-up to list 1, and presses its button.
func (i *installation) confirm(address string) {
	i.t.Helper()
	link := i.link(i.mail(address, 1), "/confirm/")
	revision := i.find(`name="revision" value="(\d+)"`, i.visit(i.newBrowser(), link))
	i.submit(i.newBrowser(), link, "revision", revision)
	i.want("who has confirmed", string(i.call("GET /contacts?list_id=1&email="+address, "")), `"first_name":"Nell"`, `"status":"subscribed"`)
}
