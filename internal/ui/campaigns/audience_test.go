package campaigns_test

import (
	"net/http"
	"testing"

	"postlane/internal/access/staff"
	"postlane/internal/audience/contact"
	"postlane/internal/audience/field"
	"postlane/internal/audience/segment"
	"postlane/internal/testenv"
	"postlane/internal/testenv/campaigntest"
)

func TestAnExclusionThatWasDeletedStaysUntilItIsUnticked(t *testing.T) {
	t.Parallel()
	s, f := setUp(t)
	draft := campaigntest.Draft("Reminder", f.List("News", 2))
	draft.Audience.ExcludeListIDs = []int64{7}
	id, editor := f.Create(draft), s.As(staff.Editor)

	editor.Get(path(id, "/edit")).Want(http.StatusOK, `name="exclude_list_ids" value="7" checked`, "Deleted (#7)")
	editor.Get(path(id, "/review")).Want(http.StatusOK, "List 7 does not exist")
}

func TestTheReviewCountsValuesThatItsSegmentsCannotCompare(t *testing.T) {
	t.Parallel()
	s, f := setUp(t)
	draft := campaigntest.Draft("Reminder", f.List("News", 2))
	testenv.Must(t, contact.CreateField(t.Context(), s.DB, "total", field.Number))
	f.Exec(`UPDATE contacts SET fields = '{"total": "n/a"}', meanings = '{"total": ""}' WHERE id = 1`)
	saved, err := segment.Create(t.Context(), s.DB, "Paid", segment.Rule{Match: segment.All,
		Conditions: []segment.Condition{{Subject: segment.OnField, Field: "total", Operator: segment.Greater, Value: "0"}}})
	testenv.Must(t, err)
	draft.Audience.ExcludeSegmentIDs = []int64{saved.ID}

	s.As(staff.Editor).Get(path(f.Create(draft), "/review")).Want(http.StatusOK, "1 value of “total” does not fit its type")
}
