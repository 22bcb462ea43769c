package main

import (
	"net/http"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/go-chi/chi/v5"
	"github.com/jackc/pgx/v5/pgxpool"

	"postlane/internal/access/staff"
	"postlane/internal/platform/db"
	"postlane/internal/platform/ops"
	"postlane/internal/platform/startup"
	"postlane/internal/testenv"
	"postlane/internal/testenv/site"
)

// openRoutes need neither a member nor an API key. A new one is added here on purpose.
var openRoutes = regexp.MustCompile(`^/($|(` + strings.Join([]string{
	"static", "uploads", "setup", "sign-in", "sign-out", "forgot-password", "reset-password", "invitation",
	"subscribe", "forms", "confirm", "unsubscribe", "preferences", "my-data", "view", "archive", "c", "o",
	"robots", "sitemap", "api/docs", "api/v1/openapi",
}, "|") + `)($|[/.]))`)

var (
	ownAccount   = regexp.MustCompile(`^/admin/account($|/)`)
	adminsOnly   = regexp.MustCompile(`^/admin/settings/(brand|system-mails|sending|bounces|webhooks|api-keys|team|audit)($|/)`)
	exports      = regexp.MustCompile(`export|\.csv$`)
	readingPosts = regexp.MustCompile(`/(preview|count)$`)
	parameter    = regexp.MustCompile(`\{(?:[^{}]|\{\d+\})*\}|\*`)
)

// floor is the least role that docs/team.md promises for a route, whatever it
// was registered with.
func floor(r route) staff.Role {
	switch {
	case adminsOnly.MatchString(r.pattern):
		return staff.Admin
	case ownAccount.MatchString(r.pattern), readingPosts.MatchString(r.pattern):
		return staff.Viewer
	case r.method != http.MethodGet, exports.MatchString(r.pattern):
		return staff.Editor
	}
	return staff.Viewer
}

type route struct{ method, pattern string }

// ask names a row that does not exist, so that a request that is let in destroys nothing.
func (r route) ask(client *site.Client) site.Response {
	path := strings.Replace(r.pattern, "/notifications/{provider}", "/notifications/ses", 1)
	return client.Do(r.method, parameter.ReplaceAllString(path, "999999"), "", nil)
}

// wired serves the whole app, and returns its routes.
func wired(t *testing.T) (*app, *site.Site, []route) {
	t.Helper()
	s := site.New(t)
	a, routes := wire(t, s)
	return a, s, routes
}

func wire(t *testing.T, s *site.Site) (*app, []route) {
	t.Helper()
	a, err := newApp(&startup.Program{
		Config: s.Config, Log: s.Log, Health: &ops.Health{}, Metrics: ops.NewMetrics(),
		DB: s.DB, Sending: s.DB, Listener: db.NewListener(s.DB, s.Log), Signer: testenv.Signer(), Links: s.Links,
	})
	testenv.Must(t, err)
	s.Public = a.site
	var routes []route
	testenv.Must(t, chi.Walk(a.site.Router, func(method, pattern string, _ http.Handler, _ ...func(http.Handler) http.Handler) error {
		routes = append(routes, route{method, pattern})
		return nil
	}))
	if !slices.Contains(routes, route{http.MethodPost, "/admin/settings/team"}) {
		t.Fatalf("the walk found only %v", routes)
	}
	return a, routes
}

func TestEveryRouteEnforcesItsRole(t *testing.T) {
	a, s, routes := wired(t)
	_, err := s.DB.Exec(t.Context(), `INSERT INTO contacts (email, email_key) VALUES ('ana@example.org', 'ana@example.org')`)
	testenv.Must(t, err)
	outsiders := []*site.Client{s.Visitor(), s.AsContact(1), withEveryScope(t, s)}
	members := []*site.Client{s.As(staff.Viewer), s.As(staff.Editor), s.As(staff.Admin)}
	forged := s.As(staff.Admin)
	forged.Header.Set("Sec-Fetch-Site", "cross-site")

	for _, r := range routes {
		switch least := a.admin.LeastRole(r.method, r.pattern); {
		case strings.HasPrefix(r.pattern, "/admin"):
			if !least.Includes(floor(r)) {
				t.Errorf("%v is registered for %q, want at least %s", r, least, floor(r))
			}
			checkAdminRoute(t, r, least, outsiders, members)
			if r.method != http.MethodGet {
				r.ask(forged).Want(http.StatusForbidden, "another site")
			}
		case openRoutes.MatchString(r.pattern):
		default: // It takes a key or a provider's credentials, and no session stands for those.
			if status := r.ask(members[2]).Status; status != http.StatusUnauthorized {
				t.Errorf("%v answers %d without credentials", r, status)
			}
		}
	}
}

func checkAdminRoute(t *testing.T, r route, least staff.Role, outsiders, members []*site.Client) {
	t.Helper()
	for _, outsider := range outsiders {
		if answer := r.ask(outsider); !strings.HasPrefix(answer.Path, "/sign-in") {
			t.Errorf("%v answers %d to someone who is not on the team", r, answer.Status)
		}
	}
	for _, client := range members {
		answer, role := r.ask(client), client.Member.Role
		refused := answer.Status == http.StatusForbidden && answer.Has("This needs the role")
		if refused == role.Includes(least) || answer.Status >= 500 || strings.HasPrefix(answer.Path, "/sign-in") {
			t.Errorf("%v, for %s and above, answers %d at %s to %s", r, least, answer.Status, answer.Path, role)
		}
	}
}

func TestEveryPageOpensInFrenchAndWritesNothing(t *testing.T) {
	s := site.New(t)
	admin := s.As(staff.Admin)
	admin.Header.Set("Accept-Language", "fr")
	readOnly := s.DB.Config()
	readOnly.ConnConfig.RuntimeParams["default_transaction_read_only"] = "on"
	readOnly.ConnConfig.ValidateConnect, readOnly.PrepareConn = nil, nil // They would turn such a session away.
	var err error
	s.DB, err = pgxpool.NewWithConfig(t.Context(), readOnly)
	testenv.Must(t, err)
	t.Cleanup(s.DB.Close)
	_, routes := wire(t, s)
	for _, r := range routes {
		if r.method != http.MethodGet || strings.HasPrefix(r.pattern, "/api") {
			continue
		}
		if answer := r.ask(admin); answer.Status >= 500 || answer.Has(`<html lang="en">`) {
			t.Errorf("%v answers %d, or in English", r, answer.Status)
		}
	}
}
