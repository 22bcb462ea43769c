// Package tokens is an OAuth token endpoint on loopback.
package tokens

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"net/url"
	"slices"
	"sync"
	"testing"

	"postlane/internal/platform/config"
)

// Server gives its one client the access tokens "access-1", "access-2" and so on.
// With each it renews the refresh token, as Microsoft does.
type Server struct {
	Client config.OAuth

	mu     sync.Mutex
	grants []url.Values
}

// Start runs an endpoint until the test ends.
func Start(tb testing.TB) *Server {
	tb.Helper()
	s := &Server{Client: config.OAuth{ClientID: "postlane", ClientSecret: "client-secret", Scopes: []string{"mail"}}}
	server := httptest.NewServer(s)
	tb.Cleanup(server.Close)
	s.Client.TokenURL = server.URL
	return s
}

// Grants returns the forms of the requests that were granted.
func (s *Server) Grants() []url.Values {
	s.mu.Lock()
	defer s.mu.Unlock()
	return slices.Clone(s.grants)
}

func (s *Server) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	s.mu.Lock()
	defer s.mu.Unlock()
	w.Header().Set("Content-Type", "application/json")
	if r.PostFormValue("client_id") != s.Client.ClientID || r.PostFormValue("client_secret") != s.Client.ClientSecret {
		w.WriteHeader(http.StatusUnauthorized)
		w.Write([]byte(`{"error": "invalid_client", "error_description": "The secret has expired."}`))
		return
	}
	s.grants = append(s.grants, r.PostForm)
	w.Write(fmt.Appendf(nil, `{"access_token": "access-%d", "refresh_token": "refresh-%[1]d", "expires_in": 3600}`, len(s.grants)))
}
