package audience_test

import (
	"net/http"
	"testing"

	"postlane/internal/access/staff"
	"postlane/internal/testenv/browser"
	"postlane/internal/testenv/campaigntest"
)

func TestABulkUnsubscribeAsksIsAuditedAndCanBeUndone(t *testing.T) {
	s, editor := start(t)
	campaigns := campaigntest.New(t, s.DB, s.Config)
	news := campaigns.List("News", 60)
	recipients := func() int64 { return campaigns.Counts(campaigns.Send(campaigntest.Draft("Issue", news))).Waiting }
	form := []string{"everyone", "on", "change", "unsubscribe", "list_id", "1"}

	editor.Post("/admin/lists/1", form...).Want(http.StatusOK, "Unsubscribe 60 people from “News”?")
	if got := recipients(); got != 60 {
		t.Errorf("the question alone left %d recipients", got)
	}
	editor.Post("/admin/lists/1", append(form, "confirmed", "yes")...).Want(http.StatusOK, "60 people unsubscribed from “News”", "Undo")
	editor.Post("/admin/lists/1", form...).Want(http.StatusOK, "This would change nobody.")
	s.As(staff.Viewer).Post("/admin/contacts/changes/1/undo").Want(http.StatusForbidden)
	editor.Post("/admin/contacts/changes/1/undo").Want(http.StatusOK, "60 people have their earlier status again")
	editor.Post("/admin/contacts/changes/1/undo").Want(http.StatusConflict, "undone already")

	if got := recipients(); got != 60 {
		t.Errorf("the undo left %d recipients", got)
	}
	editor.Get("/admin/contacts/1").Want(http.StatusOK, "Unsubscribed from News", "Undo of a bulk action")
	wantAudit(t, s, "sent Issue; unsubscribed × 60, News; undid News; sent Issue")
}

func TestAContactsPageShowsEditsAndLiftsOneSuppression(t *testing.T) {
	_, editor := start(t)
	page := editor.Post("/admin/contacts/new", "email", "ana@example.org", "first_name", "Ana").Path

	editor.Post(page, "email", "anna@example.org", "first_name", "<Anna>", "tags", "vip").
		Want(http.StatusOK, "ana@example.org → anna@example.org", "Ana → <Anna>", "Tagged", "Former addresses: ana@example.org")
	for _, reason := range []string{"complained", "manual"} {
		editor.Post("/admin/suppressions", "addresses", "anna@example.org", "reason", reason).Want(http.StatusOK)
	}
	editor.Post("/admin/suppressions/remove", "email", "anna@example.org", "reason", "manual", "contact", "1").
		Want(http.StatusOK, "Marked as spam.", "Suppression lifted: Blocked by staff").Without("Blocked by staff.")
}

func TestAnEditorCorrectsAContactAndMovesSome(t *testing.T) {
	s, editor := start(t)
	populate(t, s)
	b := browser.New(t)
	b.SetCookie(s.URL, editor.Cookie)

	b.Open(s.URL + "/admin/contacts/58")
	b.Fill("#email", "ana@example.org")
	b.Fill("#tags", "customer, vip")
	b.Fill(`[name="fields.city"]`, "Paris")
	b.Press("Save")
	b.WaitText("#history", "Lyon → Paris")
	b.Screenshot("audience-history")

	b.Open(s.URL + "/admin/lists/1?q=okafor")
	b.Click("[data-check-all]")
	b.Choose("#change", "move")
	b.Choose("#list_id", "2")
	b.Press("Apply")
	b.WaitText("main", "Move 12 people from “Weekly letter” to “Wholesale”?")
	b.Screenshot("audience-move")
	b.Press("Move")
	b.WaitText("main", "12 people moved to “Wholesale”")
	b.Screenshot("audience-moved")
	b.Click(".notice button")
	b.Follow("dialog [value=yes]")
	b.WaitText("main", "12 people have their earlier status again.")
	b.Screenshot("audience-changes")
}
