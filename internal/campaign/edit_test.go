package campaign_test

import (
	"bytes"
	"reflect"
	"strings"
	"testing"

	"postlane/internal/access/staff"
	"postlane/internal/audience/segment"
	"postlane/internal/automation"
	"postlane/internal/campaign"
	"postlane/internal/testenv"
	"postlane/internal/testenv/campaigntest"
	"postlane/internal/testenv/expect"
	"postlane/internal/writing/document"
	"postlane/internal/writing/render"
)

func TestDraftReadsBackAsWritten(t *testing.T) {
	f := setUp(t)
	draft := campaign.Draft{
		Name: `Bo's <Tea> & "Co"`, From: "Shop <shop@example.com>", ReplyTo: "help@example.com", LayoutID: 2,
		Document: document.Document{Variants: []document.Variant{
			{Language: "fr", Format: render.HTML, Title: "Été", Subject: "Été 🌞", Preheader: `a\b`, Body: "  <p>{NULL}, \"x\"</p>\n\n"},
			{Language: "pt-BR", Subject: "{{ unfinished", Body: "", Format: render.Text},
		}},
		Audience: segment.Audience{BrandID: 1, ListIDs: []int64{1, 2}, SegmentIDs: []int64{3}, ExcludeListIDs: []int64{4}, ExcludeSegmentIDs: []int64{5}},
		Track:    true, SendAhead: true, InArchive: true,
	}
	if got := f.Get(f.Create(draft)).Draft; !reflect.DeepEqual(got, draft) {
		t.Errorf("read back\n%+v, want\n%+v", got, draft)
	}
}

func TestSecondEditorCannotOverwriteTheFirst(t *testing.T) {
	f := setUp(t)
	opened := f.Get(f.Create(campaigntest.Draft("Spring")))
	unchanged, err := campaign.Update(t.Context(), f.DB, opened.ID, opened.Revision, opened.Draft)
	if err != nil || unchanged.Revision != opened.Revision {
		t.Fatalf("saving no change gave revision %d, %v", unchanged.Revision, err)
	}
	_, err = campaign.Update(t.Context(), f.DB, opened.ID, opened.Revision, campaigntest.Draft("First"))
	testenv.Must(t, err)
	_, err = campaign.Update(t.Context(), f.DB, opened.ID, opened.Revision, campaigntest.Draft("Second"))
	wantProblem(t, err, "revision", "document.changed_meanwhile")
	if name := f.Get(opened.ID).Name; name != "First" {
		t.Errorf("the stored name is %q", name)
	}
}

func TestWhatCannotBeStoredIsRefusedInItsField(t *testing.T) {
	f := setUp(t)
	one := func(v document.Variant) campaign.Draft { return campaign.Draft{Document: document.Of(v)} }
	for _, c := range []struct {
		draft     campaign.Draft
		field, id string
	}{
		{campaign.Draft{Name: strings.Repeat("é", 201)}, "name", "document.too_long"},
		{one(document.Variant{Format: "pdf"}), "format", "render.format"},
		{campaign.Draft{From: "a@example.com\r\nBcc: b@example.com"}, "from", "document.not_one_line"},
		{one(document.Variant{Subject: "Hi\nBcc: b@example.com"}), "subject", "document.not_one_line"},
		{one(document.Variant{Body: "a\x00b"}), "body", "document.not_text"},
		{one(document.Variant{Preheader: "caf\xe9"}), "preheader", "document.not_text"},
		{one(document.Variant{Body: strings.Repeat("x", render.MaxBody+1)}), "body", "document.body_too_large"},
		{one(document.Variant{Language: "not a language"}), "language", "document.unknown_language"},
		{campaign.Draft{Document: document.Of(document.Variant{Language: "fr"}, document.Variant{Language: "FR"})}, "language.1", "document.language_twice"},
		{campaign.Draft{Document: document.Of(make([]document.Variant, 21)...)}, "language", "document.too_many_languages"},
	} {
		_, err := campaign.Create(t.Context(), f.DB, c.draft)
		wantProblem(t, err, c.field, c.id)
	}
	if stored, err := campaign.List(t.Context(), f.DB, campaign.Filter{}); len(stored) > 0 || err != nil {
		t.Errorf("%d campaigns were stored, %v", len(stored), err)
	}
}

func TestDuplicateIsADraftWithTheAttachments(t *testing.T) {
	f := setUp(t)
	id := f.Create(campaigntest.Draft("Spring", f.List("News", 1)))
	testenv.Must(t, campaign.Attach(t.Context(), f.DB, id, "menu.pdf", []byte("%PDF-1.7")))
	applied(t)(f.Launcher.Send(t.Context(), f.DB, staff.Operator(), id, campaign.AnyRevision, f.Get(id).CreatedAt))

	twin, err := campaign.Duplicate(t.Context(), f.DB, id, strings.Repeat("é", 300))
	testenv.Must(t, err)
	files, err := campaign.Attachments(t.Context(), f.DB, twin.ID)
	testenv.Must(t, err)
	if twin.Status != campaign.Drafting || twin.Started() || !reflect.DeepEqual(twin.Variants, f.Get(id).Variants) {
		t.Errorf("the copy is %+v", twin)
	}
	if len(files) != 1 || files[0].MediaType != "application/pdf" || string(files[0].Data) != "%PDF-1.7" {
		t.Errorf("the copy's files are %+v", files)
	}
	wantProblem(t, campaign.Attach(t.Context(), f.DB, id, "late.txt", []byte("x")), "", "campaign.refused_sending")
	wantProblem(t, campaign.Delete(t.Context(), f.DB, staff.Operator(), id), "", "campaign.kept_for_links")
	testenv.Must(t, campaign.Delete(t.Context(), f.DB, staff.Operator(), twin.ID))
}

func TestAttachmentsKeepWithinTheirLimit(t *testing.T) {
	f := setUp(t)
	id := f.Create(campaigntest.Draft("Spring"))
	testenv.Must(t, campaign.Attach(t.Context(), f.DB, id, "large.bin", bytes.Repeat([]byte{1}, campaign.MaxAttachmentBytes-1)))
	revision := f.Get(id).Revision
	wantProblem(t, campaign.Attach(t.Context(), f.DB, id, "two.txt", []byte("ab")), "attachments", "campaign.attachments_too_large")
	wantProblem(t, campaign.Attach(t.Context(), f.DB, id, "none.txt", nil), "attachments", "campaign.attachment_empty")
	if got := f.Get(id).Revision; got != revision {
		t.Errorf("a refused file moved the revision from %d to %d", revision, got)
	}
	testenv.Must(t, campaign.Attach(t.Context(), f.DB, id, "one.txt", []byte("a")))
}

func TestMailOfAnAutomationTakesNoAttachment(t *testing.T) {
	f := setUp(t)
	plan := automation.Plan{
		Name: "Welcome", ListID: f.List("News", 1), Trigger: automation.Trigger{Type: automation.OnSubscribed},
		Steps: automation.Steps{{Type: automation.SendMail, Mail: automation.Mail{Document: campaigntest.Draft("Hello").Document}}},
	}
	a := expect.OK(automation.Editor{Launcher: f.Launcher, By: staff.Operator()}.Create(t.Context(), f.DB, plan))

	err := campaign.Attach(t.Context(), f.DB, a.Steps[0].ID, "menu.pdf", []byte("%PDF-1.7"))

	wantProblem(t, err, "", "automation.owns_mail")
}

func TestSearchIgnoresCapitalsAndAccents(t *testing.T) {
	f := setUp(t)
	d := campaigntest.Draft("Été")
	d.Variants[0].Subject = "Crème brûlée"
	id := f.Create(d)
	f.Create(campaigntest.Draft("Winter"))

	for _, search := range []string{"été", "ete", "CREME BRULEE"} {
		found := expect.OK(campaign.List(t.Context(), f.DB, campaign.Filter{Search: search}))
		expect.Items(t, search, campaign.IDs(found), id)
	}
}
