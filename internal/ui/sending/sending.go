// Package sending is the admin's page for readiness checks and DKIM keys.
package sending

import (
	"strings"
	"time"

	"postlane/internal/access/staff"
	"postlane/internal/page"
	"postlane/internal/platform/db"
	"postlane/internal/platform/problem"
	"postlane/internal/sending/deliverability"
	"postlane/internal/sending/dkim"
	"postlane/internal/ui"
)

const (
	path       = "/admin/settings/sending"
	keysAnchor = path + "#dkim"
)

type handlers struct {
	db      db.Querier
	checker *deliverability.Checker
}

// Mount adds the page to the admin.
func Mount(admin *ui.Admin, q db.Querier, checker *deliverability.Checker) {
	h := handlers{db: q, checker: checker}
	admin.Get(staff.Admin, path, h.show)
	admin.Post(staff.Admin, path+"/checks", page.Form(h.check, h.show))
	admin.Post(staff.Admin, path+"/keys", page.Form(h.generateKey, h.show))
	admin.Post(staff.Admin, path+"/keys/{id}/sign", page.Form(h.startSigning, h.show))
	admin.Post(staff.Admin, path+"/keys/{id}/delete", h.deleteKey)
}

type view struct {
	deliverability.Report
	Domains string // of the brands' senders
	Keys    []dkim.Key
	// Suggested for the next key.
	KeyDomain, Selector string
}

func (h handlers) show(r *page.Request) error {
	report, err := h.checker.Last(r.Context())
	if err != nil {
		return err
	}
	keys, err := dkim.Keys(r.Context(), h.db)
	if err != nil {
		return err
	}
	domains, err := h.checker.Domains(r.Context())
	if err != nil {
		return err
	}
	return r.Render("sending/index", view{
		Report: report, Domains: strings.Join(domains, ", "), Keys: keys,
		KeyDomain: deliverability.DomainWithoutKey(keys, domains), Selector: deliverability.FreeSelector(keys, time.Now()),
	})
}

func (h handlers) check(r *page.Request) error {
	if err := h.checker.Run(r.Context(), r.Field("sender_domain"), time.Now()); err != nil {
		return problem.InField("sender_domain", err)
	}
	return r.Redirect(path)
}

func (h handlers) generateKey(r *page.Request) error {
	if err := h.checker.GenerateKey(r.Context(), r.Member.Actor(), r.Field("domain"), r.Field("selector")); err != nil {
		return err
	}
	return r.Done(keysAnchor, "sending.key_generated")
}

func (h handlers) startSigning(r *page.Request) error {
	key, err := h.checker.StartSigning(r.Context(), r.Member.Actor(), r.ID("id"), time.Now())
	return ui.Confirm(r, path, r.T("sending.key_signs", "Domain", key.Domain), !key.Signing, err)
}

func (h handlers) deleteKey(r *page.Request) error {
	if err := h.checker.DeleteKey(r.Context(), r.Member.Actor(), r.ID("id"), time.Now()); err != nil {
		return err
	}
	return r.Done(path, "sending.key_deleted")
}
