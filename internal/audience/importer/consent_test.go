package importer_test

import (
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"postlane/internal/access/staff"
	"postlane/internal/audience/contact"
	"postlane/internal/audience/history"
	"postlane/internal/audience/segment"
	"postlane/internal/audience/suppression"
	"postlane/internal/platform/problem"
	"postlane/internal/testenv"
)

// person is what a reader has said, whatever Postlane has stored of it.
type person struct {
	name      string
	addresses []string // the last is theirs now
	left      map[int64]bool
	leftAll   bool // everything, or the last list that they got
	// staffSaid is true once a bulk action may have unsubscribed them for good.
	staffSaid bool
}

// world does random things to an audience, as staff and as readers.
type world struct {
	fixture
	random  *rand.Rand
	lists   []int64
	people  []*person
	exports map[int64][]string // by list, with 0 for all contacts
	actions []int64
	steps   []string
}

var byStaff = history.Cause{Source: history.ByStaff}

func pick[T any](w *world, values ...T) T { return values[w.random.IntN(len(values))] }

// someone is one of the latest people: the earlier ones have mostly left.
func (w *world) someone() *person { return pick(w, w.people[len(w.people)-4:]...) }

// stored returns the person's contact, whose ID is 0 if they have none.
func (w *world) stored(p *person) contact.Contact {
	c, err := contact.ByAddress(w.Context(), w.db, w.address(p.addresses[len(p.addresses)-1]))
	w.must(err)
	return c
}

// must lets refusals pass, such as that of a contact who is not there.
func (w *world) must(err error) {
	w.Helper()
	if _, isRefusal := problem.As(err); !isRefusal {
		testenv.Must(w, err)
	}
}

func (w *world) importInto(listID int64, file string) {
	w.list = listID
	w.actions = append(w.actions, w.finish(w.submit(file)).ActionID)
}

func (w *world) bulk(filter contact.Filter, kind history.ActionKind, listID int64) (actionID int64) {
	_, actionID, err := contact.Bulk{Filter: filter, Consent: byStaff}.Do(w.Context(), w.db, staff.Operator(), contact.BulkChange{Kind: contact.BulkKind(kind), ListID: listID})
	w.must(err)
	return actionID
}

func (w *world) undo(actionID int64) {
	if action, err := history.GetAction(w.Context(), w.db, actionID); err == nil {
		_, _, err = contact.Undo(w.Context(), w.db, action, staff.Operator())
		w.must(err)
	}
}

// statuses gives everybody's status on every list, by their contact's id.
func (w *world) statuses() map[[2]int64]contact.Status {
	page, err := contact.Search(w.Context(), w.db, contact.Filter{}, contact.Oldest, 0, 1000)
	testenv.Must(w, err)
	all := map[[2]int64]contact.Status{}
	for _, c := range page.Contacts {
		for _, listID := range c.ListIDs() {
			all[[2]int64{c.ID, listID}] = c.StatusOn(listID)
		}
	}
	return all
}

func (w *world) changesNoStatus(what string, do func()) {
	before := w.statuses()
	if do(); !maps.Equal(before, w.statuses()) {
		w.fail("%s changed a status from\n%v to\n%v", what, before, w.statuses())
	}
}

func (w *world) fail(format string, args ...any) {
	w.Fatalf("%s, after\n%s", fmt.Sprintf(format, args...), strings.Join(w.steps, "\n"))
}

func (w *world) step() {
	ctx, p, list, other := w.Context(), w.someone(), pick(w, w.lists...), pick(w, w.lists...)
	c := w.stored(p)
	act := pick(w, "import", "import", "import", "import", "export", "import an export", "round trip", "correct", "edit", "delete", "delete list",
		"add", "move", "remove", "unsubscribe", "unsubscribe and undo", "undo", "undo", "block", "lift", "leave", "leave", "leave all")
	w.steps = append(w.steps, fmt.Sprint(act, " ", p.name, " (#", c.ID, ") ", list, " ", other))
	var err error
	switch act {
	case "import":
		status := pick(w, "", "", "subscribed", "unconfirmed")
		file := "email,status\n" + pick(w, p.addresses...) + "," + status + "\n" + pick(w, w.someone().addresses...) + "," + status
		w.steps = append(w.steps, fmt.Sprintf("  %q", file))
		w.importInto(list, file)
	case "export":
		from := pick(w, 0, list)
		w.exports[from] = append(w.exports[from], w.export(contact.Filter{ListID: from}))
	case "import an export":
		if exports := slices.Concat(w.exports[0], w.exports[list]); len(exports) > 0 {
			w.importInto(list, pick(w, exports...))
		}
	case "round trip":
		w.changesNoStatus(act, func() { w.importInto(list, w.export(contact.Filter{ListID: list})) })
	case "correct":
		// A block is of a mailbox, and stays behind.
		if address := fmt.Sprint(p.name, "-", w.random.IntN(3), "@example.org"); c.ID != 0 && len(w.blocks(p)) == 0 && !w.isTaken(address) {
			w.changesNoStatus(act, func() { _, err = contact.ChangeAddress(ctx, w.db, c.ID, byStaff, w.address(address)) })
			p.addresses = append(p.addresses, address)
		}
	case "edit":
		w.changesNoStatus(act, func() {
			_, err = contact.Update(ctx, w.db, c.ID, byStaff, func(p *contact.Profile) { p.LastName += "x" })
		})
	case "delete":
		err = contact.Delete(ctx, w.db, staff.Operator(), c.ID)
		if !p.leftAll && len(p.left) == 0 { // Their addresses are strangers to each other from now on.
			p.addresses = p.addresses[len(p.addresses)-1:]
			p.name += "x"
		}
	case "delete list":
		err = contact.DeleteList(ctx, w.db, list, byStaff)
		w.lists[slices.Index(w.lists, list)] = w.onNewList(fmt.Sprint("List ", len(w.steps))).list
	case "add", "move", "remove":
		w.actions = append(w.actions, w.bulk(contact.Filter{ListID: other}, history.ActionKind(act), list))
	case "unsubscribe":
		w.actions, p.staffSaid = append(w.actions, w.bulk(contact.Filter{IDs: []int64{c.ID}}, history.Unsubscribe, list)), true
	case "unsubscribe and undo":
		w.changesNoStatus(act, func() { w.undo(w.bulk(contact.Filter{}, history.Unsubscribe, list)) })
	case "undo":
		action := pick(w, w.actions[max(0, len(w.actions)-5):]...)
		w.steps = append(w.steps, fmt.Sprint("  of action ", action))
		w.undo(action)
	case "block":
		_, err = suppression.AddBy(ctx, w.db, byStaff, suppression.Manual, "", w.address(p.addresses[len(p.addresses)-1]))
	case "lift":
		err = suppression.Remove(ctx, w.db, staff.Operator(), byStaff, w.address(p.addresses[len(p.addresses)-1]), suppression.Manual)
	case "leave":
		var left []int64
		if c.ID != 0 && (c.StatusOn(list) != contact.Unlisted || c.Status == contact.Unlisted) {
			left, err = segment.Leave(ctx, w.db, c.ID, segment.Audience{ListIDs: []int64{list}}, history.Cause{Source: history.ByLink})
			p.left[list] = p.left[list] || len(left) > 0
			p.leftAll = p.leftAll || c.Status == contact.Unlisted && len(left) == 0 ||
				len(left) > 0 && !p.staffSaid && c.Suppression == "" && w.stored(p).Status == contact.Unsubscribed
		}
	case "leave all":
		_, err = contact.UnsubscribeAll(ctx, w.db, c.ID, history.Cause{Source: history.ByPreferences})
		p.leftAll = p.leftAll || err == nil
	}
	w.must(err)
	maps.DeleteFunc(p.left, func(_ int64, hasLeft bool) bool { return !hasLeft })
}

func (w *world) isTaken(address string) bool {
	_, err := contact.ByAddress(w.Context(), w.db, w.address(address))
	return err == nil
}

func (w *world) blocks(p *person) []suppression.Entry {
	entries, err := suppression.Search(w.Context(), w.db, suppression.Filter{Reason: suppression.Manual, Text: p.name + "-"}, 0, 9)
	testenv.Must(w, err)
	return entries
}

func (w *world) check() {
	page, err := contact.Search(w.Context(), w.db, contact.Filter{}, contact.Oldest, 0, 1000)
	testenv.Must(w, err)
	for _, p := range w.people {
		for _, c := range page.Contacts {
			if !slices.Contains(p.addresses, c.Email) {
				continue
			}
			isInnocent := !p.leftAll && len(p.left) == 0 && !p.staffSaid && c.Suppression != suppression.Manual
			for _, list := range w.lists {
				switch status := c.StatusOn(list); {
				case status == contact.Subscribed && (p.leftAll || p.left[list]):
					w.fail("%s has left, and is subscribed to list %d", c.Email, list)
				case status == contact.Unsubscribed && isInnocent:
					w.fail("%s has not left, and is unsubscribed from list %d", c.Email, list)
				}
			}
		}
	}
}

func TestNoSequenceSubscribesALeaverOrUnsubscribesAnybodyElse(t *testing.T) {
	const seeds, steps, stepsPerPerson = 3, 120, 6
	for seed := range uint64(seeds) {
		t.Run(fmt.Sprint("seed ", seed), func(t *testing.T) {
			t.Parallel()
			w := &world{fixture: newFixture(t), random: rand.New(rand.NewPCG(seed, 12)), exports: map[int64][]string{}, actions: []int64{0}}
			w.lists = []int64{w.list, w.onNewList("Offers").list, w.onNewList("Events").list}
			for step := range steps {
				for len(w.people) < 4+step/stepsPerPerson {
					name := fmt.Sprint("p", len(w.people))
					w.people = append(w.people, &person{name: name, addresses: []string{name + "-0@example.org"}, left: map[int64]bool{}})
				}
				w.step()
				w.check()
			}
		})
	}
}
