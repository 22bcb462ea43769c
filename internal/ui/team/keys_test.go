package team_test

import (
	"errors"
	"regexp"
	"testing"

	"github.com/chromedp/chromedp"

	"postlane/internal/access/account"
	"postlane/internal/access/staff"
	"postlane/internal/testenv"
	"postlane/internal/testenv/browser"
	"postlane/internal/testenv/site"
	"postlane/internal/ui/team"
)

const keys = "/admin/settings/api-keys"

func start(t *testing.T) (*site.Site, *site.Client) {
	t.Helper()
	s := site.New(t)
	team.Mount(s.Admin, s.DB, account.New(s.DB, s.Config))
	return s, s.As(staff.Admin)
}

func TestKeyIsShownOnceStoredHashedAndRevocable(t *testing.T) {
	s, admin := start(t)
	admin.Get(keys).Want(200, "No keys yet")
	created := admin.Post(keys, "name", "<b>Shop</b>", "scopes", "send", "scopes", "read", "scopes", "root", "priority", "3").Want(200, "&lt;b&gt;Shop")
	secret := regexp.MustCompile(`pl_\w{26}`).FindString(created.Body)

	checker := staff.NewKeys(s.DB)
	key, err := checker.Check(t.Context(), secret)
	testenv.Must(t, err)
	if len(key.Scopes) != 2 || !key.Allows(staff.ScopeSend) || key.Allows(staff.ScopeAudience) || key.Priority != 3 {
		t.Errorf("key = %+v", key)
	}
	admin.Get(keys).Want(200, secret[len(secret)-4:]).Without(secret, "Never")
	var inClear bool
	testenv.Must(t, s.DB.QueryRow(t.Context(), `SELECT strpos(k::text, $1) > 0 FROM api_keys k`, secret[3:20]).Scan(&inClear))
	if inClear {
		t.Error("the secret is stored in clear")
	}

	admin.Post(keys+"/1/revoke").Want(200, "The key is revoked.")
	admin.Post(keys+"/1/revoke").Want(200, "done already").Without("The key is revoked.")
	testenv.Eventually(t, "the key is refused", func() bool {
		_, err := checker.Check(t.Context(), secret)
		return errors.Is(err, staff.ErrUnknownKey)
	})
	admin.Get("/admin/settings/audit?action=revoked").Want(200, "admin@example.com", "<b>Shop</b>").Without("The key is revoked.")
}

func TestRefusedKeyKeepsItsInput(t *testing.T) {
	_, admin := start(t)
	admin.Post(keys, "name", "Shop", "priority", "1").
		Want(422, `id="scopes-error"`, "Tick at least one", `value="Shop"`, `value="1" selected`).Without("checked", "notice bad")
}

func TestBrowserReloadMakesNoSecondKey(t *testing.T) {
	s, admin := start(t)
	b := browser.New(t)
	b.SetCookie(s.URL, admin.Cookie)
	b.Open(s.URL + keys + "/new")
	b.Fill("#name", "Shop")
	b.Follow("main form button.primary")
	b.WaitText(".copy", "pl_")
	browser.Run(b, "reload", chromedp.Reload())
	var made int
	testenv.Must(t, s.DB.QueryRow(t.Context(), `SELECT count(*) FROM api_keys`).Scan(&made))
	if made != 1 {
		t.Errorf("there are %d keys", made)
	}
}
