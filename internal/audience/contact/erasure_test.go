package contact_test

import (
	"testing"

	"postlane/internal/access/staff"
	"postlane/internal/audience/contact"
	"postlane/internal/testenv"
)

func TestTheUpgradeRemembersDeletedContactsThatTheLedgerKnows(t *testing.T) {
	t.Parallel()
	pool := testenv.Upgraded(t, 13, `
		INSERT INTO contacts (email, email_key) VALUES ('ana@example.org', 'ana@example.org');
		INSERT INTO deliveries (contact_id, priority, kind, address) VALUES (7, 2, 'message', 'old@example.org'), (7, 2, 'message', 'Ana@example.org')`)

	_, holderID, err := contact.Deleted(t.Context(), pool, 7)

	testenv.Must(t, err)
	want(t, "who has the address now", holderID, 1)
}

func TestADeletedContactLeadsToWhoeverHasTheirAddressNow(t *testing.T) {
	f := newFixture(t)
	ana, bo := f.Add("ana", contact.Profile{}), f.Add("bo", contact.Profile{})
	wantHolder := func(when string, id int64) {
		t.Helper()
		_, holderID, err := contact.Deleted(t.Context(), f.DB, ana)
		testenv.Must(t, err)
		want(t, "the holder "+when, holderID, id)
	}
	testenv.Must(t, contact.Delete(t.Context(), f.DB, staff.Operator(), ana))
	wantHolder("after the deletion", 0)

	must(contact.ChangeAddress(t.Context(), f.DB, bo, byStaff, address("ANA")))
	wantHolder("once another has taken the address", bo)
	must(contact.ChangeAddress(t.Context(), f.DB, bo, byStaff, address("bo")))
	wantHolder("once they have left it", 0)

	again := f.Add("ana", contact.Profile{})
	wantHolder("after her return", again)
	testenv.Must(t, contact.Delete(t.Context(), f.DB, staff.Operator(), again))
	wantHolder("after a second deletion", 0)
}
