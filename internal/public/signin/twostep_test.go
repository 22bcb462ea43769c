package signin_test

import (
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/pquerna/otp/totp"

	"postlane/internal/access/account"
	"postlane/internal/testenv"
	"postlane/internal/testenv/browser"
	"postlane/internal/testenv/site"

	"github.com/chromedp/chromedp"
)

const twoStep = "/admin/account/two-step"

var recoveryCode = regexp.MustCompile(`(?:\w{4}-){3}\w{4}\b`)

func (f fixture) code(secret string, at time.Time) string {
	f.t.Helper()
	code, err := totp.GenerateCode(secret, at)
	testenv.Must(f.t, err)
	return code
}

// enrol switches two-step sign-in on, and returns the code that did it.
func (f fixture) enrol(client *site.Client) (secret, used string, recovery []string) {
	f.t.Helper()
	secret = regexp.MustCompile(`name="secret" value="(\w+)"`).FindStringSubmatch(client.Get(twoStep).Body)[1]
	client.Post(twoStep, "secret", secret, "code", "12345", "current_password", password).Want(422, `id="code-error"`, "<code>"+secret)
	client.Post(twoStep, "secret", secret, "code", f.code(secret, time.Now()), "current_password", "wrong").Want(422)
	used = f.code(secret, time.Now())
	shown := client.Post(twoStep, "secret", secret, "code", used, "current_password", password).Want(200, "Your recovery codes")
	return secret, used, recoveryCode.FindAllString(shown.Body, -1)
}

func (f fixture) halfway() *site.Client {
	f.t.Helper()
	client := f.Visitor()
	f.wantAt(client.Post("/sign-in", "email", boss, "password", password), "/sign-in/code?next=")
	f.wantAt(client.Get("/admin"), "/sign-in")
	return client
}

func TestEachTwoStepCodeSignsInOnce(t *testing.T) {
	f := start(t)
	secret, used, recovery := f.enrol(f.withBoss())
	if len(recovery) != 10 {
		t.Fatalf("recovery codes = %q", recovery)
	}
	f.Visitor().Post("/sign-in/code", "code", recovery[0]).Want(403)
	f.halfway().Post("/sign-in/code", "code", used).Want(422)
	f.halfway().Post("/sign-in/code", "code", f.code(secret, time.Now().Add(10*time.Minute))).Want(422)
	next := f.code(secret, time.Now().Add(30*time.Second))
	for _, code := range []string{next[:3] + " " + next[3:], recovery[0]} {
		f.wantAt(f.halfway().Post("/sign-in/code", "code", code), "/admin")
		f.halfway().Post("/sign-in/code", "code", code).Want(422)
	}
}

func TestNewRecoveryCodesReplaceTheOldAndTwoStepSwitchesOff(t *testing.T) {
	f := start(t)
	admin := f.withBoss()
	_, _, old := f.enrol(admin)
	fresh := recoveryCode.FindString(admin.Post(twoStep+"/codes", "current_password", password).Want(200).Body)
	if log := admin.Get("/admin/settings/audit").Body; strings.Count(log, "recovery codes") != 2 {
		t.Errorf("the audit log lacks the first codes or the new ones: %s", log)
	}
	f.halfway().Post("/sign-in/code", "code", old[0]).Want(422)
	f.wantAt(f.halfway().Post("/sign-in/code", "code", fresh), "/admin")

	admin.Post(twoStep+"/off", "current_password", "wrong").Want(422)
	admin.Post("/admin/settings/team/1/two-step/off").Want(403, "asks for your password")
	f.halfway()
	admin.Post(twoStep+"/off", "current_password", password).Want(200, "is off")
	admin.Post(twoStep+"/off", "current_password", password).Want(200, "done already")
	f.wantAt(f.Visitor().Post("/sign-in", "email", boss, "password", password), "/admin")
}

func TestSigningInAgainGivesNoFurtherGuessesAtTheCode(t *testing.T) {
	f := start(t)
	_, _, recovery := f.enrol(f.withBoss())
	guesser := f.halfway()
	for range 10 {
		guesser.Post("/sign-in/code", "code", "guess").Want(422)
	}
	f.halfway().Post("/sign-in/code", "code", recovery[0]).Want(429)
}

func TestResetKeepsTwoStepButRecoveryOnTheServerEndsIt(t *testing.T) {
	f := start(t)
	f.enrol(f.withBoss())
	visitor := f.Visitor()
	visitor.Post("/forgot-password", "email", boss)
	f.wantAt(visitor.Post(f.onlyMail().Link, "password", password), "/sign-in/code?next=")
	f.wantAt(visitor.Get("/admin"), "/sign-in")

	link, err := account.Recover(t.Context(), f.DB, f.address(boss), false, time.Now())
	testenv.Must(t, err)
	f.wantAt(visitor.Post(link, "password", "back in again"), "/admin")
	visitor.Get("/admin/settings/audit?action=recovered").Want(200, "On the server")
}

func TestBrowserSetsUpEnrolsAndSignsInAgain(t *testing.T) {
	f := start(t)
	link, err := f.accounts.NewSetupLink(t.Context())
	testenv.Must(t, err)
	b := browser.New(t)
	b.Open(f.URL + link)
	b.Screenshot("setup")
	b.Fill("#name", "Editor in chief")
	b.Fill("#email", boss)
	b.Fill("#password", password)
	b.Press("Create the admin")
	if b.Value("#time_zone") == "" {
		t.Error("the browser's time zone was not adopted")
	}
	b.Screenshot("account")

	b.Open(f.URL + twoStep)
	b.Screenshot("two-step")
	b.Fill("#code", f.code(b.Text(".copy code"), time.Now()))
	b.Fill("#current_password", password)
	b.Press("Switch it on")
	b.Screenshot("recovery-codes")
	recovery := recoveryCode.FindString(b.Text(".copy code"))

	b.Follow(".me button")
	b.Fill("#email", boss)
	b.Fill("#password", "mistyped")
	b.Press("Sign in")
	b.Screenshot("sign-in")
	b.Fill("#password", password)
	b.Press("Sign in")
	b.Fill("#code", recovery)
	b.Press("Sign in")

	b.Open(f.URL + twoStep)
	b.Fill("#current_password", password)
	browser.Run(b, "press Enter", chromedp.KeyEvent("\r"))
	b.WaitText("#confirm", "The ones that you have saved will stop working")
	b.Screenshot("renew-question")

	b.Open(f.URL + "/admin/settings/team")
	b.Fill("#email", "bo@example.org")
	b.Press("Send the invitation")
	b.Screenshot("team")
	b.Follow("tbody tr:last-child a")
	b.Click("button.danger")
	b.WaitText("#confirm", "Remove bo@example.org from the team?")
	b.Screenshot("confirm")
	// The question is asked again before the page has heard that the first was declined.
	browser.Eval[bool](b, `new Promise((resolve) => {
		document.querySelector("#confirm").addEventListener("close", () => resolve(true));
		document.querySelector("#confirm [value=no]").click();
		document.querySelector("main button.danger").click();
	})`)
	b.Follow("#confirm [value=yes]")
	b.WaitText(".notice", "The member is removed.")
	b.Open(f.URL + "/admin/settings/audit")
	b.Screenshot("audit")
}
