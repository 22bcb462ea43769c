package upgrade

import (
	"errors"
	"net/http"
	"strings"
	"time"

	"github.com/pquerna/otp/totp"

	"postlane/internal/testenv/process"
	"postlane/internal/testenv/programs"
)

const password = "another long password"

// team holds what the release showed only once.
type team struct{ twoStepSecret, recoveryCode, sendKey, revokedKey string }

func (i *installation) fillTeam() (t team) {
	i.post("/admin/settings/team", "email", "editor@example.org", "role", "editor")
	i.post("/admin/settings/team", "email", "viewer@example.org", "role", "viewer")
	viewer := i.newBrowser()
	i.submit(viewer, i.link(i.mail("viewer@example.org", 1), "/invitation/"), "name", "Vi", "password", password)
	t.twoStepSecret = i.find(`name="secret" value="(\w+)"`, i.visit(viewer, "/admin/account/two-step"))
	codes := i.submit(viewer, "/admin/account/two-step", "secret", t.twoStepSecret, "code", i.code(t.twoStepSecret, 0), "current_password", password)
	t.recoveryCode = i.find(`(?m)^[\w-]{10,}$`, codes)
	i.submit(viewer, "/admin/account", "name", "Vi Ewer", "language", "fr", "time_zone", "Europe/Paris")
	_, _ = i.API.PostForm(i.t.Context(), "/sign-in", map[string][]string{"email": {"guess@example.org"}, "password": {"wrong"}}) // It is counted.

	t.sendKey = i.find(`pl_[\w-]{20,}`, i.post("/admin/settings/api-keys", "name", "Old shop", "scopes", "send", "priority", "3"))
	t.revokedKey = i.find(`pl_[\w-]{20,}`, i.post("/admin/settings/api-keys", "name", "Lost key", "scopes", "read", "priority", "2"))
	i.post("/admin/settings/api-keys/3/revoke")
	return t
}

// code is what an authenticator app shows after a while.
func (i *installation) code(secret string, after time.Duration) string {
	code, err := totp.GenerateCode(secret, time.Now().Add(after))
	i.must(err)
	return code
}

func (i *installation) checkTeam(t team) {
	i.wantPages(map[string]string{"/admin/settings/api-keys": "Old shop", "/admin/settings/team": "Vi Ewer", "/admin/settings/audit": "Lost key"})

	for _, code := range []string{i.code(t.twoStepSecret, 30*time.Second), t.recoveryCode} {
		viewer := i.newBrowser()
		i.want("the second step", i.submit(viewer, "/sign-in", "email", "viewer@example.org", "password", password), `name="code"`)
		i.submit(viewer, "/sign-in/code", "code", code)
		i.want("the viewer's account", i.visit(viewer, "/admin/account"), `lang="fr"`, "Vi Ewer", "Europe/Paris")
	}
	invitation := i.link(i.mail("editor@example.org", 1), "/invitation/")
	i.want("an old invitation", i.submit(i.newBrowser(), invitation, "name", "Ed Itor", "password", password), "Ed Itor", "New campaign")

	for key, status := range map[string]int{t.sendKey: http.StatusForbidden, t.revokedKey: http.StatusUnauthorized} {
		var refusal programs.StatusError
		if err := (programs.API{URL: i.URL, Key: key}).Do(i.t.Context(), http.MethodGet, "/lists", nil, nil); !errors.As(err, &refusal) || refusal.Status != status {
			i.t.Errorf("a key gives %v, want %d", err, status)
		}
	}
	_, err := programs.API{URL: i.URL, Key: t.sendKey}.SendMessage(i.t.Context(), "keyed@example.org", "Hello", "Hi")
	i.must(err)

	// The command of the released docs/team.md.
	printed, err := process.Output(i.Command(i.t.Context(), "web", strings.Fields("admin recover viewer@example.org")...))
	i.must(err)
	i.want("the link to recover", i.submit(i.newBrowser(), i.find(`http\S+`, printed), "password", password), "Vi Ewer")
}
