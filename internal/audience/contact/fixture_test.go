package contact_test

import (
	"context"
	"slices"
	"strings"
	"testing"

	"github.com/jackc/pgx/v5/pgxpool"

	"postlane/internal/audience/contact"
	"postlane/internal/audience/history"
	"postlane/internal/audience/suppression"
	"postlane/internal/platform/email"
	"postlane/internal/platform/problem"
	"postlane/internal/testenv"
)

var byStaff = history.Cause{Source: history.ByStaff}

// fixture is a database of its own. Its people go by the local part of an
// address at example.org.
type fixture struct {
	*testing.T
	ctx context.Context
	db  *pgxpool.Pool
}

func newFixture(t *testing.T) fixture {
	t.Helper()
	t.Parallel()
	return fixture{t, t.Context(), testenv.DB(t)}
}

// must panics, which both a test and a property report as a failure.
func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func address(name string) email.Address { return must(email.Parse(name + "@example.org")) }

func (f fixture) list(name string) int64 {
	return must(contact.CreateList(f.ctx, f.db, contact.ListSettings{Name: name})).ID
}

func (f fixture) add(name string, profile contact.Profile, listIDs ...int64) int64 {
	return must(contact.Create(f.ctx, f.db, address(name), profile, listIDs, byStaff)).ID
}

func (f fixture) get(name string) contact.Contact {
	return must(contact.ByAddress(f.ctx, f.db, address(name)))
}

func (f fixture) leave(name string, listIDs ...int64) {
	must(contact.Unsubscribe(f.ctx, f.db, f.get(name).ID, listIDs, history.Cause{Source: history.ByLink}))
}

func (f fixture) suppress(name string, reason suppression.Reason) {
	must(suppression.Add(f.ctx, f.db, reason, "", address(name)))
}

func (f fixture) importRows(listID int64, rows ...contact.Row) (outcomes []contact.Outcome) {
	for _, result := range must(contact.Import(f.ctx, f.db, listID, history.Cause{Source: history.ByImport, Detail: "people.csv"}, rows)) {
		outcomes = append(outcomes, result.Outcome)
	}
	return outcomes
}

func (f fixture) segment(conditions ...contact.Condition) int64 {
	return must(contact.CreateSegment(f.ctx, f.db, "Segment", contact.Rule{Match: contact.All, Conditions: conditions})).ID
}

// recipients walks an audience in small pages.
func (f fixture) recipients(audience contact.Audience) string {
	const size = 8
	var names []string
	for after := int64(0); ; {
		page := must(contact.Recipients(f.ctx, f.db, audience, after, size))
		for _, recipient := range page {
			names, after = append(names, strings.TrimSuffix(recipient.Email, "@example.org")), recipient.ID
		}
		if len(page) < size {
			return strings.Join(names, " ")
		}
	}
}

func (f fixture) wantStatus(name string, listID int64, want contact.Status) {
	f.Helper()
	if got := f.get(name).StatusOn(listID); got != want {
		f.Errorf("%s is %s on list %d, want %s", name, got, listID, want)
	}
}

func (f fixture) wantProblem(err error, id string) {
	f.Helper()
	if got, ok := problem.As(err); !ok || got.ID != id {
		f.Errorf("got the error %v, want %s", err, id)
	}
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
