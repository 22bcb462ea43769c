// Package page serves HTML: routing under the base path, the guards that every
// request passes, forms, rendering and errors. A Handler reads its Request,
// calls a feature, and returns an answer or an error; a problem is shown to the
// user, and any other error is logged.
//
// Paths in code and templates never include the base path or a brand's.
package page

import (
	"context"
	"fmt"
	"log/slog"
	"net/http"
	"net/url"
	"strings"
	"sync/atomic"

	"github.com/go-chi/chi/v5"
	"github.com/go-chi/chi/v5/middleware"

	"postlane/internal/platform/config"
	"postlane/internal/platform/db"
	links "postlane/internal/platform/link"
	"postlane/internal/platform/problem"
	"postlane/internal/writing/content"
)

// Site is everything that the web program serves over HTTP.
type Site struct {
	// Router takes handlers that are not pages, such as the API.
	Router *chi.Mux

	base      *url.URL
	db        db.Querier
	log       *slog.Logger
	origins   *http.CrossOriginProtection
	assets    assets
	templates templates
	branding  *db.Shared[*content.Branding]
	resultKey atomic.Pointer[[]byte] // Nil until it is needed.
	branded   map[string]bool        // The first segments of the paths that each brand has.
}

// New returns a Site that serves only its assets so far.
func New(cfg config.Config, q db.Querier, log *slog.Logger) (*Site, error) {
	s := &Site{Router: chi.NewRouter(), base: cfg.BaseURL, db: q, log: log, origins: http.NewCrossOriginProtection()}
	s.templates.idle, s.branded = map[string][]*renderer{}, map[string]bool{}
	library := content.NewLibrary(links.New(cfg.BaseURL, nil)) // Pages take no signed links from it.
	s.branding = db.NewShared(func(ctx context.Context) (*content.Branding, error) { return library.Current(ctx, q) })
	// A proxy may rewrite the Host header, which Origin is otherwise compared to.
	err := s.origins.AddTrustedOrigin(s.base.Scheme + "://" + s.base.Host)
	if err != nil {
		return nil, fmt.Errorf("trust the base URL: %w", err)
	}
	if s.assets, err = loadAssets(); err != nil {
		return nil, err
	}
	s.Router.Use(s.secureHeaders, clientAddress(cfg.TrustedProxies), middleware.GetHead)
	s.Router.NotFound(s.route(s.notFound).ServeHTTP)
	s.Router.MethodNotAllowed(s.route(s.wrongMethod).ServeHTTP)
	s.Router.Get("/static/{version}/*", s.assets.serve)
	s.Router.Get("/static/brand/{color:[0-9a-f]{6}}.css", serveBrandColor)
	return s, nil
}

// Get serves a page, for HEAD too.
func (s *Site) Get(path string, handler Handler, options ...Option) {
	s.Router.Method(http.MethodGet, path, s.route(handler, options...))
}

// Post serves the target of a form.
func (s *Site) Post(path string, handler Handler, options ...Option) {
	s.Router.Method(http.MethodPost, path, s.route(handler, options...))
}

// ServeHTTP routes a request whose path starts with the base path.
func (s *Site) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	switch base := s.base.Path; {
	case base != "" && r.URL.Path == base:
		http.Redirect(w, r, s.Path("/"), http.StatusFound)
	case base != "" && !strings.HasPrefix(r.URL.Path, base+"/"):
		http.NotFound(w, r)
	default:
		http.StripPrefix(base, http.HandlerFunc(s.enterBrand)).ServeHTTP(w, r)
	}
}

// Path puts the base path before a path that starts with "/".
func (s *Site) Path(path string) string { return s.base.EscapedPath() + path }

// notFound forgives a trailing slash, which people type.
func (s *Site) notFound(r *Request) error {
	trimmed := strings.TrimRight(r.URL.EscapedPath(), "/")
	if r.Method == http.MethodGet && trimmed != r.URL.EscapedPath() && serves(s.Router, r.Method, trimmed) {
		return r.Redirect(withQuery(trimmed, r.URL.Query()))
	}
	return problem.NotFound("page.not_found")
}

// wrongMethod is mostly met by opening the address of a form's answer again.
func (s *Site) wrongMethod(r *Request) error {
	AllowMethods(r.W, s.Router, r.URL.EscapedPath())
	r.showFailure(http.StatusMethodNotAllowed, failureView{Title: r.T("page.refused_title"), Message: r.T("page.wrong_method")})
	return nil
}

// AllowMethods names the methods that a path takes, as an answer of 405 must
// (RFC 9110, section 15.5.6).
func AllowMethods(w http.ResponseWriter, router chi.Routes, path string) {
	for _, method := range []string{http.MethodGet, http.MethodPost, http.MethodPut, http.MethodPatch, http.MethodDelete} {
		if serves(router, method, path) {
			w.Header().Add("Allow", method)
		}
	}
}

func serves(router chi.Routes, method, path string) bool {
	return router.Match(chi.NewRouteContext(), method, path)
}
