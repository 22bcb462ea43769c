package signup_test

import (
	"testing"
	"time"

	"postlane/internal/audience/contact"
	"postlane/internal/audience/signup"
	"postlane/internal/testenv"
)

func TestALinkMailedUnderSchema13StillConfirms(t *testing.T) {
	pool := testenv.Upgraded(t, 13, `
		INSERT INTO lists (name, public) VALUES ('News', true), ('Offers', true), ('Events', true);
		INSERT INTO confirmations (purpose, email, email_key, first_name, last_name, language, list_ids, ip, network, created_at, expires_at)
		VALUES ('subscribe', 'ana@example.org', 'ana@example.org', 'Ana', '', 'fr', '{1,3}', '', '', now(), now() + '1 day');
		INSERT INTO confirmation_links VALUES (sha256('SECRET'), 1)`)

	offer, err := signup.Confirm(t.Context(), pool, "SECRET", 0, "192.0.2.7", time.Now())

	testenv.Must(t, err)
	if ana := offer.Contact; ana.FirstName != "Ana" || ana.Language != "fr" || len(offer.Receiving()) != 2 || ana.StatusOn(2) != contact.Unlisted {
		t.Errorf("she is %+v", ana)
	}
}
