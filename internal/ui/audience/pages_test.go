package audience_test

import (
	"fmt"
	"net/http"
	"strings"
	"testing"

	"postlane/internal/access/staff"
	"postlane/internal/audience/contact"
	"postlane/internal/audience/history"
	"postlane/internal/platform/email"
	"postlane/internal/testenv"
	"postlane/internal/testenv/site"
	"postlane/internal/ui/audience"
)

func start(t *testing.T) (*site.Site, *site.Client) {
	t.Helper()
	t.Parallel()
	s := site.New(t)
	audience.Mount(s.Admin, s.DB)
	return s, s.As(staff.Editor)
}

// fill makes list 1, with the contacts reader1@example.org and so on.
func fill(t *testing.T, s *site.Site, readers int) {
	t.Helper()
	list, err := contact.CreateList(t.Context(), s.DB, contact.ListSettings{Name: "Weekly"})
	testenv.Must(t, err)
	rows := make([]contact.Row, readers)
	for i := range rows {
		rows[i].Email, err = email.Parse(fmt.Sprintf("reader%d@example.org", i+1))
		testenv.Must(t, err)
	}
	_, err = contact.Import(t.Context(), s.DB, list.ID, history.Cause{Source: history.ByImport, Detail: "readers.csv"}, rows)
	testenv.Must(t, err)
}

func wantAudit(t *testing.T, s *site.Site, want string) {
	t.Helper()
	var got string
	testenv.Must(t, s.DB.QueryRow(t.Context(), `SELECT concat(string_agg(action || ' ' || name, '; ' ORDER BY id)) FROM audit_log`).Scan(&got))
	if got != want {
		t.Errorf("the audit log has %q, want %q", got, want)
	}
}

func TestAListFromCreationToDeletion(t *testing.T) {
	s, editor := start(t)
	editor.Get("/admin/lists").Want(http.StatusOK, "No lists yet")
	editor.Post("/admin/lists", "name", " ", "description", "Kept").Want(http.StatusUnprocessableEntity, "Enter a name.", "Kept")
	editor.Post("/admin/lists", "name", "Bo's <Tea>").Want(http.StatusOK, "Bo&#39;s &lt;Tea&gt;", "Private", "No contacts yet").Without("No confirmation")
	editor.Post("/admin/lists/1/edit", "name", "Thé vert", "public", "on", "opt_in", "single").Want(http.StatusOK, "Public", "No confirmation")
	editor.Post("/admin/contacts/new", "email", "d'arc@example.org", "first_name", "=Zoë", "list_ids", "1").Want(http.StatusOK, "Subscribed to Thé vert", "editor@example.com")

	file := editor.Post("/admin/lists/1/export").Want(http.StatusOK)
	if want := "\ufeffemail,first_name,last_name,status\nd'arc@example.org,'=Zoë,,subscribed\n"; file.Body != want {
		t.Errorf("the export is %q", file.Body)
	}
	if got := file.Header.Get("Content-Disposition"); !strings.Contains(got, "the_vert-") {
		t.Errorf("the export is named %q", got)
	}
	editor.Post("/admin/lists/1/delete").Want(http.StatusOK, "No lists yet")
	editor.Get("/admin/lists/1").Want(http.StatusNotFound)
	editor.Get("/admin/contacts").Want(http.StatusOK, "d'arc@example.org", "On no list")
	wantAudit(t, s, "exported Thé vert; deleted Thé vert")
}

func TestEditingAContact(t *testing.T) {
	s, editor := start(t)
	fill(t, s, 2)
	const path = "/admin/contacts/1"
	editor.Post(path, "email", "READER2@example.org", "first_name", "Typed").Want(http.StatusConflict, "Another contact", "Typed")
	editor.Post(path, "email", "new@example.org", "field_name", "Email", "field_value", "x").Want(http.StatusUnprocessableEntity, "is built in")
	editor.Post(path, "email", "new@example.org", "field_name", "Shop").Want(http.StatusUnprocessableEntity, "Give the field a value.", "<details open>")
	editor.Get(path).Want(http.StatusOK, "reader1@example.org", "readers.csv").Without("Typed")

	editor.Post(path, "email", "new@example.org", "language", "de", "tags", "a, b", "field_name", "Shoe size", "field_value", "<38>").
		Want(http.StatusOK, `name="fields.shoe_size"`, "&lt;38&gt;", `value="a, b"`, `value="de" selected`)
	editor.Post(path, "email", "new@example.org", "fields.shoe_size", "").Want(http.StatusOK).Without(`value="<38>"`)
	for _, action := range []string{"/unsubscribe", "/subscribe", "/unsubscribe"} {
		editor.Post(path+action, "list_ids", "1").Want(http.StatusOK, "Saved.", "Unsubscribed from Weekly")
		editor.Post(path+action, "list_ids", "1").Want(http.StatusOK, "done already").Without("Saved.")
	}
	editor.Post(path + "/delete").Want(http.StatusOK).Without("new@example.org")
	editor.Get("/admin/suppressions").Want(http.StatusOK, "new@example.org")
	editor.Post("/admin/contacts/fields", "field", "shoe_size").Want(http.StatusOK).Without("{{ shoe_size }}")
	wantAudit(t, s, "deleted #1; deleted shoe_size")
}

func TestDownloadingAndErasingAPerson(t *testing.T) {
	s, editor := start(t)
	fill(t, s, 1)
	editor.Post("/admin/contacts/1/export").Want(http.StatusOK, `"reader1@example.org"`)
	editor.Post("/admin/contacts/1/erase").Want(http.StatusOK, "No contacts yet")
	editor.Get("/admin/suppressions").Want(http.StatusOK, "An erased or deleted address").Without("reader1")
	editor.Post("/admin/contacts/new", "email", "reader1@example.org").Want(http.StatusConflict, "asked to be erased")
	wantAudit(t, s, "exported #1; erased #1")
}

func TestBulkChangesKeepToTheFilter(t *testing.T) {
	s, editor := start(t)
	fill(t, s, 60)
	editor.Get("/admin/lists/1").Want(http.StatusOK, "reader11@", "after=11", "All 60, on every page").Without("reader10@")
	editor.Get("/admin/lists/1?after=11").Want(http.StatusOK, "reader10@").Without("reader11@")

	editor.Post("/admin/lists/1", "delete", "yes").Want(http.StatusUnprocessableEntity, "Tick some contacts")
	editor.Post("/admin/lists/one", "delete", "yes", "everyone", "on").Want(http.StatusNotFound)
	editor.Post("/admin/contacts?segment=one", "delete", "yes", "everyone", "on").Want(http.StatusNotFound)
	editor.Post("/admin/lists/1?q=reader1", "everyone", "on", "change", "tag", "tags", "Ones").Want(http.StatusOK, "11 contacts changed.", "11 contacts found")
	editor.Post("/admin/contacts", "ids", "1", "ids", "2", "change", "unsubscribe", "list_id", "1", "confirmed", "yes").Want(http.StatusOK, "2 contacts changed.")
	editor.Post("/admin/contacts?tag=ones&status=subscribed", "everyone", "on", "delete", "yes").Want(http.StatusOK, "10 contacts deleted.")
	editor.Get("/admin/contacts?q=reader").Want(http.StatusOK, "50 contacts found")
	editor.Post("/admin/contacts/export?status=unsubscribed").Want(http.StatusOK, "reader1@", "reader2@").Without("reader3@")
	wantAudit(t, s, "unsubscribed × 2, Weekly; deleted × 10; exported ")
}

func TestTheSegmentFormWorksWithoutScript(t *testing.T) {
	s, editor := start(t)
	fill(t, s, 12)
	const row = "match=all&group=0&subject=email&operator=starts_with&kind=text&value=reader1"
	editor.Get("/admin/segments/count?"+row).Want(http.StatusOK, "4 contacts match.")
	editor.Get("/admin/segments/count?match=all").Want(http.StatusOK, "Add at least one condition.")
	editor.Get("/admin/segments/new?name=Kept&edit=group&"+row).Want(http.StatusOK, "Kept", "reader1", `id="match-1"`)
	editor.Get("/admin/segments/new?edit=remove+0+0&" + row).Want(http.StatusOK).Without("reader1")
	editor.Get("/admin/segments/new?"+strings.Replace(row, "email", "added", 1)).Want(http.StatusOK, `type="number"`).Without("reader1")
	editor.Get("/admin/segments/new?" + strings.Replace(row, "group=0", "group=4", 1)).Want(http.StatusUnprocessableEntity)

	form := []string{"name", "Recent", "match", "all", "group", "0", "subject", "added", "operator", "within", "kind", "days", "value"}
	editor.Post("/admin/segments/new", append(form, "soon")...).Want(http.StatusUnprocessableEntity, "not a number of days", "Recent")
	editor.Post("/admin/segments/new", append(form, "7")...).Want(http.StatusOK, "Saved.", `value="7"`)
	editor.Get("/admin/contacts?segment=1").Want(http.StatusOK, "12 contacts found")
	editor.Post("/admin/segments/1/delete").Want(http.StatusOK, "No segments yet")
	wantAudit(t, s, "deleted Recent")
}

func TestSuppressingPastedAddresses(t *testing.T) {
	s, editor := start(t)
	fill(t, s, 2)
	editor.Post("/admin/suppressions", "reason", "manual", "addresses", "reader1@example.org\r\n\r\nnobody").Want(http.StatusUnprocessableEntity, "Line 3", "nobody")
	editor.Get("/admin/suppressions").Want(http.StatusOK, "No address is suppressed")
	editor.Post("/admin/suppressions", "reason", "manual", "addresses", "Ana <READER1@example.org>,\r\n other@example.org ").Want(http.StatusOK, "2 addresses added.")
	editor.Get("/admin/lists/1?status=subscribed").Want(http.StatusOK, "reader2@").Without("reader1@")
	editor.Post("/admin/suppressions/export?q=other").Want(http.StatusOK, "other@example.org,unsubscribed,manual").Without("READER1")
	editor.Post("/admin/suppressions/remove", "email", "reader1@example.org", "contact", "1").Want(http.StatusOK, "That suppression is lifted", "Details")
	editor.Get("/admin/lists/1?status=subscribed").Want(http.StatusOK, "reader1@")
	wantAudit(t, s, "exported ; deleted @example.org")
}

func TestViewersAreOfferedNoChanges(t *testing.T) {
	s, _ := start(t)
	fill(t, s, 1)
	viewer := s.As(staff.Viewer)
	for _, path := range []string{"/admin/lists", "/admin/lists/1", "/admin/contacts", "/admin/contacts/1", "/admin/contacts/fields", "/admin/segments", "/admin/suppressions"} {
		viewer.Get(path).Want(http.StatusOK).Without("/new", "/export", "/edit", "Delete", "Save")
	}
}

func TestAContactsPageLeftOpenUndoesNothing(t *testing.T) {
	s, editor := start(t)
	fill(t, s, 1)
	const path = "/admin/contacts/1"
	editor.Post(path, "email", "reader1@example.org", "first_name", "Ana", "field_name", "city", "field_value", "Lyon")
	shown := editor.Get(path).Hidden("shown")
	editor.Post(path, "email", "moved@example.org", "first_name", "Anna", "tags", "vip", "language", "fr", "fields.city", "Oslo")

	editor.Post(path, "shown", shown, "email", "reader1@example.org", "first_name", "Ana", "last_name", "Lee", "tags", "", "language", "", "fields.city", "Lyon").
		Want(http.StatusOK, `value="moved@example.org"`, `value="Anna"`, `value="Lee"`, `value="vip"`, `value="fr" selected`, `value="Oslo"`)
}

func TestARefusedBulkChangeKeepsTheTicks(t *testing.T) {
	s, editor := start(t)
	fill(t, s, 60)
	editor.Post("/admin/contacts", "ids", "59", "everyone", "on", "change", "untag", "tags", "").
		Want(http.StatusUnprocessableEntity, `reader59@example.org" checked`, `name="everyone" checked`, `value="untag" selected`, `id="tags-error"`).
		Without(`reader60@example.org" checked`)
}

func TestAStaleTabUndoesNoChangeToAListOrSegment(t *testing.T) {
	_, editor := start(t)
	rule := []string{"match", "all", "group", "0", "kind", "text", "subject", "email", "operator", "contains", "value", "example"}
	editor.Post("/admin/lists", "name", "First")
	editor.Post("/admin/segments/new", append(rule, "name", "First")...)

	for _, path := range []string{"/admin/lists/1/edit", "/admin/segments/1"} {
		save := func(name, shown string) site.Response {
			return editor.Post(path, append(rule, "name", name, "shown", shown)...)
		}
		opened := editor.Get(path).Hidden("shown")
		save("Theirs", opened).Want(http.StatusOK, "Saved")

		refusal := save("Mine", opened).Want(http.StatusConflict, "Save again", `value="Mine"`)

		editor.Get(path).Want(http.StatusOK, `value="Theirs"`)
		save("Mine", refusal.Hidden("shown")).Want(http.StatusOK, "Saved", "Mine")
	}
}
