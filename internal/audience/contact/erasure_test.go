package contact_test

import (
	"testing"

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
