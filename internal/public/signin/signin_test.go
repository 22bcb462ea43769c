package signin_test

import (
	"fmt"
	"net/url"
	"regexp"
	"testing"
	"time"

	"github.com/jackc/pgx/v5"

	"postlane/internal/access/account"
	"postlane/internal/access/staff"
	"postlane/internal/page"
	"postlane/internal/platform/email"
	"postlane/internal/public/signin"
	"postlane/internal/sending/delivery"
	"postlane/internal/testenv"
	"postlane/internal/testenv/relay"
	"postlane/internal/testenv/site"
	"postlane/internal/ui/profile"
	"postlane/internal/ui/team"
	"postlane/internal/writing/content"
)

const (
	boss     = "boss@example.com"
	password = "correct horse"
)

type fixture struct {
	*site.Site
	t        *testing.T
	accounts *account.Accounts
}

// start serves the pages, with stand-ins for the two that a sign-in leads to.
func start(t *testing.T, settings ...string) fixture {
	t.Helper()
	s := site.New(t, settings...)
	accounts := account.New(s.DB, s.Config)
	signin.Mount(s.Public, s.DB, accounts, account.NewResets(s.DB, s.Config, s.Log), "")
	team.Mount(s.Admin, s.DB, accounts)
	profile.Mount(s.Admin, s.DB, accounts)
	s.Admin.Get(staff.Viewer, "/admin", func(r *page.Request) error {
		return r.Render("profile/account", struct {
			staff.Member
			UsesPassword bool
			Shown        string
		}{r.Member, r.Member.HasPassword, ""})
	})
	s.Public.Get("/preferences", func(r *page.Request) error {
		id, err := r.ContactID()
		if err != nil {
			return err
		}
		return r.JSON(fmt.Sprint("contact ", id))
	})
	return fixture{Site: s, t: t, accounts: accounts}
}

func (f fixture) address(text string) email.Address {
	f.t.Helper()
	address, err := email.Parse(text)
	testenv.Must(f.t, err)
	return address
}

func (f fixture) exec(sql string, args ...any) {
	f.t.Helper()
	_, err := f.DB.Exec(f.t.Context(), sql, args...)
	testenv.Must(f.t, err)
}

// withBoss creates the first admin, and signs her in.
func (f fixture) withBoss() *site.Client {
	f.t.Helper()
	_, err := f.accounts.CreateFirstAdmin(f.t.Context(), f.address(boss), password, staff.Profile{})
	testenv.Must(f.t, err)
	client := f.Visitor()
	f.wantAt(client.Post("/sign-in", "email", boss, "password", password), "/admin")
	return client
}

func (f fixture) wantAt(response site.Response, path string) site.Response {
	f.t.Helper()
	if response.Want(200); response.Path != path {
		f.t.Fatalf("ended at %s, want %s", response.Path, path)
	}
	return response
}

type sentMail struct {
	delivery.Mail
	Skip                delivery.Reason
	Subject, Text, Link string
}

// mails composes every mail in the ledger, as a mailer would on each attempt.
func (f fixture) mails() []sentMail {
	f.t.Helper()
	ctx := f.t.Context()
	rows, _ := f.DB.Query(ctx, `UPDATE deliveries SET lease_until = now() - interval '1 hour' RETURNING id`)
	ids, err := pgx.CollectRows(rows, pgx.RowTo[int64])
	testenv.Must(f.t, err)
	claimed, err := delivery.Claim(ctx, f.DB, testenv.Signer(), 1, ids)
	testenv.Must(f.t, err)
	drafts, err := account.NewComposer(f.DB, f.Config, f.Links, content.NewLibrary(f.Links)).Compose(ctx, claimed)
	testenv.Must(f.t, err)
	mails := make([]sentMail, len(drafts))
	for i, draft := range drafts {
		if mails[i] = (sentMail{Mail: claimed[i], Skip: draft.Skip}); draft.Skip != "" {
			continue
		}
		raw, err := draft.Write(nil)
		testenv.Must(f.t, err)
		parsed := relay.Mail{Data: raw}.Parse(f.t)
		mails[i].Subject, mails[i].Text = parsed.Subject, parsed.Text
		mails[i].Link = regexp.MustCompile(regexp.QuoteMeta(f.URL) + `/[a-z-]+/\w{26}`).FindString(parsed.Text)
	}
	return mails
}

func (f fixture) onlyMail() sentMail {
	f.t.Helper()
	mails := f.mails()
	if len(mails) != 1 {
		f.t.Fatalf("%d mails, want 1", len(mails))
	}
	return mails[0]
}

func TestSetupLinkCreatesTheFirstAdminOnce(t *testing.T) {
	f := start(t)
	first, err := f.accounts.NewSetupLink(t.Context())
	testenv.Must(t, err)
	second, err := f.accounts.NewSetupLink(t.Context())
	testenv.Must(t, err)
	_, err = account.Recover(t.Context(), f.DB, f.address(boss), true, time.Now()) // Never used.
	testenv.Must(t, err)
	visitor := f.Visitor()
	visitor.Get("/admin").Want(200, "Open the setup link")
	visitor.Get("/setup").Want(404, "Open the setup link")
	visitor.Post("/setup/guess", "email", boss, "password", password).Want(404)
	visitor.Post(first, "name", "Ana", "email", boss, "password", "tiny").Want(422, `id="password-error"`, `value="Ana"`, boss).Without("tiny")

	done := visitor.Post(first, "name", "Ana", "email", boss, "password", password, "time_zone", "Europe/Paris")
	f.wantAt(done, "/admin").Want(200, "Ana", "Europe/Paris")

	for _, link := range []string{first, second} {
		f.wantAt(f.Visitor().Post(link, "email", "late@example.com", "password", password), "/sign-in").Want(200, "set up already")
	}
}

func TestSignInAnswersAlikeForWrongPasswordAndUnknownAddress(t *testing.T) {
	f := start(t)
	f.withBoss()
	f.exec(`INSERT INTO contacts (email, email_key) VALUES ('ana@example.org', 'ana@example.org')`)
	for _, try := range [][2]string{{boss, "wrong"}, {boss, ""}, {"nobody@example.com", password}, {"ana@example.org", ""}} {
		f.Visitor().Post("/sign-in", "email", try[0], "password", try[1]).Want(422, "The address or the password is wrong.", try[0])
	}
	f.wantAt(f.Visitor().Post("/sign-in", "email", " BOSS@Example.com ", "password", password), "/admin")
}

func TestSignInReturnsOnlyToAdminPages(t *testing.T) {
	f := start(t)
	f.withBoss()
	const wanted = "/admin/settings/audit?action=sent"
	f.wantAt(f.Visitor().Get(wanted), "/sign-in?next="+url.QueryEscape(wanted)).Want(200, `name="next" value="`+wanted)
	for next, want := range map[string]string{
		wanted: wanted, "//example.org": "/admin", "https://example.org/admin/x": "/admin", "/admin/../../x": "/admin", "/admin/%2e%2e/x": "/admin",
	} {
		f.wantAt(f.Visitor().Post("/sign-in", "email", boss, "password", password, "next", next), want)
	}
}

func TestFormSentAfterASignOutSaysSoAndLeadsBackToItsPage(t *testing.T) {
	f := start(t)
	f.withBoss()
	visitor := f.Visitor()
	visitor.Header.Set("Referer", f.URL+"/admin/settings/team?page=2")
	visitor.Post("/admin/settings/team/1/remove").Want(200, "nothing was changed", `name="next" value="/admin/settings/team?page=2"`)
}

func TestSignOutAndExpiryEndTheSessionOnTheServer(t *testing.T) {
	f := start(t)
	admin := f.As(staff.Admin)
	f.wantAt(admin.Post("/sign-out"), "/sign-in").Want(200, "You are signed out.")
	copied := f.Visitor()
	copied.Header.Set("Cookie", admin.Cookie.Name+"="+admin.Cookie.Value)
	f.wantAt(copied.Get("/admin"), "/sign-in")

	editor := f.As(staff.Editor)
	_, err := account.Purge(f.DB, nil).Step(t.Context(), time.Now())
	testenv.Must(t, err)
	f.wantAt(editor.Get("/admin"), "/admin")
	f.exec(`UPDATE sessions SET expires_at = now() - interval '1 second'`)
	f.wantAt(editor.Get("/admin"), "/sign-in")
}

func TestGuessingStopsOneClientButNotTheOwner(t *testing.T) {
	f := start(t, "POSTLANE_TRUSTED_PROXIES=127.0.0.1/32")
	owner := f.withBoss()
	guesser := f.Visitor()
	guesser.Header.Set("X-Forwarded-For", "192.0.2.7")
	for range 10 {
		guesser.Post("/sign-in", "email", boss, "password", "guess").Want(422)
	}
	guesser.Post("/sign-in", "email", boss, "password", password).Want(429, "15 minutes")
	f.wantAt(owner.Post("/sign-in", "email", boss, "password", password), "/admin")

	_, err := f.accounts.SignIn(t.Context(), f.address(boss), password, "192.0.2.7", time.Now().Add(16*time.Minute))
	testenv.Must(t, err)
}

func TestChangingThePasswordNeedsTheOldOneAndEndsOtherSessions(t *testing.T) {
	f := start(t)
	here, elsewhere := f.withBoss(), f.Visitor()
	elsewhere.Post("/sign-in", "email", boss, "password", password)
	here.Post("/admin/account/password", "current_password", "wrong", "password", "whatever else").Want(422, `id="current_password-error"`)
	here.Post("/admin/account/password", "current_password", password, "password", "caf\u00e9 au lait").Want(200, "Your password is changed")
	f.wantAt(elsewhere.Get("/admin"), "/sign-in")
	elsewhere.Post("/sign-in", "email", boss, "password", password).Want(422)
	f.wantAt(elsewhere.Post("/sign-in", "email", boss, "password", "cafe\u0301 au lait"), "/admin")
}
