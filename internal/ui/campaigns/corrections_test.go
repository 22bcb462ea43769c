package campaigns_test

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"postlane/internal/access/staff"
	"postlane/internal/campaign"
	"postlane/internal/testenv"
	"postlane/internal/testenv/campaigntest"
	"postlane/internal/writing/content"
)

func paused(t *testing.T, f campaigntest.Fixture, draft campaign.Draft) int64 {
	t.Helper()
	id := f.Send(draft)
	_, err := campaign.Pause(t.Context(), f.DB, staff.Operator(), id)
	testenv.Must(t, err)
	return id
}

func correction(body string, more ...string) []string {
	return append([]string{"correcting", "on", "revision", "1", "subject", "Hello", "language", "en", "body", body}, more...)
}

func TestWithdrawnCampaignStaysOutOfTheArchiveAfterACorrection(t *testing.T) {
	s, f := setUp(t)
	draft := campaigntest.Draft("Spring", f.List("News", 1))
	draft.InArchive = true
	id, editor := paused(t, f, draft), s.As(staff.Editor)

	editor.Post(path(id, "/archive")).Want(200)
	editor.Post(path(id, "/edit"), correction("Mended", "in_archive", "on", "then", "report")...).Want(200, "The correction is saved")

	if c := f.Get(id); c.InArchive || c.Variants[0].Body != "Mended" {
		t.Errorf("the campaign is %+v", c.Draft)
	}
}

func TestCorrectionReachesNobodyUntilItIsSaved(t *testing.T) {
	s, f := setUp(t)
	id, editor := paused(t, f, campaigntest.Draft("Spring", f.List("News", 1))), s.As(staff.Editor)

	editor.Post(path(id, "/edit"), correction("Half a li", "then", "add-language", "new_language", "fr")...).
		Want(200, "Half a li", `name="body.1"`, "Not saved yet").Without(`id="attach"`)

	if c := f.Get(id); c.Revision != 1 || len(c.Variants) != 1 || strings.Contains(c.Variants[0].Body, "Half") {
		t.Errorf("the campaign is %+v", c.Draft)
	}
}

func TestLookIsFrozenUntilACorrectionOrADraftAsksForTodays(t *testing.T) {
	s, f := setUp(t)
	layout, editor := content.Layout{Name: "Mine", HTML: "<html><body>Old frame {{ content }}</body></html>", Revision: 1}, s.As(staff.Editor)
	draft := campaigntest.Draft("Spring", f.List("News", 1))
	var err error
	layout.ID, err = content.NewLibrary(s.Links).SaveLayout(t.Context(), s.DB, staff.Operator(), layout)
	testenv.Must(t, err)
	draft.LayoutID = layout.ID
	sent, scheduled := paused(t, f, draft), f.Create(draft)
	editor.Post(path(scheduled, "/schedule"), "at", "2088-03-29T09:00", "zone", "europe/paris").Want(200, "09:00 (Europe/Paris)")

	layout.HTML = strings.Replace(layout.HTML, "Old", "New", 1)
	_, err = content.NewLibrary(s.Links).SaveLayout(t.Context(), s.DB, staff.Operator(), layout)
	testenv.Must(t, err)

	editor.Get(path(scheduled, "/preview")).Want(200, "Old frame")
	editor.Post(path(scheduled, "/unschedule")).Want(200)
	editor.Get(path(scheduled, "/preview")).Want(200, "New frame")
	editor.Post(path(sent, "/edit"), correction("Mended", "layout_id", "")...).Want(200)
	editor.Get(path(sent, "/preview")).Want(200, "Old frame", "Mended")
	editor.Post(path(sent, "/edit"), correction("Mended", "layout_id", fmt.Sprint(layout.ID), "then", "overwrite")...).Want(200)
	editor.Get(path(sent, "/preview")).Want(200, "New frame")
}

func TestLostAnswerToAnAutosaveIsNoConflict(t *testing.T) {
	s, f := setUp(t)
	id, editor := f.Create(campaigntest.Draft("Spring")), s.As(staff.Editor)
	editor.Post(path(id, "/edit"), "revision", "1", "editor_page", "mine", "save_number", "1", "body", "One").Want(200)

	editor.Post(path(id, "/edit"), "revision", "1", "editor_page", "mine", "save_number", "2", "body", "One, two").Want(200, "One, two")

	editor.Post(path(id, "/edit"), "revision", "1", "editor_page", "theirs", "save_number", "3", "body", "Other").Want(409)
}

func TestReviewWarnsOfAnUntranslatedLanguage(t *testing.T) {
	s, f := setUp(t)
	draft, editor := campaigntest.Draft("Spring", f.List("News", 1)), s.As(staff.Editor)
	draft.Document = draft.WithLanguage("fr")
	editor.Get(path(f.Create(draft), "/review")).Want(200, "French</span> This language still has the text")
	draft.Variants[1].Body = "Salut"
	editor.Get(path(f.Create(draft), "/review")).Want(200).Without("still has the text")
}

func TestArchiveButtonSaysWhatItDid(t *testing.T) {
	s, f := setUp(t)
	list, editor := f.List("News", 1), s.As(staff.Editor)
	sending, later := paused(t, f, campaigntest.Draft("Spring", list)), f.Create(campaigntest.Draft("Summer", list))
	editor.Post(path(later, "/schedule"), "revision", "1", "at", time.Now().UTC().Add(48*time.Hour).Format(campaign.WallClock), "zone", "UTC").Want(200)

	editor.Post(path(sending, "/archive"), "shown", "on").Want(200, "archive shows this campaign")
	editor.Post(path(sending, "/archive"), "shown", "on").Want(200, "done already")
	editor.Post(path(later, "/archive"), "shown", "on").Want(200, "archive will show this campaign")
	editor.Post(path(later, "/archive")).Want(200, "withdrawn")
	editor.Post(path(later, "/cancel")).Want(200)
	editor.Post(path(later, "/archive"), "shown", "on").Want(409, "was cancelled")
}
