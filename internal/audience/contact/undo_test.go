package contact_test

import (
	"testing"

	"postlane/internal/access/staff"
	"postlane/internal/audience/contact"
	"postlane/internal/audience/history"
	"postlane/internal/audience/segment"
	"postlane/internal/audience/suppression"
	"postlane/internal/testenv"
)

// bulk changes the lists of all whom a filter takes.
func (f fixture) bulk(filter contact.Filter, kind history.ActionKind, listID int64) (changed, actionID int64) {
	f.Helper()
	changed, actionID, err := contact.Bulk{Filter: filter, Consent: byStaff}.Do(f.Context(), f.DB, staff.Operator(), contact.BulkChange{Kind: contact.BulkKind(kind), ListID: listID})
	testenv.Must(f, err)
	return changed, actionID
}

func (f fixture) importAction(listID int64, rows ...contact.Row) (actionID int64) {
	actionID = must(history.BeginAction(f.Context(), f.DB, history.Import, "List", "people.csv", false))
	must(contact.Import(f.Context(), f.DB, listID, history.Cause{Source: history.ByImport, ActionID: actionID}, rows))
	return actionID
}

func (f fixture) undo(actionID int64) error {
	_, _, err := contact.Undo(f.Context(), f.DB, must(history.GetAction(f.Context(), f.DB, actionID)), staff.Operator())
	return err
}

func (f fixture) subscribers(listID int64) string {
	return f.Recipients(segment.Audience{ListIDs: ids(listID)})
}

func TestUndoingABulkActionSparesWhatReadersDid(t *testing.T) {
	for _, kind := range []history.ActionKind{history.Unsubscribe, history.Remove} {
		t.Run(string(kind), func(t *testing.T) {
			f := newFixture(t)
			news, offers := f.List("News"), f.List("Offers")
			for _, name := range []string{"stays", "before", "link", "everything", "other-list"} {
				f.Add(name, contact.Profile{}, news, offers)
			}
			f.Leave("before", news)
			_, action := f.bulk(contact.Filter{}, kind, news)
			byLink := history.Cause{Source: history.ByLink}
			wantAll(t, "lists left", must(segment.Leave(f.Context(), f.DB, f.Get("link").ID, segment.Audience{ListIDs: ids(news)}, byLink)), news)
			must(contact.UnsubscribeAll(f.Context(), f.DB, f.Get("everything").ID, byLink))
			must(contact.Subscribe(f.Context(), f.DB, f.Get("everything").ID, ids(offers), history.Cause{Source: history.ByPreferences}))
			testenv.Must(t, contact.Delete(f.Context(), f.DB, staff.Operator(), f.Get("other-list").ID))

			testenv.Must(t, f.undo(action))

			want(t, "news", f.subscribers(news), "stays")
			want(t, "offers", f.subscribers(offers), "stays before link everything")
			f.WantProblem(f.undo(action), "history.cannot_undo")
		})
	}
}

func TestUndoingAnImport(t *testing.T) {
	f := newFixture(t)
	news, offers := f.List("News"), f.List("Offers")
	rows := []contact.Row{{Email: address("new")}, {Email: address("confirms")}, {Email: address("again")}, {Email: address("bounced"), Status: contact.Bounced}}
	f.Add("bounced", contact.Profile{}, news, offers)
	for _, name := range []string{"silenced", "agrees", "twice"} {
		f.Add(name, contact.Profile{}, news, offers)
		rows = append(rows, contact.Row{Email: address(name), Status: contact.Unsubscribed, Suppress: suppression.Unsubscribed})
	}
	wrong := f.importAction(news, rows...)
	want(t, "offers after the import", f.subscribers(offers), "")
	must(contact.Join(f.Context(), f.DB, address("confirms"), contact.Profile{}, ids(news), history.Cause{Source: history.ByConfirmation}))
	must(contact.UnsubscribeAll(f.Context(), f.DB, f.Get("agrees").ID, history.Cause{Source: history.ByPreferences}))
	later := f.importAction(news, rows[2], rows[6])

	testenv.Must(t, f.undo(wrong))
	want(t, "news", f.subscribers(news), "bounced silenced confirms again")
	want(t, "offers", f.subscribers(offers), "bounced silenced")
	want(t, "someone whom only the import knew", f.Get("new").Status, contact.Unlisted)

	testenv.Must(t, f.undo(later))
	want(t, "news after both", f.subscribers(news), "bounced silenced twice confirms")
}

func TestAnActionCanBeUndoneForAWeek(t *testing.T) {
	f := newFixture(t)
	news := f.List("News")
	old, recent := f.importAction(news, contact.Row{Email: address("old")}), f.importAction(news, contact.Row{Email: address("recent")})
	must(f.DB.Exec(f.Context(), `UPDATE status_actions SET created_at = now() - CASE id WHEN $1 THEN interval '169 h' ELSE '167 h' END`, old))

	f.WantProblem(f.undo(old), "history.cannot_undo")
	testenv.Must(t, f.undo(recent))

	want(t, "recipients", f.subscribers(news), "old")
	_, err := contact.Import(f.Context(), f.DB, news, history.Cause{Source: history.ByImport, ActionID: recent}, []contact.Row{{Email: address("late")}})
	f.WantProblem(err, "history.undone_meanwhile")
}

func TestMovingAndAddingCarryEachStatus(t *testing.T) {
	f := newFixture(t)
	old, other, moved, added := f.List("Old"), f.List("Other"), f.List("Moved"), f.List("Added")
	f.Add("stays", contact.Profile{}, old)
	f.Add("left", contact.Profile{}, old, other)
	f.Add("pending", contact.Profile{}, other)
	f.Leave("left", old)
	f.ImportRows(old, contact.Row{Email: address("pending"), Status: contact.Unconfirmed})

	f.bulk(contact.Filter{ListID: old}, history.Add, added)
	changed, move := f.bulk(contact.Filter{ListID: old}, history.Move, moved)

	want(t, "moved", changed, 3)
	want(t, "the list added to", f.subscribers(added), "stays")
	want(t, "the list moved to", must(contact.GetList(f.Context(), f.DB, moved)).Counts, contact.Counts{Subscribed: 1, Unconfirmed: 1, Unsubscribed: 1})
	want(t, "the old list", must(contact.GetList(f.Context(), f.DB, old)).Counts, contact.Counts{Unsubscribed: 1})
	testenv.Must(t, f.undo(move))
	want(t, "the old list again", must(contact.GetList(f.Context(), f.DB, old)).Counts, contact.Counts{Subscribed: 1, Unconfirmed: 1, Unsubscribed: 1})
	want(t, "the other again", must(contact.GetList(f.Context(), f.DB, moved)).Counts, contact.Counts{})
}
