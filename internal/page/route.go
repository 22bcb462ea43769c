package page

import (
	"errors"
	"fmt"
	"net/http"
	"runtime/debug"
	"time"

	"postlane/internal/platform/memory"
	"postlane/internal/platform/problem"
)

// Handler answers a request, or returns why it cannot.
type Handler func(r *Request) error

// Option changes the guards of one route.
type Option func(*route)

type route struct {
	site        *Site
	handler     Handler
	maxBody     int64
	memory      int64
	crossOrigin bool
	framable    bool
	forTeam     bool
	streamed    bool
	limiter     *Limiter
	guard       func(Handler) Handler
}

const defaultMaxBody = 1 << 20

// MaxBody sets the largest body in bytes, in place of 1 MB. A route that takes
// more than that is Heavy.
func MaxBody(size int64) Option {
	return func(rt *route) {
		if rt.maxBody = size; size > defaultMaxBody {
			Heavy(rt)
		}
	}
}

// Heavy is the Option for a route that loads, compiles or renders a mail.
func Heavy(rt *route) { rt.memory = max(rt.memory, memory.Heavy) }

// Light is the Option for a route that takes next to no memory, and must not wait for any.
func Light(rt *route) { rt.memory = memory.Light }

// Memory sets the bytes that a request takes, where neither Light, Heavy nor
// the default of memory.Ordinary fits.
func Memory(bytes int64) Option { return func(rt *route) { rt.memory = bytes } }

// PerMinute limits the requests of one client to one web process. Routes that
// are given the same Option share the count.
func PerMinute(requests int) Option {
	limiter := NewLimiter(requests, time.Minute)
	return func(rt *route) { rt.limiter = limiter }
}

// Guard wraps the handler and the reading of the body, which it can thus refuse unread.
func Guard(guard func(Handler) Handler) Option { return func(rt *route) { rt.guard = guard } }

// CrossOrigin is the Option that lets other sites post. It suits only routes
// that take no authority from a cookie.
func CrossOrigin(rt *route) { rt.crossOrigin = true }

// Framable is the Option that lets other sites show a page in a frame, and its
// form lead on to them. It too suits only routes that take no authority from a cookie.
func Framable(rt *route) { rt.framable = true }

// Streamed is the Option that leaves the body for the handler to read.
func Streamed(rt *route) { rt.streamed = true }

func (s *Site) route(handler Handler, options ...Option) *route {
	rt := &route{
		site: s, handler: handler, maxBody: defaultMaxBody, memory: memory.Ordinary,
		guard: func(next Handler) Handler { return next },
	}
	for _, option := range options {
		option(rt)
	}
	return rt
}

func (rt *route) ServeHTTP(w http.ResponseWriter, request *http.Request) {
	r := rt.site.newRequest(w, request, rt.forTeam)
	if rt.framable {
		w.Header().Set("Content-Security-Policy", framablePolicy)
	}
	if err := rt.admit(r); err != nil {
		r.fail(err)
	}
}

func (rt *route) admit(r *Request) (err error) {
	defer func() {
		cause := recover()
		if abort, ok := cause.(error); ok && errors.Is(abort, http.ErrAbortHandler) {
			panic(abort)
		}
		if cause != nil {
			err = fmt.Errorf("panic: %v\n%s", cause, debug.Stack())
		}
	}()
	if err := r.findBrand(); err != nil {
		return err
	}
	if !rt.crossOrigin && rt.site.origins.Check(r.Request) != nil {
		return problem.Forbidden("page.cross_origin")
	}
	if rt.limiter != nil && !rt.limiter.Allow(r.ClientNetwork(), time.Now()) {
		r.W.Header().Set("Retry-After", "60")
		return problem.TooMany("page.too_many")
	}
	return rt.guard(rt.run)(r)
}

func (rt *route) run(r *Request) error {
	if r.ContentLength > rt.maxBody {
		return &http.MaxBytesError{Limit: rt.maxBody}
	}
	if err := r.receive(rt.maxBody, rt.memory); err != nil {
		return err
	}
	if r.Method == http.MethodPost && !rt.streamed {
		if err := r.parseForm(rt.maxBody); err != nil {
			return err
		}
		if files := r.MultipartForm; files != nil {
			defer func() { _ = files.RemoveAll() }()
		}
	}
	if !r.holdsOnlyText() {
		return problem.Invalid("", "page.not_text")
	}
	return rt.handler(r)
}
