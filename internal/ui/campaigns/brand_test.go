package campaigns_test

import (
	"slices"
	"strings"
	"testing"

	"postlane/internal/access/staff"
	"postlane/internal/platform/locale"
	"postlane/internal/testenv/brandtest"
	"postlane/internal/testenv/campaigntest"
	"postlane/internal/testenv/site"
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
	b.Fill("#name", "Oolong")
	b.Click("#public")
	b.Press("Create list")
	if link := b.Attribute(`main a[target]`, "href"); !strings.HasSuffix(link, "/b/tea-club/subscribe?list=2") {
		t.Errorf("the list's sign-up page is at %s", link)
	}
	brandtest.Change(t, s.DB, 2, func(b *content.Brand) { b.Track = true })

	b.Open(s.URL + path(id, "/edit"))
	b.Press("Tea Club")

	b.WaitText("#list_ids", "Oolong")
	b.WaitText("main", "Tea Club <hello@tea.example.org>")
	b.Screenshot("editor-brand")
	if c := f.Get(id); c.Audience.BrandID != 2 || !slices.Equal(c.Audience.ListIDs, []int64{2}) || c.From != "" || !c.Track {
		t.Errorf("the draft is %+v", c.Draft)
	}
}

func TestADraftStartsInTheLanguageThatItsBrandAlwaysWritesIn(t *testing.T) {
	s, f := setUp(t)
	editor, coffee, tea := s.As(staff.Editor), f.List("Espresso", 1), f.List("Oolong", 1)
	f.Exec(`UPDATE lists SET brand_id = $1 WHERE id = $2`, brandtest.Tea(t, s.DB).ID, tea)
	send := func(list int64, lang locale.Lang) {
		draft := campaigntest.Draft("May", list)
		draft.Variants[0].Language = lang
		f.Send(draft)
	}
	review := func(editPath string) site.Response {
		return editor.Get(strings.Replace(editPath, "/edit", "/review", 1))
	}
	send(coffee, "de")
	send(tea, "ar")

	edit := editor.Post("/admin/campaigns").Path
	review(edit).Want(200, "German")
	editor.Post(edit, "revision", "1", "move_to", "2", "language", "de", "subject", "Tea", "body", "Hi").Want(200)
	review(edit).Want(200, "Arabic", "Oolong")

	send(coffee, "it")
	review(editor.Post("/admin/campaigns").Path).Want(200, "English")
}
