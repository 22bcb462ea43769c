package api

import (
	"context"
	"fmt"
	"net/http"
	"net/url"
	"slices"
	"strings"

	"github.com/danielgtaylor/huma/v2"
	"github.com/danielgtaylor/huma/v2/adapters/humachi"

	"postlane/internal/access/staff"
	"postlane/internal/audience/history"
	"postlane/internal/platform/locale"
	"postlane/internal/platform/problem"
)

// caller is who makes a request.
type caller struct {
	key            staff.Key
	operation      string
	acceptLanguage string
	memory         int64 // What the call takes.
}

type callerKey struct{}

func callerOf(ctx context.Context) caller {
	c, _ := ctx.Value(callerKey{}).(caller)
	return c
}

func (c caller) lang() locale.Lang { return locale.Match(c.acceptLanguage) }

func (c caller) consent() history.Cause {
	return history.Cause{Source: history.ByAPI, Detail: c.key.Name}
}

// admit lets in a key with one of the scopes, before any of the body is read.
// The call then waits for its memory, unless it reads the body itself and waits there.
func (s *server) admit(c call, scopes []staff.Scope) func(huma.Context, func(huma.Context)) {
	return func(hc huma.Context, next func(huma.Context)) {
		r, w := humachi.Unwrap(hc)
		key, err := s.keyOf(r)
		if err == nil && !slices.ContainsFunc(scopes, key.Allows) {
			err = problem.Forbidden("api.lacks_scope", "Scope", string(scopes[0]))
		}
		if err == nil {
			err = checkQuery(r.URL.RawQuery)
		}
		hc = huma.WithValue(hc, callerKey{}, caller{key, hc.Operation().OperationID, r.Header.Get("Accept-Language"), c.memory()})
		if err == nil && c.Takes == nil {
			err = receiveJSON(hc)
		}
		if err != nil {
			writeProblem(w, s.explain(hc.Context(), err))
			return
		}
		next(hc)
	}
}

// checkQuery refuses a filter that would be dropped in silence: without it, a
// search for one contact finds them all. Others may be empty, as the first cursor is.
func checkQuery(query string) error {
	if query == "" {
		return nil
	}
	parameters, err := url.ParseQuery(query)
	if err != nil {
		return problem.Invalid("", "api.bad_query")
	}
	for name, values := range parameters {
		switch {
		case len(values) > 1:
			return problem.Invalid("", "api.repeated_parameter", "Name", fmt.Sprintf("%.100q", name))
		case values[0] == "" && (name == "email" || name == "external_id"):
			return problem.Invalid("", "api.empty_parameter", "Name", name)
		}
	}
	return nil
}

func (s *server) keyOf(r *http.Request) (staff.Key, error) {
	scheme, secret, _ := strings.Cut(r.Header.Get("Authorization"), " ")
	if !strings.EqualFold(scheme, "Bearer") {
		return staff.Key{}, staff.ErrUnknownKey
	}
	return s.Keys.Check(r.Context(), strings.TrimSpace(secret))
}
