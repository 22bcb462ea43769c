package segment_test

import (
	"strconv"
	"testing"
	"time"

	"postlane/internal/access/staff"
	"postlane/internal/audience/contact"
	"postlane/internal/audience/history"
	"postlane/internal/audience/segment"
	"postlane/internal/audience/suppression"
	"postlane/internal/testenv"
)

func tagged(tag string) segment.Condition {
	return segment.Condition{Subject: segment.OnTag, Operator: segment.Is, Value: tag}
}

func onList(listID int64) segment.Condition {
	return segment.Condition{Subject: segment.OnList, Operator: segment.Is, Value: strconv.FormatInt(listID, 10)}
}

var vip = contact.Profile{Tags: []string{"vip"}}

func TestTallySaysWhoIsLeftOutAndWhy(t *testing.T) {
	f := newFixture(t)
	news, offers, staff := f.List("News"), f.List("Offers"), f.List("Staff")
	f.Add("twice", contact.Profile{FirstName: "Ana", Language: "fr", Fields: map[string]string{"city": "Oslo"}}, news, offers)
	f.Add("stranger", contact.Profile{}, offers)
	f.Add("vip", vip, offers)
	f.Add("nowhere", vip)
	f.Add("colleague", contact.Profile{}, news, staff)
	f.Add("left", contact.Profile{}, news, offers)
	f.Leave("left", news)
	f.ImportRows(news, contact.Row{Email: address("pending"), Status: contact.Unconfirmed},
		contact.Row{Email: address("gone"), Status: contact.Bounced}, contact.Row{Email: address("angry")})
	f.Suppress("angry", suppression.Complained)
	audience := segment.Audience{ListIDs: ids(news), SegmentIDs: ids(f.Segment(tagged("VIP"))), ExcludeListIDs: ids(staff)}

	want(t, "recipients", f.Recipients(audience), "twice vip")
	tally := must(segment.Count(f.Context(), f.DB, audience, segment.Details{Languages: true, Empty: []string{"first_name", "last_name", "city", "city", "email"}}))
	wantAll(t, "fates", ids(tally.Recipients, tally.Excluded, tally.Unsubscribed, tally.Unconfirmed, tally.Bounced, tally.Suppressed), 2, 1, 1, 1, 1, 1)
	wantAll(t, "empty", ids(tally.Empty["first_name"], tally.Empty["last_name"], tally.Empty["city"], tally.Empty["email"]), 1, 2, 1, 0)
	wantAll(t, "languages", ids(tally.Languages["fr"], tally.Languages[""]), 1, 1)
	want(t, "an empty audience", must(segment.Count(f.Context(), f.DB, segment.Audience{}, segment.Details{})).Recipients, 0)
}

func TestQueuedMailHonoursLaterOptOuts(t *testing.T) {
	f := newFixture(t)
	news, offers := f.List("News"), f.List("Offers")
	stays := f.Add("stays", contact.Profile{FirstName: "Ana", Fields: map[string]string{"city": "Oslo"}}, news)
	left, bounced, deleted := f.Add("left", contact.Profile{}, news, offers), f.Add("bounced", vip, news), f.Add("deleted", vip, news)
	audience := segment.Audience{ListIDs: ids(news), SegmentIDs: ids(f.Segment(tagged("vip")))}
	f.Leave("left", news)
	f.Suppress("bounced", suppression.Bounced)
	testenv.Must(t, contact.Delete(f.Context(), f.DB, staff.Operator(), deleted))

	readers := must(segment.Readers(f.Context(), f.DB, audience, ids(stays, left, bounced, deleted)))
	want(t, "readers", len(readers), 3)
	wantAll(t, "allowed", []bool{readers[stays].Allowed, readers[left].Allowed, readers[bounced].Allowed}, true, false, false)
	wantAll(t, "fields", []string{readers[stays].FirstName, readers[stays].Fields["city"], readers[left].Fields["city"]}, "Ana", "Oslo", "")
	want(t, "reason", readers[bounced].Suppression, suppression.Bounced)
}

func TestLeavingCoversEveryListThatReachedTheReader(t *testing.T) {
	f := newFixture(t)
	news, offers, events := f.List("News"), f.List("Offers"), f.List("Events")
	anyVIP, offersVIP := f.Segment(tagged("vip")), f.Segment(tagged("vip"), onList(offers))
	for name, c := range map[string]struct {
		profile  contact.Profile
		audience segment.Audience
		leaves   []int64
	}{
		"lists":             {vip, segment.Audience{ListIDs: ids(news, offers)}, ids(news, offers)},
		"open-segment":      {vip, segment.Audience{SegmentIDs: ids(anyVIP)}, ids(news, offers, events)},
		"segment-in-a-list": {vip, segment.Audience{ListIDs: ids(news), SegmentIDs: ids(offersVIP)}, ids(news, offers)},
		"outside-segment":   {contact.Profile{}, segment.Audience{ListIDs: ids(news), SegmentIDs: ids(anyVIP)}, ids(news)},
		"changed-since":     {contact.Profile{}, segment.Audience{SegmentIDs: ids(anyVIP)}, ids(news, offers, events)},
		"changed-in-a-list": {contact.Profile{}, segment.Audience{SegmentIDs: ids(offersVIP)}, ids(offers)},
	} {
		id := f.Add(name, c.profile, news, offers, events)
		consent := history.Cause{Source: history.ByOneClick, CampaignID: 7}
		wantAll(t, name, must(segment.Leave(f.Context(), f.DB, id, c.audience, consent)), c.leaves...)
		wantAll(t, name+" again", must(segment.Leave(f.Context(), f.DB, id, c.audience, consent)))
		want(t, name+" is allowed", must(segment.Readers(f.Context(), f.DB, c.audience, ids(id)))[id].Allowed, false)
	}
	want(t, "unsubscribes", must(history.Unsubscribes(f.Context(), f.DB, 7, 8))[7], 6)
}

func TestLeavingCountsAfterRemovalFromTheList(t *testing.T) {
	f := newFixture(t)
	news := f.List("News")
	id := f.Add("ana", contact.Profile{}, news)
	_, removal, err := contact.Bulk{Filter: contact.Filter{}, Consent: byStaff}.Do(f.Context(), f.DB, staff.Operator(), contact.BulkChange{Kind: contact.BulkKind(history.Remove), ListID: news})
	testenv.Must(t, err)
	must(f.DB.Exec(f.Context(), `UPDATE status_actions SET created_at = '2020-01-01' WHERE id = $1`, removal))
	must(segment.Leave(f.Context(), f.DB, id, segment.Audience{ListIDs: ids(news)}, history.Cause{Source: history.ByLink}))
	wantAll(t, "outcomes", f.ImportRows(news, contact.Row{Email: address("ana")}), contact.KeptOut)
}

func TestAStartedCampaignKeepsItsSegmentsRule(t *testing.T) {
	f := newFixture(t)
	news := f.List("News")
	f.Add("vip", vip, news)
	f.Add("plain", contact.Profile{}, news)
	segmentID := f.Segment(tagged("vip"))
	draft := segment.Audience{SegmentIDs: ids(segmentID)}
	started, earlier := draft, draft
	started.AsOf = must(segment.Get(f.Context(), f.DB, segmentID)).UpdatedAt
	earlier.AsOf = started.AsOf.Add(-time.Minute)

	must(segment.Update(f.Context(), f.DB, segmentID, "Others", segment.Rule{Match: segment.None, Conditions: []segment.Condition{tagged("vip")}}))
	want(t, "the draft", f.Recipients(draft), "plain")
	testenv.Must(t, segment.Delete(f.Context(), f.DB, segmentID))
	want(t, "the started campaign", f.Recipients(started), "vip")
	want(t, "with a slow clock", f.Recipients(earlier), "vip")
	f.WantProblem(draft.Check(f.Context(), f.DB), "contact.unknown_segment")
}

func TestBadRulesNameTheirFault(t *testing.T) {
	f := newFixture(t)
	for id, c := range map[string]segment.Condition{
		"contact.rule_operator":      {Subject: "id; --", Operator: segment.Is, Value: "1"},
		"contact.rule_value_missing": {Subject: segment.OnEmail, Operator: segment.Contains, Value: " "},
		"contact.rule_number":        {Subject: segment.OnField, Field: "age", Operator: segment.Greater, Value: "ten"},
		"contact.rule_date":          {Subject: segment.OnAdded, Operator: segment.Before, Value: "2027-02-30"},
		"contact.rule_days":          {Subject: segment.OnOpened, Operator: segment.Within, Value: "0"},
		"contact.rule_unknown_field": {Subject: segment.OnField, Field: "citty", Operator: segment.Empty},
		"contact.unknown_list":       onList(99),
	} {
		_, err := segment.Create(f.Context(), f.DB, "Bad", segment.Rule{Match: segment.All, Conditions: []segment.Condition{c}})
		f.WantProblem(err, id)
	}
	_, err := segment.CountRule(f.Context(), f.DB, segment.Rule{Match: segment.All})
	f.WantProblem(err, "contact.rule_empty")
	_, err = segment.CountRule(f.Context(), f.DB, segment.Rule{Match: segment.All, Conditions: make([]segment.Condition, segment.MaxConditions+1)})
	f.WantProblem(err, "contact.rule_too_large")
	want(t, "segments stored", len(must(segment.List(f.Context(), f.DB))), 0)
}
