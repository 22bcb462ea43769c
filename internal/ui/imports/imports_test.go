package imports_test

import (
	"net/http"
	"strings"
	"testing"
	"time"

	"golang.org/x/text/encoding/charmap"

	"postlane/internal/access/staff"
	"postlane/internal/audience/contact"
	"postlane/internal/audience/importer"
	"postlane/internal/testenv"
	"postlane/internal/testenv/files"
	"postlane/internal/testenv/site"
	"postlane/internal/ui/imports"
)

const uploadPath = "/admin/imports/new"

func start(t *testing.T) (*site.Site, *site.Client) {
	t.Parallel()
	s := site.New(t)
	imports.Mount(s.Admin, s.DB)
	return s, s.As(staff.Editor)
}

func TestThePreviewsMappingDecidesTheImport(t *testing.T) {
	s, editor := start(t)
	file := []byte("sponsor;member;Ville;secret\nbo@example.org;ana@example.org;<Nice>;x\nbo@example.org;oops;Pau;y\n")
	preview := editor.Upload(uploadPath, "file", "Members.csv", file).Want(http.StatusOK, "“Members”", "<Nice>")
	mapping := func(member, field string) []string {
		return []string{"0", "subscribed", "0.0", "field", "0.0.field", "sponsor", "0.1", member, "0.2", "field", "0.2.field", field, "0.3", "ignore", "start", "yes"}
	}
	editor.Post(preview.Path, mapping("ignore", "Home town")...).Want(http.StatusUnprocessableEntity, "not clear which column", "Home town")
	editor.Post(preview.Path, mapping("email", "Sponsor")...).Want(http.StatusUnprocessableEntity, "already imported as this")
	editor.Post(preview.Path, mapping("email", "email")...).Want(http.StatusUnprocessableEntity)
	for range 2 {
		editor.Post(preview.Path, mapping("email", "Home town")...).Want(http.StatusOK, "Starting", "data-live")
	}

	_, err := importer.RunNext(t.Context(), s.DB, time.Now())
	testenv.Must(t, err)
	editor.Get(preview.Path).Want(http.StatusOK, "The import is done: 2 rows.", "“oops” is not an email address", "Not imported: secret").Without("data-live")
	editor.Post(preview.Path+"/cancel").Want(http.StatusOK, "had ended already", "The import is done")
	editor.Post(preview.Path+"/rejected.csv").Want(http.StatusOK, "Members.csv,3,")
	editor.Get("/admin/imports").Want(http.StatusOK, "Members.csv", "Done")
	if lists, err := contact.Lists(t.Context(), s.DB); err != nil || len(lists) != 1 || lists[0].Name != "Members" || lists[0].Counts.Subscribed != 1 {
		t.Errorf("the lists are %v, %v", lists, err)
	}
	var list strings.Builder
	testenv.Must(t, contact.Export(t.Context(), s.DB, staff.Operator(), &list, contact.Filter{}))
	if want := "email,first_name,last_name,status,sponsor,home_town\nana@example.org,,,subscribed,bo@example.org,<Nice>\n"; list.String() != want {
		t.Errorf("the list is\n%s", &list)
	}
}

func TestAFirstListIsNotNamedAfterAnExportsFile(t *testing.T) {
	s, editor := start(t)
	editor.Get("/admin/imports/new").Want(http.StatusOK, `value="Newsletter"`)
	_, err := contact.CreateList(t.Context(), s.DB, contact.ListSettings{Name: "Weekly"})
	testenv.Must(t, err)
	editor.Get("/admin/imports/new").Want(http.StatusOK).Without(`value="Newsletter"`)
}

func TestPastedAddressesGoOnlyOnAListThatWasChosenOrNamed(t *testing.T) {
	s, editor := start(t)
	_, err := contact.CreateList(t.Context(), s.DB, contact.ListSettings{Name: "Weekly"})
	testenv.Must(t, err)
	paste := func(listID string) site.Response {
		return editor.Post(uploadPath, "pasted", "ana@example.org", "list_id", listID)
	}

	editor.Get(uploadPath).Want(http.StatusOK, `<option value="" selected>`)
	editor.Get(uploadPath+"?list=1").Want(http.StatusOK, `<option value="1" selected>`)
	paste("").Want(http.StatusUnprocessableEntity, "Choose the list", "ana@example.org</textarea>")
	paste("0").Want(http.StatusUnprocessableEntity, "Give the new list a name", "ana@example.org</textarea>", `<option value="0" selected>`)
	paste("1").Want(http.StatusOK, "“Weekly”")
}

func TestARefusedOrDiscardedFileLeavesNothingBehind(t *testing.T) {
	s, editor := start(t)
	editor.Post(uploadPath).Want(http.StatusUnprocessableEntity, "Choose a file")
	editor.Upload(uploadPath, "file", "list.csv", []byte("%PDF-1.7"), "list_name", "Kept").Want(http.StatusUnprocessableEntity, "PDF files cannot be imported", "Kept")
	editor.Post(uploadPath, "pasted", "nobody here", "list_name", "Weekly").Want(http.StatusUnprocessableEntity, "No email address was found", "nobody here")
	editor.Post(uploadPath, "pasted", "ana@example.org", "list_id", "7").Want(http.StatusNotFound)
	editor.Post(uploadPath, "pasted", "ana@example.org", "list_name", strings.Repeat("x", 201)).Want(http.StatusUnprocessableEntity)
	preview := editor.Post(uploadPath, "pasted", "ana@example.org", "list_name", "Weekly").Want(http.StatusOK, "“Weekly”")
	editor.Post(preview.Path+"/cancel").Want(http.StatusOK, "Nothing was imported")
	editor.Get(preview.Path).Want(http.StatusNotFound)
	if lists, err := contact.Lists(t.Context(), s.DB); err != nil || len(lists) > 0 {
		t.Errorf("the lists are %v, %v", lists, err)
	}
}

func TestAFileNameThatSpeaksOfOptOutsNeedsAChoice(t *testing.T) {
	_, editor := start(t)
	preview := editor.Upload(uploadPath, "file", "Unsubscribed 2026.csv", []byte("ana@example.org")).Want(http.StatusOK, "depends on your answer").Without("Will be mailed")
	editor.Post(preview.Path, "0.0", "email", "start", "yes").Want(http.StatusUnprocessableEntity, "“Unsubscribed 2026.csv” may mean")
	editor.Post(preview.Path, "0", "unsubscribed", "0.0", "email", "start", "yes").Want(http.StatusOK, "Starting")
}

func TestThePreviewWarnsOfOptOutsThatAnExportLacks(t *testing.T) {
	_, editor := start(t)
	editor.Post(uploadPath, "pasted", "uuid,email,name,attributes,status\n1,ana@example.org,Ana,{},enabled", "list_name", "Weekly").Want(http.StatusOK, "export of listmonk", "still reads “enabled”")
	editor.Post(uploadPath, "pasted", "EMAIL;ADDED_TIME\nana@example.org;01-03-2025", "list_name", "Weekly").Want(http.StatusOK, "does not say who is blocklisted")
}

// wantList runs the import, and compares the export of all contacts.
func wantList(t *testing.T, s *site.Site, want string) {
	t.Helper()
	_, err := importer.RunNext(t.Context(), s.DB, time.Now())
	testenv.Must(t, err)
	var list strings.Builder
	testenv.Must(t, contact.Export(t.Context(), s.DB, staff.Operator(), &list, contact.Filter{}))
	if _, got, _ := strings.Cut(list.String(), "\n"); got != want {
		t.Errorf("the contacts are\n%s", &list)
	}
}

func TestTheAdminSaysWhichValuesMeanDoNotMail(t *testing.T) {
	s, editor := start(t)
	preview := editor.Post(uploadPath, "pasted", "email,Kind,Repas\nana@example.org,member,Désinscrit\nbo@example.org,moved away,Inscrit", "list_name", "Weekly").
		Want(http.StatusOK, "1 is unsubscribed in the file:", "moved away (1 row)")
	form := []string{"0", "subscribed", "0.0", "email", "0.1", "field", "0.1.field", "kind", "0.2", "field", "0.2.field", "repas"}

	editor.Post(preview.Path, form...).Want(http.StatusOK, "2 people in this file will be mailed.")
	editor.Post(preview.Path, append(form, "0.1.1", "unsubscribed", "start", "yes")...).Want(http.StatusOK, "Starting")

	wantList(t, s, "ana@example.org,,,subscribed,member,Désinscrit\nbo@example.org,,,unsubscribed,moved away,Inscrit\n")
	editor.Get(preview.Path).Want(http.StatusOK, "Undo")
}

func TestThePreviewAsksAboutDatesAndRemarks(t *testing.T) {
	s, editor := start(t)
	preview := editor.Post(uploadPath, "pasted", "email,Joined,Note\nana@example.org,03/04/2026,Unsubscribed in May\nbo@example.org,05/06/2026,Donor", "list_name", "Weekly").
		Want(http.StatusOK, "What does “03/04/2026” mean", "3 Apr 2026", "4 Mar 2026", "1 cell reads like an opt-out")
	form := []string{"0", "subscribed", "0.0", "email", "0.1", "field", "0.1.field", "joined", "0.2", "field", "0.2.field", "note", "start", "yes"}

	editor.Post(preview.Path, form...).Want(http.StatusUnprocessableEntity, "Say whether “Unsubscribed in May”")
	form = append(form, "0.2.notes", "honour")
	editor.Post(preview.Path, form...).Want(http.StatusUnprocessableEntity, "Say how to read “03/04/2026”")
	editor.Post(preview.Path, append(form, "spelling.joined", "month_first")...).Want(http.StatusOK, "Starting")

	wantList(t, s, "ana@example.org,,,unsubscribed,03/04/2026,Unsubscribed in May\nbo@example.org,,,subscribed,05/06/2026,Donor\n")
	if bo, err := contact.Get(t.Context(), s.DB, 2); err != nil || bo.Meanings["joined"] != "2026-05-06" {
		t.Errorf("Bo joined on %q, %v", bo.Meanings["joined"], err)
	}
}

func TestThePreviewShowsTheLettersOfEachEncoding(t *testing.T) {
	s, editor := start(t)
	upload := func(charset *charmap.Charmap, name string) site.Response {
		return editor.Upload(uploadPath, "file", "list.csv", []byte(files.Encode(t, charset, "email;last_name\nana@example.org;"+name)))
	}
	garbled := upload(charmap.Windows1251, "Иванова").Want(http.StatusOK, "is in doubt", "Иванова").Without("Start the import")
	editor.Post(garbled.Path, "charset", "windows-1251").Want(http.StatusOK, "Start the import")
	preview := upload(charmap.Windows1250, "Dvořák").Want(http.StatusOK, "being read as Windows-1252", "Dvoøák", "Dvořák")

	editor.Post(preview.Path, "charset", "windows-1250").Want(http.StatusOK, "being read as Windows-1250")
	editor.Post(preview.Path, "charset", "windows-1250", "start", "yes").Want(http.StatusOK, "Starting")

	wantList(t, s, "ana@example.org,,Dvořák,subscribed\n")
}
