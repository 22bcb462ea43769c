// Package bounces is the admin's page for the ways by which bounces and
// complaints arrive, and for the latest of them.
package bounces

import (
	"net/http"
	"net/url"

	"postlane/internal/access/staff"
	"postlane/internal/bounce"
	"postlane/internal/bounce/intake"
	"postlane/internal/page"
	"postlane/internal/platform/config"
	"postlane/internal/platform/db"
	"postlane/internal/ui"
)

const (
	path     = "/admin/settings/bounces"
	pageSize = 25
)

type handlers struct {
	db  db.Querier
	cfg config.Config
}

// Mount adds the page to the admin.
func Mount(admin *ui.Admin, q db.Querier, cfg config.Config) {
	h := handlers{db: q, cfg: cfg}
	admin.Get(staff.Admin, path, h.index)
	admin.Post(staff.Admin, path+"/providers/{name}/on", page.Form(h.turnOn, h.index))
	admin.Post(staff.Admin, path+"/providers/{name}/off", page.Form(h.turnOff, h.index))
}

type view struct {
	Fresh     freshAddress
	Mailbox   *intake.MailboxState // nil when none is configured
	Providers []bounce.Provider
	Records   []bounce.Record
	Pager     page.Pager
}

// freshAddress is where a provider that was just turned on should post. It holds
// the password, so it is shown once.
type freshAddress struct {
	Provider bounce.Source
	URL      string
}

func (h handlers) index(r *page.Request) error { return h.show(r, freshAddress{}) }

func (h handlers) show(r *page.Request, fresh freshAddress) (err error) {
	v := view{Fresh: fresh}
	if h.cfg.Mailbox.IsSet() {
		state, err := intake.StateOf(r.Context(), h.db, h.cfg.Mailbox)
		if err != nil {
			return err
		}
		v.Mailbox = &state
	}
	if v.Providers, err = bounce.Providers(r.Context(), h.db); err != nil {
		return err
	}
	if v.Records, err = bounce.Recent(r.Context(), h.db, r.Int("after"), pageSize+1); err != nil {
		return err
	}
	v.Records, v.Pager = page.Keyset(r, v.Records, pageSize, func(record bounce.Record) int64 { return record.ID })
	if r.Method == http.MethodPost { // A pager would link to this request's path, which takes only POST.
		v.Pager = page.Pager{}
	}
	return r.Render("bounces/index", v)
}

// turnOn answers with the page itself: a redirect would have to store the password.
func (h handlers) turnOn(r *page.Request) error {
	name := bounce.Source(r.PathValue("name"))
	password, err := bounce.TurnOn(r.Context(), h.db, r.Member.Actor(), name, r.Checked("replace"))
	if err != nil {
		return err
	}
	address := h.cfg.BaseURL.JoinPath(intake.NotificationsPath, string(name))
	address.User = url.UserPassword("postlane", password)
	return h.show(r, freshAddress{Provider: name, URL: address.String()})
}

func (h handlers) turnOff(r *page.Request) error {
	if err := bounce.TurnOff(r.Context(), h.db, r.Member.Actor(), bounce.Source(r.PathValue("name"))); err != nil {
		return err
	}
	return r.Done(path, "bounces.turned_off")
}
