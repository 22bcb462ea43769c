package contact_test

import (
	"strconv"
	"testing"
	"time"

	"postlane/internal/audience/contact"
	"postlane/internal/audience/history"
	"postlane/internal/audience/suppression"
	"postlane/internal/testenv"
)

func tagged(tag string) contact.Condition {
	return contact.Condition{Subject: contact.OnTag, Operator: contact.Is, Value: tag}
}

func onList(listID int64) contact.Condition {
	return contact.Condition{Subject: contact.OnList, Operator: contact.Is, Value: strconv.FormatInt(listID, 10)}
}

var vip = contact.Profile{Tags: []string{"vip"}}

func TestTallySaysWhoIsLeftOutAndWhy(t *testing.T) {
	f := newFixture(t)
	news, offers, staff := f.list("News"), f.list("Offers"), f.list("Staff")
	f.add("twice", contact.Profile{FirstName: "Ana", Language: "fr", Fields: map[string]string{"city": "Oslo"}}, news, offers)
	f.add("stranger", contact.Profile{}, offers)
	f.add("vip", vip, offers)
	f.add("nowhere", vip)
	f.add("colleague", contact.Profile{}, news, staff)
	f.add("left", contact.Profile{}, news, offers)
	f.leave("left", news)
	f.importRows(news, contact.Row{Email: address("pending"), Status: contact.Unconfirmed},
		contact.Row{Email: address("gone"), Status: contact.Bounced}, contact.Row{Email: address("angry")})
	f.suppress("angry", suppression.Complained)
	audience := contact.Audience{ListIDs: ids(news), SegmentIDs: ids(f.segment(tagged("VIP"))), ExcludeListIDs: ids(staff)}

	want(t, "recipients", f.recipients(audience), "twice vip")
	tally := must(contact.Count(f.ctx, f.db, audience, "first_name", "last_name", "city", "city", "email"))
	wantAll(t, "fates", ids(tally.Recipients, tally.Excluded, tally.Unsubscribed, tally.Unconfirmed, tally.Bounced, tally.Suppressed), 2, 1, 1, 1, 1, 1)
	wantAll(t, "empty", ids(tally.Empty["first_name"], tally.Empty["last_name"], tally.Empty["city"], tally.Empty["email"]), 1, 2, 1, 0)
	wantAll(t, "languages", ids(tally.Languages["fr"], tally.Languages[""]), 1, 1)
	want(t, "an empty audience", must(contact.Count(f.ctx, f.db, contact.Audience{})).Recipients, 0)
}

func TestQueuedMailHonoursLaterOptOuts(t *testing.T) {
	f := newFixture(t)
	news, offers := f.list("News"), f.list("Offers")
	stays := f.add("stays", contact.Profile{FirstName: "Ana", Fields: map[string]string{"city": "Oslo"}}, news)
	left, bounced, deleted := f.add("left", contact.Profile{}, news, offers), f.add("bounced", vip, news), f.add("deleted", vip, news)
	audience := contact.Audience{ListIDs: ids(news), SegmentIDs: ids(f.segment(tagged("vip")))}
	f.leave("left", news)
	f.suppress("bounced", suppression.Bounced)
	testenv.Must(t, contact.Delete(f.ctx, f.db, deleted))

	readers := must(contact.Readers(f.ctx, f.db, audience, ids(stays, left, bounced, deleted)))
	want(t, "readers", len(readers), 3)
	wantAll(t, "allowed", []bool{readers[stays].Allowed, readers[left].Allowed, readers[bounced].Allowed}, true, false, false)
	wantAll(t, "fields", []string{readers[stays].FirstName, readers[stays].Fields["city"], readers[left].Fields["city"]}, "Ana", "Oslo", "")
	want(t, "reason", readers[bounced].Suppression, suppression.Bounced)
}

func TestLeavingCoversEveryListThatReachedTheReader(t *testing.T) {
	f := newFixture(t)
	news, offers, events := f.list("News"), f.list("Offers"), f.list("Events")
	anyVIP, offersVIP := f.segment(tagged("vip")), f.segment(tagged("vip"), onList(offers))
	for name, c := range map[string]struct {
		profile  contact.Profile
		audience contact.Audience
		leaves   []int64
	}{
		"lists":             {vip, contact.Audience{ListIDs: ids(news, offers)}, ids(news, offers)},
		"open-segment":      {vip, contact.Audience{SegmentIDs: ids(anyVIP)}, ids(news, offers, events)},
		"segment-in-a-list": {vip, contact.Audience{ListIDs: ids(news), SegmentIDs: ids(offersVIP)}, ids(news, offers)},
		"outside-segment":   {contact.Profile{}, contact.Audience{ListIDs: ids(news), SegmentIDs: ids(anyVIP)}, ids(news)},
		"changed-since":     {contact.Profile{}, contact.Audience{SegmentIDs: ids(anyVIP)}, ids(news, offers, events)},
		"changed-in-a-list": {contact.Profile{}, contact.Audience{SegmentIDs: ids(offersVIP)}, ids(offers)},
	} {
		id := f.add(name, c.profile, news, offers, events)
		consent := history.Cause{Source: history.ByOneClick, CampaignID: 7}
		wantAll(t, name, must(contact.Leave(f.ctx, f.db, id, c.audience, consent)), c.leaves...)
		wantAll(t, name+" again", must(contact.Leave(f.ctx, f.db, id, c.audience, consent)))
		want(t, name+" is allowed", must(contact.Readers(f.ctx, f.db, c.audience, ids(id)))[id].Allowed, false)
	}
	want(t, "unsubscribes", must(history.Unsubscribes(f.ctx, f.db, 7, 8))[7], 6)
}

func TestLeavingCountsAfterRemovalFromTheList(t *testing.T) {
	f := newFixture(t)
	news := f.list("News")
	id := f.add("ana", contact.Profile{}, news)
	_, removal := f.bulk(contact.Filter{}, history.Remove, news)
	must(f.db.Exec(f.ctx, `UPDATE status_actions SET created_at = '2020-01-01' WHERE id = $1`, removal))
	must(contact.Leave(f.ctx, f.db, id, contact.Audience{ListIDs: ids(news)}, history.Cause{Source: history.ByLink}))
	wantAll(t, "outcomes", f.importRows(news, contact.Row{Email: address("ana")}), contact.KeptOut)
}

func TestAStartedCampaignKeepsItsSegmentsRule(t *testing.T) {
	f := newFixture(t)
	news := f.list("News")
	f.add("vip", vip, news)
	f.add("plain", contact.Profile{}, news)
	segment := f.segment(tagged("vip"))
	draft := contact.Audience{SegmentIDs: ids(segment)}
	started, earlier := draft, draft
	started.AsOf = must(contact.GetSegment(f.ctx, f.db, segment)).UpdatedAt
	earlier.AsOf = started.AsOf.Add(-time.Minute)

	must(contact.UpdateSegment(f.ctx, f.db, segment, "Others", contact.Rule{Match: contact.None, Conditions: []contact.Condition{tagged("vip")}}))
	want(t, "the draft", f.recipients(draft), "plain")
	testenv.Must(t, contact.DeleteSegment(f.ctx, f.db, segment))
	want(t, "the started campaign", f.recipients(started), "vip")
	want(t, "with a slow clock", f.recipients(earlier), "vip")
	f.wantProblem(draft.Check(f.ctx, f.db), "contact.unknown_segment")
}

func TestBadRulesNameTheirFault(t *testing.T) {
	f := newFixture(t)
	for id, c := range map[string]contact.Condition{
		"contact.rule_operator":      {Subject: "id; --", Operator: contact.Is, Value: "1"},
		"contact.rule_value_missing": {Subject: contact.OnEmail, Operator: contact.Contains, Value: " "},
		"contact.rule_number":        {Subject: contact.OnField, Field: "age", Operator: contact.Greater, Value: "ten"},
		"contact.rule_date":          {Subject: contact.OnAdded, Operator: contact.Before, Value: "2027-02-30"},
		"contact.rule_days":          {Subject: contact.OnOpened, Operator: contact.Within, Value: "0"},
		"contact.rule_unknown_field": {Subject: contact.OnField, Field: "citty", Operator: contact.Empty},
		"contact.unknown_list":       onList(99),
	} {
		_, err := contact.CreateSegment(f.ctx, f.db, "Bad", contact.Rule{Match: contact.All, Conditions: []contact.Condition{c}})
		f.wantProblem(err, id)
	}
	_, err := contact.CountRule(f.ctx, f.db, contact.Rule{Match: contact.All})
	f.wantProblem(err, "contact.rule_empty")
	_, err = contact.CountRule(f.ctx, f.db, contact.Rule{Match: contact.All, Conditions: make([]contact.Condition, contact.MaxConditions+1)})
	f.wantProblem(err, "contact.rule_too_large")
	want(t, "segments stored", len(must(contact.Segments(f.ctx, f.db))), 0)
}
