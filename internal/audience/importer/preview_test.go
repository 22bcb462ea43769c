package importer_test

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"
	"time"

	"postlane/internal/access/staff"
	"postlane/internal/audience/contact"
	"postlane/internal/audience/field"
	"postlane/internal/audience/importer"
	"postlane/internal/audience/suppression"
	"postlane/internal/testenv"
)

func (f fixture) preview(name, content string) importer.Import {
	f.Helper()
	previewed, err := importer.Preview(f.Context(), f.db, importer.Target{ListID: f.list}, name, strings.NewReader(content))
	testenv.Must(f, err)
	return previewed
}

func (f fixture) start(previewed importer.Import) importer.Import {
	f.Helper()
	revised, err := importer.Revise(f.Context(), f.db, previewed)
	testenv.Must(f, err)
	_, err = importer.Start(f.Context(), f.db, staff.Operator(), revised)
	testenv.Must(f, err)
	return f.finish(revised.ID)
}

func (f fixture) counts() contact.Counts {
	list, err := contact.GetList(f.Context(), f.db, f.list)
	testenv.Must(f, err)
	return list.Counts
}

func TestThePreviewsOutcomeIsWhatTheImportDoes(t *testing.T) {
	t.Parallel()
	f, random := newFixture(t), rand.New(rand.NewPCG(1, 2))
	file := func(rows, people int) string {
		statuses := []string{"", "", "", "", "subscribed", "subscribed", "unconfirmed", "unconfirmed", "unsubscribed", "bounced", "maybe"}
		lines := []string{"email,status"}
		for i := range rows {
			lines = append(lines, fmt.Sprintf("p%d@example.org,%s", i%people, statuses[random.IntN(len(statuses))]))
		}
		return strings.Join(lines, "\n")
	}
	f.wantDone(file(500, 500))
	before := f.counts()

	// Each person has three or four rows, in several batches.
	previewed := f.preview("list.csv", file(2*contact.BatchSize+500, 1300))
	if f.counts() != before {
		t.Error("the preview changed the list")
	}
	done, outcome := f.start(previewed), previewed.Findings.Outcome

	of := func(a, b importer.Category) int64 { return outcome.Categories[a].People + outcome.Categories[b].People }
	want := contact.Counts{Subscribed: outcome.Mailed(), Unconfirmed: of(importer.MarkedUnconfirmed, importer.KeptUnconfirmed),
		Unsubscribed: of(importer.MarkedUnsubscribed, importer.KeptUnsubscribed), Bounced: of(importer.MarkedBounced, importer.KeptBounced)}
	if f.counts() != want || done.Rejected != outcome.Rejected || done.Repeated != outcome.Repeated {
		t.Errorf("the list has %+v after %+v, and the preview said %+v", f.counts(), done.Counts, outcome)
	}
	subscribed := before.Subscribed + outcome.Joining
	for _, change := range outcome.Changes {
		subscribed += map[contact.Status]int64{change.From: -change.People, change.To: change.People}[contact.Subscribed]
	}
	if subscribed != want.Subscribed {
		t.Errorf("the changes %+v lead to %d subscribers, not %d", outcome.Changes, subscribed, want.Subscribed)
	}
}

func TestALargeFileIsPreviewedInTheBackground(t *testing.T) {
	t.Parallel()
	f := newFixture(t)
	previewed := f.preview("list.csv", "email,note\n"+strings.Repeat("ana@example.org,"+strings.Repeat("x", 3000)+"\n", 400))
	if _, err := importer.Start(t.Context(), f.db, staff.Operator(), previewed); err == nil || previewed.HasDryRun {
		t.Fatalf("it could start before its outcome was known: %v", err)
	}

	for _, want := range []bool{true, false} {
		if found, err := importer.DryRunNext(t.Context(), f.db, time.Now().Add(time.Hour)); found != want || err != nil {
			t.Fatalf("the job found work: %v, %v", found, err)
		}
	}

	if got := f.get(previewed.ID); got.Question() != nil || got.Findings.Outcome.Mailed() != 1 {
		t.Errorf("it asks %v, with %+v", got.Question(), got.Findings)
	}
}

func TestMendedRowsAreReadAsTheirImportWas(t *testing.T) {
	m := newMailing(t)
	previewed := m.preview("club.csv", "email,Gone,Plan,Paid\nana@example.org,,gold,04/03/2026\n"+
		"bo(at)example.org,x,gold,\ncy(at)example.org,,lapsed,\ndi(at)example.org,,gold,02/06/2026\n")
	previewed.Plan[0].Columns[1].Use = importer.OptOut
	previewed.Plan[0].Columns[2].Statuses = map[string]contact.Status{"lapsed": contact.Unsubscribed}
	previewed.Choices.Formats = map[string]field.Format{"paid": {Spelling: field.DayFirst}}
	rejected := m.rejected(m.start(previewed))

	done := m.finish(m.submitWith("rejected-rows.csv", strings.ReplaceAll(rejected, "(at)", "@"), importer.Choices{}))

	m.wantMailed("", "ana di")
	m.wantMailed("paid after 2026-04-01", "di")
	if fields := m.contact("bo@example.org").Fields; len(fields) != 1 || len(done.Warnings) > 0 {
		t.Errorf("Bo has the fields %v, and the warnings are %v", fields, done.Warnings)
	}
}

func TestImportingAnExportChangesNothing(t *testing.T) {
	m := newMailing(t)
	m.wantDone("ana@example.org\nblocked@example.org\nangry@example.org")
	_, err := contact.Join(t.Context(), m.db, m.address("unlisted@example.org"), contact.Profile{}, nil, byStaff)
	testenv.Must(t, err)
	for address, reason := range map[string]suppression.Reason{"blocked@example.org": suppression.Manual, "angry@example.org": suppression.Complained} {
		_, err = suppression.AddBy(t.Context(), m.db, byStaff, reason, "", m.address(address))
		testenv.Must(t, err)
	}
	all := m.export(contact.Filter{})
	m.wantRows("contact_events", 6)

	m.wantDone(m.export(contact.Filter{ListID: m.list}))
	m.wantDone(all)

	m.wantRows("contact_events", 6)
	testenv.Must(t, suppression.Remove(t.Context(), m.db, staff.Operator(), byStaff, m.address("blocked@example.org"), suppression.Manual))
	m.wantDone(all)
	m.wantMailed("", "ana blocked")

	elsewhere := newFixture(t)
	elsewhere.wantDone(all)
	if got := elsewhere.counts().Subscribed; got != 1 {
		t.Errorf("another Postlane has %d subscribers", got)
	}
}

func TestOnlyAStatusOrTheAdminConfirmsSomeone(t *testing.T) {
	m := newMailing(t)
	m.wantDone("email,status\nana@example.org,\nwaits@example.org,pending\nasked@example.org,pending\nsaid@example.org,pending")

	m.run("waits@example.org", importer.Counts{Rows: 1, Updated: 1, KeptOut: 1})
	m.wantDone("email,status\nsaid@example.org,subscribed")
	previewed := m.preview("list.csv", "asked@example.org")
	previewed.Plan[0].Confirms = true
	m.start(previewed)

	m.wantMailed("", "ana asked said")
}

func TestListmonksLeaversLeaveOnlyTheirList(t *testing.T) {
	m := newMailing(t)
	const file = "uuid,email,name,attributes,status\n1,left@example.org,,{},enabled\n2,blocked@example.org,,{},blocklisted"
	m.wantDone("left@example.org\nblocked@example.org")
	offers := m.onNewList("Offers")

	offers.finish(offers.submitWith("unsubscribed.csv", file, importer.Choices{}))

	m.wantMailed("", "left")
	if got := offers.counts(); got != (contact.Counts{Unsubscribed: 2}) {
		t.Errorf("the list that they left has %+v", got)
	}
}

func TestAnExportedFieldStaysAFieldWhateverItsName(t *testing.T) {
	m := newMailing(t)
	previewed := m.preview("dinner.csv", "email,Abgemeldet\nana@example.org,ja")
	previewed.Plan[0].Columns[1].Use = importer.Field
	m.start(previewed)

	m.wantDone(m.export(contact.Filter{}))

	m.wantMailed("", "ana")
}
