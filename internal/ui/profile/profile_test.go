package profile_test

import (
	"testing"

	"postlane/internal/access/account"
	"postlane/internal/access/staff"
	"postlane/internal/testenv/site"
	"postlane/internal/ui/profile"
)

func TestProfileSetsNameLanguageAndTimeZone(t *testing.T) {
	s := site.New(t)
	profile.Mount(s.Admin, s.DB, account.New(s.DB, s.Config))
	viewer := s.As(staff.Viewer)
	for _, zone := range []string{"Paris", "Local", "../UTC"} {
		viewer.Post("/admin/account", "name", "Bo", "time_zone", zone).Want(422, `id="time_zone-error"`, `value="Bo"`)
	}
	viewer.Post("/admin/account", "language", "xx").Want(422, `id="language-error"`)
	viewer.Post("/admin/account", "name", " Bo\n<Tea> ", "language", "fr", "time_zone", "Asia/Tokyo").
		Want(200, `<html lang="fr">`, "Votre profil est enregistré.", "Bo &lt;Tea&gt;", "Asia/Tokyo")
	// A refusal of one form leaves the page's other form as stored.
	viewer.Post("/admin/account/password", "current_password", "wrong").Want(422, "Asia/Tokyo", `value="fr" selected`)
}

func TestAStaleTabUndoesNoChangeToTheProfile(t *testing.T) {
	s := site.New(t)
	profile.Mount(s.Admin, s.DB, account.New(s.DB, s.Config))
	viewer := s.As(staff.Viewer)
	opened := viewer.Get("/admin/account").Hidden("shown")
	viewer.Post("/admin/account", "time_zone", "Asia/Tokyo", "shown", opened).Want(200, "Asia/Tokyo")

	viewer.Post("/admin/account", "name", "Bo", "shown", opened).Want(409, "Save again", `value="Bo"`)

	viewer.Get("/admin/account").Want(200, "Asia/Tokyo")
}
