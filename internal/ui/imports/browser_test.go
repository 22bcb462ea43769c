package imports_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"golang.org/x/text/encoding/charmap"

	"postlane/internal/access/staff"
	"postlane/internal/audience/contact"
	"postlane/internal/audience/importer"
	"postlane/internal/testenv"
	"postlane/internal/testenv/browser"
	"postlane/internal/testenv/files"
)

func TestTheOutcomeFollowsTheAdminsChoices(t *testing.T) {
	s, editor := start(t)
	_, err := contact.CreateList(t.Context(), s.DB, contact.ListSettings{Name: "Members"})
	testenv.Must(t, err)
	_, err = importer.Submit(t.Context(), s.DB, staff.Operator(), 1, "old.csv", strings.NewReader("email,status\neva@example.org,\njan@example.org,pending"), importer.Choices{})
	testenv.Must(t, err)
	wantList(t, s, "eva@example.org,,,subscribed\njan@example.org,,,unconfirmed\n")
	b := browser.New(t)
	b.SetCookie(s.URL, editor.Cookie)
	upload := func(content string) {
		path := filepath.Join(t.TempDir(), "members.csv")
		testenv.Must(t, os.WriteFile(path, []byte(content), 0o600))
		b.Open(s.URL + uploadPath + "?list=1")
		b.Upload("#file", path)
		b.Press("Continue")
	}

	upload(files.Encode(t, charmap.Windows1250, "email;Surname;Joined;Paid;Kind\nana@example.org;Dvořák;03/04/2026;1 200,50;member\n"+
		"eva@example.org;Čapková;05/06/2026;50;former\njan@example.org;Novák;;n/a;member\nnobody;;;;"))
	b.WaitText(".letters", "Dvoøák")
	b.Screenshot("import-questions")
	b.Click("#charsets summary")
	b.Click(`[name=charset][value="windows-1250"]`)
	b.WaitText(".letters", "Dvořák")
	b.Click(`[name="spelling.joined"][value=day_first]`)
	b.Click(`[id="0.4.values"] summary`)
	b.Choose(`[name="0.4.1"]`, "unsubscribed")
	b.WaitText("#outcome", "1 goes from “Subscribed” to “Unsubscribed”: eva@example.org")
	b.Screenshot("import-outcome")
	b.Click(`[name="0.confirms"]`)
	b.WaitText("#outcome", "1 goes from “Unconfirmed” to “Subscribed”: jan@example.org")
	b.Fill(`[name="0.4.field"]`, "Membership")
	b.Press("Start the import")
	wantList(t, s, "eva@example.org,,Čapková,unsubscribed,05/06/2026,50,former\njan@example.org,,Novák,subscribed,,n/a,member\n"+
		"ana@example.org,,Dvořák,subscribed,03/04/2026,\"1 200,50\",member\n")
	b.WaitText("#import", "Undo")
	b.Screenshot("import-done")

	upload("email,note\n" + strings.Repeat("ana@example.org,"+strings.Repeat("word ", 600)+"\n", 400))
	b.Screenshot("import-reading")
	_, err = importer.DryRunNext(t.Context(), s.DB, time.Now())
	testenv.Must(t, err)
	b.WaitText("#outcome", "399 rows repeat an address")
}
