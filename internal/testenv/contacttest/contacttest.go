// Package contacttest sets up contacts, lists and segments for tests.
package contacttest

import (
	"strings"
	"testing"

	"github.com/jackc/pgx/v5/pgxpool"

	"postlane/internal/access/staff"
	"postlane/internal/audience/contact"
	"postlane/internal/audience/history"
	"postlane/internal/audience/segment"
	"postlane/internal/audience/suppression"
	"postlane/internal/platform/email"
	"postlane/internal/testenv"
	"postlane/internal/testenv/expect"
)

// Fixture is a database of its own. Its people go by the local part of an
// address at example.org.
type Fixture struct {
	*testing.T
	DB *pgxpool.Pool
}

// New also marks the test as parallel.
func New(t *testing.T) Fixture {
	t.Helper()
	t.Parallel()
	return Fixture{t, testenv.DB(t)}
}

// Address returns the address of a name.
func Address(name string) email.Address { return expect.OK(email.Parse(name + "@example.org")) }

// List makes a list.
func (f Fixture) List(name string) int64 {
	return expect.OK(contact.CreateList(f.Context(), f.DB, contact.ListSettings{Name: name})).ID
}

// Add makes a contact who is subscribed to the lists.
func (f Fixture) Add(name string, profile contact.Profile, listIDs ...int64) int64 {
	return expect.OK(contact.Create(f.Context(), f.DB, Address(name), profile, listIDs, history.Cause{Source: history.ByStaff})).ID
}

// Get returns a contact.
func (f Fixture) Get(name string) contact.Contact {
	return expect.OK(contact.ByAddress(f.Context(), f.DB, Address(name)))
}

// Leave unsubscribes a contact, as their link would.
func (f Fixture) Leave(name string, listIDs ...int64) {
	expect.OK(contact.Unsubscribe(f.Context(), f.DB, f.Get(name).ID, listIDs, history.Cause{Source: history.ByLink}))
}

// Suppress puts an address on the suppression list.
func (f Fixture) Suppress(name string, reason suppression.Reason) {
	expect.OK(suppression.Add(f.Context(), f.DB, reason, "", Address(name)))
}

// ImportRows returns the outcome of each row.
func (f Fixture) ImportRows(listID int64, rows ...contact.Row) (outcomes []contact.Outcome) {
	for _, result := range expect.OK(contact.Import(f.Context(), f.DB, listID, history.Cause{Source: history.ByImport, Detail: "people.csv"}, rows)) {
		outcomes = append(outcomes, result.Outcome)
	}
	return outcomes
}

// Segment makes a segment of those who meet all the conditions.
func (f Fixture) Segment(conditions ...segment.Condition) int64 {
	return expect.OK(segment.Create(f.Context(), f.DB, "Segment", segment.Rule{Match: segment.All, Conditions: conditions})).ID
}

// Recipients walks an audience in small pages.
func (f Fixture) Recipients(audience segment.Audience) string {
	const size = 8
	var names []string
	for after := int64(0); ; {
		page := expect.OK(segment.Recipients(f.Context(), f.DB, audience, after, size))
		for _, recipient := range page {
			names, after = append(names, strings.TrimSuffix(recipient.Email, "@example.org")), recipient.ID
		}
		if len(page) < size {
			return strings.Join(names, " ")
		}
	}
}

// WantStatus checks a contact's status on a list.
func (f Fixture) WantStatus(name string, listID int64, want contact.Status) {
	f.Helper()
	if got := f.Get(name).StatusOn(listID); got != want {
		f.Errorf("%s is %s on list %d, want %s", name, got, listID, want)
	}
}

// WantProblem checks an error's id.
func (f Fixture) WantProblem(err error, id string) {
	f.Helper()
	expect.Problem(f, err, id)
}

// Found pages through a search, and returns the local parts.
func (f Fixture) Found(filter contact.Filter, sort contact.Sort, size int) (names []string) {
	for after := int64(0); ; {
		page := expect.OK(contact.Search(f.Context(), f.DB, filter, sort, after, size))
		for _, c := range page.Contacts {
			name, _, _ := strings.Cut(c.Email, "@")
			names, after = append(names, name), c.ID
		}
		if !page.More {
			if page.Total != int64(len(names)) {
				f.Errorf("a page gives the total %d, want %d", page.Total, len(names))
			}
			return names
		}
	}
}

// Export returns the CSV file of those whom a filter takes.
func (f Fixture) Export(filter contact.Filter) string {
	var file strings.Builder
	testenv.Must(f, contact.Export(f.Context(), f.DB, staff.Operator(), &file, filter))
	return file.String()
}
