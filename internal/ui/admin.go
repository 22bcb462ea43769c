// Package ui is the shell of the admin: who may open which route, and the
// navigation and banner around every page. Each area is a subpackage.
package ui

import (
	"context"
	"net/http"
	"net/url"

	"postlane/internal/access/staff"
	"postlane/internal/page"
	"postlane/internal/platform/db"
	"postlane/internal/platform/locale"
	"postlane/internal/platform/problem"
)

// Admin registers the routes under /admin. None can be added without a role.
type Admin struct {
	// Banner says why sending has stopped, or nothing. Every page calls it.
	Banner func(ctx context.Context, lang locale.Lang) (string, error)

	site       *page.Site
	db         db.Querier
	mailpitURL string
	roles      map[route]staff.Role
}

type route struct{ method, path string }

// New returns the admin of a site. An empty mailpitURL shows no link to Mailpit.
func New(site *page.Site, q db.Querier, mailpitURL string) *Admin {
	a := &Admin{site: site, db: q, mailpitURL: mailpitURL, roles: map[route]staff.Role{}}
	a.Get(staff.Viewer, settingsPath, a.openSettings)
	return a
}

// Get serves a page to members who have at least the given role.
func (a *Admin) Get(least staff.Role, path string, handler page.Handler, options ...page.Option) {
	a.roles[route{http.MethodGet, path}] = least
	a.site.Get(path, handler, append(options, a.require(least))...)
}

// Post serves the target of a form to members who have at least the given role.
func (a *Admin) Post(least staff.Role, path string, handler page.Handler, options ...page.Option) {
	a.roles[route{http.MethodPost, path}] = least
	a.site.Post(path, handler, append(options, a.require(least))...)
}

// LeastRole is the role that a route was registered with, or empty.
func (a *Admin) LeastRole(method, path string) staff.Role { return a.roles[route{method, path}] }

func (a *Admin) require(least staff.Role) page.Option {
	return page.Guard(func(next page.Handler) page.Handler {
		return func(r *page.Request) error {
			person, err := r.SignedIn()
			if err != nil {
				return err
			}
			if person.StaffID == 0 {
				return askToSignIn(r)
			}
			member, err := staff.Get(r.Context(), a.db, person.StaffID)
			if err != nil {
				return err
			}
			r.ActAs(member)
			r.Shell = func() page.Shell { return a.shell(r) }
			if !member.Role.Includes(least) {
				return problem.Forbidden("page.needs_role", "Role", r.T("staff.role_"+string(least)))
			}
			return next(r)
		}
	})
}

func askToSignIn(r *page.Request) error {
	switch {
	case r.IsScripted(): // A script would take the sign-in page for success.
		return problem.Forbidden("page.signed_out")
	case r.Method == http.MethodPost: // The form's target may take only POST, so come back to the form's page.
		return r.Redirect("/sign-in?unsent=1&next=" + url.QueryEscape(r.Previous()))
	case r.URL.Path == homePath:
		return r.Redirect("/sign-in")
	}
	return r.Redirect("/sign-in?next=" + url.QueryEscape(r.URL.RequestURI()))
}

func (a *Admin) shell(r *page.Request) page.Shell {
	shell := a.navigation(r)
	shell.MailpitURL = a.mailpitURL
	if a.Banner != nil && r.URL.Path != statusPath { // The status page lists the same troubles itself.
		var err error
		if shell.Banner, err = a.Banner(r.Context(), r.Lang); err != nil {
			r.Report(err) // The page is still of use without its banner.
		}
	}
	return shell
}
