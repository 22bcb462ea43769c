package ui

import (
	"cmp"
	"errors"
	"slices"

	"postlane/internal/audience/history"
	"postlane/internal/page"
	"postlane/internal/platform/db"
	"postlane/internal/usage"
)

type inUseView struct {
	Users []usage.User
	Back  string
	Path  string // of the deletion
}

// OnlySent reports whether all users are sent campaigns, which nobody can change.
func (v inUseView) OnlySent() bool {
	return !slices.ContainsFunc(v.Users, func(u usage.User) bool { return u.Kind != usage.SentCampaign })
}

// Delete removes a thing and goes on to the page next, or shows links to what uses it.
func Delete(r *page.Request, q db.Querier, thing usage.Thing, next string) error {
	name, err := usage.Delete(r.Context(), q, thing, r.Member.Actor(), history.Cause{Source: history.ByStaff, Detail: r.Member.Email})
	if inUse, ok := errors.AsType[*usage.InUseError](err); ok {
		return r.Refuse(err, func(r *page.Request) error {
			return r.Render("shared/in-use", inUseView{inUse.Users, cmp.Or(r.Previous(), next), r.URL.Path})
		})
	}
	if err != nil {
		return err
	}
	return r.Done(next, "usage.deleted", "Name", name)
}
