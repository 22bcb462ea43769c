package contact_test

import (
	"slices"
	"testing"

	"postlane/internal/audience/contact"
	"postlane/internal/audience/history"
	"postlane/internal/testenv/contacttest"
)

var (
	byStaff = history.Cause{Source: history.ByStaff}
	address = contacttest.Address
)

type fixture struct{ contacttest.Fixture }

func newFixture(t *testing.T) fixture {
	t.Helper()
	return fixture{contacttest.New(t)}
}

// must panics, which both a test and a property report as a failure.
func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func want[T comparable](tb testing.TB, what string, got, want T) {
	tb.Helper()
	if got != want {
		tb.Errorf("%s: got %+v, want %+v", what, got, want)
	}
}

func wantAll[T comparable](tb testing.TB, what string, got []T, want ...T) {
	tb.Helper()
	if !slices.Equal(got, want) {
		tb.Errorf("%s: got %+v, want %+v", what, got, want)
	}
}

func ids(values ...int64) []int64 { return values }

var vip = contact.Profile{Tags: []string{"vip"}}
