package ui_test

import (
	"context"
	"errors"
	"testing"

	"postlane/internal/access/staff"
	"postlane/internal/page"
	"postlane/internal/platform/locale"
	"postlane/internal/testenv/site"
)

func anyPage(r *page.Request) error {
	return r.Render("profile/account", struct {
		staff.Member
		UsesPassword bool
		Shown        string
	}{r.Member, true, ""})
}

func TestMenuOffersOnlyWhatTheRoleMayOpen(t *testing.T) {
	s := site.New(t, "POSTLANE_MAILPIT_URL=http://127.0.0.1:8025")
	s.Admin.Get(staff.Viewer, "/admin/account", anyPage)
	s.Admin.Get(staff.Viewer, "/admin/lists", anyPage)
	s.Admin.Get(staff.Viewer, "/admin/lists/{id}", anyPage)
	s.Admin.Get(staff.Editor, "/admin/imports", anyPage)
	s.Admin.Get(staff.Admin, "/admin/settings/team", anyPage)

	s.As(staff.Viewer).Get("/admin/lists/7").Want(200, `/admin/lists" aria-current`, "http://127.0.0.1:8025").Without("/admin/imports")
	s.As(staff.Editor).Get("/admin/lists").Want(200, "/admin/imports")
	for role, want := range map[staff.Role]string{staff.Editor: "/admin/account", staff.Admin: "/admin/settings/team"} {
		if got := s.As(role).Get("/admin/settings").Want(200).Path; got != want {
			t.Errorf("the settings of %s open at %s", role, got)
		}
	}
}

func TestBannerShowsOnEveryPageAndCannotBreakOne(t *testing.T) {
	s := site.New(t)
	s.Admin.Get(staff.Editor, "/admin", anyPage)
	s.Admin.Banner = func(_ context.Context, lang locale.Lang) (string, error) {
		if lang == locale.French {
			return "", errors.New("no status")
		}
		return "The relay says <550>", nil
	}
	s.As(staff.Editor).Get("/admin").Want(200, "The relay says &lt;550&gt;")
	s.As(staff.Viewer).Get("/admin").Want(403, "The relay says")
	s.As(staff.Editor).Get("/admin?lang=fr").Want(200).Without("notice warn")
}

func TestSignedOutScriptIsRefusedNotRedirected(t *testing.T) {
	s := site.New(t)
	s.Admin.Post(staff.Editor, "/admin/draft", anyPage)
	script := s.Visitor()
	script.Header.Set("Accept", "application/json")
	script.Post("/admin/draft").Want(403, `"message":"You are signed out.`)
}
