package contact_test

import (
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"testing"

	"golang.org/x/sync/errgroup"

	"postlane/internal/access/staff"
	"postlane/internal/audience/contact"
	"postlane/internal/audience/field"
	"postlane/internal/audience/history"
	"postlane/internal/audience/suppression"
	"postlane/internal/platform/db"
	"postlane/internal/platform/problem"
	"postlane/internal/testenv"
)

func pick[T any](random *rand.Rand, values ...T) T { return values[random.IntN(len(values))] }

// changeSomething makes one of the changes that can move a count, among so few
// people that concurrent changes meet.
func (f fixture) changeSomething(random *rand.Rand, listIDs []int64) error {
	someone := func() string { return fmt.Sprint("p", random.IntN(30)) }
	listID, name := pick(random, listIDs...), someone()
	known, _ := contact.ByAddress(f.Context(), f.DB, address(name))
	bulk := contact.Bulk{Filter: contact.Filter{Text: name}, Consent: byStaff}
	var err error
	switch random.IntN(14) {
	case 0, 1, 2:
		rows := make([]contact.Row, 8)
		for i := range rows {
			rows[i] = contact.Row{Email: address(someone()), Status: pick(random, append(contact.Statuses(), make([]contact.Status, 20)...)...)}
			rows[i].Fields = map[string]string{pick(random, "orders", "note"): pick(random, "1", "20", "many")}
		}
		_, err = contact.Import(f.Context(), f.DB, listID, history.Cause{Source: history.ByImport}, rows)
	case 3, 4, 5:
		source := pick(random, history.ByConfirmation, history.ByPreferences, history.ByForm)
		_, err = contact.Join(f.Context(), f.DB, address(name), contact.Profile{}, ids(listID), history.Cause{Source: source})
	case 6:
		_, err = contact.Unsubscribe(f.Context(), f.DB, known.ID, ids(listID), byStaff)
	case 7:
		_, err = suppression.Add(f.Context(), f.DB, pick(random, suppression.Bounced, suppression.Complained), "", address(name))
	case 8:
		err = suppression.Remove(f.Context(), f.DB, staff.Operator(), history.Cause{Source: history.ByStaff}, address(name), "")
	case 9:
		err = pick(random, deleteContact, contact.Erase)(f.Context(), f.DB, known.ID)
	case 10:
		_, err = contact.ChangeAddress(f.Context(), f.DB, known.ID, byStaff, address(someone()))
	case 11:
		_, err = contact.UnsubscribeAll(f.Context(), f.DB, known.ID, byStaff)
	default:
		_, _, err = bulk.Do(f.Context(), f.DB, staff.Operator(), contact.BulkChange{Kind: contact.BulkKind(pick(random, history.Add, history.Remove)), ListID: listID})
	}
	if _, refused := problem.As(err); refused {
		return nil
	}
	return err
}

func TestCountsStayRightUnderConcurrentChanges(t *testing.T) {
	f := newFixture(t)
	listIDs := ids(f.List("A"), f.List("B"), f.List("C"), f.List("Doomed"))
	testenv.Must(t, contact.CreateField(f.Context(), f.DB, staff.Operator(), "orders", field.Number))
	testenv.Must(t, contact.CreateField(f.Context(), f.DB, staff.Operator(), "note", field.Text))
	var workers errgroup.Group
	for seed := range uint64(6) {
		workers.Go(func() (err error) {
			random := rand.New(rand.NewPCG(seed, 0))
			for step := range 70 {
				if seed == 0 && step == 40 {
					err = errors.Join(err, contact.DeleteList(f.Context(), f.DB, listIDs[3], byStaff))
				}
				err = errors.Join(err, f.changeSomething(random, listIDs))
			}
			return err
		})
	}
	testenv.Must(t, workers.Wait())

	everyone := must(contact.Search(f.Context(), f.DB, contact.Filter{}, contact.Oldest, 0, 100)).Contacts
	if len(everyone) < 10 {
		t.Fatalf("only %d contacts are left to count", len(everyone))
	}
	for _, c := range everyone {
		reasons := must(suppression.Lookup(f.Context(), f.DB, address(c.Email[:len(c.Email)-len("@example.org")])))[0]
		want(t, c.Email+"'s suppression", c.Suppression, suppression.Gravest(reasons))
		want(t, c.Email+" on the deleted list", c.StatusOn(listIDs[3]), contact.Unlisted)
	}
	for _, list := range append(must(contact.Lists(f.Context(), f.DB)), contact.List{Counts: must(contact.Totals(f.Context(), f.DB))}) {
		for _, status := range contact.Statuses() {
			var members int64
			for _, c := range everyone {
				if list.ID == 0 && c.Status == status || list.ID != 0 && c.StatusOn(list.ID) == status {
					members++
				}
			}
			what := fmt.Sprint("list ", list.ID, ", ", status)
			want(t, what+", counted", list.Counts.Of(status), members)
			page := must(contact.Search(f.Context(), f.DB, contact.Filter{ListID: list.ID, Status: status}, contact.Oldest, 0, 100))
			want(t, what+", found", int64(len(page.Contacts)), members)
		}
	}
	f.wantFieldCounts(everyone)
	var strays int
	testenv.Must(t, f.DB.QueryRow(f.Context(), `
		SELECT (SELECT count(*) FROM subscriptions) - (SELECT sum(contacts) FROM list_counts WHERE list_id <> 0)`).Scan(&strays))
	want(t, "subscriptions of nobody", strays, 0)
}

func (f fixture) wantFieldCounts(everyone []contact.Contact) {
	f.Helper()
	for _, counted := range must(contact.CountValues(f.Context(), f.DB, must(contact.Fields(f.Context(), f.DB))...)) {
		found := contact.FieldCount{Field: counted.Field}
		for _, c := range everyone {
			if c.Fields[counted.Name] != "" {
				found.Values++
			}
			if counted.Type == field.Number && c.Fields[counted.Name] == "many" {
				found.Misfits++
			}
		}
		want(f.T, "the counts of "+counted.Name, counted, found)
	}
}

func deleteContact(ctx context.Context, q db.Querier, id int64) error {
	return contact.Delete(ctx, q, staff.Operator(), id)
}
