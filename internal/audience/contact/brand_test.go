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
	tea := brandtest.Tea(t, f.DB).ID
	teaList := func(name string) int64 {
		return must(contact.CreateList(f.Context(), f.DB, contact.ListSettings{Name: name, BrandID: tea})).ID
	}
	news, first := f.List("News"), teaList("First")
	ana := f.Add("ana", contact.Profile{}, news, first)
	testenv.Must(t, contact.LeaveBrand(f.Context(), f.DB, ana, tea, history.Cause{Source: history.ByLink}))

	f.WantProblem(contact.DeleteList(f.Context(), f.DB, first, byStaff), "brand.last_list")
	second := teaList("Second")
	testenv.Must(t, contact.DeleteList(f.Context(), f.DB, first, byStaff))
	f.WantStatus("ana", second, contact.Unsubscribed)
	f.WantStatus("ana", news, contact.Subscribed)
}
