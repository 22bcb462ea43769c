package signin_test

import (
	"encoding/json"
	"net/http"
	"net/url"
	"strings"
	"testing"
	"time"

	"github.com/golang-jwt/jwt/v5"
	"github.com/oauth2-proxy/mockoidc"

	"postlane/internal/access/account"
	"postlane/internal/testenv"
	"postlane/internal/testenv/browser"
	"postlane/internal/testenv/site"
)

const (
	teamPage  = "/admin/settings/team"
	auditPage = "/admin/settings/audit"
	bo        = "bo@example.org"
)

// withProvider is a site whose team signs in at an OpenID Connect provider on loopback.
type withProvider struct {
	fixture
	provider *mockoidc.MockOIDC
}

func startWithProvider(t *testing.T, settings ...string) withProvider {
	t.Helper()
	provider, err := mockoidc.Run()
	testenv.Must(t, err)
	t.Cleanup(func() { _ = provider.Shutdown() })
	return withProvider{start(t, append(settings, "POSTLANE_OIDC_ISSUER="+provider.Issuer(),
		"POSTLANE_OIDC_CLIENT_ID="+provider.ClientID, "POSTLANE_OIDC_CLIENT_SECRET="+provider.ClientSecret)...), provider}
}

// person is an account at the provider, with the claims of its ID token and of UserInfo.
type person struct {
	subject        string
	token, details map[string]any
}

func verified(subject, address string) person {
	return person{subject: subject, token: map[string]any{"email": address, "email_verified": true, "name": "Bo"}}
}

func (p person) ID() string                        { return p.subject }
func (p person) Userinfo([]string) ([]byte, error) { return json.Marshal(p.details) }

func (p person) Claims(_ []string, base *mockoidc.IDTokenClaims) (jwt.Claims, error) {
	all := jwt.MapClaims{}
	for _, part := range []any{base, p.token} {
		text, err := json.Marshal(part)
		if err == nil && string(text) != "null" {
			err = json.Unmarshal(text, &all)
		}
		if err != nil {
			return nil, err
		}
	}
	return all, nil
}

// authorize takes a client through the provider, and returns where that sends it back to.
func (f withProvider) authorize(client *site.Client, who person) string {
	f.t.Helper()
	f.provider.QueueUser(who)
	target := strings.TrimPrefix(client.Post("/sign-in/oidc").Want(200).Header.Get("Refresh"), "0; url=")
	if !strings.Contains(target, "code_challenge_method=S256") {
		f.t.Fatalf("no PKCE in %s", target)
	}
	request, err := http.NewRequestWithContext(f.t.Context(), http.MethodGet, target, nil)
	testenv.Must(f.t, err)
	answer, err := http.DefaultTransport.RoundTrip(request)
	testenv.Must(f.t, err)
	defer answer.Body.Close()
	return answer.Header.Get("Location")
}

func (f withProvider) signIn(who person) site.Response {
	f.t.Helper()
	client := f.Visitor()
	return client.Get(f.authorize(client, who))
}

func TestBrowserJoinsAndSignsInAtTheProvider(t *testing.T) {
	f := startWithProvider(t, "POSTLANE_OIDC_ONLY=true")
	path, err := account.Recover(t.Context(), f.DB, f.address(boss), true, time.Now())
	testenv.Must(t, err)
	admin, b := f.Visitor(), browser.New(t)
	f.wantAt(admin.Post(path, "password", password), "/admin")
	admin.Post(teamPage, "email", bo, "role", "admin")

	f.provider.QueueUser(verified("1", "Bo@Example.org"))
	b.Open(f.onlyMail().Link)
	b.Screenshot("sso-invitation")
	b.Click("main form button")
	b.WaitText("main", "managed by your provider")
	if b.Value("#name") != "Bo" || b.Value("#time_zone") == "" {
		t.Errorf("the profile has the name %q and the zone %q", b.Value("#name"), b.Value("#time_zone"))
	}
	b.Screenshot("sso-account")

	b.Follow(".me button")
	f.provider.QueueUser(verified("2", "stranger@example.org"))
	b.Open(f.URL + auditPage)
	b.Screenshot("sso-sign-in")
	b.Click("main form button")
	b.WaitText("main", "stranger@example.org is not on the team")
	b.Screenshot("sso-refused")

	f.provider.QueueUser(verified("1", bo))
	b.Click("main form button")
	b.WaitText("main", "link to single sign-on")
	b.WaitText("main", "Accepted")
}

func TestOnlyAVerifiedAddressOfTheTeamSignsIn(t *testing.T) {
	f := startWithProvider(t)
	f.withBoss()
	f.exec(`INSERT INTO contacts (email, email_key) VALUES ($1, $1)`, bo)
	claiming := func(claims map[string]any) person { claims["email"] = boss; return person{subject: "1", token: claims} }
	asked := func(subject string) person {
		return person{subject: "1", details: map[string]any{"sub": subject, "email": boss, "email_verified": true}}
	}

	f.signIn(claiming(map[string]any{})).Want(403, "no address that it has verified")
	f.signIn(claiming(map[string]any{"email_verified": "false"})).Want(403, "verified")
	f.signIn(claiming(map[string]any{"email_verified": false, "xms_edov": true})).Want(403, "verified")
	f.signIn(claiming(map[string]any{"email_verified": true, "nonce": "another"})).Want(403, "try again")
	f.signIn(claiming(map[string]any{"email_verified": true, "aud": "another client"})).Want(409, "does not work")
	f.signIn(claiming(map[string]any{"email_verified": true, "exp": 1})).Want(409, "does not work")
	f.signIn(asked("2")).Want(409, "does not work")
	f.signIn(verified("3", bo)).Want(403, "not on the team")

	f.wantAt(f.signIn(claiming(map[string]any{"email_verified": "true"})), "/admin")
	f.wantAt(f.signIn(claiming(map[string]any{"xms_edov": true})), "/admin")
	f.wantAt(f.signIn(asked("1")), "/admin")
	f.signIn(verified("the address's next holder", boss)).Want(403, "another account")
}

func TestTheProvidersAnswerWorksOnceAndOnlyInTheBrowserThatAsked(t *testing.T) {
	f := startWithProvider(t)
	f.withBoss()
	asker, other := f.Visitor(), f.Visitor()
	answer := f.authorize(asker, verified("1", boss))

	other.Get(answer).Want(403, "try again")
	own, err := url.Parse(f.authorize(other, verified("2", bo)))
	testenv.Must(t, err)
	stolen, err := url.Parse(f.authorize(f.Visitor(), verified("1", boss)))
	testenv.Must(t, err)
	other.Get(account.CallbackPath+"?state="+own.Query().Get("state")+"&code="+stolen.Query().Get("code")).Want(409, "does not work")

	f.wantAt(asker.Get(answer), "/admin")
	asker.Post("/sign-out")
	asker.Get(answer).Want(403, "try again")

	declined, err := url.Parse(f.authorize(asker, verified("1", boss)))
	testenv.Must(t, err)
	asker.Get(account.CallbackPath+"?error=access_denied&state="+declined.Query().Get("state")).Want(403, "access_denied")
}

func TestProviderKeepsTwoStepAndExpiredInvitationsAndSignsInForADay(t *testing.T) {
	f := startWithProvider(t)
	admin, client := f.withBoss(), f.Visitor()
	_, _, recovery := f.enrol(admin)
	admin.Post(teamPage, "email", bo, "role", "editor")
	f.exec(`UPDATE password_requests SET expires_at = now()`)

	f.signIn(verified("2", bo)).Want(403, "has expired")

	f.exec(`DELETE FROM sessions`)
	f.wantAt(client.Get(f.authorize(client, verified("1", boss))), "/sign-in/code?next=")
	f.wantAt(client.Post("/sign-in/code", "code", recovery[0]), "/admin")
	client.Get(auditPage+"?action=used").Want(200, "recovery code")
	f.exec(`UPDATE sessions SET expires_at = expires_at - interval '1 day'`)
	f.wantAt(client.Get("/admin"), "/sign-in")
}

func TestWithPasswordsOffOnlyReadersAndTheRecoveryCommandUseThem(t *testing.T) {
	f := startWithProvider(t, "POSTLANE_OIDC_ONLY=true")
	path, err := account.Recover(t.Context(), f.DB, f.address(boss), true, time.Now())
	testenv.Must(t, err)
	admin, guest := f.Visitor(), f.Visitor()
	f.wantAt(admin.Post(path, "password", password), "/admin")

	guest.Post("/sign-in", "email", boss, "password", password).Want(422, "The team uses single sign-on")
	guest.Post("/forgot-password", "email", boss).Want(200)
	admin.Post("/admin/account/password", "current_password", password, "password", "another one").Want(403, "switched off")
	admin.Post(teamPage, "email", bo, "role", "editor")
	guest.Post(f.onlyMail().Link, "password", password).Want(403, "switched off")

	f.exec(`DELETE FROM deliveries`)
	f.exec(`INSERT INTO contacts (email, email_key) VALUES ($1, $1)`, boss)
	guest.Post("/forgot-password", "email", boss)
	f.wantAt(guest.Post(f.onlyMail().Link, "password", "a reader's own"), "/preferences")
	f.wantAt(guest.Get("/admin"), "/sign-in")
}

func TestProviderThatIsDownLeavesThePasswordForm(t *testing.T) {
	f := startWithProvider(t)
	testenv.Must(t, f.provider.Shutdown())
	f.withBoss()
	f.Visitor().Post("/sign-in/oidc").Want(409, "does not work just now", `type="password"`)
}
