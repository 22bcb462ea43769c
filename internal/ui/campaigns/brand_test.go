package campaigns_test

import (
	"testing"

	"postlane/internal/access/staff"
	"postlane/internal/audience/contact"
	"postlane/internal/testenv"
	"postlane/internal/testenv/brandtest"
	"postlane/internal/testenv/campaigntest"
	"postlane/internal/writing/content"
)

func TestBrowserAddsABrandAndMovesADraftToIt(t *testing.T) {
	s, f := setUp(t)
	draft := campaigntest.Draft("May", f.List("Espresso", 1))
	draft.From = "Coffee <news@coffee.example.org>"
	id := f.Create(draft)
	s.As(staff.Editor).Get(path(id, "/edit")).Want(200).Without("move_to")
	b := signedIn(t, s)
	b.Open(s.URL + "/admin/settings/brand")
	b.Press("Add a brand")
	b.Fill("#name", "Tea Club")
	b.Fill("#from", "hello@tea.example.org")
	b.Press("Save")
	b.WaitText("main", "The brand is ready")
	b.Screenshot("brands")
	brandtest.Change(t, s.DB, 2, func(b *content.Brand) { b.Track = true })
	_, err := contact.CreateList(t.Context(), s.DB, contact.ListSettings{Name: "Oolong", BrandID: 2})
	testenv.Must(t, err)

	b.Open(s.URL + path(id, "/edit"))
	b.Press("Tea Club")

	b.WaitText("#list_ids", "Oolong")
	b.WaitText("main", "Tea Club <hello@tea.example.org>")
	b.Screenshot("editor-brand")
	if c := f.Get(id); c.Audience.BrandID != 2 || len(c.Audience.ListIDs) != 0 || c.From != "" || !c.Track {
		t.Errorf("the draft is %+v", c.Draft)
	}
}
