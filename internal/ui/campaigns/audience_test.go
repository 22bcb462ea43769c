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
	testenv.Must(t, contact.CreateField(t.Context(), s.DB, staff.Operator(), "total", field.Number))
	f.Exec(`UPDATE contacts SET fields = '{"total": "n/a"}', meanings = '{"total": ""}' WHERE id = 1`)
	saved, err := segment.Create(t.Context(), s.DB, "Paid", segment.Rule{Match: segment.All,
		Conditions: []segment.Condition{{Subject: segment.OnField, Field: "total", Operator: segment.Greater, Value: "0"}}})
	testenv.Must(t, err)
	draft.Audience.ExcludeSegmentIDs = []int64{saved.ID}

	s.As(staff.Editor).Get(path(f.Create(draft), "/review")).Want(http.StatusOK, "1 value of “total” does not fit its type")
}

func TestASegmentLeadsToACampaignForItAloneAndAListBesideItIsPointedOut(t *testing.T) {
	t.Parallel()
	s, f := setUp(t)
	editor := s.As(staff.Editor)
	f.List("News", 3)
	_, err := segment.Create(t.Context(), s.DB, "One", segment.Rule{Match: segment.All,
		Conditions: []segment.Condition{{Subject: segment.OnLastName, Operator: segment.Is, Value: "No1"}}})
	testenv.Must(t, err)
	editor.Get("/admin/segments/1").Want(http.StatusOK, "/admin/campaigns/new?segment_ids=1")
	editor.Get("/admin/campaigns/new?segment_ids=1").Want(http.StatusOK, `name="segment_ids" value="1"`)
	edit := editor.Post("/admin/campaigns", "segment_ids", "1").Path
	editor.Get(path(1, "/review")).Want(http.StatusOK, "to 1 reader now").Without("does not narrow")

	editor.Post(edit, "revision", "1", "then", "review", "list_ids", "1", "segment_ids", "1").Want(http.StatusOK, "to 3 readers now", "does not narrow a list")
}

func TestAnIdleMinuteDoesNotSlowTheForecast(t *testing.T) {
	t.Parallel()
	s, f := setUp(t, "POSTLANE_RATE=100/s")
	f.Exec(`INSERT INTO delivery_tallies (stream_id, at, priority, writer, sent)
		SELECT 99, now() - ago * interval '5 s', 0, 0, 100 FROM generate_series(10, 11) ago`)
	id := f.Create(campaigntest.Draft("Next", f.List("News", 200)))

	s.As(staff.Editor).Get(path(id, "/review")).Want(http.StatusOK, "About 2 seconds")
}
