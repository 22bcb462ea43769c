package page

import (
	"net/http"
	"net/netip"
	"strings"

	"github.com/go-chi/chi/v5/middleware"
)

const (
	framablePolicy = "default-src 'self'; img-src 'self' data:; object-src 'none'; base-uri 'none'"
	pagePolicy     = framablePolicy + "; form-action 'self'; frame-ancestors 'none'"
)

// A mail keeps its styles and images, and the editor may reach into it, but it has no
// script and no form.
const mailPolicy = "sandbox allow-same-origin allow-popups allow-popups-to-escape-sandbox; default-src 'none'; " +
	"style-src 'unsafe-inline' https:; img-src * data:; font-src * data:; base-uri 'none'; form-action 'none'; frame-ancestors 'self'"

// AllowMailContent lets a page draw a mail, with its inline styles and its
// images from anywhere. Scripts stay limited to the site's own.
func (r *Request) AllowMailContent() {
	r.W.Header().Set("Content-Security-Policy", strings.Replace(pagePolicy, "img-src 'self'", "style-src 'self' 'unsafe-inline'; img-src *", 1))
}

func (s *Site) secureHeaders(next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		header := w.Header()
		header.Set("Content-Security-Policy", pagePolicy)
		header.Set("X-Content-Type-Options", "nosniff")
		header.Set("Referrer-Policy", "same-origin") // Paths hold secret tokens.
		header.Set("Cache-Control", "no-store")
		if s.isHTTPS() {
			header.Set("Strict-Transport-Security", "max-age=31536000")
		}
		next.ServeHTTP(w, r)
	})
}

func (s *Site) isHTTPS() bool { return s.base.Scheme == "https" }

// clientAddress believes X-Forwarded-For only from the given proxies.
func clientAddress(proxies []netip.Prefix) func(http.Handler) http.Handler {
	if len(proxies) == 0 {
		return middleware.ClientIPFromRemoteAddr
	}
	trusted := make([]string, len(proxies))
	for i, proxy := range proxies {
		trusted[i] = proxy.String()
	}
	// The peer stays the client when a proxy names nobody beyond the proxies.
	return func(next http.Handler) http.Handler {
		return middleware.ClientIPFromRemoteAddr(middleware.ClientIPFromXFF(trusted...)(next))
	}
}
