package team_test

import (
	"fmt"
	"strings"
	"sync"
	"testing"

	"postlane/internal/access/staff"
	"postlane/internal/testenv"
)

const members = "/admin/settings/team"

func TestLastAdminStays(t *testing.T) {
	s, admin := start(t)
	admin.Post(members, "email", "invited@example.org", "role", "admin").Want(200)
	admin.Post(members+"/1", "role", "editor").Want(409, "The team needs an admin.")
	admin.Post(members+"/1/remove").Want(409, "The team needs an admin.")

	other := s.As(staff.Editor).Member
	admin.Post(fmt.Sprint(members, "/", other.ID), "role", "admin").Want(200, "The role is saved.")
	var both sync.WaitGroup
	for _, id := range []int64{admin.Member.ID, other.ID} {
		both.Go(func() { _ = staff.Remove(t.Context(), s.DB, staff.Operator(), id) })
	}
	both.Wait()
	if admins, err := staff.Admins(t.Context(), s.DB); err != nil || len(admins) != 1 {
		t.Errorf("admins = %+v, %v", admins, err)
	}
}

func TestNewRoleHoldsFromTheNextRequest(t *testing.T) {
	s, admin := start(t)
	viewer := s.As(staff.Viewer)
	viewer.Get(members).Want(403, "This needs the role Admin.")
	admin.Post(members+"/2", "role", "admin").Want(200)
	admin.Post(members+"/2", "role", "admin").Want(200, "done already")
	admin.Post(members+"/2/two-step/off").Want(200, "done already")
	viewer.Get(members + "/1").Want(200)
	admin.Post(members+"/2", "role", "editor").Want(200)
	viewer.Get(members).Want(403)
	admin.Get(members + "/99").Want(404)
}

func TestAuditLogPagesWithinItsFilter(t *testing.T) {
	s, admin := start(t)
	for n := range 102 {
		action := []staff.Action{staff.Exported, staff.Sent}[n%2]
		testenv.Must(t, staff.Audit(t.Context(), s.DB, staff.Key{Name: "Shop"}.Actor(), action, "staff.audit_key", fmt.Sprintf("<%d>", n)))
	}
	first := admin.Get("/admin/settings/audit?action=exported").Want(200, "API key “Shop”", "<100>", "<2>", "?action=exported&after=3").Without("<0>", "<99>")
	if rows := strings.Count(first.Body, "<time>"); rows != 50 {
		t.Errorf("%d rows", rows)
	}
	admin.Get("/admin/settings/audit?action=exported&after=3").Want(200, "<0>", "First page").Without("<2>", `rel="next"`)
}
