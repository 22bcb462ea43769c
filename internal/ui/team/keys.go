package team

import (
	"postlane/internal/access/staff"
	"postlane/internal/page"
	"postlane/internal/ui"
)

const keysPath = "/admin/settings/api-keys"

type keysView struct {
	Keys   []staff.Key
	Secret string // Of the key that has just been made.
}

type newKeyView struct {
	staff.NewKey
	ScopeChoices []page.Choice
}

func (h handlers) keys(r *page.Request) error { return h.showKeys(r, "") }

func (h handlers) showKeys(r *page.Request, secret string) error {
	keys, err := staff.ListKeys(r.Context(), h.db)
	if err != nil {
		return err
	}
	return r.Render("team/keys", keysView{Keys: keys, Secret: secret})
}

func (h handlers) newKey(r *page.Request) error {
	view := newKeyView{NewKey: staff.NewKey{Scopes: []staff.Scope{staff.ScopeSend}, Priority: staff.DefaultPriority}}
	for _, scope := range staff.Scopes() {
		id := "team.scope_" + string(scope)
		view.ScopeChoices = append(view.ScopeChoices, page.Choice{Value: string(scope), Label: r.T(id), Hint: r.T(id + "_hint")})
	}
	return r.Render("team/new-key", view)
}

// createKey answers with the page itself: a redirect would have to store the secret.
func (h handlers) createKey(r *page.Request) error {
	key := staff.NewKey{Name: r.Field("name"), Priority: int(r.Int("priority"))}
	for _, scope := range r.PostForm["scopes"] {
		key.Scopes = append(key.Scopes, staff.Scope(scope))
	}
	secret, err := staff.CreateKey(r.Context(), h.db, r.Member.Actor(), key)
	if err != nil {
		return err
	}
	return h.showKeys(r, secret)
}

func (h handlers) revokeKey(r *page.Request) error {
	changed, err := staff.RevokeKey(r.Context(), h.db, r.Member.Actor(), r.ID("id"))
	return ui.Confirm(r, keysPath, r.T("team.key_revoked"), changed, err)
}
