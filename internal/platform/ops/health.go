package ops

import (
	"context"
	"io"
	"net/http"
	"sync/atomic"
	"time"
)

// Health answers the health URLs from the moment a program starts, and passes
// every other request on once the program is up.
type Health struct{ up atomic.Pointer[Up] }

// Up is a program that has started. Each check returns what is wrong, in words
// that anyone may read, or "" if nothing is.
type Up struct {
	Ready   func(context.Context) string // Can this program take work?
	Sending func(context.Context) string // Is mail leaving?
	Site    http.Handler                 // It may be nil.
}

// Open says that the program is up.
func (h *Health) Open(up Up) { h.up.Store(&up) }

// Routes serves /healthz, /readyz and /healthz/sending under a path prefix.
func (h *Health) Routes(mux *http.ServeMux, prefix string) {
	mux.HandleFunc("GET "+prefix+"/healthz", func(w http.ResponseWriter, _ *http.Request) { answer(w, "") })
	mux.HandleFunc("GET "+prefix+"/readyz", h.check(func(up *Up, ctx context.Context) string { return up.Ready(ctx) }))
	mux.HandleFunc("GET "+prefix+"/healthz/sending", h.check(func(up *Up, ctx context.Context) string { return up.Sending(ctx) }))
}

const starting = "starting"

// ServeHTTP passes a request to the site.
func (h *Health) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	if up := h.up.Load(); up != nil {
		up.Site.ServeHTTP(w, r)
		return
	}
	answer(w, starting)
}

func (h *Health) check(fault func(*Up, context.Context) string) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		up := h.up.Load()
		if up == nil {
			answer(w, starting)
			return
		}
		ctx, cancel := context.WithTimeout(r.Context(), 3*time.Second)
		defer cancel()
		answer(w, fault(up, ctx))
	}
}

func answer(w http.ResponseWriter, fault string) {
	w.Header().Set("Cache-Control", "no-store")
	if fault != "" {
		http.Error(w, fault, http.StatusServiceUnavailable)
		return
	}
	_, _ = io.WriteString(w, "ok\n")
}
