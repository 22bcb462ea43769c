package signin_test

import (
	"fmt"
	"net/http"
	"path"
	"slices"
	"strings"
	"testing"
	"time"

	"postlane/internal/access/staff"
	"postlane/internal/audience/suppression"
	"postlane/internal/sending/delivery"
	"postlane/internal/testenv"
)

func TestResetLinkWorksOnceAndEndsOtherSignIns(t *testing.T) {
	f := start(t)
	earlier, visitor := f.withBoss(), f.Visitor()
	visitor.Post("/forgot-password", "email", boss).Want(200, "Check your inbox")
	mail, repeated := f.onlyMail(), f.onlyMail()
	if mail.Priority != delivery.PriorityReset || mail.Link == "" || mail.Link == repeated.Link || mail.ExpiresAt.IsZero() {
		t.Fatalf("mail = %+v, and again %+v", mail, repeated)
	}
	var inClear bool
	testenv.Must(t, f.DB.QueryRow(t.Context(), `SELECT bool_or(position($1::bytea IN hash) > 0) FROM password_links`, []byte(path.Base(mail.Link))).Scan(&inClear))
	if inClear {
		t.Error("the link is stored in clear")
	}

	scanner := f.Visitor()
	scanner.Do(http.MethodHead, mail.Link, "", nil).Want(200)
	scanner.Get(mail.Link).Want(200, boss)
	scanner.Get(repeated.Link).Want(200, boss)
	visitor.Post(mail.Link, "password", "short").Want(422, "8 to 256")
	f.wantAt(earlier.Get("/admin"), "/admin")

	f.wantAt(visitor.Post(mail.Link, "password", "a new password"), "/admin").Want(200, "Your password is set.")
	f.wantAt(earlier.Get("/admin"), "/sign-in")
	for _, link := range []string{mail.Link, repeated.Link} {
		f.Visitor().Post(link, "password", "yet another one").Want(404, "has been used", "Send me a link")
	}
	f.wantAt(earlier.Post("/sign-in", "email", boss, "password", "a new password"), "/admin")
	if late := f.onlyMail(); late.Skip != delivery.Expired {
		t.Errorf("a used reset would be sent again: %+v", late)
	}
}

func TestResetLinkExpires(t *testing.T) {
	f := start(t)
	f.withBoss().Post("/forgot-password", "email", boss)
	secret := path.Base(f.onlyMail().Link)
	if _, err := f.accounts.ReadLink(t.Context(), secret, time.Now().Add(50*time.Minute)); err != nil {
		t.Errorf("after 50 minutes: %v", err)
	}
	if _, err := f.accounts.UseLink(t.Context(), secret, password, staff.Profile{}, time.Now().Add(61*time.Minute)); err == nil {
		t.Error("the link works after 61 minutes")
	}
}

func TestResetAnswersAlikeForKnownUnknownAndLimitedAddresses(t *testing.T) {
	f := start(t)
	f.withBoss()
	unknown := f.Visitor().Post("/forgot-password", "email", "nobody@example.com").Want(200)
	for range 29 {
		known := f.Visitor().Post("/forgot-password", "email", boss).Want(200)
		if known.Body != unknown.Body || len(known.Header) != len(unknown.Header) {
			t.Fatalf("the answers differ:\n%v\n%v", known, unknown)
		}
	}
	if mails := f.mails(); len(mails) != 3 {
		t.Errorf("%d mails to one address, want 3", len(mails))
	}
}

func TestOneClientGetsThirtyResetsAMinute(t *testing.T) {
	f := start(t)
	f.exec(`INSERT INTO contacts (email, email_key) SELECT e, e FROM generate_series(0, 30) n, concat('r', n, '@example.org') e`)
	visitor := f.Visitor()
	for i := range 30 {
		visitor.Header.Set("X-Forwarded-For", fmt.Sprint("192.0.2.", i)) // From no proxy of ours.
		visitor.Post("/forgot-password", "email", fmt.Sprintf("r%d@example.org", i)).Want(200)
	}
	if refused := visitor.Post("/forgot-password", "email", "r30@example.org").Want(429); refused.Header.Get("Retry-After") == "" {
		t.Error("no Retry-After")
	}
	if mails := f.mails(); len(mails) != 30 {
		t.Errorf("%d mails, want 30", len(mails))
	}
}

func TestFloodFromManyClientsLeavesAReaderHerReset(t *testing.T) {
	f := start(t, "POSTLANE_TRUSTED_PROXIES=127.0.0.1/32", "POSTLANE_RATE=200/day")
	f.exec(`INSERT INTO contacts (email, email_key) SELECT e, e FROM generate_series(0, 60) n, concat('r', n, '@example.org') e`)
	visitor := f.Visitor()
	for i := range 61 { // Twenty from each of three clients, then the reader's one.
		visitor.Header.Set("X-Forwarded-For", fmt.Sprint("192.0.2.", i/20))
		visitor.Post("/forgot-password", "email", fmt.Sprintf("r%d@example.org", i)).Want(200)
	}
	// The busy share, three for each further client while it looks like a person, and hers.
	mails := f.mails()
	if len(mails) != 10+3+3+1 || !slices.ContainsFunc(mails, func(m sentMail) bool { return m.To == "r60@example.org" }) {
		t.Errorf("%d mails: %+v", len(mails), mails)
	}
}

func TestContactSetsAPasswordAndReachesOnlyHerPreferences(t *testing.T) {
	f := start(t)
	const ana = "d'arc+news@example.org"
	f.exec(`INSERT INTO contacts (email, email_key, language) VALUES ($1, $1, 'fr')`, ana)
	_, err := suppression.Add(t.Context(), f.DB, suppression.Bounced, "", f.address(ana))
	testenv.Must(t, err)
	reader := f.Visitor()
	reader.Post("/forgot-password", "email", ana)
	mail := f.onlyMail()
	if !strings.Contains(mail.Text, "mot de passe") || mail.ContactID != 1 {
		t.Fatalf("mail = %+v", mail)
	}
	f.wantAt(reader.Post(mail.Link, "password", password), "/preferences").Want(200, "contact 1")
	f.wantAt(reader.Get("/admin"), "/sign-in")
	f.wantAt(reader.Post("/sign-in", "email", ana, "password", password, "next", "/admin/account"), "/preferences")

	f.exec(`DELETE FROM contacts`)
	reader.Get("/preferences").Want(200, "contact 0")
	reader.Post("/sign-in", "email", ana, "password", password).Want(422)
	if mail := f.onlyMail(); mail.Skip != delivery.Gone {
		t.Errorf("mail to an erased contact = %+v", mail)
	}
}

func TestCredentialsDoNotFollowAContactToAnotherAddress(t *testing.T) {
	f := start(t)
	f.exec(`INSERT INTO contacts (email, email_key) VALUES ('old@example.org', 'old@example.org')`)
	reader := f.AsContact(1)
	reader.Post("/forgot-password", "email", "old@example.org")
	link := f.onlyMail().Link
	f.exec(`UPDATE contacts SET email = 'new@example.org', email_key = 'new@example.org'`)
	reader.Get("/preferences").Want(200, "contact 0")
	reader.Post(link, "password", password).Want(404)
}

func TestMemberWhoIsAContactReachesHerPreferences(t *testing.T) {
	f := start(t)
	f.exec(`INSERT INTO contacts (email, email_key) VALUES ('other@example.org', 'other@example.org'), ($1, $1)`, boss)
	f.withBoss().Get("/preferences").Want(200, "contact 2")
}

func TestInvitationLeadsToAMemberWithTheChosenRole(t *testing.T) {
	f := start(t)
	admin, guest := f.withBoss(), f.Visitor()
	const team = "/admin/settings/team"
	admin.Post(team, "email", "bo@example.org", "role", "owner").Want(422, "Choose a role.")
	admin.Post(team, "email", "BOSS@example.com", "role", "viewer").Want(422, "already on the team", `value="viewer" checked`)
	admin.Post(team, "email", "bo@example.org", "role", "editor").Want(200, "bo@example.org", "Invited")
	guest.Post("/sign-in", "email", "bo@example.org", "password", "").Want(422)

	mail := f.onlyMail()
	if mail.Kind != delivery.Invitation || mail.Priority != delivery.PriorityReset || !strings.Contains(mail.Text, boss) || !strings.Contains(mail.Text, "7 days") {
		t.Fatalf("mail = %+v", mail)
	}
	guest.Get(mail.Link).Want(200, "Join the team")
	f.wantAt(guest.Post(mail.Link, "name", "Bo", "password", password), "/admin").Want(200, "Bo", "Editor")
	guest.Get(team).Want(403)
	f.Visitor().Get(mail.Link).Want(404)

	bo, err := staff.ByAddress(t.Context(), f.DB, f.address("bo@example.org"))
	testenv.Must(t, err)
	admin.Post(fmt.Sprint(team, "/", bo.ID, "/invitation")).Want(409, "already joined")
	admin.Post(fmt.Sprint(team, "/", bo.ID, "/remove")).Want(200).Without("bo@example.org")
	f.wantAt(guest.Get("/admin"), "/sign-in")
	admin.Get("/admin/settings/audit").Want(200, "bo@example.org", "team member")
	admin.Get("/admin/settings/audit?action=accepted").Want(200, "bo@example.org", "invitation")
}

func TestInvitationDoesNotGoToABouncedAddress(t *testing.T) {
	f := start(t)
	admin := f.As(staff.Admin)
	admin.Post("/admin/settings/team", "email", "bo@example.org", "role", "editor").Want(200)
	_, err := suppression.Add(t.Context(), f.DB, suppression.Bounced, "", f.address("bo@example.org"))
	testenv.Must(t, err)
	if mail := f.onlyMail(); mail.Skip != delivery.Suppressed {
		t.Errorf("mail = %+v", mail)
	}
	admin.Post("/admin/settings/team/2/invitation").Want(422, "has bounced")
}
