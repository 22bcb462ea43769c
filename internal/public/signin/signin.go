// Package signin serves the ways in: first setup, sign-in and sign-out, the
// forgotten password, and the links of resets and invitations.
package signin

import (
	"net/url"
	"path"
	"strings"
	"time"

	"postlane/internal/access/account"
	"postlane/internal/access/staff"
	"postlane/internal/audience/segment"
	"postlane/internal/page"
	"postlane/internal/platform/db"
	"postlane/internal/platform/email"
	"postlane/internal/platform/problem"
)

const (
	requestsPerMinute = 30
	maxForm           = 16 << 10
)

type handlers struct {
	db           db.Querier
	accounts     *account.Accounts
	resets       *account.Resets
	mailpitURL   string
	recentResets *page.Limiter
}

// Mount adds the routes. An empty mailpitURL shows no link to Mailpit.
func Mount(site *page.Site, q db.Querier, accounts *account.Accounts, resets *account.Resets, mailpitURL string) {
	h := handlers{
		db: q, accounts: accounts, resets: resets, mailpitURL: mailpitURL,
		recentResets: page.NewLimiter(personalResetsPerHour, time.Hour),
	}
	form := func(path string, submit, show page.Handler, options ...page.Option) {
		options = append(options, page.Light)
		site.Get(path, show, options...)
		site.Post(path, page.Form(submit, show), append(options, page.PerMinute(requestsPerMinute), page.MaxBody(maxForm))...)
	}
	site.ForEachBrand("/sign-in", "/sign-out", "/forgot-password", account.ResetPath)
	form("/sign-in", h.signIn, h.signInForm)
	form("/sign-in/code", h.enterCode, h.codeForm, page.ForTeam)
	site.Post("/sign-in/oidc", page.Form(h.goToProvider, h.showSignIn), page.PerMinute(requestsPerMinute), page.MaxBody(maxForm), page.Light, page.ForTeam)
	site.Get(account.CallbackPath, page.Form(h.returnFromProvider, h.showSignIn), page.PerMinute(requestsPerMinute), page.Light, page.ForTeam)
	form("/forgot-password", h.requestReset, h.forgotForm)
	site.Get(askedPath, h.showAsked, page.Light)
	form(account.ResetPath+"{secret}", h.useLink, h.linkForm)
	form(account.InvitationPath+"{secret}", h.useLink, h.linkForm, page.ForTeam)
	form(account.SetupPath+"{secret}", h.setUp, h.setupForm, page.ForTeam)
	site.Get("/setup", h.setupForm, page.ForTeam)
	site.Post("/sign-out", h.signOut)
}

type signInView struct {
	account.Ways
	NeedsSetup bool
}

func (h handlers) signInForm(r *page.Request) error {
	person, err := r.SignedIn()
	if err != nil {
		return err
	}
	// A signed-in contact may have come to sign in as a member.
	if person.StaffID != 0 && r.PostForm == nil && r.Field("next") == "" {
		return r.Redirect(destination(person, ""))
	}
	return h.showSignIn(r)
}

func (h handlers) showSignIn(r *page.Request) error {
	needsSetup, err := h.accounts.NeedsSetup(r.Context())
	if err != nil {
		return err
	}
	return r.Render("account/sign-in", signInView{Ways: h.accounts.Ways(), NeedsSetup: needsSetup})
}

func (h handlers) signIn(r *page.Request) error {
	address, err := email.Parse(r.Field("email"))
	if err != nil {
		return err
	}
	session, err := h.accounts.SignIn(r.Context(), address, r.FormValue("password"), r.ClientNetwork(), time.Now())
	if err != nil {
		return err
	}
	return h.enter(r, session)
}

func (h handlers) codeForm(r *page.Request) error { return r.Render("account/code", nil) }

func (h handlers) enterCode(r *page.Request) error {
	session, err := h.accounts.EnterCode(r.Context(), r.SessionSecret(), r.Field("code"), time.Now())
	if err != nil {
		return err
	}
	return h.enter(r, session)
}

// enter gives the browser a new session in place of any that it had.
func (h handlers) enter(r *page.Request, session account.Session) error {
	if err := account.SignOut(r.Context(), h.db, r.SessionSecret()); err != nil {
		return err
	}
	r.SetSessionSecret(session.Secret)
	if session.AwaitsCode {
		return r.Redirect("/sign-in/code?next=" + url.QueryEscape(r.Field("next")))
	}
	if session.StaffID != 0 {
		if err := staff.AdoptTimeZone(r.Context(), h.db, session.StaffID, r.Field("time_zone")); err != nil {
			return err
		}
		if err := segment.AdoptTimeZone(r.Context(), h.db, r.Field("time_zone")); err != nil {
			return err
		}
	}
	return r.Redirect(destination(session.Person, r.Field("next")))
}

// destination follows next only within the admin, so it is no open redirect.
func destination(person account.Person, next string) string {
	if person.StaffID == 0 {
		return "/preferences"
	}
	target, err := url.Parse(next)
	if err != nil || !strings.HasPrefix(next, "/admin/") || path.Clean(target.Path) != target.Path {
		return "/admin"
	}
	return target.RequestURI()
}

func (h handlers) signOut(r *page.Request) error {
	if err := account.SignOut(r.Context(), h.db, r.SessionSecret()); err != nil {
		return err
	}
	r.SetSessionSecret("")
	return r.Done("/sign-in", "account.signed_out")
}

func (h handlers) setupForm(r *page.Request) error {
	err := h.accounts.CheckSetupLink(r.Context(), r.PathValue("secret"))
	if problem.Is(err, problem.KindConflict) {
		return r.Done("/sign-in", "account.already_set_up")
	}
	if err != nil {
		return err
	}
	return r.Render("account/setup", nil)
}

func (h handlers) setUp(r *page.Request) error {
	if err := h.accounts.CheckSetupLink(r.Context(), r.PathValue("secret")); err != nil {
		return err
	}
	address, err := email.Parse(r.Field("email"))
	if err != nil {
		return err
	}
	admin, err := h.accounts.CreateFirstAdmin(r.Context(), address, r.FormValue("password"), staff.Profile{Name: r.Field("name")})
	if err != nil {
		return err
	}
	session, err := account.StartSession(r.Context(), h.db, admin, time.Now())
	if err != nil {
		return err
	}
	return h.enter(r, session)
}
