// Package expect has the checks that tests share. It starts no service, so the
// tests of any package can import it.
package expect

import (
	"slices"
	"strings"

	"postlane/internal/platform/problem"
)

// T is a testing.TB or a rapid.T.
type T interface {
	Helper()
	Errorf(format string, args ...any)
}

// OK returns the result of a call that must succeed, and panics if it failed.
func OK[V any](value V, err error) V {
	if err != nil {
		panic(err)
	}
	return value
}

// Equal checks a value.
func Equal[V comparable](t T, what string, got, want V) {
	t.Helper()
	if got != want {
		t.Errorf("%s:\n got %+v\nwant %+v", what, got, want)
	}
}

// Items checks the items of a slice, in order.
func Items[V comparable](t T, what string, got []V, want ...V) {
	t.Helper()
	if !slices.Equal(got, want) {
		t.Errorf("%s:\n got %+v\nwant %+v", what, got, want)
	}
}

// Contains checks that a text has all of the parts.
func Contains(t T, text string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if !strings.Contains(text, part) {
			t.Errorf("%q is missing from\n%s", part, text)
		}
	}
}

// Lacks checks that a text has none of the parts.
func Lacks(t T, text string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if strings.Contains(text, part) {
			t.Errorf("%q should not be in\n%s", part, text)
		}
	}
}

// Problem checks that an error is the problem with this id.
func Problem(t T, err error, id string) {
	t.Helper()
	if p, ok := problem.As(err); !ok || p.ID != id {
		t.Errorf("got the error %v, want %s", err, id)
	}
}
