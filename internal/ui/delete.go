package ui

import (
	"cmp"
	"errors"

	"postlane/internal/audience/history"
	"postlane/internal/page"
	"postlane/internal/platform/db"
	"postlane/internal/usage"
)

type inUseView struct {
	Users []usage.User
	Back  string
}

// Delete removes a thing and goes on to the page next, or shows links to what uses it.
func Delete(r *page.Request, q db.Querier, thing usage.Thing, next string) error {
	name, err := usage.Delete(r.Context(), q, thing, r.Member.Actor(), history.Cause{Source: history.ByStaff, Detail: r.Member.Email})
	if inUse, ok := errors.AsType[*usage.InUseError](err); ok {
		return r.Refuse(err, func(r *page.Request) error {
			return r.Render("shared/in-use", inUseView{inUse.Users, cmp.Or(r.Previous(), next)})
		})
	}
	if err != nil {
		return err
	}
	return r.Done(next, "usage.deleted", "Name", name)
}
