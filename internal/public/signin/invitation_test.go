package signin_test

import "testing"

func TestExpiredInvitationCannotBeRenewedByForgettingAPassword(t *testing.T) {
	f := start(t)
	f.withBoss().Post(teamPage, "email", bo, "role", "admin")
	link := f.onlyMail().Link
	f.exec(`UPDATE password_requests SET expires_at = now(); DELETE FROM deliveries`)

	f.Visitor().Get(link).Want(404, "ask an admin")
	f.Visitor().Post("/forgot-password", "email", bo).Want(200)

	if mails := f.mails(); len(mails) > 0 {
		t.Errorf("the holder of an expired invitation got %+v", mails)
	}
}

func TestInvitedReaderStaysAReaderUntilSheAccepts(t *testing.T) {
	f := start(t)
	admin, reader := f.withBoss(), f.Visitor()
	f.exec(`INSERT INTO contacts (email, email_key) VALUES ($1, $1)`, bo)
	takeLink := func() string {
		defer f.exec(`DELETE FROM deliveries`)
		return f.onlyMail().Link
	}
	reader.Post("/forgot-password", "email", bo)
	reader.Post(takeLink(), "password", password)

	admin.Post(teamPage, "email", bo, "role", "editor")
	invitation := takeLink()

	f.wantAt(f.Visitor().Post("/sign-in", "email", bo, "password", password), "/preferences")
	reader.Post("/forgot-password", "email", bo)
	f.wantAt(reader.Post(takeLink(), "password", "a second one"), "/preferences")
	f.wantAt(reader.Post(invitation, "password", "a third one"), "/admin")
	admin.Get(auditPage+"?action=accepted").Want(200, bo, "invitation")
	admin.Get(auditPage + "?action=changed").Without(bo)
}

func TestResetEndsALockOut(t *testing.T) {
	f := start(t)
	owner := f.withBoss()
	for range 10 {
		owner.Post("/sign-in", "email", boss, "password", "mistyped").Want(422)
	}
	owner.Post("/sign-in", "email", boss, "password", "mistyped").Want(429)

	owner.Post("/forgot-password", "email", boss)
	f.Visitor().Post(f.onlyMail().Link, "password", "set on a phone")

	f.wantAt(owner.Post("/sign-in", "email", boss, "password", "set on a phone"), "/admin")
}
