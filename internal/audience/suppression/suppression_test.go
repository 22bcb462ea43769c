package suppression_test

import (
	"slices"
	"strings"
	"testing"

	"postlane/internal/access/staff"
	"postlane/internal/audience/history"
	"postlane/internal/audience/suppression"
	"postlane/internal/platform/db"
	"postlane/internal/platform/email"
	"postlane/internal/platform/problem"
	"postlane/internal/testenv"
)

func address(t *testing.T, text string) email.Address {
	t.Helper()
	parsed, err := email.Parse(text)
	testenv.Must(t, err)
	return parsed
}

func add(t *testing.T, q db.Querier, reason suppression.Reason, detail, text string) int64 {
	t.Helper()
	added, err := suppression.Add(t.Context(), q, reason, detail, address(t, text))
	testenv.Must(t, err)
	return added
}

func TestEachReasonBlocksItsKindsOfMail(t *testing.T) {
	pool := testenv.DB(t)
	var addresses []email.Address
	for _, reason := range suppression.Reasons() {
		add(t, pool, reason, "", string(reason)+"@bücher.example")
		addresses = append(addresses, address(t, strings.ToUpper(string(reason))+"@xn--bcher-kva.example"))
	}
	add(t, pool, suppression.Bounced, "", "both@example.org")
	add(t, pool, suppression.Erased, "", "both@example.org")
	addresses = append(addresses, address(t, "both@example.org"), address(t, "fine@example.org"))

	for mail, want := range map[suppression.Mail][]suppression.Reason{
		suppression.Campaign:      {"bounced", "erased", "complained", "manual", "unsubscribed", "bounced", ""},
		suppression.Transactional: {"bounced", "", "", "", "", "bounced", ""},
		suppression.Requested:     {"", "", "", "", "", "", ""},
	} {
		got, err := suppression.Blocked(t.Context(), pool, mail, addresses...)
		if err != nil || !slices.Equal(got, want) {
			t.Errorf("mail of kind %d is blocked by %q, %v; want %q", mail, got, err, want)
		}
	}
}

func TestStaffRemoveAnyReasonButAnErasure(t *testing.T) {
	pool, ctx := testenv.DB(t), t.Context()
	if added := add(t, pool, suppression.Manual, "", "ana@example.org") + add(t, pool, suppression.Manual, "", "ANA@example.org"); added != 1 {
		t.Errorf("one address was added %d times", added)
	}
	add(t, pool, suppression.Bounced, "", "ana@example.org")
	add(t, pool, suppression.Erased, "", "bo@example.org")

	testenv.Must(t, suppression.Remove(ctx, pool, staff.Operator(), history.Cause{Source: history.ByStaff}, address(t, "ana@example.org"), suppression.Manual))
	testenv.Must(t, suppression.Remove(ctx, pool, staff.Operator(), history.Cause{Source: history.ByStaff}, address(t, "ana@example.org"), ""))
	if err := suppression.Remove(ctx, pool, staff.Operator(), history.Cause{Source: history.ByStaff}, address(t, "ana@example.org"), ""); !problem.Is(err, problem.KindNotFound) {
		t.Errorf("removing twice gave %v", err)
	}
	if err := suppression.Remove(ctx, pool, staff.Operator(), history.Cause{Source: history.ByStaff}, address(t, "bo@example.org"), ""); !problem.Is(err, problem.KindConflict) {
		t.Errorf("removing an erasure gave %v", err)
	}
	found, err := suppression.Search(ctx, pool, suppression.Filter{Text: "Bo@example.org"}, 0, 10)
	if err != nil || len(found) != 1 || found[0].Email != "" || found[0].Reason != suppression.Erased {
		t.Errorf("the erased address was found as %+v, %v", found, err)
	}
}

func TestExportIsSafeAndLeavesOutTheErased(t *testing.T) {
	pool := testenv.DB(t)
	add(t, pool, suppression.Bounced, "=550 \xff\x00gone", "ana@example.org")
	add(t, pool, suppression.Complained, "", "bo@example.org")
	add(t, pool, suppression.Erased, "", "cy@example.org")
	_, err := pool.Exec(t.Context(), `UPDATE suppressions SET created_at = '2027-03-01T09:00Z'`)
	testenv.Must(t, err)

	var file strings.Builder
	testenv.Must(t, suppression.Export(t.Context(), pool, staff.Operator(), &file, suppression.Filter{}))
	want := "email,status,reason,detail,since\n" +
		"bo@example.org,unsubscribed,complained,,2027-03-01T09:00:00Z\n" +
		"ana@example.org,bounced,bounced,'=550 \uFFFDgone,2027-03-01T09:00:00Z\n"
	if file.String() != want {
		t.Errorf("got\n%s", &file)
	}
}
