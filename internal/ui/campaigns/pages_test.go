package campaigns_test

import (
	"encoding/csv"
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"postlane/internal/access/staff"
	"postlane/internal/audience/history"
	"postlane/internal/audience/segment"
	"postlane/internal/campaign"
	"postlane/internal/campaign/newsletter"
	"postlane/internal/campaign/tracking"
	"postlane/internal/platform/spreadsheet"
	"postlane/internal/public/mailed"
	"postlane/internal/sending/delivery"
	"postlane/internal/testenv"
	"postlane/internal/testenv/campaigntest"
	"postlane/internal/testenv/site"
	"postlane/internal/ui/audience"
	"postlane/internal/ui/campaigns"
	"postlane/internal/ui/design"
	"postlane/internal/writing/content"
	"postlane/internal/writing/document"
)

func setUp(t *testing.T, settings ...string) (*site.Site, campaigntest.Fixture) {
	t.Helper()
	s := site.New(t, settings...)
	campaigns.Mount(s.Admin, s.DB, s.Config, newsletter.NewComposer(s.DB, s.Config, s.Links, testenv.Signer()), content.NewLibrary(s.Links))
	audience.Mount(s.Admin, s.DB)
	design.Mount(s.Admin, s.DB, content.NewLibrary(s.Links), s.Links, s.Config.From)
	mailed.Mount(s.Public, s.DB, tracking.NewLinks(s.Links, testenv.Signer()), tracking.NewRecorder(s.DB))
	return s, campaigntest.New(t, s.DB, s.Config)
}

func path(id int64, suffix string) string { return fmt.Sprintf("/admin/campaigns/%d%s", id, suffix) }

func wantAudit(t *testing.T, s *site.Site, want ...staff.Action) {
	t.Helper()
	entries, err := staff.AuditLog(t.Context(), s.DB, "", 0, 50)
	testenv.Must(t, err)
	var got []staff.Action
	for _, entry := range slices.Backward(entries) {
		got = append(got, entry.Action)
	}
	if !slices.Equal(got, want) {
		t.Errorf("the audit log has %v, want %v", got, want)
	}
}

func TestWriteTestSendAndControlWithoutScript(t *testing.T) {
	s, f := setUp(t)
	list, editor := f.List("News", 3), s.As(staff.Editor)
	editor.Get("/admin/campaigns").Want(200, "No campaigns yet")
	edit := editor.Post("/admin/campaigns").Want(200, "3 subscribers").Path
	const id = 1
	editor.Post(edit, "revision", "1", "then", "review", "name", "Spring", "list_ids", fmt.Sprint(list),
		"subject", "News for {{ first_name }}", "body", "Bonjour, {{ last_name }} {{ first_name }}",
	).Want(200, "News for Reader", "Bonjour, No1 Reader", "to 3 readers now?")

	editor.Post(path(id, "/test"), "test_to", "ana@example.com, nobody").Want(422, `id="test_to-error"`)
	editor.Post(path(id, "/test"), "test_to", "ana@example.com, bo@example.org").Want(200, "on its way to ana@example.com, bo@example.org")
	if tests := f.Counts(0).Waiting; tests != 2 {
		t.Errorf("%d test mails wait, want 2", tests)
	}

	editor.Post(path(id, "/send"), "revision", "1").Want(409, "changed since you reviewed it")
	editor.Post(path(id, "/send"), "revision", "2").Want(200, "Gathering the recipients").Without("done already")
	editor.Post(path(id, "/send"), "revision", "2").Want(200, "Gathering the recipients", "done already")
	f.Drain(f.Worker.FanOut)
	editor.Get(path(id, "")).Want(200, "of 3 sent", "Expected end")
	editor.Post(path(id, "/pause")).Want(200, "3 mails are on hold")
	editor.Post(path(id, "/pause")).Want(200, "done already")
	editor.Post(path(id, "/resume")).Want(200, "Expected end")
	editor.Post(path(id, "/cancel")).Want(200, "Cancelled")
	editor.Post(path(id, "/resume")).Want(409, "was cancelled")
	wantAudit(t, s, staff.Sent, staff.Paused, staff.Resumed, staff.Cancelled)
}

func TestRefusedSaveKeepsWhatWasTyped(t *testing.T) {
	s, f := setUp(t)
	editor, list := s.As(staff.Editor), f.List("News", 1)
	id := f.Create(campaigntest.Draft("Spring", list))
	editor.Post(path(id, "/edit"), "revision", "1", "name", "Theirs").Want(200)
	mine := []string{"revision", "1", "name", "Mine", "subject", "Hello", "body", "My </textarea> words", "list_ids", fmt.Sprint(list)}
	editor.Post(path(id, "/edit"), mine...).Want(409, "My &lt;/textarea&gt; words", `id="conflict" role="alert">`)

	editor.Post(path(id, "/edit"), append(mine, "then", "copy")...).Want(200, "Copy of Mine", "My &lt;/textarea&gt; words")
	if name := f.Get(id).Name; name != "Theirs" {
		t.Errorf("saving a copy changed the original to %q", name)
	}
	editor.Post(path(id, "/edit"), append(mine, "then", "overwrite")...).Want(200)
	editor.Post(path(id, "/send")).Want(200, "Mine")

	// An editor left open since before the Send must not change the paused campaign.
	editor.Post(path(id, "/pause")).Want(200)
	stale := []string{"revision", fmt.Sprint(f.Get(id).Revision), "subject", "Hello", "body", "Late words"}
	editor.Post(path(id, "/edit"), stale...).Want(409, "paused", "Late words")
	editor.Get(path(id, "/edit")).Want(200, "Save the correction").Without("data-autosave")
	editor.Post(path(id, "/edit"), "correcting", "on", "revision", stale[1], "subject", "Hello", "body", "{{ oops }}").Want(422, `id="body-error"`, "oops")
	editor.Post(path(id, "/edit"), append(stale, "correcting", "on", "then", "report")...).Want(200, "The correction is saved")
}

func TestLanguagesAndAttachments(t *testing.T) {
	s, f := setUp(t)
	editor, id := s.As(staff.Editor), f.Create(campaigntest.Draft("Spring"))
	editor.Post(path(id, "/edit"), "revision", "1", "body", "Hello", "then", "add-language", "new_language", "de").Want(200, "German", `name="body.1"`)
	both := []string{"language", "en", "body", "Hello", "language.1", "de", "body.1", "Hallo"}
	editor.Upload(path(id, "/edit"), "attachments", "Menü.pdf", []byte("%PDF-1.7"), append(both, "revision", "2")...).Want(200, "Menü.pdf")
	editor.Post(path(id, "/edit"), append(both, "revision", "4", "remove_language", "0", "detach", "1")...).Want(200).Without("Menü.pdf")
	if got := f.Get(id).Variants; !slices.Equal(got, []document.Variant{{Language: "de", Format: "markdown", Body: "Hallo"}}) {
		t.Errorf("the variants are %+v", got)
	}
	editor.Post(path(id, "/duplicate")).Want(200, "This is a copy")
	editor.Post(path(id, "/delete")).Want(200, "is deleted")
	editor.Get(path(id, "")).Want(404)
	wantAudit(t, s, staff.Deleted)
}

func TestPreviewShowsUnsavedTextAsAnyContact(t *testing.T) {
	s, f := setUp(t)
	id, editor := f.Create(campaigntest.Draft("Spring", f.List("News", 2))), s.As(staff.Editor)
	f.Exec(`UPDATE contacts SET last_name = 'Bo''s <Tea> & Co' WHERE id = 2`)
	preview := func(reader, body string) (answer struct{ Subject, HTML, Message string }) {
		response := editor.Post(path(id, "/preview"), "format", "markdown", "reader", reader, "subject", "For {{ last_name }}", "body", body).Want(200)
		testenv.Must(t, json.Unmarshal([]byte(response.Body), &answer))
		return answer
	}
	if got := preview("READER2@list1.example.org", "Hi {{ last_name }}"); got.Subject != "For Bo's <Tea> & Co" || !strings.Contains(got.HTML, "&lt;Tea&gt; &amp; Co") {
		t.Errorf("the preview is %+v", got)
	}
	for _, c := range []struct{ reader, body, says string }{
		{"nobody@example.org", "Hi", "nobody@example.org"},
		{"", "Hi\n{% if email %}", "2"},
		{"", "Hi {{ frist_name }}", "frist_name"},
	} {
		if got := preview(c.reader, c.body); !strings.Contains(got.Message, c.says) {
			t.Errorf("%q as %q gives the message %q", c.body, c.reader, got.Message)
		}
	}
	policy := editor.Get(path(id, "/preview")).Want(200, "Bonjour, No1 Reader").Header.Get("Content-Security-Policy")
	if !strings.HasPrefix(policy, "sandbox") || strings.Contains(policy, "allow-scripts") {
		t.Errorf("the preview's policy is %q", policy)
	}
	editor.Get("/admin/campaigns/readers.json?q=tea").Want(200, "reader2@").Without("reader1@")
}

func TestReviewTellsWhoHowLongAndWhatIsWrong(t *testing.T) {
	s, f := setUp(t)
	list, editor := f.List("News", 1962), s.As(staff.Editor)
	f.Exec(`UPDATE contacts SET subscribed = '{}', unsubscribed = subscribed WHERE id = 1`)
	f.Exec(`UPDATE contacts SET suppression = 'bounced' WHERE id = 2`)
	f.Exec(`UPDATE contacts SET first_name = '', language = 'fr' WHERE id > 1472`)
	draft := campaigntest.Draft("Spring", list)
	draft.Variants[0].Body = "[Shop](/shop)\n\n![](https://example.com/a.png)\n\n" + strings.Repeat("Long read. ", 10_000)
	draft.Variants = append(draft.Variants, document.Variant{Language: "fr", Subject: "Salut", Body: "\n{{ prenom }}"})
	editor.Get(path(f.Create(draft), "/review")).Want(200,
		"1,960", "1 has unsubscribed", "1 has an address that bounced", "About 10 min", "490 readers",
		"first_name is empty for 490 readers (25", "“/shop” leads nowhere", "no alternative text", "Gmail hides", "no postal address",
		"prenom", "/edit?variant=1#body.1", " disabled>")

	f.Send(campaigntest.Draft("Earlier", list))
	id := f.Create(campaigntest.Draft("Later", list))
	editor.Get(path(id, "/review")).Want(200, "1,960 mails of other campaigns go first").Without(" disabled>")
	editor.Post(path(id, "/ahead"), "revision", "1").Want(200, "Ahead of other campaigns").Without("go first")
}

func TestScheduleRefusesATimeThatDoesNotExist(t *testing.T) {
	s, f := setUp(t)
	id, editor := f.Create(campaigntest.Draft("Spring", f.List("News", 1))), s.As(staff.Editor)
	editor.Post(path(id, "/schedule"), "at", "2088-03-28T02:30", "zone", "Europe/Berlin").Want(422, "does not exist", `id="at-error"`)
	editor.Post(path(id, "/schedule"), "at", "2088-03-29T09:00", "zone", "Europe/Berlin").Want(200, "09:00 (Europe/Berlin)")
	editor.Get(path(id, "/edit")).Want(200, "Back to draft")
	editor.Post(path(id, "/unschedule")).Want(200, "data-autosave")
	wantAudit(t, s, staff.Scheduled, staff.Changed)
}

// readBack gives a tracked campaign to so many readers every kind of outcome.
func readBack(t *testing.T, f campaigntest.Fixture, id int64, readers int) {
	t.Helper()
	f.Record(f.Claim(id, 2), delivery.Result{Outcome: delivery.OutcomeFailed, Reason: delivery.NoMailbox, Reply: "550 5.1.1 No such user"})
	f.Record(f.Claim(id, 1), delivery.Result{Outcome: delivery.OutcomeSkipped, Reason: delivery.Unsubscribed})
	sent := f.Deliver(id, readers)
	var visits []tracking.Visit
	for i, mail := range sent[:len(sent)/2] {
		url := []string{"https://example.com/spring", "", "https://example.com/shop?size=2&tone=red", "", "https://example.com/spring"}[i%5]
		visits = append(visits, tracking.Visit{Reader: tracking.Reader{CampaignID: id, ContactID: mail.ContactID}, URL: url, At: time.Now()})
	}
	testenv.Must(t, tracking.Store(t.Context(), f.DB, visits))
	f.Exec(`INSERT INTO bounces (mail_id, campaign_id, sent_at, kind, blocked, source, address_key, reason) VALUES ($1, $2, now(), 'hard', false, '', '', '')`, sent[0].ID, id)
	_, err := segment.Leave(t.Context(), f.DB, sent[0].ContactID, f.Get(id).Audience, history.Cause{Source: history.ByLink, CampaignID: id})
	testenv.Must(t, err)
	f.Drain(f.Worker.Finish)
}

func TestReportAndItsExport(t *testing.T) {
	s, f := setUp(t)
	draft := campaigntest.Draft("Spring", f.List("News", 13))
	draft.Track = true
	f.Exec(`UPDATE contacts SET email = '=1+1@example.org' WHERE id = 1`)
	id, editor := f.Send(draft), s.As(staff.Editor)
	readBack(t, f, id, 13)
	editor.Get(path(id, "")).Want(200, "Finished in", "No such mailbox", "550 5.1.1 No such user", "No longer subscribed",
		"50%", "30%", "https://example.com/shop?size=2&tone=red", "1 hard, 0 soft")
	editor.Get("/admin/campaigns?q=SPRING&show=ended").Want(200, "Spring", "50%", "2 failed")
	editor.Get("/admin/campaigns?show=drafts").Want(200, "No campaign matches")

	rows, err := csv.NewReader(strings.NewReader(strings.TrimPrefix(editor.Post(path(id, "/export")).Want(200).Body, spreadsheet.ByteOrderMark))).ReadAll()
	testenv.Must(t, err)
	lines := make([]string, len(rows))
	for i, row := range rows {
		lines[i] = strings.Join(slices.Delete(row, 5, 6), "|") // Without the time.
	}
	for _, want := range []string{
		"email|status|reason|attempts|relay_reply|bounce|unsubscribed|opens|clicks|links",
		"'=1+1@example.org|failed|no_mailbox|1|550 5.1.1 No such user||false|0|0|",
	} {
		if len(lines) != 14 || !slices.Contains(lines, want) {
			t.Errorf("the export lacks %q:\n%s", want, strings.Join(lines, "\n"))
		}
	}
	if !slices.ContainsFunc(lines, func(line string) bool {
		return strings.Contains(line, "|hard|true|") && strings.Contains(line, "|1|https://example.com/")
	}) {
		t.Errorf("no row has the bounce, the unsubscribe and the click:\n%s", strings.Join(lines, "\n"))
	}
	wantAudit(t, s, staff.Sent, staff.Exported)
}

func TestChecklistLeadsToTheFirstCampaign(t *testing.T) {
	s, f := setUp(t)
	admin := s.As(staff.Admin)
	admin.Get("/admin").Want(200, "Get ready for your first campaign", "Import contacts")
	list := f.List("News", 1200)
	admin.Get("/admin").Want(200, "1,200", "Audience growth").Without("Import contacts")
	f.Send(campaigntest.Draft("First", list))
	f.Send(campaigntest.Draft("Second", list))
	admin.Get("/admin").Want(200, "0 of 1,200 sent", "1,200 mails of other campaigns go first").Without("Get ready")
}

func TestViewerReadsInFrenchAndChangesNothing(t *testing.T) {
	s, f := setUp(t)
	list, viewer := f.List("News", 2), s.As(staff.Viewer)
	viewer.Header.Set("Accept-Language", "fr")
	draft, sending := f.Create(campaigntest.Draft("Spring", list)), f.Send(campaigntest.Draft("Winter", list))
	testenv.Must(t, campaign.PauseItself(t.Context(), s.DB, sending, campaign.RelayRefused, "554 5.7.1 <Sender> refused"))
	viewer.Get(path(draft, "")).Want(200, "Vérifications").Without("Envoyer maintenant")
	viewer.Get(path(sending, "")).Want(200, "Le relais a refusé", "554 5.7.1 &lt;Sender&gt; refused").Without("Reprendre")
	viewer.Get("/admin").Want(200, "Winter")
	for _, action := range []string{"/edit", "/send", "/schedule", "/resume", "/cancel", "/export", "/test", "/delete", "/archive"} {
		viewer.Post(path(draft, action)).Want(403)
	}
}

func TestNoTotalIsShownWhileRecipientsAreGathered(t *testing.T) {
	s, f := setUp(t)
	id, editor := f.Start(campaigntest.Draft("Spring", f.List("News", 900))), s.As(staff.Editor)
	_, err := f.Worker.FanOut(t.Context(), time.Now())
	testenv.Must(t, err)
	if part := f.Counts(id).Total(); part == 0 || part == 900 {
		t.Fatalf("one batch gathered %d recipients", part)
	}
	for _, page := range []string{path(id, ""), "/admin/campaigns", "/admin"} {
		editor.Get(page).Want(200, "Gathering the recipients").Without("of 250 sent", `class="meter"`, "<progress")
	}
	editor.Post(path(id, "/pause")).Want(200, "The other mails are on hold.")
	editor.Post(path(id, "/resume"))
	f.Drain(f.Worker.FanOut)
	editor.Get(path(id, "")).Want(200, "of 900 sent")
}

func TestEditorNamesADraftAfterItsSubject(t *testing.T) {
	s, f := setUp(t)
	draft := campaigntest.Draft("")
	draft.Variants[0].Subject = "New teas"
	s.As(staff.Editor).Get(path(f.Create(draft), "/edit")).Want(200, "<h1>New teas</h1>")
}

func TestReviewSaysWhichAddressIsMalformed(t *testing.T) {
	s, f := setUp(t)
	draft := campaigntest.Draft("Spring", f.List("News", 1))
	draft.From, draft.ReplyTo = "Ana", "Bo"
	s.As(staff.Editor).Get(path(f.Create(draft), "/review")).Want(200, "From</span> “Ana”", "Reply to</span> “Bo”")
}
