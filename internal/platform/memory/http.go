package memory

import (
	"context"
	"io"
	"net/http"
	"time"
)

const (
	requestPatience = 10 * time.Second
	retryAfter      = "5" // Seconds.
	// An answer up to this size waits for its client in memory.
	smallAnswer = 256 << 10
)

// Handler gives each request a share, which starts empty. What a handler writes
// while it holds memory is sent once it has given that back.
func (b *Budget) Handler(next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		ctx := b.Begin(r.Context(), requestPatience)
		a := &answer{ResponseWriter: w, ctx: ctx, unsent: spool{limit: smallAnswer}}
		defer a.unsent.close()
		defer Release(ctx) // After a panic too.
		next.ServeHTTP(a, r.WithContext(ctx))
		Release(ctx)
		if a.failed {
			panic(http.ErrAbortHandler) // Half an answer must not pass for a whole one.
		}
		_, _ = io.Copy(w, a.unsent.reader()) // The client may have left.
	})
}

type answer struct {
	http.ResponseWriter
	ctx    context.Context
	unsent spool
	failed bool
}

func (a *answer) WriteHeader(status int) {
	if status == http.StatusServiceUnavailable {
		a.Header().Set("Retry-After", retryAfter)
	}
	a.ResponseWriter.WriteHeader(status)
}

func (a *answer) Write(p []byte) (int, error) {
	if a.unsent.size == 0 && !holdsShare(a.ctx) {
		return a.ResponseWriter.Write(p)
	}
	n, err := a.unsent.Write(p)
	a.failed = a.failed || err != nil
	return n, err
}

// Unwrap lets http.ResponseController set deadlines.
func (a *answer) Unwrap() http.ResponseWriter { return a.ResponseWriter }
