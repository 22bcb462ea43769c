package contact_test

import (
	"testing"

	"postlane/internal/audience/contact"
	"postlane/internal/audience/history"
	"postlane/internal/testenv"
	"postlane/internal/testenv/brandtest"
)

func TestLeavingABrandOutlastsItsLists(t *testing.T) {
	f := newFixture(t)
	tea := brandtest.Tea(t, f.db).ID
	teaList := func(name string) int64 {
		return must(contact.CreateList(f.ctx, f.db, contact.ListSettings{Name: name, BrandID: tea})).ID
	}
	news, first := f.list("News"), teaList("First")
	ana := f.add("ana", contact.Profile{}, news, first)
	testenv.Must(t, contact.LeaveBrand(f.ctx, f.db, ana, tea, history.Cause{Source: history.ByLink}))

	f.wantProblem(contact.DeleteList(f.ctx, f.db, first, byStaff), "brand.last_list")
	second := teaList("Second")
	testenv.Must(t, contact.DeleteList(f.ctx, f.db, first, byStaff))
	f.wantStatus("ana", second, contact.Unsubscribed)
	f.wantStatus("ana", news, contact.Subscribed)
}
